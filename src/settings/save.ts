import { realpathSync } from "node:fs";
import { applyEdits, modify } from "jsonc-parser";
import { UsageError } from "../core/errors.ts";
import { readText, writeAtomic } from "../core/files.ts";
import { SETTINGS, type SettingKey } from "./all.ts";
import type { Setting } from "./declare.ts";
import { loadConfig, parseSetting, readSettingsFile, settingsPath } from "./load.ts";
import { aliasOf, keyOf, translate, unknownKeyMessage } from "./names.ts";

export function requireKey(name: string): SettingKey {
  const key = keyOf(name);
  if (!key) throw new UsageError(unknownKeyMessage(name));
  return key;
}

/**
 * Validates and stores values, under any spelling of their names; `undefined` removes one. The user's other entries and
 * comments stay. What claude-mem's name ties to one provider keeps that name, so that it reaches no other provider.
 */
export function saveSettings(changes: Record<string, unknown>): void {
  const existing = readText(settingsPath());
  const names = Object.keys(readSettingsFile());
  let text = existing?.trim() ? existing : "{}\n";
  const put = (name: string, value: unknown): void => {
    text = applyEdits(text, modify(text, [name], value, { formattingOptions: { insertSpaces: true, tabSize: 2 } }));
  };
  for (const [typed, value] of Object.entries(changes)) {
    const [key, provider] = [requireKey(typed), aliasOf(typed)?.provider];
    const parsed = value === undefined ? undefined : parseSetting(key, translate(typed, value));
    const current = changes.provider ?? loadConfig().settings.provider;
    const stored = provider ? typed.toUpperCase().replaceAll("-", "_") : key;
    const isRival = (name: string): boolean => (aliasOf(name)?.provider ?? current) === (provider ?? current);
    for (const name of names) if (name !== stored && keyOf(name) === key && isRival(name)) put(name, undefined);
    put(stored, parsed);
  }
  writeAtomic(existing === undefined ? settingsPath() : realpathSync(settingsPath()), text);
}

/** A value as it may be shown. */
export function displayValue(key: SettingKey, value: unknown): string {
  const setting: Setting = SETTINGS[key];
  if (setting.secret && value) return "********";
  return Array.isArray(value) ? value.join(",") : String(value);
}
