/** A citation is the fingerprint of a symbol or file that an edit touched. This file finds each memory's citations. */
import { type Fingerprint, matchesProbe, stripLayout } from "../code/probe.ts";
import type { Freshness, Memory } from "../core/memory.ts";
import { type Db, IN_LIST, run, selectColumn, selectRows } from "../store/database.ts";

/** How a citation last compared with its file in one checkout. All three are null before the first check. */
export interface Verdict {
  stamp: string | null;
  checkedHash: string | null;
  freshness: Freshness | null;
}

export interface Citation extends Fingerprint, Verdict, Record<"id" | "turnId" | "projectId" | "eventId", number> {
  path: string;
  /** The hash of the file as the edit's turn left it. */
  fileHash: string;
}

/** A scrubbed copy of an edited file, kept until the drain has cited it. A large or private file has no `text`. */
export type Snapshot = { fileHash: string; text: string | null };

export function saveSnapshot(db: Db, row: Snapshot & Pick<Citation, "turnId" | "eventId" | "path">): void {
  const sql = "INSERT OR REPLACE INTO snapshots VALUES (?, ?, ?, ?, ?)";
  run(db, sql, row.turnId, row.path, row.eventId, row.fileHash, row.text);
}

/** The citations of one turn or one project, with their verdicts in the checkout at `root`. */
export function readCitations(db: Db, root: string, column: "turn_id" | "project_id", id: number): Citation[] {
  const sql = `SELECT c.id, turn_id AS turnId, project_id AS projectId, event_id AS eventId, path, c.file_hash AS fileHash,
    symbol, digest, shape, name, body, stamp, v.file_hash AS checkedHash, freshness FROM citations c
    CROSS JOIN turns t ON t.id = turn_id LEFT JOIN verdicts v ON citation_id = c.id AND v.root = ? WHERE ${column} = ?`;
  return selectRows(db, sql, root, id);
}

/** A summary's citations are those of the last three turns of its session that edited code. */
const LAST_TURNS = `SELECT id FROM turns t WHERE session_id = ? AND +project_id = ?
  AND EXISTS (SELECT 1 FROM citations WHERE turn_id = t.id) ORDER BY started_at DESC LIMIT 3`;
const CITED_EVIDENCE = `SELECT DISTINCT memory_id AS memoryId, event_id AS eventId, turn_id AS turnId
  FROM evidence JOIN citations USING (event_id) WHERE memory_id ${IN_LIST}`;

type Evidence = Record<"memoryId" | "eventId" | "turnId", number>;

/**
 * Of the citations of a memory's turns, a summary keeps all, an observation those in its files, a passage those of its
 * own edit, and a memory with no files the symbols that it names.
 */
function keepRelevant(memory: Memory, citations: Citation[], evidence: Evidence[]): Citation[] {
  if (memory.kind === "summary" || citations.length === 0) return citations;
  const inFiles = citations.filter(({ path }) => memory.files.includes(path));
  const isEvidence = (citation: Citation): boolean => evidence.some(({ eventId }) => eventId === citation.eventId);
  if (memory.files.length > 0) return memory.kind === "passage" ? inFiles.filter(isEvidence) : inFiles;
  if (memory.type === "run") return [];
  const said = stripLayout([memory.title, ...memory.facts, memory.text].join("\n"));
  return citations.filter(({ name }) => name && matchesProbe(said, name));
}

/** The citations of each memory, by its id. Rules have none, because they do not age with the code. */
export function findCitations(db: Db, root: string, memories: Memory[]): Map<number, Citation[]> {
  const ids = memories.map(({ id }) => id);
  const evidenceById = Map.groupBy(selectRows<Evidence>(db, CITED_EVIDENCE, ids), ({ memoryId }) => memoryId);
  const byTurn = new Map<number, Citation[]>();
  const readTurn = (id: number): Citation[] =>
    byTurn.getOrInsertComputed(id, () => readCitations(db, root, "turn_id", id));
  const cited = new Map<number, Citation[]>();
  for (const memory of memories.filter(({ role }) => role !== "rule")) {
    const { id, kind, sessionId, projectId, turnId } = memory;
    const evidence = evidenceById.get(id) ?? [];
    const own = kind === "summary" && sessionId ? selectColumn(db, LAST_TURNS, sessionId, projectId) : [turnId ?? 0];
    const turns = [...new Set([...own, ...evidence.map((event) => event.turnId)])].sort((a, b) => a - b);
    const relevant = keepRelevant(memory, turns.flatMap(readTurn), evidence);
    // A repeated memory has several turns. For each file, only the latest one that edited it counts.
    const latestTurns = new Map(relevant.map((citation) => [citation.path, citation.turnId]));
    const latest = relevant.filter((citation) => latestTurns.get(citation.path) === citation.turnId);
    // Whole files count only when no symbol does, because a lock file or a manifest changes for many reasons.
    const symbols = latest.filter(({ symbol }) => symbol);
    if (latest.length > 0) cited.set(id, symbols.length > 0 ? symbols : latest);
  }
  return cited;
}
