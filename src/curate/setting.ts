/** Changing a setting, from the command line and the viewer alike. */
import { existsSync } from "node:fs";
import { errorMessage, UsageError } from "../core/errors.ts";
import { ROLES } from "../core/memory.ts";
import { loadMode } from "../observe/model/modes.ts";
import { parseProjectList } from "../projects/lists.ts";
import { loadConfig, parseSetting } from "../settings/load.ts";
import { requireSettingKey, saveSettings } from "../settings/save.ts";
import { databasePath, openDatabase, selectColumn } from "../store/database.ts";

/** Maps each typed name to its spelling in the store or the mode: "Bug fix" and "bug-fixes" give `bugfix`. */
function matchKnown(key: "contextObservationTypes" | "contextObservationConcepts", typed: string[]): string[] {
  const field = key === "contextObservationTypes" ? "types" : "concepts";
  using db = existsSync(databasePath()) ? openDatabase() : undefined;
  const source = field === "types" ? "type FROM memories" : "value FROM memories, json_each(concepts)";
  const stored = db ? selectColumn<string>(db, `SELECT DISTINCT ${source} WHERE kind = 'observation'`) : [];
  const inMode = Object.keys(loadMode(loadConfig().settings.mode)[field]);
  const known = [...new Set([...inMode, ...(field === "types" ? ROLES : []), ...stored.filter(Boolean)])];
  const plain = (name: string): string => name.toLowerCase().replace(/[\s_-]|e?s$|e$/g, "");
  const names = typed.flatMap((line) => parseSetting(key, line) as string[]);
  const matches = names.map((name) => {
    const match = known.find((own) => plain(own) === plain(name));
    if (!match) throw new UsageError(`${key} cannot hold "${name}". The valid values are ${known.join(", ")}`);
    return match;
  });
  return [...new Set(matches)];
}

/** Saves a typed value, or refuses it and lists the valid ones. `undefined` removes the setting. Returns warnings. */
export function changeSetting(name: string, typed: string | string[] | undefined): string[] {
  const key = requireSettingKey(name);
  let [value, warnings]: [unknown, string[]] = [typed, []];
  if (typed && (key === "excludedProjects" || key === "includedProjects"))
    ({ entries: value, warnings } = parseProjectList(typed));
  if (typed && (key === "contextObservationTypes" || key === "contextObservationConcepts"))
    value = matchKnown(key, [typed].flat());
  try {
    if (typed && key === "mode") loadMode(String(typed).trim());
  } catch (cause) {
    throw new UsageError(errorMessage(cause), { cause });
  }
  saveSettings({ [name]: value });
  return warnings;
}
