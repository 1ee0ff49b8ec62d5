import { errorMessage, explainFailure, UsageError } from "../core/errors.ts";
import { dataPath, readText } from "../core/files.ts";
import { capture, SETTING_KEYS, SETTINGS, type SettingKey, type Settings } from "./all.ts";
import type { Translated } from "./claude-mem.ts";
import { findKey, nearestKey, unknownKeyMessage } from "./names.ts";

/** Kept small, because every hook reads the file and compares each unknown name in it with every setting. */
const MAX_FILE_CHARS = 64 << 10;

export interface Config {
  settings: Settings;
  /** Where each value that is not a default came from. */
  sources: Partial<Record<SettingKey, "file" | "environment">>;
  /** Error messages, each naming its key. A value that has one is ignored. */
  problems: string[];
  /** True when a problem may hide a setting that limits what is recorded. Nothing may then be stored or injected. */
  unsure: boolean;
}

export function settingsPath(): string {
  return dataPath("settings.json");
}

/** The entries of `settings.json`, which may have comments and trailing commas. */
export function readSettingsFile(): Record<string, unknown> {
  return explainFailure(`${settingsPath()} cannot be read`, () => {
    const text = readText(settingsPath()) ?? "";
    if (text.length > MAX_FILE_CHARS) throw new Error(`it is over the limit of ${MAX_FILE_CHARS} characters`);
    const parsed: unknown = text.trim() ? Bun.JSONC.parse(text) : {};
    if (typeof parsed !== "object" || !parsed || Array.isArray(parsed)) throw new Error("it must hold one JSON object");
    return parsed as Record<string, unknown>;
  });
}

export function parseSetting<Key extends SettingKey>(key: Key, value: unknown): Settings[Key] {
  const { parse, expects, secret } = SETTINGS[key];
  const parsed = parse(value);
  if (parsed !== undefined) return parsed as Settings[Key];
  throw new UsageError(`${key} must be ${expects}${secret ? "" : `, not ${JSON.stringify(value)}`}`);
}

/** Loads claude-mem.ts only for a name that is not exactly one of ours, which keeps it out of most hooks. */
function readEntry(name: string, value: unknown): Translated {
  if (Object.hasOwn(SETTINGS, name)) return { key: name as SettingKey, value };
  return (require("./claude-mem.ts") as typeof import("./claude-mem.ts")).translate(name, value);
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
  const apply = (key: SettingKey, value: unknown, source: "file" | "environment", name: string): void => {
    try {
      values[key] = parseSetting(key, value);
      config.sources[key] = source;
    } catch (error) {
      const inFile = name === key ? "settings.json" : `settings.json, ${name}`;
      complain(`${source === "file" ? inFile : name}: ${errorMessage(error)}`, key in capture);
      // Spooling is not safe here: the drain never sees the bad variable, so it would store the events.
      if (key in capture && source === "environment") values.disabled = true;
    }
  };

  const aliased: [name: string, key: SettingKey, entry: Translated][] = [];
  try {
    for (const [name, value] of Object.entries(readSettingsFile())) {
      const entry = readEntry(name, value);
      const { key, foreign } = entry;
      if (!key && !foreign) complain(`settings.json: ${unknownKeyMessage(name)}`, (nearestKey(name) ?? "") in capture);
      if (!key || value === null) continue;
      if (entry.provider || key !== findKey(name)) aliased.push([name, key, entry]);
      else apply(key, entry.value, "file", name);
    }
  } catch (error) {
    complain(errorMessage(error), true);
  }
  for (const name of Object.keys(env)) {
    const key = name.startsWith("MEM_") && env[name] ? findKey(name) : undefined;
    if (key) apply(key, env[name], "environment", name);
  }
  // claude-mem's names come last, because most depend on the provider. They never override one of ours.
  for (const [name, key, { value, provider = values.provider }] of aliased)
    if (provider === values.provider && value !== "" && !config.sources[key]) apply(key, value, "file", name);
  return config;
}
