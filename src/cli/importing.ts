/** `mem import`: which files the user means, what each one is, and the report. */
import { readdirSync, realpathSync, statSync } from "node:fs";
import { join } from "node:path";
import { type Importer, importer, importTranscript, skip } from "../capture/import.ts";
import { formatOf } from "../capture/transcript.ts";
import { wakeDrain } from "../capture/wake.ts";
import { codeOf, MemError, messageOf } from "../core/errors.ts";
import { exclusionOf } from "../core/exclusion.ts";
import { quote } from "../core/frame.ts";
import { readJsonLines } from "../core/lines.ts";
import { expandPath } from "../core/paths.ts";
import { locate } from "../core/place.ts";
import type { Settings } from "../core/settings/all.ts";
import { plural } from "../core/text.ts";
import { drainQuick } from "../drain/drain.ts";
import { finishForgetting } from "../drain/share.ts";
import { TRANSCRIPT_FORMATS } from "../hosts/transcripts/formats.ts";
import { openForeign } from "../store/claude-mem.ts";
import { openDatabase, write } from "../store/database.ts";
import { addressOf, listProjects, projectForImport } from "../store/projects.ts";
import { attachProjects, isHomeless } from "../transfer/attach.ts";
import { importClaudeMem } from "../transfer/claude-mem/import.ts";
import { installedFiles, readExport } from "../transfer/claude-mem/source.ts";
import { receive, receiver } from "../transfer/receive.ts";
import { type Archive, archiveOf, isWal } from "../transfer/sniff.ts";
import { listed } from "../transfer/tally.ts";
import { drainInForeground } from "./draining.ts";
import { carrySettings, printAccount } from "./switching.ts";
import { note, type Progress, print, progress } from "./terminal.ts";
import { transferSettings } from "./transferring.ts";

const CLAUDE_MEM = "claude-mem";
const NAMED_PROJECTS = 10;

interface Source {
  path: string;
  /** The user named this very file, so failing to read it is an error and not a skip. */
  named: boolean;
  /** Undefined for a transcript. */
  archive?: Archive;
}

interface Run extends Importer {
  settings: Settings;
  line: Progress;
  /** The projects that claude-mem's rows were filed under. */
  byName: Set<number>;
  /** Whether any memory came in ready-made. */
  received: boolean;
}

/** Oldest first, so that a session comes before the forks that copy it. Links to folders are not followed. */
function filesIn(folder: string, wanted: (path: string) => boolean): string[] {
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) return [];
  return readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => !entry.isDirectory())
    .map((entry) => join(entry.parentPath, entry.name))
    .filter(wanted)
    .map((path) => ({ path, born: statSync(path, { throwIfNoEntry: false })?.birthtimeMs ?? 0 }))
    .sort(
      (a, b) =>
        Number(a.path.includes("subagents")) - Number(b.path.includes("subagents")) ||
        a.born - b.born ||
        (a.path < b.path ? -1 : 1),
    )
    .map(({ path }) => path);
}

const isJsonLines = (path: string): boolean => /\.jsonl$/i.test(path);

export function transcriptsIn(folder: string): string[] {
  return filesIn(folder, isJsonLines);
}

function claudeMemSources(): Source[] {
  const { database, settings } = installedFiles();
  if (!database)
    throw new MemError("claude-mem has no database in ~/.claude-mem or CLAUDE_MEM_DATA_DIR. Name the file instead");
  const rows: Source = { path: database, named: true, archive: "claude-mem database" };
  return settings ? [{ path: settings, named: true, archive: "claude-mem settings" }, rows] : [rows];
}

function folderSources(folder: string): Source[] {
  const isOwn = (path: string): boolean => !/[\\/](\.git|node_modules)[\\/]/.test(path.slice(folder.length));
  const sources = filesIn(folder, isOwn).map((path) => ({ path, named: false, archive: archiveOf(path) }));
  // Settings that merely lie in a folder may be a stranger's.
  return sources.filter(({ path, archive }) => (archive ? archive !== "claude-mem settings" : isJsonLines(path)));
}

function sourcesOf(name: string): Source[] {
  const stat = statSync(expandPath(name), { throwIfNoEntry: false });
  const path = stat && realpathSync(expandPath(name));
  if (path && !stat.isDirectory()) return [{ path, named: true, archive: archiveOf(path) }];
  if (name.toLowerCase() === CLAUDE_MEM) return claudeMemSources();
  const folders = TRANSCRIPT_FORMATS.find(({ host }) => host === name.toLowerCase())?.folders();
  const found =
    folders?.flatMap(transcriptsIn).map((file) => ({ path: file, named: false })) ?? (path && folderSources(path));
  if (!found) {
    const known = [...TRANSCRIPT_FORMATS.map(({ host }) => host), CLAUDE_MEM];
    throw new MemError(`"${name}" is not a file, a folder or one of ${known.join(", ")}`);
  }
  if (found.length === 0)
    throw new MemError(`there are no transcripts (*.jsonl) or exports in ${folders?.join(" or ") ?? path}`);
  return found;
}

async function takeExport(run: Run, path: string): Promise<void> {
  const { db, settings, project, line } = run;
  const into = receiver(db, settings, {
    project,
    progress: (n) => line.update(`Imported ${plural(n, "memory", "memories")}`),
  });
  await receive(into, path, readJsonLines(path)).finally(line.done);
  if (into.tally.has("tombstones")) await finishForgetting(db);
  const added = plural(into.tally.get("added") ?? 0, "memory", "memories");
  const others = listed(into.tally, ["added"]);
  print(`Imported ${added} and ${plural(into.events, "event")} from ${path}.${others && ` Also (${others}).`}`);
  for (const problem of into.problems) note(quote(problem));
  run.received ||= into.tally.has("added");
}

async function takeClaudeMem(run: Run, { path, archive }: Source): Promise<void> {
  using tables = archive === "claude-mem export" ? readExport(path) : openForeign(path, isWal(path));
  const progress = (rows: number): void => run.line.update(`Read ${plural(rows, "row")}`);
  const account = await importClaudeMem({ ...run, progress }, tables).finally(run.line.done);
  printAccount(path, account);
  run.byName = run.byName.union(account.projects);
  run.received ||= [...account.tables.values()].some((tally) => tally.has("imported"));
}

/** Returns why the file could not be imported, if it could not. */
async function importSource(run: Run, source: Source): Promise<string | undefined> {
  const { path, archive } = source;
  try {
    if (archive === "backup") return "a database of mem's own. To restore it, put it in the data folder as mem.db";
    if (archive === "export") await takeExport(run, path);
    else if (archive) await takeClaudeMem(run, source);
    else {
      const format = formatOf(path, TRANSCRIPT_FORMATS);
      if (!format) return "not a transcript, an export or a claude-mem database";
      if (!importTranscript(run, path, format)) skip(run.tally, "unchanged file");
    }
    return undefined;
  } catch (error) {
    if (!/^E[A-Z]+$/.test(codeOf(error)) && !(archive && error instanceof MemError)) throw error;
    return messageOf(error);
  }
}

function reportHomes({ db, settings, byName }: Run): void {
  for (const joined of attachProjects(db, settings, { here: locate(process.cwd()), byName })) print(quote(joined));
  const waiting = listProjects(db).filter(
    (project) => byName.has(project.id) && isHomeless(project) && project.kind !== "named",
  );
  if (waiting.length === 0) return;
  const names = waiting.slice(0, NAMED_PROJECTS).map((project) => quote(`${project.name} (${addressOf(project)})`));
  print(
    `No folder was found for ${names.join(", ")}${waiting.length > names.length ? ", …" : ""}. Each joins the repository of its ` +
      "name that has its files, once you work there. Or run this in the repository: mem projects merge NAME",
  );
}

/** Imports what the user named, makes it searchable, and reports what came in and what did not. */
export async function importAll(names: string[], projectName?: string): Promise<void> {
  const all = names.flatMap(sourcesOf);
  const sources = all.filter(({ archive }) => archive !== "claude-mem settings");
  // First, since they may exclude projects.
  for (const { path } of all.filter((source) => source.archive === "claude-mem settings")) await carrySettings(path);
  const settings = transferSettings("imported");
  const refusal = exclusionOf({ name: projectName ?? "" }, { ...settings, optIn: false });
  if (refusal) throw new MemError(`nothing was imported: ${refusal}`);
  using db = openDatabase();
  const project = projectName ? write(db, () => projectForImport(db, projectName, locate(process.cwd()))) : undefined;
  const run: Run = {
    ...importer(db, settings, project),
    settings,
    line: progress(),
    byName: new Set(),
    received: false,
  };
  const failures: (Source & { reason: string })[] = [];
  for (const [index, source] of sources.entries()) {
    run.progress = () => run.line.update(`File ${index + 1} of ${sources.length}: ${plural(run.tally.added, "event")}`);
    const reason = await importSource(run, source);
    if (reason) failures.push({ ...source, reason });
  }
  run.line.done();
  await drainInForeground(db, settings, drainQuick);

  const transcripts = (list: Source[]): number => list.filter(({ archive }) => !archive).length;
  const files = plural(transcripts(sources) - transcripts(failures), "file");
  const skipped = listed(run.tally.skipped);
  if (transcripts(sources) > 0)
    print(`Imported ${plural(run.tally.added, "event")} from ${files}.${skipped && ` Skipped (${skipped}).`}`);
  reportHomes(run);
  if (run.tally.added > 0 || run.received) wakeDrain();
  for (const { path, reason } of failures) note(`${path}: ${reason}`);
  if (failures.some(({ named }) => named) || (failures.length > 0 && failures.length === sources.length)) {
    throw new MemError(`${plural(failures.length, "file")} could not be imported`);
  }
}
