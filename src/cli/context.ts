/** What commands start from: their declaration, the settings, the store, and the options that choose memories. */
import type { Command } from "cac";
import { MemError } from "../core/errors.ts";
import type { Scope } from "../projects/typed.ts";
import type { FilterFlags } from "../recall/search/filter.ts";
import type { Settings } from "../settings/all.ts";
import { loadConfig } from "../settings/load.ts";
import { type Db, openForReading } from "../store/database.ts";
import type { MemoryFilter } from "../store/filter.ts";
import { cli } from "./program.ts";
import { note } from "./terminal.ts";

export const command = (usage: string, about: string): Command => cli.command(usage, about);

export type Flags = FilterFlags & { json?: boolean; limit?: number };

export const PROJECT_OPTION = ["--project <name>", "Use this project instead of the working folder's"] as const;

/** The settings. What is wrong with them is said on stderr. */
export function currentSettings(): Settings {
  const { settings, problems } = loadConfig();
  for (const problem of problems) note(`mem: ${problem}`);
  return settings;
}

/** The settings, for a command that moves memories in or out and so must be sure of what is excluded. */
export function transferSettings(verb: string): Settings {
  const { settings, problems, unsure } = loadConfig();
  if (unsure || settings.disabled)
    throw new MemError(`nothing was ${verb}: ${unsure ? problems.join(" ") : "the disabled setting is on"}`);
  return currentSettings();
}

/** Opens the store with the latest work distilled, even that of a turn that never ended. */
export async function openUpToDate(): Promise<Db> {
  const [db, { catchUp }] = [openForReading(), await import("../drain/catch-up.ts")];
  for (const problem of await catchUp(db, loadConfig().settings))
    note(`mem: the latest work may be missing: ${problem}`);
  return db;
}

/** The store, and what a command's options chose in it. */
export type Opened = Scope & { db: Db; filter: MemoryFilter };

/** A command's action, which runs with the store open. cac passes the options last. */
export function withStore<Args extends unknown[]>(
  run: (opened: Opened, ...args: Args) => unknown,
  open: () => Db | Promise<Db> = openForReading,
): (...args: Args) => Promise<void> {
  return async (...args) => {
    const { parseFilter } = await import("../recall/search/filter.ts");
    using db = await open();
    await run({ db, ...parseFilter(db, args.at(-1) as Flags) }, ...args);
  };
}

export function withFilters(command: Command): Command {
  return command
    .option(...PROJECT_OPTION)
    .option("--all-projects", "Use every project")
    .option("--topic <name>", "Use the options that `mem topics save` kept under this name")
    .option("--kind <kinds>", "Only passage, observation or summary")
    .option("--type <types>", "Only these types, such as decision,bugfix or prompt")
    .option("--concept <concepts>", "Only these concepts, such as gotcha")
    .option("--file <path>", "Only about this file, folder or glob, from the project's root")
    .option("--host <host>", "Only from this host, such as codex")
    .option("--branch <branch>", "Only from this git branch")
    .option("--session <id>", "Only from this session")
    .option("--since <date>", "From this date on, such as 2027-01-31, yesterday or 7d")
    .option("--until <date>", "Up to and including this date");
}
