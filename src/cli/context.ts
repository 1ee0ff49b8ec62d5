/** How a command is declared, and what it starts from: its options, the store, the settings and who typed it. */
import type { Command } from "cac";
import { MemError, UsageError } from "../core/errors.ts";
import { lastValue, type OptionValue, parseCount } from "../core/typed.ts";
import type { Scope } from "../projects/typed.ts";
import type { FilterFlags } from "../recall/search/filter.ts";
import type { Settings } from "../settings/all.ts";
import { loadConfig } from "../settings/load.ts";
import { type Db, openDatabase, openForReading } from "../store/database.ts";
import type { MemoryFilter } from "../store/filter.ts";
import { cli } from "./program.ts";
import { inform, isInteractive, print, printJson, progress } from "./terminal.ts";

/** Hosts set these variables in their agent's shell. */
const AGENT_VARIABLES =
  "CLAUDECODE CODEX_THREAD_ID CODEX_SANDBOX GEMINI_CLI QWEN_CODE COPILOT_CLI CURSOR_AGENT OPENCODE";

/** Who ran this command. It matters because text from an agent must not be stored as the user's own words. */
export function whoRuns(): "user" | "agent" {
  return AGENT_VARIABLES.split(" ").some((name) => process.env[name]) && !isInteractive() ? "agent" : "user";
}

/** Loads the settings, and prints any problems with them on stderr. */
export function currentSettings(): Settings {
  const { settings, problems } = loadConfig();
  for (const problem of problems) inform(`mem: ${problem}`);
  return settings;
}

/** The settings for a command that moves memories in or out. Throws if `mem` is off or exclusions cannot be read. */
export function requireSettings(verb: string): Settings {
  const { settings, problems, unsure } = loadConfig();
  if (unsure) throw new MemError(`nothing was ${verb}: ${problems.join(" ")}`);
  if (settings.disabled) throw new MemError(`nothing was ${verb}: the disabled setting is on`);
  return currentSettings();
}

/** Distils what is pending, with progress, and throws what failed. A `full` drain also embeds, refines and syncs. */
export async function drainInForeground(db: Db, settings: Settings, { full = false } = {}): Promise<void> {
  const { drain, drainQuick } = await import("../drain/drain.ts");
  const [line, deferred] = [progress(), new Set<string>()];
  const defer = (reason: string): unknown => deferred.add(reason);
  const faults = await (full ? drain : drainQuick)({ db, settings, foreground: true, progress: line.update, defer });
  line.done();
  for (const reason of deferred) inform(reason);
  if (faults.length > 0) throw new MemError(faults.map((fault) => fault.message).join("\n"));
}

export const PROJECT = ["--project <name>", "Use this project instead of the working folder's"] as const;

export const FILTER_OPTIONS = [
  PROJECT,
  ["--all-projects", "Use every project"],
  ["--topic <name>", "Use the options that `mem topics save` kept under this name"],
  ["--kind <kinds>", "Only passage, observation or summary"],
  ["--type <types>", "Only these types, such as decision,bugfix or prompt"],
  ["--concept <concepts>", "Only these concepts, such as gotcha"],
  ["--file <path>", "Only about this file, folder or glob, from the project's root"],
  ["--host <host>", "Only from this host, such as codex"],
  ["--branch <branch>", "Only from this git branch"],
  ["--session <id>", "Only from this session"],
  ["--since <date>", "From this date on, such as 2027-01-31, yesterday or 7d"],
  ["--until <date>", "Up to and including this date"],
] as const;

/** A command's options, the open store, and the project and memories that the options choose in it. */
export type Context<Flags = object> = Scope & { flags: Flags; db: Db; filter: MemoryFilter };

/** A command's handler. Its result goes to stdout: a string as text, and an object as JSON. */
type Action<Given, Args extends unknown[]> = (given: Given, ...args: Args) => unknown;

/** `--dry-run` arrives as `dryRun`, and `--no-open` as `open`. */
type CamelCase<Name> = Name extends `${infer First}-${infer Rest}` ? `${First}${Capitalize<Rest>}` : Name & string;
type FlagName<Name> = Name extends `no-${infer Rest}` ? Rest : CamelCase<Name>;
type WithOption<Flags, Name, Value> = Declaration<Flags & Partial<Record<FlagName<Name>, Value>>>;
type WithValue<Name extends string> = `--${Name} <${string}>`;

function refuseRepeats(option: string, typed: OptionValue): OptionValue {
  if (Array.isArray(typed)) throw new UsageError(`${option} can be given only once`);
  return typed;
}

/** A cac command whose options reach its action checked, and typed as `Flags`. */
class Declaration<Flags> {
  private readonly parsers = new Map<string, (typed: OptionValue) => unknown>();

  constructor(private readonly command: Command) {}

  private add<Next>(usage: string, about: string, parse?: (option: string, typed: OptionValue) => unknown): Next {
    const added = this.command.option(usage, about).options.at(-1);
    if (added && parse) this.parsers.set(added.name, (typed) => parse(usage.replace(/ .*/, ""), typed));
    return this as unknown as Next;
  }

  /** An option that takes no value. */
  flag<Name extends string>(usage: `${string}--${Name}`, about: string): WithOption<Flags, Name, boolean> {
    return this.add(usage, about);
  }

  /** An option with one value. Giving it twice is wrong usage. */
  option<Name extends string>(usage: WithValue<Name>, about: string): WithOption<Flags, Name, string> {
    return this.add(usage, about, refuseRepeats);
  }

  /** An option with one value. If it is repeated the last one counts, so that it can override one in a shell alias. */
  overridable<Name extends string>(usage: WithValue<Name>, about: string): WithOption<Flags, Name, string> {
    return this.add(usage, about, (_option, typed) => lastValue(typed));
  }

  repeatable<Name extends string>(usage: WithValue<Name>, about: string): WithOption<Flags, Name, string | string[]> {
    return this.add(usage, about);
  }

  count<Name extends string>(usage: WithValue<Name>, about: string, least = 1): WithOption<Flags, Name, number> {
    return this.add(usage, about, (option, typed) => parseCount(option, typed, least));
  }

  filters(): Declaration<Flags & FilterFlags> {
    for (const [usage, about] of FILTER_OPTIONS) this.add(usage, about);
    return this as Declaration<Flags & FilterFlags>;
  }

  example(...lines: string[]): this {
    this.command.examples.push(...lines);
    return this;
  }

  action<Args extends unknown[]>(run: Action<Flags, Args>): void {
    // cac passes the arguments, then the options.
    this.command.action(async (...args) => {
      const flags = args.pop();
      for (const [name, parse] of this.parsers) if (name in flags) flags[name] = parse(flags[name]);
      const output = await run(flags, ...(args as Args));
      if (typeof output === "string") print(output);
      else if (output) printJson(output);
    });
  }

  /** An action with the store open. `read` also works on a read-only store. `read latest` first distils new events. */
  withStore<Args extends unknown[]>(use: "read" | "read latest" | "write", run: Action<Context<Flags>, Args>): void {
    this.action(async (flags, ...args: Args) => {
      const { parseFilter } = await import("../recall/search/filter.ts");
      using db = use === "write" ? openDatabase() : openForReading();
      if (use === "read latest") {
        const { catchUp } = await import("../drain/drain.ts");
        for (const problem of await catchUp(db, loadConfig().settings))
          inform(`mem: the latest work may be missing: ${problem}`);
      }
      return await run({ flags, db, ...parseFilter(db, flags as FilterFlags) }, ...args);
    });
  }
}

export const command = (usage: string, about: string): Declaration<object> =>
  new Declaration(cli.command(usage, about));
