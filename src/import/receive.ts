/** The one way in for records, from an export or a remote: validation, scrubbing, excluded projects and tombstones. */
import type { JsonLine } from "../core/lines.ts";
import { formatCount } from "../core/text.ts";
import { DAY_MS } from "../core/time.ts";
import { purgeWal } from "../curate/forget/forget.ts";
import { takeTombstones } from "../curate/forget/received.ts";
import { type AnyRecord, type RecordOf, readRecord } from "../export/records.ts";
import { whyExcluded } from "../privacy/exclusion.ts";
import { ensureLocal } from "../projects/attach.ts";
import { applyActs } from "../store/acts.ts";
import { tuneForBulk } from "../store/bulk.ts";
import { noteSeenTime } from "../store/clock.ts";
import { fingerprint } from "../store/content.ts";
import { type Db, hasRow, IN_LIST, run, selectColumn, selectValue } from "../store/database.ts";
import { eraseOwnWords } from "../store/erase.ts";
import { purgeIndex } from "../store/indexing.ts";
import { hasMemory, memoryByGid } from "../store/memories.ts";
import { type Remote, writeAsReceived } from "../store/outbox.ts";
import { isRestated } from "../store/save.ts";
import { ensureSession } from "../store/sessions.ts";
import { readState, writeState } from "../store/state.ts";
import { dropMemory } from "../store/supersede.ts";
import { findFactTombstoneTime, findTombstoneTime, isForgottenWithSession } from "../store/tombstones.ts";
import { addToTally, type Destination, storeInBatches, type Tally } from "./destination.ts";
import { restoreSession, restoreTurn } from "./journal.ts";
import { linkSuccessors, mergeDrop, mergeMemory, supersedeDuplicates, withdrawElsewhere } from "./merge.ts";
import { fromTeammate, type Sender, TEAM_PREFIX } from "./teammate.ts";

/** When lines are grouped into transactions, a long one counts as one row per this many bytes. */
const ROW_BYTES = 7000;
export const BAD_LINES_PER_FILE = 1000;
const PROJECTS_PER_FILE = 5000;
/** Local acts are dated after every time received, except a time more than this far ahead, which is a mistake. */
const MAX_SKEW_MS = 2 * DAY_MS;
const RESTORING_STATE = "restoring";
const PROBLEMS_KEPT = 5;
/** Search allocates a score for every id up to the highest, so a restored file must not set a huge one. */
const HIGHEST_KEPT_ID = 2 ** 24;

export interface Receiver extends Destination {
  remote?: Remote;
  /** What became of the memories and of the lines that could not be read, and how many `events` were added. */
  tally: Tally;
  /** The first few lines that could not be read, each with its cause. */
  problems: string[];
}

/** The state of one file's import. */
interface Reading extends Receiver {
  sender: Sender;
  /** Maps the file's project ids to local projects, or to undefined for an excluded one. */
  homes: Map<number, { id: number; origin?: string } | undefined>;
  turns: Map<string, number>;
  /** True when an export goes into an empty store. It is then taken as it is, with the ids that people quote. */
  restoring: boolean;
  /** Memories to finish at the end of the file, when every successor and passage has arrived. */
  arrived: { id: number; gid: string }[];
  forgotten: RecordOf<"memory">[];
}

const isTeam = ({ remote }: Receiver): boolean => remote !== undefined && remote.projectId !== null;

function isSessionForgotten(file: Reading, session: { host: string; ref: string } | null, time: number): boolean {
  return !file.restoring && session !== null && isForgottenWithSession(file.db, session.host, session.ref, time);
}

/** Teammates may change only what they shared themselves, under their name or from their device. */
function belongsToAnother(file: Reading, gid: string): boolean {
  const held = isTeam(file) && memoryByGid(file.db, gid);
  const isTheirs = held && (held.author === file.sender.author || held.device === file.sender.device);
  return Boolean(held && !(isTheirs && held.projectId === file.project?.id));
}

function importProject({ db, settings, project, homes, restoring }: Reading, record: RecordOf<"project">): void {
  if (!project) {
    const home = ensureLocal(db, settings, record);
    // History matched only by folder gets an origin, which holds it back from a team until the user agrees.
    const origin = home?.remote && !record.remote && !restoring ? (record.root ?? record.name) : undefined;
    homes.set(record.id, home && { id: home.id, origin });
  } else if (whyExcluded(record, settings, { ignoreOptIn: true })) homes.set(record.id, undefined);
  else homes.set(record.id, { id: project.id, origin: record.name });
}

function importTurn(file: Reading, record: RecordOf<"turn">): void {
  const { db } = file;
  const home = file.homes.get(record.project);
  const events = record.events.filter(({ time }) => !isSessionForgotten(file, record.session, time));
  if (!home || (events.length === 0 && record.events.length > 0)) return;
  const session = ensureSession(db, record.session.host, record.session.ref, record.startedAt);
  const summary = events.length === record.events.length ? record.summary : null;
  const turn = { ...record, events, summary, project: home.id, origin: home.origin ?? record.origin };
  const { turnId, added } = restoreTurn(db, session.id, turn);
  file.turns.set(record.gid, turnId);
  addToTally(file.tally, "events", added);
}

/** The user forgot this memory, or the same fact under another global id. */
function isForgotten({ db, restoring }: Reading, record: RecordOf<"memory">, projectId: number): boolean {
  const { gid, kind, supersededAt, acts } = record;
  if (findTombstoneTime(db, gid) !== undefined) return true;
  if (restoring || kind !== "observation" || supersededAt !== null || Object.keys(acts).length > 0) return false;
  const forgottenAt = findFactTombstoneTime(db, projectId, fingerprint(record));
  return forgottenAt !== undefined && !isRestated(record, forgottenAt) && !hasMemory(db, gid);
}

function whyRefused(file: Reading, record: RecordOf<"memory">): string | undefined {
  const { gid, kind, session, time, evidence = [] } = record;
  // A teammate's memory may be the user's own, coming back from their other device.
  const own = gid.startsWith(TEAM_PREFIX) ? [gid.slice(TEAM_PREFIX.length)] : [];
  const keys = kind === "passage" ? [...own, ...evidence] : own;
  const tombstoned = keys.some((key) => findTombstoneTime(file.db, key) !== undefined);
  // A memory that is already stored goes on being updated until its own tombstone arrives.
  if ((tombstoned || isSessionForgotten(file, session, time)) && !hasMemory(file.db, gid)) return "forgotten";
  if (own.some((original) => hasMemory(file.db, original))) return "already stored";
  return belongsToAnother(file, gid) ? "shared under another name before" : undefined;
}

/** Whether the store has ever held a memory. */
const hasUsedIds = (db: Db): boolean => hasRow(db, "SELECT 1 FROM sqlite_sequence WHERE name = 'memories'");

/** Makes `id` the next memory's id, unless it or a higher one has been used. */
function skipToId(db: Db, id: number): void {
  if (hasUsedIds(db)) run(db, "UPDATE sqlite_sequence SET seq = ?1 WHERE name = 'memories' AND seq < ?1", id - 1);
  else run(db, "INSERT INTO sqlite_sequence VALUES ('memories', ?)", id - 1);
}

/** Merges one memory into the store, and returns the outcome to count, such as `added` or `forgotten`. */
function importMemory(file: Reading, record: RecordOf<"memory">): string {
  const { db, homes } = file;
  const { gid } = record;
  const home = isTeam(file) && file.project ? { id: file.project.id } : homes.get(record.project);
  if (!home) return homes.has(record.project) ? "excluded" : "its project is missing";
  if (isForgotten(file, record, home.id)) {
    file.forgotten.push(record);
    return "forgotten";
  }
  const refusal = whyRefused(file, record);
  if (refusal) return refusal;
  if (file.restoring && record.id && record.id <= HIGHEST_KEPT_ID) skipToId(db, record.id);
  const filed = { ...record, project: home.id, origin: home.origin ?? record.origin };
  const { outcome, id } = mergeMemory(db, filed, file.remote?.id);
  if (!id) return outcome;
  const turnId = file.turns.get(record.turn ?? "");
  if (turnId) run(db, "UPDATE memories SET turn_id = ? WHERE id = ? AND turn_id IS NULL", turnId, id);
  for (const key of record.evidence ?? [])
    run(db, "INSERT OR IGNORE INTO evidence SELECT ?, id FROM events WHERE key = ?", id, key);
  // The user's other device may have reached this one through the team's remote first.
  const teamCopy = outcome === "added" && selectValue(db, "SELECT id FROM memories WHERE gid = ?", TEAM_PREFIX + gid);
  if (teamCopy) dropMemory(db, teamCopy);
  if (outcome !== "added") file.storedIn?.add(memoryByGid(db, gid)?.projectId ?? home.id);
  const isPlainPassage = record.kind === "passage" && outcome !== "updated" && Object.keys(record.acts).length === 0;
  if (!isPlainPassage) file.arrived.push({ id, gid });
  return outcome;
}

function findLatestTime(record: AnyRecord): number {
  if (record.record !== "memory") return record.record === "tombstone" ? record.time : 0;
  return Math.max(record.time, ...Object.values(record.acts).map(({ clock }) => clock));
}

/** Tombstones go first, to keep out what they name. Memories go last, since they refer to projects and turns. */
function importBatch(file: Reading, admitted: Admitted[]): void {
  const { db } = file;
  const batch = admitted.map(({ record }) => record);
  const times = batch.map(findLatestTime).filter((time) => time < Date.now() + MAX_SKEW_MS);
  if (!isTeam(file)) noteSeenTime(db, Math.max(0, ...times));
  const tombstones = batch.filter((record) => record.record === "tombstone");
  const own = tombstones.filter(({ key }) => !belongsToAnother(file, key));
  const { deleted, news } = takeTombstones(db, own, file.remote?.id);
  addToTally(file.tally, "deleted", deleted);
  addToTally(file.tally, "tombstones", news);
  for (const record of batch) {
    if (record.record === "project") importProject(file, record);
    else if (record.record === "turn") importTurn(file, record);
    else if (record.record === "drop" && !belongsToAnother(file, record.gid))
      addToTally(file.tally, "deleted", Number(mergeDrop(db, record)));
    else if (record.record === "session") {
      const home = file.homes.get(record.project ?? -1);
      if (!isSessionForgotten(file, record, record.startedAt) && (home || record.project === null))
        restoreSession(db, { ...record, project: home?.id ?? null });
    }
  }
  const memories = batch.filter((record) => record.record === "memory");
  writeAsReceived(db, () => {
    for (const memory of memories) addToTally(file.tally, importMemory(file, memory));
    linkSuccessors(db, memories);
  });
  file.progress?.(file.tally.get("added") ?? 0);
}

/** The work that needs the whole file. Returns from how many events a forgotten memory's words were erased. */
async function finishFile({ db, arrived, forgotten, restoring }: Reading): Promise<number> {
  await storeInBatches(db, arrived, (batch) => {
    for (const { gid } of batch) applyActs(db, gid);
    if (!restoring) for (const { id } of batch) supersedeDuplicates(db, id);
  });
  let erased = 0;
  await storeInBatches(db, forgotten, (batch) => {
    for (const memory of batch) {
      if (findTombstoneTime(db, memory.gid) === undefined) withdrawElsewhere(db, memory);
      const evidence = selectColumn(db, `SELECT id FROM events WHERE key ${IN_LIST}`, memory.evidence);
      erased += eraseOwnWords(db, memory, evidence);
    }
  });
  return erased;
}

/** `rows` estimates the work of storing the record, for batching. */
type Admitted = { record: AnyRecord; rows: number };

/** The valid records of a file. Invalid lines are counted, and after too many of them the rest is skipped. */
function* admitLines(file: Reading, name: string, lines: Iterable<JsonLine>): Generator<Admitted> {
  let [bad, projects, start, ended] = [0, 0, 0, false];
  for (const { row, number, end } of lines) {
    let record = readRecord(row);
    if (row?.record === "project" && ++projects > PROJECTS_PER_FILE)
      record = `a file may have ${formatCount(PROJECTS_PER_FILE)} projects`;
    if (typeof record !== "string" && isTeam(file)) record = fromTeammate(record, file.sender);
    if (typeof record !== "string") {
      const rows = record.record === "turn" ? record.events.length + 1 : 1;
      yield { record, rows: Math.max(rows, (end - start) / ROW_BYTES) };
      [start, ended] = [end, record.record === "end"];
      continue;
    }
    addToTally(file.tally, "malformed line");
    if (file.problems.length < PROBLEMS_KEPT) file.problems.push(`${name}:${number}: ${record}`);
    if (++bad < BAD_LINES_PER_FILE) continue;
    file.problems.push(`${name} has ${formatCount(bad)} lines that cannot be read, so the rest of it was skipped.`);
    return;
  }
  if (!file.remote && !ended) file.problems.push(`${name} has no end line, so it may have been cut short.`);
}

/** Imports the lines of one file. Importing them again changes nothing. */
export async function receive(into: Receiver, name: string, lines: Iterable<JsonLine>, device = ""): Promise<void> {
  const { db, remote, tally } = into;
  using _tuned = tuneForBulk(db);
  // An import that was killed goes on restoring when it is run again, though the store is no longer empty.
  if (!remote && !hasUsedIds(db)) writeState(db, RESTORING_STATE, name);
  const restoring = !remote && readState(db, RESTORING_STATE) === name;
  const sender = { author: "a teammate", device };
  const file: Reading = { ...into, sender, restoring, homes: new Map(), turns: new Map(), arrived: [], forgotten: [] };
  const tombstones = tally.get("tombstones");
  const take = (batch: Admitted[]): void => importBatch(file, batch);
  await storeInBatches(db, admitLines(file, name, lines), take, ({ rows }) => rows);
  const erased = await finishFile(file);
  if (restoring) writeState(db, RESTORING_STATE, undefined);
  if (erased === 0 && tally.get("tombstones") === tombstones) return;
  purgeIndex(db);
  purgeWal(db);
}
