import type { Freshness } from "../core/memory.ts";
import { type Db, IN } from "../store/database.ts";

/** One symbol or file that an edit touched. `src/code/probe.ts` explains the fingerprint's fields. */
export interface NewCitation {
  eventId: number;
  fileHash: string;
  symbol: string | null;
  digest: string;
  shape: string | null;
  name: string | null;
  body: string | null;
}

/** How a citation compared with one state of its file. */
export interface Verdict {
  stamp: string;
  checkedHash: string;
  freshness: Freshness | null;
}

type Nullable<Row> = { [Key in keyof Row]: Row[Key] | null };

/** With its latest verdict in one checkout, if it has one. */
export interface Citation extends NewCitation, Nullable<Verdict> {
  id: number;
  turnId: number;
  projectId: number;
  path: string;
}

const SELECT = `SELECT c.id, c.turn_id AS turnId, t.project_id AS projectId, c.event_id AS eventId, c.path, c.file_hash AS fileHash, c.symbol, c.digest,
  c.shape, c.name, c.body, v.stamp, v.file_hash AS checkedHash, v.freshness
  FROM citations c CROSS JOIN turns t ON t.id = c.turn_id LEFT JOIN verdicts v ON v.citation_id = c.id AND v.root = ?`;

/** Call it inside a write transaction. An event that was forgotten meanwhile gets no citation. */
export function replaceCitations(db: Db, turnId: number, path: string, citations: NewCitation[]): void {
  db.query("DELETE FROM citations WHERE turn_id = ? AND path = ?").run(turnId, path);
  const insert = db.query(`INSERT INTO citations (turn_id, event_id, path, file_hash, symbol, digest, shape, name, body)
    SELECT turn_id, id, ?, ?, ?, ?, ?, ?, ? FROM events WHERE id = ?`);
  for (const c of citations) insert.run(path, c.fileHash, c.symbol, c.digest, c.shape, c.name, c.body, c.eventId);
}

export function readTurnCitations(db: Db, root: string, turnIds: number[]): Citation[] {
  return db.query<Citation, string[]>(`${SELECT} WHERE c.turn_id ${IN}`).all(root, JSON.stringify(turnIds));
}

export function readProjectCitations(db: Db, root: string, projectId: number): Citation[] {
  const sql = `${SELECT} WHERE t.project_id = ?`;
  return db.query<Citation, [string, number]>(sql).all(root, projectId);
}

export interface CitedEvidence {
  memoryId: number;
  eventId: number;
  turnId: number;
}

/** The events behind these memories that have citations. */
export function citedEvidence(db: Db, memoryIds: number[]): CitedEvidence[] {
  const sql = `SELECT DISTINCT memory_id AS memoryId, event_id AS eventId, turn_id AS turnId
    FROM evidence JOIN citations USING (event_id) WHERE memory_id ${IN}`;
  return db.query<CitedEvidence, [string]>(sql).all(JSON.stringify(memoryIds));
}

/** The turns of a session that most recently edited code in a project. */
export function lastCitedTurns(db: Db, sessionId: number, projectId: number, limit: number): number[] {
  const sql = `SELECT id FROM turns t WHERE session_id = ? AND project_id = ?
    AND EXISTS (SELECT 1 FROM citations WHERE turn_id = t.id) ORDER BY started_at DESC LIMIT ?`;
  return db.query(sql).values(sessionId, projectId, limit).flat().map(Number);
}

export function lastCitedPaths(db: Db, projectId: number, limit: number): string[] {
  const sql = `SELECT DISTINCT path FROM citations c CROSS JOIN turns t ON t.id = c.turn_id WHERE t.project_id = ?
    ORDER BY c.id DESC LIMIT ?`;
  return db.query(sql).values(projectId, limit).flat().map(String);
}

export function saveVerdict(db: Db, citationId: number, root: string, verdict: Verdict): void {
  const sql = "INSERT OR REPLACE INTO verdicts SELECT id, ?, ?, ?, ? FROM citations WHERE id = ?";
  db.query(sql).run(root, verdict.stamp, verdict.checkedHash, verdict.freshness, citationId);
}

/** The checkouts that hooks have run in since a time, and the latest one in any case. */
export function activeRoots(db: Db, since: number): string[] {
  const sql = `SELECT root FROM sessions WHERE root IS NOT NULL
    AND hooked_at >= min(?, (SELECT max(hooked_at) FROM sessions)) GROUP BY root ORDER BY max(hooked_at) DESC`;
  return db.query(sql).values(since).flat().map(String);
}
