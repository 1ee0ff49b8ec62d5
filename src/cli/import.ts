/** `mem import`: imports each source according to its kind, and prints a report. */
import { wakeDrain } from "../capture/wake.ts";
import { errorCode, errorMessage, MemError } from "../core/errors.ts";
import { quote } from "../core/frame.ts";
import { readJsonLines } from "../core/lines.ts";
import { locate } from "../core/place.ts";
import { formatCount, plural } from "../core/text.ts";
import { detectFormat } from "../hosts/transcripts/read.ts";
import { importClaudeMem, type TallyByKind } from "../import/claude-mem/import.ts";
import { chooseSettingsToCarry } from "../import/claude-mem/settings.ts";
import { readSettings } from "../import/claude-mem/source.ts";
import { addToTally, formatTally, type Tally } from "../import/destination.ts";
import { importHostMemory } from "../import/host-memories.ts";
import { type Ahead, readAhead } from "../import/reader.ts";
import { BAD_LINES_PER_FILE, receive } from "../import/receive.ts";
import { describeProject, ensureChosenProject, refile } from "../import/refile.ts";
import { findSources, type Source } from "../import/sources.ts";
import { type Importer, importer, importTranscript } from "../import/transcripts.ts";
import { whyExcluded } from "../privacy/exclusion.ts";
import { attachProjects, lacksFolder } from "../projects/attach.ts";
import { listProjects } from "../projects/projects.ts";
import { loadConfig } from "../settings/load.ts";
import { displayValue, requireSettingKey, saveSettings } from "../settings/save.ts";
import { isStoreFailure, openDatabase, selectValue, write } from "../store/database.ts";
import { drainInForeground, requireSettings } from "./context.ts";
import { confirm, inform, isInteractive, type Progress, print, progress, table } from "./terminal.ts";

const NAMED_PROJECTS = 10;

interface ImportRun extends Importer {
  line: Progress;
  /** The projects that claude-mem's rows were filed under. */
  byName: Set<number>;
  /** The transcripts that had been imported before, wholly or in part. */
  repeated: string[];
  /** Counts of the notes in the hosts' own memory files, by outcome. */
  notes: Tally;
}

function saveAndPrint(changes: Record<string, unknown>): void {
  if (Object.keys(changes).length === 0) return;
  saveSettings(changes);
  const { settings } = loadConfig();
  for (const key of new Set(Object.keys(changes).map(requireSettingKey)))
    print(`Carried over: ${key} = ${quote(displayValue(key, settings[key]))}`);
}

/** Copies claude-mem's settings into ours, but asks before turning on a provider. */
async function carrySettings(path: string): Promise<void> {
  const theirs = readSettings(path);
  if (!theirs)
    throw new MemError(
      `${path} is not valid JSON, and may name projects to exclude. Mend it, or import the database by its path`,
    );
  const { changes, provider, left, meaningless } = chooseSettingsToCarry(theirs, loadConfig());
  saveAndPrint(changes);
  for (const reason of left) print(`Not carried over: ${quote(reason)}`);
  // A group such as TELEGRAM_* is named once.
  const groups = Map.groupBy(meaningless, (name) => name.split("_")[0]);
  const names = [...groups].flatMap(([group, own]) => (own.length > 3 ? `${group}_*` : own));
  if (names.length > 0) print(`These settings of claude-mem's have no meaning here: ${quote(names.join(", "))}`);
  if (!provider) return;
  const question = `claude-mem sent your sessions to ${provider.name}, which costs money or quota. mem works without it. Turn it on?`;
  if (await confirm(question)) return saveAndPrint(provider.changes);
  const advice = `To turn it on, run this import again${isInteractive() ? "" : " in a terminal"}.`;
  print(`The provider ${quote(provider.name)} stays off, since it can cost money. ${advice}`);
}

function printTallies(path: string, account: TallyByKind): void {
  const rows = Object.entries(account).map(([name, tally]) => [
    name,
    formatCount([...tally.values()].reduce((sum, n) => sum + n, 0)),
    formatCount(tally.get("imported") ?? 0),
    formatTally(tally, ["imported"]),
  ]);
  print(`From ${path}:\n${table([["", "Rows", "Imported", "Not imported"], ...rows])}`);
}

async function importExport(run: ImportRun, path: string): Promise<void> {
  const progress = (memories: number): void => run.line.update(`Imported ${plural(memories, "memory", "memories")}`);
  const [tally, problems]: [Tally, string[]] = [new Map(), []];
  await receive({ ...run, progress, tally, problems }, path, readJsonLines(path)).finally(run.line.done);
  const [memories = 0, events = 0, bad = 0] = ["added", "events", "malformed line"].map((name) => tally.get(name));
  const added = `${plural(memories, "memory", "memories")} and ${plural(events, "event")}`;
  const others = formatTally(tally, ["added", "events", "tombstones"]);
  print(`Imported ${added} from ${path}.${others && ` Also (${others}).`}`);
  for (const problem of problems) inform(quote(problem));
  const hasMemories = formatTally(tally, ["malformed line", "events", "tombstones"]) !== "";
  if (bad >= BAD_LINES_PER_FILE || (bad > 0 && !hasMemories))
    throw new MemError("too many of its lines cannot be read");
}

function importTranscriptFile(run: ImportRun, path: string, ahead?: Ahead): void {
  const format = detectFormat(path);
  if (!format) throw new MemError("not a transcript, an export or a claude-mem database, or its JSON is damaged");
  const known = run.tally.get("already stored");
  const changed = importTranscript(run, path, format, ahead);
  if (!changed) addToTally(run.tally, "unchanged file");
  if (!changed || run.tally.get("already stored") !== known) run.repeated.push(path);
}

async function importSource(run: ImportRun, { path, kind }: Source, ahead?: Ahead): Promise<void> {
  if (kind === "transcript") return importTranscriptFile(run, path, ahead);
  if (kind === "export") return importExport(run, path);
  if (kind === "host memory") return importHostMemory(run, path, run.notes);
  if (kind === "backup")
    throw new MemError("a database of mem's own. To restore it, put it in the data folder as mem.db");
  const progress = (rows: number): void => run.line.update(`Read ${plural(rows, "row")}`);
  printTallies(path, await importClaudeMem({ ...run, progress }, path, run.byName).finally(run.line.done));
}

/** Returns why each source that failed did so. A failure of the store itself is thrown. */
async function importSources(run: ImportRun, sources: Source[]): Promise<Map<Source, string>> {
  const failures = new Map<Source, string>();
  // An export may say what to leave out of the transcripts after it, so nothing is read ahead of one.
  const isPlain = sources.every(({ kind }) => kind === "transcript" || kind === "host memory");
  await using reader = readAhead(isPlain ? sources.map(({ path }) => path) : []);
  for (const [index, source] of sources.entries()) {
    run.progress = (events) => run.line.update(`File ${index + 1} of ${sources.length}: ${plural(events, "event")}`);
    await importSource(run, source, (await reader.next()).value).catch((error) => {
      if (!/^E[A-Z]+$/.test(errorCode(error)) && (!(error instanceof MemError) || isStoreFailure(error))) throw error;
      failures.set(source, errorMessage(error));
    });
  }
  run.line.done();
  return failures;
}

function reportProjects({ db, settings, byName }: ImportRun): void {
  for (const joined of attachProjects(db, settings, { here: locate(process.cwd()), byName })) print(quote(joined));
  const waiting = listProjects(db).filter((own) => byName.has(own.id) && lacksFolder(own) && own.kind !== "named");
  if (waiting.length === 0) return;
  const names = waiting.slice(0, NAMED_PROJECTS).map(describeProject);
  if (waiting.length > names.length) names.push("…");
  const later = "Each joins the repository of its name that has its files, once you work there.";
  print(`No folder was found for ${names.join(", ")}. ${later} Or run this in the repository: mem projects merge NAME`);
}

/** Imports what the user named, makes it searchable, and reports what came in and what did not. */
export async function importAll(names: string[], projectName?: string): Promise<void> {
  const all = names.flatMap((name) => findSources(name));
  // claude-mem's settings come first, since they may exclude projects.
  for (const { path, kind } of all) if (kind === "claude-mem settings") await carrySettings(path);
  const sources = all.filter(({ kind }) => kind !== "claude-mem settings");
  // Hosts' memory files come last, since the transcripts show which folder each is about.
  sources.sort((a, b) => Number(a.kind === "host memory") - Number(b.kind === "host memory"));
  const settings = requireSettings("imported");
  const refusal = whyExcluded({ name: projectName ?? "" }, settings, { ignoreOptIn: true });
  if (refusal) throw new MemError(`nothing was imported: ${refusal}`);
  using db = openDatabase();
  const project = projectName === undefined ? undefined : write(db, () => ensureChosenProject(db, projectName));
  if (project && whyExcluded(project, settings, { ignoreOptIn: true }))
    throw new MemError(`nothing was imported: ${project.name} is excluded`);
  const results = { storedIn: project && new Set<number>(), byName: new Set<number>(), repeated: [], notes: new Map() };
  const run: ImportRun = { ...importer(db, settings), ...results, project, line: progress() };
  const failures = await importSources(run, sources);
  const refiled = [...refile(run, run.repeated)];
  const changed = selectValue(db, "SELECT total_changes()");
  const undistilled = await drainInForeground(db, settings).catch((error: unknown) => error);

  const transcripts = sources.filter(({ kind }) => kind === "transcript");
  const files = plural(transcripts.filter((source) => !failures.has(source)).length, "file");
  const [events, skipped] = [plural(run.tally.get("added") ?? 0, "event"), formatTally(run.tally, ["added"])];
  if (transcripts.length > 0) print(`Imported ${events} from ${files}.${skipped && ` Skipped (${skipped}).`}`);
  if (sources.some((source) => source.kind === "host memory" && !failures.has(source)))
    print(`Imported ${plural(run.notes.get("added") ?? 0, "note")} from the hosts' own memory files.`);
  const left = run.notes.get("left out");
  if (left) print(`Left out ${plural(left, "note")} whose project is excluded or not known. Name it with --project.`);
  for (const line of refiled) print(line);
  reportProjects(run);
  if (changed) wakeDrain();
  for (const [{ path }, reason] of failures) inform(`${path}: ${reason}`);
  if (failures.keys().some(({ named }) => named) || (failures.size > 0 && failures.size === sources.length))
    throw new MemError(`${plural(failures.size, "file")} could not be imported`);
  if (undistilled) throw undistilled;
}
