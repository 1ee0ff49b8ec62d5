import { realpathSync } from "node:fs";
import { applyEdits, modify } from "jsonc-parser";
import { UsageError } from "../errors.ts";
import { readText, writeAtomic } from "../files.ts";
import { SETTINGS, type SettingKey } from "./all.ts";
import type { Setting } from "./declare.ts";
import { parseSetting, readSettingsFile, settingsPath } from "./load.ts";
import { keyOf, unknownKeyMessage } from "./names.ts";

export function requireKey(name: string): SettingKey {
  const key = keyOf(name);
  if (!key) throw new UsageError(unknownKeyMessage(name));
  return key;
}

/** Validates and stores values; `undefined` removes one. The user's other entries and comments stay. */
export function saveSettings(changes: Partial<Record<SettingKey, unknown>>): void {
  const existing = readText(settingsPath());
  const names = Object.keys(readSettingsFile());
  let text = existing?.trim() ? existing : "{}\n";
  const put = (name: string, value: unknown): void => {
    text = applyEdits(text, modify(text, [name], value, { formattingOptions: { insertSpaces: true, tabSize: 2 } }));
  };
  for (const [key, value] of Object.entries(changes) as [SettingKey, unknown][]) {
    for (const name of names) if (name !== key && keyOf(name) === key) put(name, undefined);
    put(key, value === undefined ? undefined : parseSetting(key, value));
  }
  writeAtomic(existing === undefined ? settingsPath() : realpathSync(settingsPath()), text);
}

/** A value as it may be shown. */
export function displayValue(key: SettingKey, value: unknown): string {
  const setting: Setting = SETTINGS[key];
  if (setting.secret && value) return "********";
  return Array.isArray(value) ? value.join(",") : String(value);
}
