/** Appending to the journal. Every event has a key, so a second delivery by any route adds nothing. */
import { join } from "node:path";
import { type Call, type Draft, withPaths } from "../core/event.ts";
import { type Place, pathIn, realPath } from "../core/place.ts";
import { splitMessage } from "../core/speakers.ts";
import { hashParts } from "../core/text.ts";
import { ensureProject, type Project } from "../projects/projects.ts";
import { type Db, hasRow, IN_LIST, run, selectValue, updateRow } from "../store/database.ts";
import { ensureSession, recordAttendance, recordCompaction, type Session } from "../store/sessions.ts";
import { findTombstoneTime, isForgottenWithSession } from "../store/tombstones.ts";
import { latestTurn, selectTurns, TURN_COLUMNS, TURN_EVENTS, type TurnRow, turnParts } from "../store/turns.ts";

/** An event that has passed the gate. Its files are absolute until the journal knows their project. */
export interface Entry {
  draft: Draft;
  place: Place;
  /** True when a model observer was configured at capture, so the turn goes to the model without `mem refine`. */
  refine?: boolean;
}

export interface Route {
  via: "hook" | "import" | "backfill";
  /** Stores every event under this project, wherever it happened. */
  project?: Project;
}

interface Appended {
  /** `noted` is for a boundary, such as a session's start, which updates its session or turn and has no event row. */
  outcome: "added" | "noted" | "known" | "forgotten";
  turnId?: number;
  eventId?: number;
  /** How many of the turn's events wait for the drain. */
  pending?: number;
}

/** `anchored` is false while the project is only a guess from a folder outside any repository. */
type TurnProject = { projectId: number; root: string; anchored: boolean; origin: string | null };

export function opensTurn(draft: Draft): boolean {
  return (draft.kind === "prompt" || draft.kind === "notice") && !draft.joinsTurn;
}

/**
 * The events that a draft is stored as. A message becomes the words that the user typed and a notice with the rest.
 * Keys and turn ids are made from the whole message, so they stay the same when this division improves.
 */
function divideBySpeaker({ kind, text, relayed }: Draft): Pick<Draft, "kind" | "text">[] {
  if (kind !== "prompt" || !text) return [{ kind, text }];
  const { typed, supplied } = splitMessage(text);
  if (relayed || !typed) return [{ kind: "notice", text: `${typed}\n\n${supplied}`.trim() }];
  const prompt = { kind, text: typed };
  return supplied ? [prompt, { kind: "notice", text: supplied }] : [prompt];
}

/** Outside a repository, a session keeps its project while it works in a folder above or below that project's root. */
function findTurnProject(db: Db, session: Session, { place }: Entry, route: Route): TurnProject {
  const anchored = place.kind === "repository";
  const { projectId, root } = session;
  const stays = !anchored && root && (pathIn(root, place.root) !== undefined || pathIn(place.root, root) !== undefined);
  const top = stays && (place.kind !== "gone" || pathIn(root, place.root) !== undefined) ? root : place.root;
  if (route.project) return { projectId: route.project.id, root: top, anchored: true, origin: route.project.name };
  if (stays && projectId) return { projectId, root: top, anchored, origin: null };
  return { projectId: ensureProject(db, place).id, root: place.root, anchored, origin: null };
}

/** The turns of a session that were opened with this text, oldest first. */
export function turnsOpenedBy(db: Db, sessionId: number, text: string): TurnRow[] {
  return selectTurns(db, "WHERE opening = ? AND session_id = ? ORDER BY started_at, id", hashParts(text), sessionId);
}

/** An id for a turn whose host gives none: a hash of its prompt, and how often the session had that prompt before. */
export function makeTurnRef(text: string, earlier: number): string {
  return `${hashParts(text)}.${earlier}`;
}

export function isGeneratedTurnRef(ref: string): boolean {
  return /^[0-9a-f]{16,}\.\d+$/.test(ref);
}

function currentTurnRef(db: Db, session: Session, draft: Draft): string {
  const latest = latestTurn(db, session.id);
  if (!opensTurn(draft)) return latest?.ref ?? "";
  const same = turnsOpenedBy(db, session.id, draft.text);
  const redelivered = latest && latest.id === same.at(-1)?.id && !latest.closed;
  if (redelivered && latest.events === divideBySpeaker(draft).length) return latest.ref;
  let earlier = same.length;
  while (turnParts(db, session.id, makeTurnRef(draft.text, earlier)).length > 0) earlier += 1;
  return makeTurnRef(draft.text, earlier);
}

export function eventKey({ host, session, kind, ref, call, text, digest }: Draft, turnRef: string): string {
  if (call && ref) return hashParts(host, session, "call", ref);
  return hashParts(host, session, kind, turnRef, call?.tool ?? "", call?.input ?? "", digest ?? hashParts(text.trim()));
}

export function hasEvent(db: Db, key: string): boolean {
  return hasRow(db, "SELECT 1 FROM events WHERE key = ?", key);
}

/** Whether hooks captured the turn in which a script ran, or the script was stored or forgotten as a whole. */
function isScriptKnown(db: Db, session: Session, draft: Draft, turnRef: string): boolean {
  if (!draft.script) return false;
  const key = eventKey({ ...draft, ref: draft.script }, turnRef);
  const hooked = turnParts(db, session.id, turnRef).some(({ imported }) => !imported);
  return hooked || hasEvent(db, key) || findTombstoneTime(db, key) !== undefined;
}

/** The call with its paths relative to the project's root. */
function relativeCall(call: Call, cwd: string, root: string): Call {
  const relative = withPaths(call, (path) => pathIn(root, path) || path);
  if (call.action !== "run") return relative;
  const given = call.folder && /^(?:[\\/]|[a-z]:)/i.test(call.folder) ? call.folder : join(cwd, call.folder ?? "");
  const folder = pathIn(root, given) ?? pathIn(root, realPath(given)) ?? given;
  return { ...relative, folder: folder.replace(/[\\/]$/, "") || undefined };
}

function findOrAddPart(db: Db, session: Session, ref: string, home: TurnProject, entry: Entry, route: Route): TurnRow {
  const { draft, place } = entry;
  const parts = turnParts(db, session.id, ref);
  // A turn has a row ("part") per repository. Only a tool call opens one elsewhere; messages stay with the prompt.
  const projectId = draft.call && home.anchored ? home.projectId : parts[0]?.projectId;
  const own = parts.filter((part) => part.projectId === projectId || !part.anchored);
  const part = own.findLast((candidate) => candidate.startedAt <= draft.time) ?? own[0];
  if (part && (part.events < TURN_EVENTS || (part !== own.at(-1) && part.events < 2 * TURN_EVENTS))) {
    return part.anchored || !draft.call || !home.anchored ? part : anchorTurnInRepository(db, part, home, place);
  }
  const last = own.at(-1);
  if (last && last.events < TURN_EVENTS) return last;
  updateRow(db, "turns", (last ?? latestTurn(db, session.id))?.id ?? 0, { closed: 1 });
  const sql = `INSERT INTO turns (gid, session_id, ref, project_id, anchored, origin, root, branch, imported, started_at, last_at)
    VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?10, ?10) RETURNING ${TURN_COLUMNS}`;
  const gid = hashParts(session.host, session.ref, ref, String(parts.length));
  const where = [home.projectId, home.anchored, home.origin, home.root, place.branch ?? null];
  return db.query(sql).get(gid, session.id, ref, ...where, route.via === "import", draft.time) as TurnRow;
}

/** Moves a turn that began outside any repository to the first one that it works in. */
function anchorTurnInRepository(db: Db, turn: TurnRow, { projectId, root }: TurnProject, { branch }: Place): TurnRow {
  run(db, "UPDATE memories SET project_id = ? WHERE turn_id = ?", projectId, turn.id);
  const dropLeftSummary = `DELETE FROM memories WHERE kind = 'summary' AND session_id = ?1 AND project_id = ?2
    AND gid NOT IN (SELECT gid FROM acts)
    AND NOT EXISTS (SELECT 1 FROM turns WHERE session_id = ?1 AND +project_id = ?2 AND id != ?3)`;
  run(db, dropLeftSummary, turn.sessionId, turn.projectId, turn.id);
  const moved = { projectId, root, branch: branch ?? null, anchored: 1 };
  updateRow(db, "turns", turn.id, moved);
  return { ...turn, ...moved };
}

function insertEvent(db: Db, key: string, turn: TurnRow, root: string, { draft, place, refine }: Entry): Appended {
  const call = draft.call && relativeCall(draft.call, draft.cwd, root);
  const insert = "INSERT INTO events (key, turn_id, kind, time, agent, call, text) VALUES (?, ?, ?, ?, ?, ?, ?)";
  const ids = divideBySpeaker(draft).flatMap(({ kind, text }, index) => {
    const own = index === 0 ? key : hashParts(key, "supplied");
    if (index > 0 && (hasEvent(db, own) || findTombstoneTime(db, own) !== undefined)) return [];
    return Number(run(db, insert, own, turn.id, kind, draft.time, draft.agent, call, text).lastInsertRowid);
  });
  const reopens = Boolean(draft.call) && !draft.agent && draft.time > turn.lastAt;
  const count = `UPDATE turns SET events = events + ?1, pending = pending + ?1, last_at = max(last_at, ?),
    branch = coalesce(?, branch), closed = iif(?, 0, closed) WHERE id = ?`;
  run(db, count, ids.length, draft.time, place.branch, reopens, turn.id);
  if (refine) run(db, "INSERT OR IGNORE INTO refinements (turn_id) VALUES (?)", turn.id);
  if (opensTurn(draft)) {
    const sql = "UPDATE turns SET opening = ?, lineage = ? WHERE id = ? AND opening IS NULL";
    run(db, sql, hashParts(draft.text), draft.ref ?? draft.turn, turn.id);
  }
  return { outcome: "added", turnId: turn.id, eventId: ids[0], pending: turn.pending + ids.length };
}

/** Appends an event, unless it is already stored or was forgotten. Call it inside a write transaction. */
export function append(db: Db, entry: Entry, route: Route): Appended {
  const { draft } = entry;
  const live = route.via === "hook";
  if (!live && isForgottenWithSession(db, draft.host, draft.session, draft.time)) return { outcome: "forgotten" };
  const session = ensureSession(db, draft.host, draft.session, draft.time);
  const ref = draft.turn ?? currentTurnRef(db, session, draft);
  const key = eventKey(draft, ref);
  const boundary = draft.kind === "start" || draft.kind === "end" || (!draft.call && !draft.text && !opensTurn(draft));
  // When a script resumes a person's session, its prompts are stored as notices and not as the user's words.
  if (draft.kind === "start" && draft.text === "startup") recordAttendance(db, session, ref, draft.attended);
  const scripted = opensTurn(draft) && !recordAttendance(db, session, ref, draft.attended);
  if (!boundary && hasEvent(db, key)) {
    if (draft.relayed) markAsNotTyped(db, key);
    return { outcome: "known" };
  }
  if (!boundary && findTombstoneTime(db, key) !== undefined) return { outcome: "forgotten" };

  if (!live && isScriptKnown(db, session, draft, ref)) return { outcome: "known" };

  const home = findTurnProject(db, session, entry, route);
  if (route.via !== "backfill") {
    const sql = `UPDATE sessions SET project_id = ?, root = ?, hooked_at = coalesce(?, hooked_at), ended_at = ?,
      transcript = coalesce(?, transcript) WHERE id = ?`;
    const endedAt = draft.kind === "end" ? draft.time : live ? null : session.endedAt;
    const transcript = ((live || !session.hookedAt) && !draft.agent && draft.transcript) || null;
    run(db, sql, home.projectId, home.root, live ? draft.time : null, endedAt, transcript, session.id);
  }
  let appended: Appended = { outcome: "noted" };
  if (!boundary) {
    const turn = findOrAddPart(db, session, ref, home, entry, route);
    const root = turn.projectId === home.projectId ? home.root : (turn.root ?? home.root);
    appended = insertEvent(db, key, turn, root, scripted ? { ...entry, draft: { ...draft, relayed: true } } : entry);
  }
  if (!draft.agent && (draft.kind === "compact" || (draft.kind === "start" && draft.text === "compact")))
    recordCompaction(db, session.id, draft.time, draft.kind === "compact" && draft.text !== "");
  if (["stop", "compact", "end"].includes(draft.kind) && !draft.agent) {
    // Marked pending too, so that the drain looks in the transcript for replies that no hook carried.
    const sql =
      "UPDATE turns SET closed = 1, pending = max(pending, 1) WHERE session_id = ? AND ref = ? AND NOT closed";
    run(db, sql, session.id, ref);
  }
  return appended;
}

/** Turns a prompt into a notice, when the transcript shows that the user did not type what a hook stored as theirs. */
export function markAsNotTyped(db: Db, key: string): void {
  const sql = "UPDATE events SET kind = 'notice' WHERE key = ? AND kind = 'prompt' RETURNING turn_id";
  const turn = selectValue(db, sql, key);
  if (turn) run(db, "UPDATE turns SET pending = max(pending, 1) WHERE id = ?", turn);
}

/** Marks the turns that the user took back, and has them distilled again. */
export function rollBackTurns(db: Db, { host, session }: Pick<Draft, "host" | "session">, refs: string[]): void {
  const sql = `UPDATE turns SET rolled_back = 1, pending = max(pending, 1) WHERE NOT rolled_back
    AND session_id = (SELECT id FROM sessions WHERE host = ? AND ref = ?) AND ref ${IN_LIST}`;
  run(db, sql, host, session, refs);
}

/** Whether another session already holds this very prompt, as it does when a fork copies its parent's rows. */
export function isCopiedTurn(db: Db, { host, session, text, ref }: Draft): boolean {
  const sql = `SELECT 1 FROM turns t JOIN sessions s ON s.id = t.session_id
    WHERE t.opening = ? AND t.lineage = ? AND s.host = ? AND s.ref != ?`;
  // Short ids, such as a line number, repeat between unrelated sessions.
  return ref !== undefined && ref.length >= 32 && hasRow(db, sql, hashParts(text), ref, host, session);
}

/** A file's size and time when it was last imported whole. */
export function readImportStamp(db: Db, path: string): string | undefined {
  return selectValue<string>(db, "SELECT stamp FROM imported_files WHERE path = ?", path);
}

export function setImportStamp(db: Db, path: string, stamp: string): void {
  run(db, "INSERT OR REPLACE INTO imported_files VALUES (?, ?)", path, stamp);
}
