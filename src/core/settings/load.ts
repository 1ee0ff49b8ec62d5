import * as v from "valibot";
import { MemError, messageOf, UsageError } from "../errors.ts";
import { readText } from "../files.ts";
import { dataPath } from "../paths.ts";
import { SETTING_KEYS, SETTINGS, type SettingKey, type Settings } from "./all.ts";
import { capture } from "./capture.ts";
import type { Setting } from "./declare.ts";
import { keyOf, nearestKey, unknownKeyMessage } from "./names.ts";

export interface Config {
  settings: Settings;
  /** Where each value that is not a default came from. */
  sources: Partial<Record<SettingKey, "file" | "environment">>;
  /** Each names its key. A value with a problem is ignored. */
  problems: string[];
  /** A problem may hide a rule about what must not be recorded, so nothing may be admitted or injected. */
  unsure: boolean;
}

export function settingsPath(): string {
  return dataPath("settings.json");
}

/** The entries of `settings.json`, which may have comments and trailing commas. */
export function readSettingsFile(): Record<string, unknown> {
  try {
    const parsed: unknown = Bun.JSONC.parse(readText(settingsPath())?.trim() || "{}");
    if (typeof parsed !== "object" || !parsed || Array.isArray(parsed)) throw new Error("it must hold one JSON object");
    return parsed as Record<string, unknown>;
  } catch (cause) {
    throw new MemError(`${settingsPath()} cannot be read: ${messageOf(cause)}`, { cause });
  }
}

export function parseSetting(key: SettingKey, value: unknown): unknown {
  const setting: Setting = SETTINGS[key];
  const result = v.safeParse(setting.schema(), value);
  if (result.success) return result.output;
  throw new UsageError(`${key} must be ${setting.expects}${setting.secret ? "" : `, not ${JSON.stringify(value)}`}`);
}

/** The defaults, then the file, then `MEM_*` variables. It never throws. */
export function loadConfig(env: Record<string, string | undefined> = process.env): Config {
  const values: Record<string, unknown> = {};
  for (const key of SETTING_KEYS) values[key] = SETTINGS[key].fallback;
  const config: Config = { settings: values as Settings, sources: {}, problems: [], unsure: false };
  const complain = (message: string, aboutCapture: boolean): void => {
    config.problems.push(message);
    config.unsure ||= aboutCapture;
  };
  const apply = (key: SettingKey, value: unknown, source: "file" | "environment", where: string): void => {
    try {
      values[key] = parseSetting(key, value);
      config.sources[key] = source;
    } catch (error) {
      complain(`${where}: ${messageOf(error)}`, key in capture);
    }
  };

  try {
    for (const [name, value] of Object.entries(readSettingsFile())) {
      const key = keyOf(name);
      if (!key) complain(`settings.json: ${unknownKeyMessage(name)}`, (nearestKey(name) ?? "") in capture);
      else if (value !== null) apply(key, value, "file", "settings.json");
    }
  } catch (error) {
    complain(messageOf(error), true);
  }
  for (const name of Object.keys(env)) {
    const key = name.startsWith("MEM_") && env[name] ? keyOf(name) : undefined;
    if (key) apply(key, env[name], "environment", name);
  }
  return config;
}
