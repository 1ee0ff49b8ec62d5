import type { VNode } from "preact";
import type { Output } from "../api.ts";
import { useDraft } from "../parts/draft.ts";

export type Field = Output<"settings">["groups"][number]["fields"][number];

interface Props {
  field: Field;
  invalid: boolean;
  /** Without a value, the setting returns to its default. */
  save(value?: string): Promise<void>;
}

/** Saved on Enter or when the focus leaves, since half a number would be obeyed at once. The page never has a secret's value. */
function Typed({ field: { key, form, value, secret, source }, invalid, save }: Props): VNode {
  const [draft, setDraft] = useDraft(secret ? "" : value);
  const typed = (event: Event): string => (event.currentTarget as HTMLInputElement).value;
  const common = {
    id: key,
    value: draft,
    spellcheck: false,
    disabled: source === "environment",
    "aria-invalid": invalid,
    onInput: (event: Event) => setDraft(typed(event)),
    onChange: (event: Event) => save(form === "list" ? typed(event) : typed(event) || undefined),
  };
  if (secret) return <input {...common} type="password" autocomplete="new-password" placeholder={value || "Not set"} />;
  if (form === "list") return <textarea {...common} placeholder="One on each line" />;
  return <input {...common} autocomplete="off" placeholder="Not set" />;
}

/** In a closed list, each arrow or letter is a change. A provider that is only passed on the way must not be saved. */
export function openList(event: KeyboardEvent): void {
  const list = event.currentTarget as HTMLSelectElement;
  if (!/^(\S|Arrow\w+|Page\w+|Home|End)$/.test(event.key) || event.ctrlKey || event.metaKey || event.altKey) return;
  if (!list.showPicker) return;
  event.preventDefault();
  list.showPicker();
}

export function Control(props: Props): VNode {
  const { key, form, choices = [], value, source } = props.field;
  const [draft, setDraft] = useDraft(value);
  function onChange({ currentTarget }: Event): void {
    const control = currentTarget as HTMLInputElement;
    const choice = form === "switch" ? String(control.checked) : control.value;
    setDraft(choice);
    props.save(choice);
  }
  const common = { id: key, disabled: source === "environment", onChange };
  const shown = props.invalid ? value : draft;
  if (form === "switch") {
    return <input {...common} type="checkbox" class="switch" checked={shown === "true"} />;
  }
  if (form !== "choice") return <Typed {...props} />;
  return (
    <select {...common} value={shown} onKeyDown={openList}>
      {choices.map((choice) => (
        <option key={choice}>{choice}</option>
      ))}
    </select>
  );
}
