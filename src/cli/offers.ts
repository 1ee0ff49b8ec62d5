/** What `mem install` offers once the hooks are in place. Nothing is imported or sent without a yes at the terminal. */
import { nextBriefing } from "../capture/brief.ts";
import { errorMessage } from "../core/errors.ts";
import { formatCount } from "../core/text.ts";
import { DAY_MS } from "../core/time.ts";
import { findInstalledFiles } from "../import/claude-mem/source.ts";
import { findHistory } from "../import/history.ts";
import { planRefining } from "../observe/model/batch.ts";
import { findLogins } from "../observe/model/providers/client.ts";
import { chooseProvider } from "../observe/model/providers/observers.ts";
import { queueTurns, unqueuedTurns } from "../observe/model/refinements.ts";
import { findCheckout, findProject, listProjects } from "../projects/projects.ts";
import { measureProjects } from "../projects/regroup.ts";
import { workingPlace } from "../projects/typed.ts";
import type { SettingKey, Settings } from "../settings/all.ts";
import { loadConfig, parseSetting } from "../settings/load.ts";
import { MODEL_PROVIDERS, PRESETS, type ProviderName } from "../settings/presets.ts";
import { type Db, openDatabase } from "../store/database.ts";
import { readState, writeState } from "../store/state.ts";
import { drainInForeground } from "./context.ts";
import { importAll } from "./import.ts";
import { ask, confirm, confirmByDefault, inform, isInteractive, print } from "./terminal.ts";

type Provider = Settings["provider"];

const REFINED_DAYS = 14;
const WHAT_A_MODEL_ADDS =
  "By itself, mem keeps what a session proves, such as commands, fixes and commits. A model also finds your rules, decisions and traps, and retires what is no longer true.";

function describeTerms(name: ProviderName, { dailyTokenBudget }: Settings): string {
  const { kind, label, url = "your server" } = PRESETS[name];
  const payer = { client: `your ${label} login`, hosted: `your ${label} API key`, own: "your own server" }[kind];
  const route = { client: `through ${label}, as your prompts do`, hosted: `to ${label}`, own: `to ${url}` }[kind];
  return `  Cost: several thousand tokens a session on ${payer}, and at most ${formatCount(dailyTokenBudget)} a day.
  Privacy: a digest of each session, with secrets removed, goes ${route}.`;
}

/** Asks again until the answer is a valid value of the setting, "no" or empty. */
async function askSetting<Key extends SettingKey>(key: Key, question: string): Promise<Settings[Key] | undefined> {
  const typed = await ask(question, "", key === "apiKey");
  try {
    return /^(?:no?|none)?$/i.test(typed) ? undefined : parseSetting(key, typed);
  } catch (error) {
    inform(errorMessage(error));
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

/** `chosen` is the value of `--provider`. Without it, the user is asked unless they have chosen one before. */
async function offerObserver(db: Db, asks: boolean, chosen?: Provider): Promise<void> {
  const { settings, sources } = loadConfig({});
  if (!chosen) {
    if (sources.provider || (!asks && readState(db, "told:model"))) return;
    writeState(db, "told:model", true);
    if (!asks) return print(`${WHAT_A_MODEL_ADDS} To add one: mem install --provider claude (or another)`);
    inform(`\n${WHAT_A_MODEL_ADDS}`);
    const [login] = findLogins(settings);
    if (login)
      inform(`Recommended: ${PRESETS[login].label}, which is logged in here.\n${describeTerms(login, settings)}`);
    if (login && (await confirmByDefault(`Use ${PRESETS[login].label}?`))) {
      const unusable = chooseProvider(db, login);
      return unusable ? print(`It cannot be used yet: ${unusable}`) : undefined;
    }
    inform(`Providers: ${MODEL_PROVIDERS.join(", ")}.`);
    chosen = (await askSetting("provider", "Type one, or press Enter for no model:")) ?? "builtin";
  }
  if (chosen === "builtin") print("No model is used, and nothing is sent. To add one: mem install --provider NAME");
  else print(`Model: ${chosen}.\n${describeTerms(chosen, settings)}`);
  const unusable = chooseProvider(db, chosen, asks && chosen !== settings.provider ? await askDetails(chosen) : {});
  if (unusable) print(`It cannot be used yet: ${unusable}`);
}

async function offerClaudeMem(asks: boolean): Promise<void> {
  const { database } = findInstalledFiles();
  if (!database) return;
  const found = `claude-mem has memories in ${database}.`;
  if (!asks) print(`${found} To import them and its settings: mem import claude-mem`);
  else if (await confirm(`${found} Import them and its settings now? Its files stay as they are.`))
    await importAll(["claude-mem"]);
}

/** Each host's history is asked about once, so that an upgrade does not ask again. */
async function offerImport(db: Db, hosts: string[], asks: boolean): Promise<void> {
  const found = hosts.flatMap((host) => (readState(db, `offered:${host}`) ? [] : findHistory({ host })));
  if (found.length === 0) return;
  const names = found.map(({ host }) => host);
  const news = `Earlier sessions: ${found.map(({ host, bytes }) => `${host} (${Math.ceil(bytes / 1e6)} MB)`).join(", ")}.`;
  if (!asks) return print(`${news} To import them: mem import ${names.join(" ")}`);
  inform(`\n${news}`);
  if (await confirmByDefault("Import them? They stay on this machine.")) await importAll(names);
  for (const host of names) writeState(db, `offered:${host}`, true);
}

async function offerRefining(db: Db): Promise<void> {
  const { settings } = loadConfig();
  if (settings.provider === "builtin") return;
  const lastWorked = Math.max(0, ...[...measureProjects(db).values()].map(({ lastAt }) => lastAt ?? 0));
  const since = Math.min(lastWorked, Date.now()) - REFINED_DAYS * DAY_MS;
  const plan = planRefining(db, settings, unqueuedTurns(db, { since }));
  if (plan.turns.length === 0) return;
  inform(`\nThe model can read your last ${REFINED_DAYS} days of work now. ${plan.estimate}`);
  if (!(await confirmByDefault("Send them?"))) return inform("Nothing was sent. `mem refine` does it later.");
  inform("Ctrl-C leaves the rest to the background.");
  queueTurns(db, plan.turns);
  await drainInForeground(db, settings, { full: true });
}

/** Shows the briefing of the working folder's project, or else of the project that was last worked on here. */
async function showBriefing(db: Db): Promise<void> {
  const [{ settings }, here, use] = [loadConfig(), workingPlace(), measureProjects(db)];
  const latest = listProjects(db).sort((a, b) => (use.get(b.id)?.lastAt ?? 0) - (use.get(a.id)?.lastAt ?? 0));
  for (const project of [findProject(db, here) ?? [], latest.slice(0, 10)].flat()) {
    const place = findCheckout(db, project, here);
    if (place.kind === "gone") continue;
    const { text } = await nextBriefing({ db, settings, project, place });
    if (text) return print(`\nThe next session in ${place.name} starts with this:\n\n${text}`);
  }
  print("After your first session, `mem briefing` shows what the next one will be told.");
}

export async function offerExtras(hosts: string[], yes?: boolean, provider?: Provider): Promise<void> {
  // Create or migrate the database now, to spare the first hook and to show any fault while the user is watching.
  using db = openDatabase();
  const asks = !yes && isInteractive();
  // The hooks are in place, so a step that fails must not hide the ones after it.
  const report = (error: unknown): void => inform(`mem: ${errorMessage(error)}`);
  // claude-mem comes first, since its settings may exclude projects and choose a provider.
  await offerClaudeMem(asks);
  await offerObserver(db, asks, provider);
  await offerImport(db, hosts, asks).catch(report);
  if (!asks) return;
  await offerRefining(db).catch(report);
  await showBriefing(db);
}
