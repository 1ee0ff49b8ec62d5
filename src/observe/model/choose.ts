/** Choosing a provider, for `mem install`. */
import type { Settings } from "../../settings/all.ts";
import { loadConfig } from "../../settings/load.ts";
import { saveSettings } from "../../settings/save.ts";
import type { Db } from "../../store/database.ts";
import { resolveShim } from "./providers/client.ts";
import { clearOwner, findClient, listObservers } from "./providers/observers.ts";

/** Each exits 0 when its client has a login, and asks no model. */
const LOGIN_STATUS = { claude: ["auth", "status"], codex: ["login", "status"] };
const LOGIN_STATUS_MS = 5000;

type Client = keyof typeof LOGIN_STATUS;

/** The clients that are installed and logged in, Claude Code first. */
export function findLogins(settings: Settings): Client[] {
  return (Object.keys(LOGIN_STATUS) as Client[]).filter((name) => {
    const { address, unusable } = findClient(settings, name);
    return (
      !unusable && Bun.spawnSync([...resolveShim(address), ...LOGIN_STATUS[name]], { timeout: LOGIN_STATUS_MS }).success
    );
  });
}

/** Saves the provider, with the details that were typed for it. Returns why it cannot be used yet, if it cannot. */
export function chooseProvider(
  db: Db,
  provider: Settings["provider"],
  details: Partial<Pick<Settings, "model" | "baseUrl" | "apiKey">> = {},
): string | undefined {
  const before = loadConfig({});
  // Seen once with the provider before, a key that is left behind is never taken for this one's.
  if (before.problems.length === 0) listObservers(db, before.settings);
  const replaced = before.settings.provider !== provider && before.settings.provider !== "builtin";
  saveSettings({ ...(replaced && { model: undefined }), provider, ...details });
  for (const value of Object.values(details)) clearOwner(db, value);
  const { settings, problems } = loadConfig();
  return problems[0] ?? listObservers(db, settings)[0]?.unusable;
}
