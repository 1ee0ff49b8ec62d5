/** The code that each turn edited, the verdicts on it, and which of it a memory rests on. */
import { type Fingerprint, matchesProbe, stripLayout } from "../code/probe.ts";
import type { Freshness, Memory } from "../core/memory.ts";
import { type Db, IN_LIST } from "../store/database.ts";

/** One symbol or file that an edit touched. */
export type NewCitation = Fingerprint & { eventId: number; fileHash: string };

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

export function readProjectCitations(db: Db, root: string, projectId: number): Citation[] {
  const sql = `${SELECT} WHERE t.project_id = ?`;
  return db.query<Citation, [string, number]>(sql).all(root, projectId);
}

/** A summary rests on the last three turns of its session that edited code. */
const LAST_TURNS = `SELECT id FROM turns t WHERE session_id = ? AND +project_id = ?
  AND EXISTS (SELECT 1 FROM citations WHERE turn_id = t.id) ORDER BY started_at DESC LIMIT 3`;
const CITED_EVIDENCE = `SELECT DISTINCT memory_id AS memoryId, event_id AS eventId, turn_id AS turnId
  FROM evidence JOIN citations USING (event_id) WHERE memory_id ${IN_LIST}`;

/** Of the citations of a memory's turns, those that it is about. `events` are its evidence. */
function selectOwn(memory: Memory, citations: Citation[], events: number[]): Citation[] {
  if (memory.kind === "summary" || citations.length === 0) return citations;
  const isOwn = ({ eventId }: Citation): boolean => memory.kind !== "passage" || events.includes(eventId);
  if (memory.files.length > 0) return citations.filter((each) => memory.files.includes(each.path) && isOwn(each));
  if (memory.type === "run") return [];
  const said = stripLayout([memory.title, ...memory.facts, memory.text].join("\n"));
  return citations.filter(({ name }) => name && matchesProbe(said, name));
}

/**
 * An observation cites what its turn edited in its files, a passage what its own edit touched, a summary its
 * session's last edits, and any other memory the edited symbols that it names. Rules do not age with the code.
 */
export function findCitations(db: Db, root: string, memories: Memory[]): Map<number, Citation[]> {
  const query = db.query<Record<"memoryId" | "eventId" | "turnId", number>, [string]>(CITED_EVIDENCE);
  const evidence = Map.groupBy(query.all(JSON.stringify(memories.map(({ id }) => id))), ({ memoryId }) => memoryId);
  const byTurn = new Map<number, Citation[]>();
  const readTurn = (turnId: number): Citation[] =>
    db.query<Citation, [string, number]>(`${SELECT} WHERE c.turn_id = ?`).all(root, turnId);
  const cited = new Map<number, Citation[]>();
  for (const memory of memories.filter(({ role }) => role !== "rule")) {
    const { id, kind, sessionId, projectId, turnId } = memory;
    const own = evidence.get(id) ?? [];
    const first = kind === "summary" && sessionId ? db.query(LAST_TURNS).values(sessionId, projectId).flat() : [turnId];
    const turns = [...new Set([...first, ...own.map((event) => event.turnId)].map(Number))].sort((a, b) => a - b);
    const candidates = turns.flatMap((turn) => byTurn.getOrInsertComputed(turn, readTurn));
    const all = selectOwn(
      memory,
      candidates,
      own.map(({ eventId }) => eventId),
    );
    // Of several turns that edited a file, as for a memory that was repeated, only the latest speaks for it.
    const latest = new Map(all.map((citation) => [citation.path, citation.turnId]));
    const citations = all.filter((citation) => latest.get(citation.path) === citation.turnId);
    // A lock file or a manifest that was touched along the way changes for many reasons.
    const symbols = citations.filter(({ symbol }) => symbol);
    if (citations.length > 0) cited.set(id, symbols.length > 0 ? symbols : citations);
  }
  return cited;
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
