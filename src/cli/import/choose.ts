/** `mem import` with no argument: shows the history on this machine, and asks which to take. */
import { UsageError } from "../../core/errors.ts";
import { grouped, plural } from "../../core/text.ts";
import { installedFiles } from "../../import/claude-mem/source.ts";
import { findHistory } from "../../import/history.ts";
import { ask, isInteractive, print, table } from "../terminal.ts";

/** The names to import, which may be none. */
export async function chooseHistory(yes: boolean): Promise<string[]> {
  const rows = findHistory().map(({ host, paths, bytes, newest }) => [
    host,
    plural(paths.length, "file"),
    `${grouped(Math.ceil(bytes / 1e6))} MB`,
    `last used ${new Date(newest).toISOString().slice(0, 10)}`,
  ]);
  // First, since its settings may exclude projects.
  if (installedFiles().database) rows.unshift(["claude-mem", "1 file", "", ""]);
  const names = rows.map(([name = ""]) => name);
  if (names.length === 0) print("No history was found in the hosts' usual places. Name a file or a folder to import.");
  else print(`History on this machine:\n${table(rows)}`);
  if (yes || names.length === 0) return names;
  if (!isInteractive())
    throw new UsageError("nothing was imported. Name the hosts to import, or add --yes for all of them");
  const answer = (await ask("Import all of it? It stays on this machine. [y/N, or some of the names]")).toLowerCase();
  return /^y(?:es)?$/.test(answer) ? names : answer.split(/[\s,]+/).filter((name) => !/^(?:no?)?$/.test(name));
}
