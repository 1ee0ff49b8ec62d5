/** Choosing a provider, for `mem install`. */
import type { Settings } from "../../settings/all.ts";
import { loadConfig } from "../../settings/load.ts";
import { saveSettings } from "../../settings/save.ts";
import type { Db } from "../../store/database.ts";
import { resolveShim } from "./providers/client.ts";
import { clearOwners, findClient, listObservers } from "./providers/observers.ts";

/** Each exits 0 when its client has a login, and asks no model. */
const LOGIN_STATUS = { claude: ["auth", "status"], codex: ["login", "status"] };
const LOGIN_STATUS_MS = 5000;

/** The clients that are installed and logged in, Claude Code first. */
export function findLogins(settings: Settings): (keyof typeof LOGIN_STATUS)[] {
  return (["claude", "codex"] as const).filter((name) => {
    const { address, unusable } = findClient(settings, name);
    const command = [...resolveShim(address), ...LOGIN_STATUS[name]];
    return !unusable && Bun.spawnSync(command, { timeout: LOGIN_STATUS_MS }).success;
  });
}

type Details = Partial<Pick<Settings, "model" | "baseUrl" | "apiKey">>;

/** Saves the provider, with the details that were typed for it. Returns why it cannot be used yet, if it cannot. */
export function chooseProvider(db: Db, provider: Settings["provider"], details: Details = {}): string | undefined {
  const before = loadConfig({});
  // This records the old provider as the owner of its key, so that the new one is not sent it.
  if (before.problems.length === 0) listObservers(db, before.settings);
  const replaced = before.settings.provider !== provider && before.settings.provider !== "builtin";
  saveSettings({ ...(replaced && { model: undefined }), provider, ...details });
  clearOwners(db, Object.values(details));
  const { settings, problems } = loadConfig();
  return problems[0] ?? listObservers(db, settings)[0]?.unusable;
}
