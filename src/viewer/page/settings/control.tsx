import type { VNode } from "preact";
import { useRef, useState } from "preact/hooks";
import type { Output } from "../api.ts";
import { useDraft } from "../parts/draft.ts";

const TYPING_PAUSE_MS = 500;

export type Field = Output<"settings">["groups"][number]["fields"][number];

interface Props {
  field: Field;
  invalid: boolean;
  /** Without a value, the setting returns to its default. */
  save(value?: string): Promise<void>;
}

/**
 * The briefing's numbers are saved after a pause in typing, so that the preview follows them. The rest wait for Enter or
 * for the focus to leave, since half a retention period would be obeyed at once. The page never has a secret's value.
 */
function Typed({ field: { key, form, value, secret, source }, invalid, save }: Props): VNode {
  const [stored, setDraft] = useDraft(secret ? "" : value);
  const [typing, setTyping] = useState<string>();
  const timer = useRef<ReturnType<typeof setTimeout>>(undefined);
  const typed = (event: Event): string => (event.currentTarget as HTMLInputElement).value;
  const common = {
    id: key,
    value: typing ?? stored,
    spellcheck: false,
    disabled: source === "environment",
    "aria-invalid": invalid,
    onInput(event: Event): void {
      const text = typed(event);
      setTyping(text);
      clearTimeout(timer.current);
      if (form === "number" && text && key.startsWith("context"))
        timer.current = setTimeout(save, TYPING_PAUSE_MS, text);
    },
    onChange(event: Event): void {
      const text = typed(event);
      clearTimeout(timer.current);
      setTyping(undefined);
      setDraft(secret ? "" : text);
      save(form === "list" ? text : text || undefined);
    },
  };
  if (secret) return <input {...common} type="password" autocomplete="new-password" placeholder={value || "Not set"} />;
  if (form === "list") return <textarea {...common} placeholder="One on each line" />;
  return (
    <input {...common} inputMode={form === "number" ? "numeric" : "text"} autocomplete="off" placeholder="Not set" />
  );
}

/** In a closed list, each arrow or letter is a change. A provider that is only passed on the way must not be saved. */
function openList(event: KeyboardEvent): void {
  const list = event.currentTarget as HTMLSelectElement;
  if (!/^(\S|Arrow\w+|Page\w+|Home|End)$/.test(event.key) || event.ctrlKey || event.metaKey || event.altKey) return;
  if (!list.showPicker) return;
  event.preventDefault();
  list.showPicker();
}

export function Control(props: Props): VNode {
  const { key, form, choices = [], value, source } = props.field;
  const [draft, setDraft] = useDraft(value);
  const common = { id: key, disabled: source === "environment" };
  const choose = (choice: string): void => {
    setDraft(choice);
    props.save(choice);
  };
  const shown = props.invalid ? value : draft;
  if (form === "switch") {
    return (
      <input
        {...common}
        type="checkbox"
        class="switch"
        checked={shown === "true"}
        onChange={({ currentTarget }) => choose(String(currentTarget.checked))}
      />
    );
  }
  if (form !== "choice") return <Typed {...props} />;
  return (
    <select
      {...common}
      value={shown}
      onKeyDown={openList}
      onChange={({ currentTarget }) => choose(currentTarget.value)}
    >
      {choices.map((choice) => (
        <option key={choice}>{choice}</option>
      ))}
    </select>
  );
}
