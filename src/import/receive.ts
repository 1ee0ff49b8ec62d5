/** The one way in for records, from an export or a remote: validation, scrubbing, excluded projects and tombstones. */

import type { JsonLine as Line } from "../core/lines.ts";
import { clip, grouped, oneLine } from "../core/text.ts";
import { DAY_MS } from "../core/time.ts";
import { purgeWal } from "../curate/forget/forget.ts";
import { takeTombstones } from "../curate/forget/tombstones.ts";
import { restoreSession, restoreSources, restoreTurn } from "../export/archive.ts";
import { type AnyRecord, type RecordOf, readRecord } from "../export/records.ts";
import { hasMemory, isUnused, linkSuccessors, skipToId } from "../export/replica.ts";
import { whyExcluded } from "../privacy/exclusion.ts";
import type { Project } from "../projects/projects.ts";
import type { Settings } from "../settings/all.ts";
import { applyActs } from "../store/acts.ts";
import { inBulk } from "../store/bulk.ts";
import { noteSeenTime } from "../store/clock.ts";
import { fingerprint } from "../store/content.ts";
import { type Db, IN, write } from "../store/database.ts";
import { eraseOwnWords } from "../store/erase.ts";
import { indexingTogether, purgeIndex } from "../store/indexing.ts";
import { memoryByGid } from "../store/memories.ts";
import { type Remote, receiving } from "../store/outbox.ts";
import { isSaidAnew } from "../store/save.ts";
import { ensureSession } from "../store/sessions.ts";
import { selectColumn } from "../store/sql.ts";
import { readState, writeState } from "../store/state.ts";
import { dropMemory } from "../store/supersede.ts";
import { buriedAt, factBuriedAt, isBuriedInSession } from "../store/tombstones.ts";
import { homeOf } from "./attach.ts";
import { mergeDrop, mergeMemory, settleArrival, withdrawElsewhere } from "./merge.ts";
import { count, type Tally } from "./tally.ts";
import { fromTeammate, type Sender, TEAM_PREFIX } from "./teammate.ts";

/** Few enough that a hook gets the lock before it gives up and spools. */
const ROWS_PER_TRANSACTION = 300;
const BYTES_PER_TRANSACTION = 2 << 20;
const BAD_LINES_PER_FILE = 1000;
const PROJECTS_PER_FILE = 5000;
/** A time further ahead is a mistake, and must not date all that is said here until then. */
const MAX_SKEW_MS = 2 * DAY_MS;
const RESTORING = "restoring";
const AUTHOR_CHARS = 60;
const PROBLEMS_KEPT = 5;

export interface Receiver {
  db: Db;
  settings: Settings;
  /** Files everything under this project. */
  project?: Project;
  remote?: Remote;
  progress(memories: number): void;
  /** What became of the memories and of the lines that could not be read. */
  tally: Tally;
  events: number;
  /** The other projects under which some of it was stored before. */
  elsewhere: Set<number>;
  /** The first few lines that could not be read, each with its cause. */
  problems: string[];
}

/** What one file has declared so far. */
interface Reading extends Receiver {
  sender: Sender;
  projects: number;
  /** The file's projects as they are here; undefined for an excluded one. */
  homes: Map<number, { id: number; origin?: string } | undefined>;
  turns: Map<string, number>;
  /** An export is going into an empty store, which takes it as it is, with the ids that agents and people quote. */
  restoring: boolean;
  /** What waits for the end of the file, when every successor and every passage has arrived. */
  arrived: { id: number; gid: string }[];
  forgotten: RecordOf<"memory">[];
}

export function receiver(
  db: Db,
  settings: Settings,
  options: Pick<Receiver, "project" | "remote" | "progress">,
): Receiver {
  return { db, settings, ...options, tally: new Map(), events: 0, elsewhere: new Set(), problems: [] };
}

const isTeam = ({ remote }: Receiver): boolean => remote !== undefined && remote.projectId !== null;

function isSessionForgotten(file: Reading, session: { host: string; ref: string } | null, time: number): boolean {
  return !file.restoring && session !== null && isBuriedInSession(file.db, session.host, session.ref, time);
}

/** Teammates change only what they shared themselves, under their name or from their device. */
function isAnothers(file: Reading, gid: string): boolean {
  const held = isTeam(file) && memoryByGid(file.db, gid);
  if (!held) return false;
  return (
    (held.author !== file.sender.author && held.device !== file.sender.device) || held.projectId !== file.project?.id
  );
}

function takeProject(file: Reading, record: RecordOf<"project">): void {
  const { db, settings, project, homes } = file;
  if (!project) {
    const home = homeOf(db, settings, record);
    // Only its folder says that it is this repository, which is too little for the team to get it unseen.
    const origin = home?.remote && !record.remote && !file.restoring ? (record.root ?? record.name) : undefined;
    homes.set(record.id, home && { id: home.id, origin });
  } else if (whyExcluded(record, settings, { ignoreOptIn: true })) homes.set(record.id, undefined);
  else homes.set(record.id, { id: project.id, origin: record.name });
}

function takeTurn(file: Reading, record: RecordOf<"turn">): void {
  const { db } = file;
  const home = file.homes.get(record.project);
  const events = record.events.filter(({ time }) => !isSessionForgotten(file, record.session, time));
  if (!home || (events.length === 0 && record.events.length > 0)) return;
  const session = ensureSession(db, record.session.host, record.session.ref, record.startedAt);
  const summary = events.length === record.events.length ? record.summary : null;
  const turn = { ...record, events, summary, project: home.id, origin: home.origin ?? record.origin };
  const { id, added } = restoreTurn(db, session.id, turn);
  file.turns.set(record.gid, id);
  file.events += added;
}

/** The user forgot this memory, or the same fact under another global id. */
function isForgotten({ db, restoring }: Reading, record: RecordOf<"memory">, projectId: number): boolean {
  const { gid, kind, supersededAt, acts } = record;
  if (buriedAt(db, gid) !== undefined) return true;
  if (restoring || kind !== "observation" || supersededAt !== null || Object.keys(acts).length > 0) return false;
  const forgottenAt = factBuriedAt(db, projectId, fingerprint(record));
  return forgottenAt !== undefined && !isSaidAnew(record, forgottenAt) && !hasMemory(db, gid);
}

function whyRefused(
  file: Reading,
  { gid, kind, session, time, evidence = [] }: RecordOf<"memory">,
): string | undefined {
  const own = gid.startsWith(TEAM_PREFIX) ? [gid.slice(TEAM_PREFIX.length)] : [];
  const buried = [...own, ...(kind === "passage" ? evidence : [])].some((key) => buriedAt(file.db, key) !== undefined);
  // One that is here stays in step with its copies until its own tombstone comes.
  if ((buried || isSessionForgotten(file, session, time)) && !hasMemory(file.db, gid)) return "forgotten";
  if (own.some((original) => hasMemory(file.db, original))) return "already stored";
  return isAnothers(file, gid) ? "shared under another name before" : undefined;
}

function takeMemory(file: Reading, record: RecordOf<"memory">): void {
  const { db, homes, tally } = file;
  const home = isTeam(file) && file.project ? { id: file.project.id } : homes.get(record.project);
  const forgotten = home && isForgotten(file, record, home.id);
  if (forgotten) file.forgotten.push(record);
  const missing = homes.has(record.project) ? "excluded" : "its project is missing";
  const refusal = forgotten ? "forgotten" : home && whyRefused(file, record);
  if (refusal || !home) {
    count(tally, refusal ?? missing);
    return;
  }
  if (file.restoring && record.id) skipToId(db, record.id);
  const filed = { ...record, project: home.id, origin: home.origin ?? record.origin };
  const { outcome, id } = mergeMemory(db, filed, file.remote?.id);
  count(tally, outcome);
  if (id && record.evidence) restoreSources(db, id, file.turns.get(record.turn ?? ""), record.evidence);
  // The user's other device may have reached this one through the team's remote first.
  const twin =
    outcome === "added" && hasMemory(db, TEAM_PREFIX + record.gid) && memoryByGid(db, TEAM_PREFIX + record.gid);
  if (twin) dropMemory(db, twin.id);
  const there = file.project && !file.remote && outcome !== "added" && memoryByGid(db, record.gid)?.projectId;
  if (there && there !== home.id) file.elsewhere.add(there);
  const isPlainPassage = record.kind === "passage" && outcome !== "updated" && Object.keys(record.acts).length === 0;
  if (id && !isPlainPassage) file.arrived.push({ id, gid: record.gid });
}

function latestTime(record: AnyRecord): number {
  if (record.record !== "memory") return record.record === "tombstone" ? record.time : 0;
  return Math.max(record.time, ...Object.values(record.acts).map(({ clock }) => clock));
}

/** Tombstones come first and memories last. */
function takeBatch(file: Reading, batch: AnyRecord[]): void {
  const { db } = file;
  const times = batch.map(latestTime).filter((time) => time < Date.now() + MAX_SKEW_MS);
  if (!isTeam(file)) noteSeenTime(db, Math.max(0, ...times));
  const tombstones = batch
    .filter((record) => record.record === "tombstone")
    .filter(({ key }) => !isAnothers(file, key));
  const { deleted, news } = takeTombstones(db, tombstones, file.remote?.id);
  count(file.tally, "deleted", deleted);
  count(file.tally, "tombstones", news);
  for (const record of batch) {
    if (record.record === "project") takeProject(file, record);
    else if (record.record === "turn") takeTurn(file, record);
    else if (record.record === "drop" && !isAnothers(file, record.gid))
      count(file.tally, "deleted", Number(mergeDrop(db, record)));
    else if (record.record === "session") {
      const home = file.homes.get(record.project ?? -1);
      if (!isSessionForgotten(file, record, record.startedAt) && (home || record.project === null))
        restoreSession(db, { ...record, project: home?.id ?? null });
    }
  }
  const memories = batch.filter((record) => record.record === "memory");
  receiving(db, () => {
    for (const memory of memories) takeMemory(file, memory);
    linkSuccessors(
      db,
      memories.map(({ gid }) => gid),
    );
  });
}

/** Returns how many events lost the words of a memory that was forgotten here. */
function settle({ db, arrived, forgotten, restoring }: Reading): number {
  for (const { gid } of arrived) applyActs(db, gid);
  if (!restoring) for (const { id } of arrived) settleArrival(db, id);
  let erased = 0;
  for (const memory of forgotten) {
    if (buriedAt(db, memory.gid) === undefined) withdrawElsewhere(db, memory);
    erased += eraseOwnWords(
      db,
      memory,
      selectColumn(db, `SELECT id FROM events WHERE key ${IN}`, memory.evidence ?? []),
    );
  }
  return erased;
}

function complain({ problems }: Receiver, problem: string): void {
  if (problems.length < PROBLEMS_KEPT) problems.push(problem);
}

/** The record, or why the line is skipped. */
function admit(file: Reading, { row }: Line): AnyRecord | string {
  const record = readRecord(row);
  if (typeof record === "string") return record;
  if (record.record === "header")
    file.sender.author = clip(oneLine(record.author ?? ""), AUTHOR_CHARS) || file.sender.author;
  if (record.record === "project" && ++file.projects > PROJECTS_PER_FILE)
    return `a file may have ${grouped(PROJECTS_PER_FILE)} projects`;
  return isTeam(file) ? (fromTeammate(record, file.sender) ?? "not for a team's remote") : record;
}

/** An import that was killed goes on restoring when it is run again, though the store is no longer empty. */
function startRestoring(db: Db, name: string): boolean {
  if (isUnused(db)) writeState(db, RESTORING, name);
  return readState(db, RESTORING) === name;
}

/**
 * Takes in the lines of one file, in short transactions. Taking them in again changes nothing. Returns false when it gave
 * up on the file for its many bad lines.
 */
export async function receive(into: Receiver, name: string, lines: Iterable<Line>, device = ""): Promise<boolean> {
  const { db } = into;
  using _tuned = inBulk(db);
  const file: Reading = {
    ...into,
    sender: { author: "a teammate", device },
    projects: 0,
    homes: new Map(),
    turns: new Map(),
    arrived: [],
    forgotten: [],
    restoring: !into.remote && startRestoring(db, name),
  };
  const known = into.tally.get("tombstones");
  let batch: AnyRecord[] = [];
  let [rows, flushedAt, bad, ended] = [0, 0, 0, false];
  const flush = async (): Promise<void> => {
    indexingTogether(db, () => takeBatch(file, batch));
    [batch, rows] = [[], 0];
    into.progress(into.tally.get("added") ?? 0);
    // SQLite's lock has no queue, so a waiting hook gets it only in a pause.
    await Bun.sleep(1);
  };
  for (const line of lines) {
    const record = admit(file, line);
    if (typeof record === "string") {
      count(into.tally, "malformed line");
      complain(into, `${name}:${line.number}: ${record}`);
      if (++bad === BAD_LINES_PER_FILE) break;
      continue;
    }
    batch.push(record);
    ended = record.record === "end";
    rows += record.record === "turn" ? record.events.length + 1 : 1;
    if (rows < ROWS_PER_TRANSACTION && line.end - flushedAt < BYTES_PER_TRANSACTION) continue;
    flushedAt = line.end;
    await flush();
  }
  await flush();
  let erased = 0;
  while (file.arrived.length + file.forgotten.length > 0) {
    const [arrived, forgotten] = [
      file.arrived.splice(-ROWS_PER_TRANSACTION),
      file.forgotten.splice(-ROWS_PER_TRANSACTION),
    ];
    erased += write(db, () => settle({ ...file, arrived, forgotten }));
    await Bun.sleep(1);
  }
  if (file.restoring) writeState(db, RESTORING, undefined);
  if (erased > 0 || into.tally.get("tombstones") !== known) {
    purgeIndex(db);
    purgeWal(db);
  }
  into.events = file.events;
  if (bad === BAD_LINES_PER_FILE)
    into.problems.push(`${name} has ${grouped(bad)} lines that cannot be read, so the rest of it was skipped.`);
  else if (!into.remote && !ended) into.problems.push(`${name} has no end line, so it may have been cut short.`);
  return bad < BAD_LINES_PER_FILE;
}
