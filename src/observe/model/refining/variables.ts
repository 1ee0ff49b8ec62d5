/** The drains that hooks start get no `MEM_*` variables and no keys. This notes when the user's own drain relied on one. */
import type { Settings } from "../../../settings/all.ts";
import { loadConfig } from "../../../settings/load.ts";
import type { Db } from "../../../store/database.ts";
import { readState, writeState } from "../../../store/state.ts";

const STATE_KEY = "observer.variables";
const NEEDED = ["provider", "baseUrl", "apiKey"] as const;

type Needed = (typeof NEEDED)[number];

/** The settings without which these variables' provider cannot be asked, and that the file lacks. */
export function findSettingsInVariables(settings: Settings, key: string): Needed[] {
  const file = loadConfig({}).settings;
  const given = { ...settings, apiKey: key };
  return NEEDED.filter((name) => given[name] && (name === "provider" ? file.provider === "builtin" : !file[name]));
}

export function noteVariables(db: Db, provider: string, settings: Needed[]): void {
  writeState(db, STATE_KEY, settings.length > 0 ? { provider, settings } : undefined);
}

/** Whether these settings lack what the user's last drain took from a variable. */
export function lacksVariables(db: Db, settings: Settings): boolean {
  const last = readState<{ provider: string; settings: Needed[] }>(db, STATE_KEY);
  if (!last) return false;
  if (settings.provider === "builtin") return last.settings.includes("provider");
  return settings.provider === last.provider && last.settings.some((name) => !settings[name]);
}

export function adviseOnVariables(settings: Needed[]): string {
  const commands = settings.map((name) => `\`mem config set ${name} …\``).join(", ");
  return `The drains that hooks start cannot see your variables, so turns are refined only when you run \`mem drain\`. To refine in the background: ${commands}`;
}
