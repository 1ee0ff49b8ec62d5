/** The settings as a form, which saves each field by itself. */
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { errorMessage } from "../../../core/errors.ts";
import { act, type Output, useAnswer } from "../api.ts";
import { useDraft } from "../cell.ts";
import { capitalise } from "../format.ts";
import { Link } from "../parts/controls.tsx";
import { PageHeading, Problem } from "../parts/layout.tsx";
import { say } from "../parts/toast.tsx";
import { route, withParams } from "../route.ts";
import { projects } from "../shell/projects.tsx";

type Field = Output<"settings">["groups"][number]["fields"][number];

interface ControlProps {
  field: Field;
  invalid: boolean;
  /** Without a value, the setting returns to its default. */
  save(value?: string): Promise<void>;
}

/** In a closed list, each arrow or letter is a change. A provider that is only passed on the way must not be saved. */
function openList(event: KeyboardEvent): void {
  const list = event.currentTarget as HTMLSelectElement;
  if (!/^(\S|Arrow\w+|Page\w+|Home|End)$/.test(event.key) || event.ctrlKey || event.metaKey || event.altKey) return;
  if (!list.showPicker) return;
  event.preventDefault();
  list.showPicker();
}

/** Text is saved on Enter or when the focus leaves, since half a number would be obeyed at once. */
function Control({ field: { key, form, choices = [], value, secret, source }, invalid, save }: ControlProps): VNode {
  // The page never has a secret's value.
  const [draft, setDraft] = useDraft(secret ? "" : value);
  function onChange({ currentTarget }: Event): void {
    const control = currentTarget as HTMLInputElement;
    const given = form === "switch" ? String(control.checked) : control.value;
    setDraft(given);
    save(form === "list" || form === "choice" ? given : given || undefined);
  }
  const common = { id: key, disabled: source === "environment", onChange };
  const chosen = invalid ? value : draft;
  if (form === "switch") return <input {...common} type="checkbox" class="switch" checked={chosen === "true"} />;
  if (form === "choice") {
    const options = choices.map((choice) => <option key={choice}>{choice}</option>);
    return (
      <select {...common} value={chosen} onKeyDown={openList}>
        {options}
      </select>
    );
  }
  const onInput = ({ currentTarget }: Event): void => setDraft((currentTarget as HTMLInputElement).value);
  const typed = { ...common, value: draft, spellcheck: false, "aria-invalid": invalid, onInput };
  if (secret) return <input {...typed} type="password" autocomplete="new-password" placeholder={value || "Not set"} />;
  if (form === "list") return <textarea {...typed} placeholder="One on each line" />;
  return <input {...typed} autocomplete="off" placeholder="Not set" />;
}

/** `contextBudget` is "Budget" among the briefing's settings, and `baseUrl` is "Base URL". */
function toLabel(key: string): string {
  const words = key
    .replace(/^context(?=[A-Z])/, "")
    .replace(/(?<=.)[A-Z]/g, " $&")
    .toLowerCase();
  return capitalise(words.replace(/\b(url|api|llm)\b/g, (word) => word.toUpperCase()).replace(/ ms$/, " (ms)"));
}

function SettingField({ field }: { field: Field }): VNode {
  const { key, form, help, source, variable } = field;
  const [error, setError] = useState<string>();
  const [warnings, setWarnings] = useState<string[]>([]);
  const { list } = projects;
  const [resets, setResets] = useState(0);

  async function save(value?: string): Promise<void> {
    try {
      setWarnings(await act("saveSetting", { key, value: form === "list" ? value?.split("\n") : value }));
      setError(undefined);
      if (value === undefined || field.secret) setResets(resets + 1);
      say(value === undefined ? `${key} has its default again` : `Saved ${key}`);
    } catch (refusal) {
      setError(errorMessage(refusal));
    }
  }

  function pick({ currentTarget }: { currentTarget: HTMLSelectElement }): void {
    save(`${field.value}\n${currentTarget.value}`.trim());
  }

  return (
    <div class="setting" data-form={form} data-setting={key}>
      <div>
        <div class="setting-name">
          <label for={key}>{toLabel(key)}</label>
          <span class="id">{key}</span>
          {source === "file" && (
            <button type="button" class="link" onClick={() => save()}>
              {field.secret ? "Remove" : "Reset"}
            </button>
          )}
        </div>
        <p>{help}</p>
        {source === "environment" && (
          <p class="override">
            <code>{variable}</code> is set where <code>mem view</code> runs, and overrides the saved value.
          </p>
        )}
      </div>
      <Control key={resets} field={field} invalid={error !== undefined} save={save} />
      {key.endsWith("cludedProjects") && source !== "environment" && (
        <select aria-label={`Add to ${toLabel(key).toLowerCase()}`} value="" onKeyDown={openList} onChange={pick}>
          <option value="">Add a project…</option>
          {list.map(({ id, name, where }) => (
            <option key={id} value={where ?? name} label={where ? `${name} (${where})` : name} />
          ))}
        </select>
      )}
      <Problem text={error ?? warnings.join(" ")} />
    </div>
  );
}

const FIRST_GROUP = "Briefing";

export function Settings(): VNode {
  const { data, error } = useAnswer("settings", {});
  const { group: chosen = FIRST_GROUP } = route.value.params;
  const groups = data?.groups.toSorted((a, b) => Number(b.name === FIRST_GROUP) - Number(a.name === FIRST_GROUP)) ?? [];
  const group = groups.find(({ name }) => name === chosen) ?? groups[0];
  return (
    <>
      <PageHeading title="Settings" about="Saved as you change them, for every project on this machine." />
      {[error, ...(data?.problems ?? [])].map((problem) => (
        <Problem key={problem} text={problem} />
      ))}
      <nav class="tabs" aria-label="Groups of settings">
        {groups.map(({ name }) => (
          <Link key={name} class="tab" to={withParams({ group: name })} current={name === group?.name}>
            {name}
          </Link>
        ))}
      </nav>
      <div class="box">
        {group?.fields.map((field) => (
          <SettingField key={field.key} field={field} />
        ))}
      </div>
    </>
  );
}
