import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { messageOf } from "../../../core/errors.ts";
import { act } from "../api.ts";
import { capitalised } from "../format.ts";
import { Problem } from "../parts/notices.tsx";
import { say } from "../parts/toast.tsx";
import { Control, type Field } from "./control.tsx";

/** `contextBudget` is "Budget" among the briefing's settings, and `baseUrl` is "Base URL". */
function labelOf(key: string): string {
  const words = key
    .replace(/^context(?=[A-Z])/, "")
    .replace(/(?<=.)[A-Z]/g, " $&")
    .toLowerCase();
  return capitalised(words.replace(/\b(url|api|llm)\b/g, (word) => word.toUpperCase()).replace(/ ms$/, " (ms)"));
}

export function SettingField({ field }: { field: Field }): VNode {
  const { key, form, help, source, variable } = field;
  const [error, setError] = useState<string>();
  const [resets, setResets] = useState(0);

  async function save(value?: string): Promise<void> {
    try {
      await act("saveSetting", { key, value: form === "list" ? value?.split("\n") : value });
      setError(undefined);
      if (value === undefined) setResets(resets + 1);
      say(value === undefined ? `${key} has its default again` : `Saved ${key}`);
    } catch (refusal) {
      setError(messageOf(refusal));
    }
  }

  return (
    <div class="setting" data-form={form} data-setting={key}>
      <div>
        <div class="setting-name">
          <label for={key}>{labelOf(key)}</label>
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
      <Problem text={error} />
    </div>
  );
}
