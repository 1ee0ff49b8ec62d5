import { MemError, UsageError } from "../../core/errors.ts";
import { changeSetting } from "../../curate/setting.ts";
import { SETTING_KEYS, SETTINGS, type SettingKey } from "../../settings/all.ts";
import { loadConfig, settingsPath } from "../../settings/load.ts";
import { nameVariable } from "../../settings/names.ts";
import { displayValue, requireSettingKey } from "../../settings/save.ts";
import { command } from "../context.ts";
import { inform, paint, print, printExact, printJson, table } from "../terminal.ts";

const USAGE = "use `mem config`, `config get KEY`, `config set KEY VALUE`, `config unset KEY` or `config path`";

function list(json?: boolean): void {
  const { settings, sources, problems } = loadConfig();
  const asText = (key: SettingKey): string => displayValue(key, settings[key]);
  const asJson = (key: SettingKey): unknown => (SETTINGS[key].secret ? asText(key) : settings[key]);
  if (json) printJson(Object.fromEntries(SETTING_KEYS.map((key) => [key, asJson(key)])));
  else print(table(SETTING_KEYS.map((key) => [key, paint("dim", sources[key] ?? "default"), asText(key)])));
  if (problems.length > 0) throw new MemError(problems.join("\n"));
}

const read = (key: SettingKey): string => displayValue(key, loadConfig().settings[key]);

function save(name: string, value?: string): void {
  const key = requireSettingKey(name);
  for (const warning of changeSetting(name, value)) inform(warning);
  const isOverridden = loadConfig().sources[key] === "environment";
  inform(isOverridden ? `Saved, but ${nameVariable(key)} is set here and takes precedence.` : `${key} = ${read(key)}`);
}

command("config [action] [key] [value]", "List settings, or get, set or unset one; `path` names the file")
  .flag("--json", "List as JSON")
  .example("mem config set contextBudget 6000", "mem config set excludedProjects '~/clients/*,scratch'")
  .action((flags, action: string = "list", name?: string, value?: string) => {
    if (action === "list") list(flags.json);
    else if (action === "path") printExact(settingsPath());
    else if (action === "get" && name) printExact(read(requireSettingKey(name)));
    else if (action === "set" && name && value !== undefined) save(name, value);
    else if (action === "unset" && name) save(name);
    else throw new UsageError(USAGE);
  });
