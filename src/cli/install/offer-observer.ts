/** `mem install`'s question: which observer, with who pays and what leaves the machine. */
import { createInterface } from "node:readline";
import { MemError } from "../../core/errors.ts";
import { grouped } from "../../core/text.ts";
import { PRESETS } from "../../observe/model/providers/presets.ts";
import { disown } from "../../observe/model/refining/keys.ts";
import { type Observer, observersOf } from "../../observe/model/refining/observers.ts";
import type { SettingKey, Settings } from "../../settings/all.ts";
import { loadConfig, parseSetting } from "../../settings/load.ts";
import { MODEL_PROVIDERS, type ProviderName } from "../../settings/observer.ts";
import { saveSettings } from "../../settings/save.ts";
import { openDatabase } from "../../store/database.ts";
import { ask, isInteractive, note, print, table } from "../terminal.ts";

const CHOICES = ["builtin", ...MODEL_PROVIDERS] as const;

type Choice = (typeof CHOICES)[number];

function termsOf(name: Choice): [pays: string, leaves: string] {
  if (name === "builtin") return ["nobody", "nothing"];
  const { kind, label, url } = PRESETS[name];
  if (kind === "client") return [`your ${label} login`, `digests, through ${label}`];
  if (kind === "hosted") return [`your ${label} API key`, `digests, to ${label}`];
  return url ? ["nobody", `nothing, if ${label} runs here`] : ["whoever runs the server", "digests, to your address"];
}

/** Asks again until the answer is a valid value of the setting, or empty. */
async function askFor(key: SettingKey, read: () => Promise<string>): Promise<string | undefined> {
  for (let typed = await read(); typed; typed = await read()) {
    try {
      return parseSetting(key, typed) as string;
    } catch (error) {
      if (!(error instanceof MemError)) throw error;
      note(error.message);
    }
  }
  return undefined;
}

async function askUnseen(question: string): Promise<string> {
  // With no output, the terminal's echo is off and nothing is shown in its place.
  const lines = createInterface({ input: process.stdin, terminal: true });
  process.stderr.write(`${question} `);
  const { value = "" } = await lines[Symbol.asyncIterator]().next();
  lines.close();
  note("");
  return String(value).trim();
}

async function askProvider(): Promise<Choice> {
  note(`
mem takes notes by itself. A model can write better ones, from a digest of each session:
your prompts, the agent's replies, commands and a few lines of output and edits, with secrets removed.
`);
  const rows = CHOICES.map((name, index) => [`  ${index + 1}`, name, ...termsOf(name)]);
  note(table([["", "Observer", "Who pays", "What leaves this machine"], ...rows]));
  const read = (): Promise<string> =>
    ask("Which observer? [builtin]").then((typed) => CHOICES[Number(typed) - 1] ?? typed);
  return ((await askFor("provider", read)) ?? "builtin") as Choice;
}

async function askDetails(name: ProviderName): Promise<Partial<Record<SettingKey, string>>> {
  const { kind, url, model } = PRESETS[name];
  if (kind === "client") return {};
  const answers = {
    baseUrl: url ? undefined : await askFor("baseUrl", () => ask("Its address, usually ending in /v1:")),
    model: await askFor("model", () => ask(`Model${kind === "hosted" ? ` [${model}]` : ""}:`)),
    apiKey: kind === "own" && url ? undefined : await askFor("apiKey", () => askUnseen("API key (not shown):")),
  };
  return Object.fromEntries(Object.entries(answers).filter(([, value]) => value));
}

/** What was `typed` for this provider just now belongs to it. */
function observerIn(settings: Settings, typed: string[] = []): Observer | undefined {
  using db = openDatabase();
  for (const value of typed) disown(db, value);
  return loadConfig().problems.length > 0 ? undefined : observersOf(db, settings)[0];
}

function report(settings: Settings, typed: string[]): void {
  if (settings.provider === "builtin") {
    print("Observer: builtin. It uses no model and sends nothing. To choose one: mem install --provider NAME");
    return;
  }
  const [pays, leaves] = termsOf(settings.provider);
  const budget = `At most ${grouped(settings.dailyTokenBudget)} tokens a day (dailyTokenBudget).`;
  print(`Observer: ${settings.provider}. Who pays: ${pays}. What leaves this machine: ${leaves}. ${budget}`);
  const observer = observerIn(settings, typed);
  if (observer?.unusable) print(`It cannot be used yet: ${observer.unusable}`);
}

/** A choice that was made before stays, unless `--provider` changes it. */
export async function offerObserver({ yes, provider }: { yes?: boolean; provider?: string }): Promise<void> {
  const { settings, sources } = loadConfig({});
  const asks = !yes && isInteractive();
  const given = provider === undefined ? undefined : (parseSetting("provider", provider) as Choice);
  const chosen = given ?? (asks && !sources.provider ? await askProvider() : undefined);
  const changed = chosen && chosen !== settings.provider;
  const details = changed && asks && chosen !== "builtin" ? await askDetails(chosen) : {};
  // Seen once with the provider before, a key that is left behind is never taken for this one's.
  if (changed) observerIn(settings);
  if (chosen)
    saveSettings({
      ...(changed && settings.provider !== "builtin" && { model: undefined }),
      provider: chosen,
      ...details,
    });
  report(loadConfig().settings, Object.values(details));
}
