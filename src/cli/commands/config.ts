import { MemError, UsageError } from "../../core/errors.ts";
import { changeSetting } from "../../curate/setting.ts";
import { SETTING_KEYS, SETTINGS, type SettingKey } from "../../settings/all.ts";
import type { Setting } from "../../settings/declare.ts";
import { loadConfig, settingsPath } from "../../settings/load.ts";
import { nameVariable } from "../../settings/names.ts";
import { displayValue, requireKey } from "../../settings/save.ts";
import { command } from "../context.ts";
import { note, paint, print, printExact, printJson, table } from "../terminal.ts";

function list(json: boolean): void {
  const { settings, sources, problems } = loadConfig();
  const shown = (key: SettingKey): string => displayValue(key, settings[key]);
  const typed = (key: SettingKey): unknown => ((SETTINGS[key] as Setting).secret ? shown(key) : settings[key]);
  if (json) printJson(Object.fromEntries(SETTING_KEYS.map((key) => [key, typed(key)])));
  else print(table(SETTING_KEYS.map((key) => [key, paint("dim", sources[key] ?? "default"), shown(key)])));
  if (problems.length > 0) throw new MemError(problems.join("\n"));
}

function store(name: string, value: string | undefined): void {
  const key = requireKey(name);
  for (const warning of changeSetting(name, value)) note(warning);
  const { settings, sources } = loadConfig();
  if (sources[key] === "environment") note(`Saved, but ${nameVariable(key)} is set here and takes precedence.`);
  else note(`${key} = ${displayValue(key, settings[key])}`);
}

command("config [action] [key] [value]", "List settings, or get, set or unset one; `path` names the file")
  .option("--json", "List as JSON")
  .example("  $ mem config set contextBudget 6000")
  .example("  $ mem config set excludedProjects '~/clients/*,scratch'")
  .action((action = "list", name: string | undefined, value: string | undefined, flags: { json?: boolean }) => {
    if (action === "list") list(Boolean(flags.json));
    else if (action === "path") printExact(settingsPath());
    else if (action === "get" && name)
      printExact(displayValue(requireKey(name), loadConfig().settings[requireKey(name)]));
    else if (action === "set" && name && value !== undefined) store(name, value);
    else if (action === "unset" && name) store(name, undefined);
    else
      throw new UsageError(
        "use `mem config`, `config get KEY`, `config set KEY VALUE`, `config unset KEY` or `config path`",
      );
  });
