/** `mem import`: takes in each source by its kind, and reports. */

import { wakeDrain } from "../../capture/wake.ts";
import { errorCode, errorMessage, MemError } from "../../core/errors.ts";
import { quote } from "../../core/frame.ts";
import { readJsonLines } from "../../core/lines.ts";
import { locate } from "../../core/place.ts";
import { plural } from "../../core/text.ts";
import { drainQuick } from "../../drain/drain.ts";
import { readPrompt } from "../../hosts/prompts.ts";
import { detectFormat } from "../../hosts/transcripts/read.ts";
import { attachProjects, lacksFolder } from "../../import/attach.ts";
import { openForeign } from "../../import/claude-mem/database.ts";
import { importClaudeMem } from "../../import/claude-mem/import.ts";
import { readExport } from "../../import/claude-mem/source.ts";
import { importHostMemory } from "../../import/host-memories.ts";
import { type Ahead, readAhead } from "../../import/reader.ts";
import { receive, receiver } from "../../import/receive.ts";
import { describeElsewhere, ensureChosenProject, refileSessions } from "../../import/refile.ts";
import { findSources, type Source } from "../../import/sources.ts";
import { count, formatTally } from "../../import/tally.ts";
import { type Importer, importer, importTranscript } from "../../import/transcripts.ts";
import { whyExcluded } from "../../privacy/exclusion.ts";
import { loadRefusals } from "../../privacy/marks.ts";
import { formatAddress, listProjects } from "../../projects/projects.ts";
import type { Settings } from "../../settings/all.ts";
import { isStoreFailure, openDatabase, write } from "../../store/database.ts";
import { transferSettings } from "../context.ts";
import { drainInForeground } from "../draining.ts";
import { note, type Progress, print, progress } from "../terminal.ts";
import { carrySettings, printAccount } from "./claude-mem.ts";

const NAMED_PROJECTS = 10;

interface Run extends Importer {
  settings: Settings;
  line: Progress;
  /** The projects that claude-mem's rows were filed under. */
  byName: Set<number>;
  /** Whether any memory came in ready-made. */
  received: boolean;
  /** The transcripts that had been imported before, wholly or in part. */
  repeated: string[];
  /** The projects other than that of `--project` under which ready-made memories were stored before. */
  elsewhere: Set<number>;
  /** From the hosts' own memory files, when there were any. */
  notes?: { added: number; left: number };
}

/** Returns why it was given up, if it was. */
async function takeExport(run: Run, path: string): Promise<string | undefined> {
  const { db, settings, project, line } = run;
  const into = receiver(db, settings, {
    project,
    progress: (n) => line.update(`Imported ${plural(n, "memory", "memories")}`),
  });
  const whole = await receive(into, path, readJsonLines(path)).finally(line.done);
  const added = plural(into.tally.get("added") ?? 0, "memory", "memories");
  const others = formatTally(into.tally, ["added", "tombstones"]);
  print(`Imported ${added} and ${plural(into.events, "event")} from ${path}.${others && ` Also (${others}).`}`);
  for (const problem of into.problems) note(quote(problem));
  run.received ||= into.tally.has("added") || into.tally.has("updated") || into.tally.has("deleted");
  run.elsewhere = run.elsewhere.union(into.elsewhere);
  const useless = into.events === 0 && into.tally.size === 1 && into.tally.has("malformed line");
  return whole && !useless ? undefined : "too many of its lines cannot be read";
}

async function takeClaudeMem(run: Run, { path, archive }: Source): Promise<void> {
  using tables = archive === "claude-mem export" ? readExport(path) : openForeign(path);
  const progress = (rows: number): void => run.line.update(`Read ${plural(rows, "row")}`);
  const isOff = (host: string, session: string): boolean => loadRefusals(run.db, host, session).off ?? false;
  const account = await importClaudeMem({ ...run, progress, isOff, readPrompt }, tables).finally(run.line.done);
  printAccount(path, account);
  run.elsewhere = run.elsewhere.union(account.elsewhere);
  run.byName = run.byName.union(account.projects);
  run.received ||= [...account.tables.values()].some((tally) => tally.has("imported"));
}

/** Returns why the file could not be imported, if it could not. */
async function importSource(run: Run, source: Source, ahead?: Ahead): Promise<string | undefined> {
  const { path, archive } = source;
  try {
    if (archive === "backup") return "a database of mem's own. To restore it, put it in the data folder as mem.db";
    if (archive === "export") return await takeExport(run, path);
    if (archive === "host memory") {
      const { added, left } = importHostMemory(run.db, run.settings, path, run.project);
      run.notes = { added: (run.notes?.added ?? 0) + added, left: (run.notes?.left ?? 0) + left };
      run.received ||= added > 0;
    } else if (archive) await takeClaudeMem(run, source);
    else {
      const format = detectFormat(path);
      if (!format) return "not a transcript, an export or a claude-mem database, or its JSON is damaged";
      const known = run.tally.skipped.get("already stored");
      const changed = importTranscript(run, path, format, ahead);
      if (!changed) count(run.tally.skipped, "unchanged file");
      if (!changed || run.tally.skipped.get("already stored") !== known) run.repeated.push(path);
    }
    return undefined;
  } catch (error) {
    if (!/^E[A-Z]+$/.test(errorCode(error)) && (!(error instanceof MemError) || isStoreFailure(error))) throw error;
    return errorMessage(error);
  }
}

function reportProjects({ db, settings, byName }: Run): void {
  for (const joined of attachProjects(db, settings, { here: locate(process.cwd()), byName })) print(quote(joined));
  const waiting = listProjects(db).filter(
    (project) => byName.has(project.id) && lacksFolder(project) && project.kind !== "named",
  );
  if (waiting.length === 0) return;
  const names = waiting.slice(0, NAMED_PROJECTS).map((project) => quote(`${project.name} (${formatAddress(project)})`));
  print(
    `No folder was found for ${names.join(", ")}${waiting.length > names.length ? ", …" : ""}. Each joins the repository of its ` +
      "name that has its files, once you work there. Or run this in the repository: mem projects merge NAME",
  );
}

/** Imports what the user named, makes it searchable, and reports what came in and what did not. */
export async function importAll(names: string[], projectName?: string): Promise<void> {
  const all = names.flatMap((name) => findSources(name));
  const sources = all.filter(({ archive }) => archive !== "claude-mem settings");
  // The transcripts show which folder a host's memory file is about.
  sources.sort((a, b) => Number(a.archive === "host memory") - Number(b.archive === "host memory"));
  // First, since they may exclude projects.
  for (const { path } of all.filter((source) => source.archive === "claude-mem settings")) await carrySettings(path);
  const settings = transferSettings("imported");
  const refusal = whyExcluded({ name: projectName ?? "" }, settings, { ignoreOptIn: true });
  if (refusal) throw new MemError(`nothing was imported: ${refusal}`);
  using db = openDatabase();
  const project = projectName
    ? write(db, () => ensureChosenProject(db, projectName, locate(process.cwd())))
    : undefined;
  if (project && whyExcluded(project, settings, { ignoreOptIn: true }))
    throw new MemError(`nothing was imported: ${project.name} is excluded`);
  const run: Run = {
    ...importer(db, settings, project),
    settings,
    line: progress(),
    byName: new Set(),
    received: false,
    repeated: [],
    elsewhere: new Set(),
  };
  const failures: (Source & { reason: string })[] = [];
  // An export may say what to leave out of the transcripts after it, so nothing is read ahead of one.
  const isPlain = sources.every(({ archive }) => !archive || archive === "host memory");
  const reader = readAhead(isPlain ? sources.map(({ path }) => path) : []);
  for (const [index, source] of sources.entries()) {
    run.progress = () => run.line.update(`File ${index + 1} of ${sources.length}: ${plural(run.tally.added, "event")}`);
    const reason = await importSource(run, source, (await reader.next()).value);
    if (reason) failures.push({ ...source, reason });
  }
  await reader.return(undefined);
  run.line.done();
  const refiled = project ? refileSessions(db, settings, project, run.repeated) : [];
  const undistilled = await drainInForeground(db, settings, drainQuick).catch((error: unknown) => error);

  const transcripts = (list: Source[]): number => list.filter(({ archive }) => !archive).length;
  const files = plural(transcripts(sources) - transcripts(failures), "file");
  const skipped = formatTally(run.tally.skipped);
  if (transcripts(sources) > 0)
    print(`Imported ${plural(run.tally.added, "event")} from ${files}.${skipped && ` Skipped (${skipped}).`}`);
  if (run.notes) print(`Imported ${plural(run.notes.added, "note")} from the hosts' own memory files.`);
  if (run.notes?.left)
    print(`Left out ${plural(run.notes.left, "note")} whose project is excluded or not known. Name it with --project.`);
  for (const line of refiled) print(line);
  for (const line of project ? describeElsewhere(db, project, run.elsewhere) : []) print(line);
  reportProjects(run);
  if (run.tally.added > 0 || run.received || refiled.length > 0) wakeDrain();
  for (const { path, reason } of failures) note(`${path}: ${reason}`);
  if (failures.some(({ named }) => named) || (failures.length > 0 && failures.length === sources.length)) {
    throw new MemError(`${plural(failures.length, "file")} could not be imported`);
  }
  if (undistilled) throw undistilled;
}
