import { readdirSync, realpathSync, statSync } from "node:fs";
import { join } from "node:path";
import { type Importer, importer, importTranscript, skip } from "../capture/import.ts";
import { formatOf } from "../capture/transcript.ts";
import { wakeDrain } from "../capture/wake.ts";
import { codeOf, MemError, messageOf } from "../core/errors.ts";
import { exclusionOf } from "../core/exclusion.ts";
import { expandPath } from "../core/paths.ts";
import { locate } from "../core/place.ts";
import { loadConfig } from "../core/settings/load.ts";
import { grouped, plural } from "../core/text.ts";
import { drainQuick } from "../drain/drain.ts";
import { TRANSCRIPT_FORMATS } from "../hosts/transcripts/formats.ts";
import { openDatabase, write } from "../store/database.ts";
import { projectForImport } from "../store/projects.ts";
import { drainInForeground } from "./draining.ts";
import { note, print, progress } from "./terminal.ts";

interface Source {
  path: string;
  /** The user named this very file, so failing to read it is an error and not a skip. */
  named: boolean;
}

/** Oldest first, so that a session comes before the forks that copy it. Links to folders are not followed. */
export function transcriptsIn(folder: string): string[] {
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) return [];
  return readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => !entry.isDirectory() && /\.jsonl$/i.test(entry.name))
    .map((entry) => join(entry.parentPath, entry.name))
    .map((path) => ({ path, born: statSync(path, { throwIfNoEntry: false })?.birthtimeMs ?? 0 }))
    .sort(
      (a, b) =>
        Number(a.path.includes("subagents")) - Number(b.path.includes("subagents")) ||
        a.born - b.born ||
        (a.path < b.path ? -1 : 1),
    )
    .map(({ path }) => path);
}

function sourcesOf(name: string): Source[] {
  const stat = statSync(expandPath(name), { throwIfNoEntry: false });
  if (stat && !stat.isDirectory()) return [{ path: realpathSync(expandPath(name)), named: true }];
  const format = TRANSCRIPT_FORMATS.find(({ host }) => host === name.toLowerCase());
  const folders = format?.folders() ?? (stat ? [realpathSync(expandPath(name))] : undefined);
  if (!folders)
    throw new MemError(
      `"${name}" is not a file, a folder or one of ${TRANSCRIPT_FORMATS.map(({ host }) => host).join(", ")}`,
    );
  const paths = folders.flatMap(transcriptsIn);
  if (paths.length === 0) throw new MemError(`there are no transcripts (*.jsonl) in ${folders.join(" or ")}`);
  return paths.map((path) => ({ path, named: false }));
}

/** Returns why the file could not be imported, if it could not. */
function importSource(run: Importer, path: string): string | undefined {
  try {
    const format = formatOf(path, TRANSCRIPT_FORMATS);
    if (!format) return "not a transcript in a known format";
    if (!importTranscript(run, path, format)) skip(run.tally, "unchanged file");
    return undefined;
  } catch (error) {
    if (!/^E[A-Z]+$/.test(codeOf(error))) throw error;
    return messageOf(error);
  }
}

/** Imports what the user named, makes it searchable, and reports what came in and what did not. */
export async function importAll(names: string[], projectName?: string): Promise<void> {
  const { settings, problems, unsure } = loadConfig();
  const refusal = unsure ? problems.join(" ") : exclusionOf({ name: projectName ?? "" }, { ...settings, optIn: false });
  if (refusal) throw new MemError(`nothing was imported: ${refusal}`);
  const sources = names.flatMap(sourcesOf);
  using db = openDatabase();
  const project = projectName ? write(db, () => projectForImport(db, projectName, locate(process.cwd()))) : undefined;
  const run = importer(db, settings, project);
  const line = progress();
  const failures: (Source & { reason: string })[] = [];
  for (const [index, source] of sources.entries()) {
    run.progress = () => line.update(`File ${index + 1} of ${sources.length}: ${plural(run.tally.added, "event")}`);
    const reason = importSource(run, source.path);
    if (reason) failures.push({ ...source, reason });
  }
  line.done();
  await drainInForeground(db, settings, drainQuick);
  if (run.tally.added > 0) wakeDrain();

  const skipped = [...run.tally.skipped].map(([reason, count]) => `${reason}: ${grouped(count)}`).join(", ");
  print(
    `Imported ${plural(run.tally.added, "event")} from ${plural(sources.length - failures.length, "file")}.${skipped && ` Skipped (${skipped}).`}`,
  );
  for (const { path, reason } of failures) note(`${path}: ${reason}`);
  if (failures.some(({ named }) => named) || failures.length === sources.length) {
    throw new MemError(`${plural(failures.length, "file")} could not be imported`);
  }
}
