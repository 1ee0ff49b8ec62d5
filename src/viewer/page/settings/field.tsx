import type { VNode } from "preact";
import { useContext, useState } from "preact/hooks";
import { messageOf } from "../../../core/errors.ts";
import { act } from "../api.ts";
import { capitalised } from "../format.ts";
import { Problem } from "../parts/notices.tsx";
import { say } from "../parts/toast.tsx";
import { ProjectsContext } from "../shell/projects.ts";
import { Control, type Field, openList } from "./control.tsx";

/** `contextBudget` is "Budget" among the briefing's settings, and `baseUrl` is "Base URL". */
function toLabel(key: string): string {
  const words = key
    .replace(/^context(?=[A-Z])/, "")
    .replace(/(?<=.)[A-Z]/g, " $&")
    .toLowerCase();
  return capitalised(words.replace(/\b(url|api|llm)\b/g, (word) => word.toUpperCase()).replace(/ ms$/, " (ms)"));
}

export function SettingField({ field }: { field: Field }): VNode {
  const { key, form, help, source, variable } = field;
  const [error, setError] = useState<string>();
  const [warnings, setWarnings] = useState<string[]>([]);
  const { list } = useContext(ProjectsContext);
  const [resets, setResets] = useState(0);

  async function save(value?: string): Promise<void> {
    try {
      setWarnings(await act("saveSetting", { key, value: form === "list" ? value?.split("\n") : value }));
      setError(undefined);
      if (value === undefined || field.secret) setResets(resets + 1);
      say(value === undefined ? `${key} has its default again` : `Saved ${key}`);
    } catch (refusal) {
      setError(messageOf(refusal));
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
