import { UsageError } from "../../core/errors.ts";
import { formatCount, plural } from "../../core/text.ts";
import { formatDay } from "../../core/time.ts";
import { findInstalledFiles } from "../../import/claude-mem/source.ts";
import { findHistory } from "../../import/history.ts";
import { serveReads } from "../../import/reader.ts";
import { command, requireSettings } from "../context.ts";
import { importAll } from "../import.ts";
import { ask, isInteractive, print, table } from "../terminal.ts";

/** Shows the history on this machine, and asks which to take. Returns the names to import, which may be none. */
async function chooseHistory(yes?: boolean): Promise<string[]> {
  const rows = findHistory().map(({ host, paths, bytes, newest }) => [
    host,
    plural(paths.length, "file"),
    `${formatCount(Math.ceil(bytes / 1e6))} MB`,
    `last used ${formatDay(newest)}`,
  ]);
  // claude-mem comes first, since its settings may exclude projects.
  if (findInstalledFiles().database) rows.unshift(["claude-mem", "1 file", "", ""]);
  const names = rows.map(([name = ""]) => name);
  if (names.length === 0) print("No history was found in the hosts' usual places. Name a file or a folder to import.");
  else print(`History on this machine:\n${table(rows)}`);
  if (yes || names.length === 0) return names;
  if (!isInteractive())
    throw new UsageError("nothing was imported. Name the hosts to import, or add --yes for all of them");
  const answer = (await ask("Import all of it? It stays on this machine. [y/N, or some of the names]")).toLowerCase();
  return /^y(?:es)?$/.test(answer) ? names : answer.split(/[\s,]+/).filter((name) => !/^(?:no?)?$/.test(name));
}

command("import [...sources]", "Import history from files, folders, or the usual place of a host or of claude-mem")
  .option("--project <name>", "File all of it under the repository of this name, known now or first seen later")
  .flag("-y, --yes", "With no source, import all the history on this machine without asking")
  .flag("--reader", "As mem import runs it: read files for the process that started this one")
  .example("mem import", "mem import claude-code", "mem import claude-mem", "mem import memory.jsonl")
  .example("mem import old-sessions/ --project shop")
  .action(async (flags, given: string[]) => {
    if (flags.reader && process.send) return serveReads(requireSettings("imported"));
    const sources = given.length > 0 ? given : await chooseHistory(flags.yes);
    if (sources.length > 0) await importAll(sources, flags.project);
  });
