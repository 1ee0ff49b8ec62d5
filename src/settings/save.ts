import { UsageError } from "../core/errors.ts";
import { readText, writeAtomic } from "../core/files.ts";
import { resolveLinks } from "../core/user-files.ts";
import { SETTINGS, type SettingKey } from "./all.ts";
import { translate } from "./claude-mem.ts";
import { loadConfig, parseSetting, readSettingsFile, settingsPath } from "./load.ts";
import { unknownKeyMessage } from "./names.ts";
import { jsonSyntax } from "./syntax/json.ts";

const { parse, edit } = jsonSyntax("json5");

export function requireSettingKey(name: string): SettingKey {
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
  const names = Object.keys(readSettingsFile());
  const original = readText(settingsPath()) ?? "";
  // An empty file starts with its braces on separate lines, so that each new entry gets its own line.
  let text = /^[\s{}]*$/.test(original) ? "{\n}\n" : original.replaceAll("\r\n", "\n");
  const current = changes.provider ?? loadConfig().settings.provider;
  for (const [typed, value] of Object.entries(changes)) {
    const [key, { provider, value: given }] = [requireSettingKey(typed), translate(typed, value)];
    const parsed = value === undefined ? undefined : parseSetting(key, given);
    const stored = provider ? typed.toUpperCase().replaceAll("-", "_") : key;
    if (parsed !== undefined) text = edit(text, [stored], parsed);
    for (const name of names.filter((name) => name !== stored || parsed === undefined)) {
      const old = translate(name);
      const isSameSetting = old.key === key && (old.provider ?? current) === (provider ?? current);
      // This loops because the file may contain the same name twice.
      while (isSameSetting && name in (parse(text) as object)) text = edit(text, [name], undefined);
    }
  }
  writeAtomic(resolveLinks(settingsPath()), original.includes("\r\n") ? text.replaceAll("\n", "\r\n") : text);
}

/** A value as text for display, with secrets masked. */
export function displayValue(key: SettingKey, value: unknown): string {
  if (SETTINGS[key].secret && value) return "********";
  return Array.isArray(value) ? value.join(",") : String(value);
}
