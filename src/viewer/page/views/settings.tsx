/** The settings as a form, which saves each field by itself. */
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { errorMessage } from "../../../core/errors.ts";
import { type ApiResult, act, useAnswer } from "../api.ts";
import { capitalise, joinParts } from "../format.ts";
import { Button, Link, PageHeading, Problem, Select, useFill } from "../parts/elements.tsx";
import { showToast } from "../parts/popups.tsx";
import { Prose } from "../parts/text.tsx";
import { route, withParams } from "../route.ts";
import { projects } from "../state.ts";

const FIRST_GROUP = "Briefing";

type Field = ApiResult<"settings">["fields"][number];
/** A change of `resets` puts the saved value back in the field. Saving without a value restores the default. */
type ControlProps = { field: Field; invalid: boolean; resets: number; save(value?: string): void };

/** Arrows and letters open a closed <select>. They would otherwise change it, and save each provider on the way. */
function openList(event: KeyboardEvent): void {
  const list = event.currentTarget as HTMLSelectElement;
  const isModified = event.ctrlKey || event.metaKey || event.altKey;
  if (isModified || !list.showPicker || !/^(\S|Arrow\w+|Page\w+|Home|End)$/.test(event.key)) return;
  event.preventDefault();
  list.showPicker();
}

/** Text is saved on Enter or when the focus leaves, since a half-typed number would take effect at once. */
function Control({ field, invalid, resets, save }: ControlProps): VNode {
  const { key, form, choices = [], value, secret, source } = field;
  function onChange({ currentTarget }: Event): void {
    const { checked, value: given } = currentTarget as HTMLInputElement;
    if (form === "switch") save(String(checked));
    else save(form === "list" || form === "choice" ? given : given || undefined);
  }
  // The page never has a secret's value, only its mask.
  const common = { id: key, ref: useFill(secret ? "" : value, resets), disabled: source === "environment", onChange };
  if (form === "switch") return <input {...common} type="checkbox" class="switch" />;
  if (form === "choice") return <Select {...common} options={choices.map((c) => [c, c])} onKeyDown={openList} />;
  const typed = { ...common, spellcheck: false, "aria-invalid": invalid };
  if (secret) return <input {...typed} type="password" autocomplete="new-password" placeholder={value || "Not set"} />;
  if (form === "list") return <textarea {...typed} placeholder="One on each line" />;
  return <input {...typed} autocomplete="off" placeholder="Not set" />;
}

/** `contextBudget` is "Budget" among the briefing's settings, and `baseUrl` is "Base URL". */
function toLabel(key: string): string {
  const words = key.replace(/^context(?=[A-Z])/, "").replace(/(?<=.)[A-Z]/g, (initial) => ` ${initial.toLowerCase()}`);
  return capitalise(words.replace(/\b(url|api|llm)\b/g, (word) => word.toUpperCase()).replace(/ ms$/, " (ms)"));
}

function ProjectPicker({ label, add }: { label: string; add(project: string): void }): VNode {
  const options: [string, string][] = [["", "Add a project…"]];
  for (const { name, location } of projects.list) options.push([location ?? name, joinParts(name, location)]);
  return <Select aria-label={`Add to ${label}`} options={options} value="" onKeyDown={openList} choose={add} />;
}

function Setting({ field }: { field: Field }): VNode {
  const { key, form, help, source, variable, secret } = field;
  const overridden = `\`${variable}\` is set where \`mem view\` runs, and overrides the saved value.`;
  const [outcome, setOutcome] = useState<{ error?: string; warnings?: string[] }>({});
  const [resets, setResets] = useState(0);

  async function save(value?: string): Promise<void> {
    try {
      setOutcome({ warnings: await act("saveSetting", { key, value: form === "list" ? value?.split("\n") : value }) });
      if (value === undefined || secret) setResets(resets + 1);
      showToast(value === undefined ? `${key} has its default again` : `Saved ${key}`);
    } catch (refusal) {
      setOutcome({ error: errorMessage(refusal) });
      // Rejected text stays in its field, so that the user can correct it.
      if (form === "switch" || form === "choice") setResets(resets + 1);
    }
  }

  return (
    <div class="setting" data-form={form} data-setting={key}>
      <div>
        <div class="setting-name">
          <label for={key}>{toLabel(key)}</label>
          <span class="id">{key}</span>
          {source === "file" && <Button class="link" label={secret ? "Remove" : "Reset"} onClick={() => save()} />}
        </div>
        <p>{help}</p>
        {source === "environment" && <Prose as="p" look="override" text={overridden} />}
      </div>
      <Control field={field} invalid={outcome.error !== undefined} resets={resets} save={save} />
      {["includedProjects", "excludedProjects"].includes(key) && source !== "environment" && (
        <ProjectPicker label={toLabel(key).toLowerCase()} add={(name) => save(`${field.value}\n${name}`.trim())} />
      )}
      <Problem text={outcome.error ?? outcome.warnings?.join(" ")} />
    </div>
  );
}

export function Settings(): VNode {
  const { data, error } = useAnswer("settings", {});
  const { fields = [], problems = [] } = data ?? {};
  const groups = data ? [...new Set([FIRST_GROUP, ...fields.map(({ group }) => group)])] : [];
  const chosen = groups.find((group) => group === route.value.params.group) ?? FIRST_GROUP;
  return (
    <>
      <PageHeading title="Settings" about="Saved as you change them, for every project on this machine." />
      {[error, ...problems].map((problem) => (
        <Problem key={problem} text={problem} />
      ))}
      <nav class="tabs" aria-label="Groups of settings">
        {groups.map((group) => (
          <Link key={group} class="tab" label={group} to={withParams({ group })} current={group === chosen} />
        ))}
      </nav>
      <div class="box">
        {fields.map((field) => field.group === chosen && <Setting key={field.key} field={field} />)}
      </div>
    </>
  );
}
