import { realpathSync } from "node:fs";
import { applyEdits, modify } from "jsonc-parser";
import { UsageError } from "../core/errors.ts";
import { readText, writeAtomic } from "../core/files.ts";
import { SETTINGS, type SettingKey } from "./all.ts";
import { translate } from "./claude-mem.ts";
import { loadConfig, parseSetting, readSettingsFile, settingsPath } from "./load.ts";
import { unknownKeyMessage } from "./names.ts";

export function requireKey(name: string): SettingKey {
  const { key, foreign } = translate(name);
  if (foreign) throw new UsageError(`"${name}" is a setting of claude-mem's that has no meaning in mem.`);
  if (!key) throw new UsageError(unknownKeyMessage(name));
  return key;
}

/**
 * Validates and stores values, under any spelling of their names; `undefined` removes one. The user's other entries and
 * comments stay. A name such as CLAUDE_MEM_GEMINI_API_KEY is stored as it is, so that only Gemini gets the value.
 */
export function saveSettings(changes: Record<string, unknown>): void {
  const existing = readText(settingsPath());
  const names = Object.keys(readSettingsFile());
  let text = existing?.trim() ? existing : "{}\n";
  const put = (name: string, value: unknown): void => {
    text = applyEdits(text, modify(text, [name], value, { formattingOptions: { insertSpaces: true, tabSize: 2 } }));
  };
  for (const [typed, value] of Object.entries(changes)) {
    const [key, { provider, value: given }] = [requireKey(typed), translate(typed, value)];
    const parsed = value === undefined ? undefined : parseSetting(key, given);
    const current = changes.provider ?? loadConfig().settings.provider;
    const stored = provider ? typed.toUpperCase().replaceAll("-", "_") : key;
    for (const name of names) {
      const old = translate(name);
      const isSameSetting = old.key === key && (old.provider ?? current) === (provider ?? current);
      if (isSameSetting && name !== stored) put(name, undefined);
    }
    put(stored, parsed);
  }
  writeAtomic(existing === undefined ? settingsPath() : realpathSync(settingsPath()), text);
}

/** A value as it may be shown. */
export function displayValue(key: SettingKey, value: unknown): string {
  if (SETTINGS[key].secret && value) return "********";
  return Array.isArray(value) ? value.join(",") : String(value);
}
