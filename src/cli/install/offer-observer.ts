/** `mem install`'s question about a model: it recommends a login that is here already, and says what that costs and sends. */
import { MemError } from "../../core/errors.ts";
import { grouped } from "../../core/text.ts";
import { chooseProvider, findLogins } from "../../observe/model/choose.ts";
import { PRESETS } from "../../observe/model/providers/presets.ts";
import type { SettingKey, Settings } from "../../settings/all.ts";
import { loadConfig, parseSetting } from "../../settings/load.ts";
import { MODEL_PROVIDERS, type ProviderName } from "../../settings/observer.ts";
import type { Db } from "../../store/database.ts";
import { readState, writeState } from "../../store/state.ts";
import { ask, confirmByDefault, note, print } from "../terminal.ts";

type Provider = Settings["provider"];

const WHAT_A_MODEL_ADDS =
  "By itself, mem keeps what a session proves, such as commands, fixes and commits. A model also finds your rules, decisions and traps, and retires what is no longer true.";

function describeTerms(name: ProviderName, { dailyTokenBudget }: Settings): string {
  const { kind, label, url } = PRESETS[name];
  const payer = { client: `your ${label} login`, hosted: `your ${label} API key`, own: "your own server" }[kind];
  const route = {
    client: `through ${label}, as your prompts do`,
    hosted: `to ${label}`,
    own: `to ${url ?? "your server"}`,
  }[kind];
  return `  Cost: several thousand tokens a session on ${payer}, and at most ${grouped(dailyTokenBudget)} a day.
  Privacy: a digest of each session, with secrets removed, goes ${route}.`;
}

/** Asks again until the answer is a valid value of the setting, "no" or empty. */
async function askSetting(key: SettingKey, question: string): Promise<string | undefined> {
  const typed = await ask(question, "", key === "apiKey");
  try {
    return /^(?:no?|none)?$/i.test(typed) ? undefined : (parseSetting(key, typed) as string);
  } catch (error) {
    if (!(error instanceof MemError)) throw error;
    note(error.message);
    return askSetting(key, question);
  }
}

async function askDetails(name: Provider): Promise<Record<string, string | undefined>> {
  if (name === "builtin" || PRESETS[name].kind === "client") return {};
  const { kind, url, model } = PRESETS[name];
  const answers = {
    baseUrl: url ? undefined : await askSetting("baseUrl", "Its address, usually ending in /v1:"),
    model: await askSetting("model", `Model${kind === "hosted" ? ` [${model}]` : ""}:`),
    apiKey: kind === "own" && url ? undefined : await askSetting("apiKey", "API key (not shown):"),
  };
  return Object.fromEntries(Object.entries(answers).filter(([, value]) => value));
}

/** `provider` is the user's choice on the command line. One that was made before stays without it. */
export async function offerObserver(db: Db, asks: boolean, provider: string | undefined): Promise<void> {
  const { settings, sources } = loadConfig({});
  let chosen = provider === undefined ? undefined : (parseSetting("provider", provider) as Provider);
  if (!chosen && sources.provider) return;
  if (!chosen) {
    if (!asks && readState(db, "told:model")) return;
    writeState(db, "told:model", true);
    if (!asks) return print(`${WHAT_A_MODEL_ADDS} To add one: mem install --provider claude (or another)`);
    note(`\n${WHAT_A_MODEL_ADDS}`);
    const [login] = findLogins(settings);
    if (login)
      note(`Recommended: ${PRESETS[login].label}, which is logged in here.\n${describeTerms(login, settings)}`);
    if (login && (await confirmByDefault(`Use ${PRESETS[login].label}?`))) {
      const unusable = chooseProvider(db, login);
      return unusable ? print(`It cannot be used yet: ${unusable}`) : undefined;
    }
    note(`Providers: ${MODEL_PROVIDERS.join(", ")}.`);
    chosen = ((await askSetting("provider", "Type one, or press Enter for no model:")) ?? "builtin") as Provider;
  }
  if (chosen === "builtin") print("No model is used, and nothing is sent. To add one: mem install --provider NAME");
  else print(`Model: ${chosen}.\n${describeTerms(chosen, settings)}`);
  const unusable = chooseProvider(db, chosen, asks && chosen !== settings.provider ? await askDetails(chosen) : {});
  if (unusable) print(`It cannot be used yet: ${unusable}`);
}
