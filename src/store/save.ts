/** Writing memories. Call these inside a write transaction, with text that has been scrubbed. */
import type { Memory } from "../core/memory.ts";
import { extraTerms } from "../core/terms.ts";
import type { Db } from "./database.ts";
import { leaveSubject, takePlaceInSubject } from "./supersede.ts";
import { buriedAt } from "./tombstones.ts";

export type MemoryContent = Pick<Memory, "type" | "title" | "text" | "facts" | "concepts" | "files">;

type Needed = "gid" | "kind" | "type" | "projectId" | "time" | "provenance" | "observer";
type Optional =
  | "role"
  | "fields"
  | "scope"
  | "sessionId"
  | "turnId"
  | "branch"
  | "author"
  | "device"
  | "spentTokens"
  | "weight"
  | "subject"
  | "pinned";

export interface NewMemory
  extends Pick<Memory, Needed>,
    Partial<Pick<Memory, Optional>>,
    Partial<Omit<MemoryContent, "type">> {
  evidence?: number[];
  proposed?: boolean;
  /** The name that imported history came under, by which it can be split from its project again. */
  origin?: string | null;
}

const DEFAULT_WEIGHT = 0.5;

/** Equal for repeats: passages with one text in a session, or observations with one title in a project. */
function fingerprintOf(memory: NewMemory): number {
  const parts =
    memory.kind === "observation"
      ? [
          memory.role,
          memory.title?.toLowerCase(),
          memory.subject ?? memory.files,
          memory.role === "note" && memory.text,
        ]
      : [memory.sessionId, memory.type, memory.title, memory.text];
  return Number(Bun.hash.xxHash3(parts.join("\0")) >> 12n);
}

function contentValues({
  type,
  title = "",
  text = "",
  facts = [],
  concepts = [],
  files = [],
}: Partial<MemoryContent>): string[] {
  const terms = [...facts, ...files, extraTerms([title, text, ...facts, ...files].join("\n"))].join("\n");
  return [type ?? "", title, text, JSON.stringify(facts), JSON.stringify(concepts), JSON.stringify(files), terms];
}

function addEvidence(db: Db, id: number, evidence: number[] = []): void {
  for (const event of evidence)
    db.query("INSERT OR IGNORE INTO evidence SELECT ?, id FROM events WHERE id = ?").run(id, event);
}

/** Adds a memory as it is, and returns its id. */
export function insertMemory(db: Db, memory: NewMemory): number {
  const { lastInsertRowid } = db
    .query(
      `INSERT INTO memories (type, title, text, facts, concepts, files, terms, gid, kind, role, project_id, origin, session_id,
         turn_id, time, branch, weight, pinned, provenance, author, observer, spent_tokens, subject, fingerprint, fields, proposed,
         scope, device)
       VALUES (${"?, ".repeat(27)} coalesce(?, (SELECT value ->> '$' FROM state WHERE key = 'device')))`,
    )
    .run(
      ...contentValues(memory),
      memory.gid,
      memory.kind,
      memory.role ?? null,
      memory.projectId,
      memory.origin ?? null,
      memory.sessionId ?? null,
      memory.turnId ?? null,
      memory.time,
      memory.branch ?? null,
      memory.weight ?? DEFAULT_WEIGHT,
      memory.pinned ?? false,
      memory.provenance,
      memory.author ?? null,
      memory.observer,
      memory.spentTokens ?? 0,
      memory.subject ?? null,
      fingerprintOf(memory),
      JSON.stringify(memory.fields ?? {}),
      memory.proposed ?? false,
      memory.scope ?? "project",
      memory.device ?? null,
    );
  const id = Number(lastInsertRowid);
  addEvidence(db, id, memory.evidence);
  return id;
}

/** Replaces what a memory says. When nothing differs it writes nothing, so its index entries and vector stay. */
export function setContent(db: Db, id: number, content: Partial<MemoryContent>): void {
  db.query(
    `UPDATE memories SET type = ?1, title = ?2, text = ?3, facts = ?4, concepts = ?5, files = ?6, terms = ?7
     WHERE id = ?8 AND (type, title, text, facts, concepts, files) != (?1, ?2, ?3, ?4, ?5, ?6)`,
  ).run(...contentValues(content), id);
}

function refresh(db: Db, id: number, memory: NewMemory): void {
  setContent(db, id, memory);
  db.query(
    `UPDATE memories SET time = max(time, ?1), weight = ?2, fingerprint = ?3, observer = ?4, branch = ?5, fields = ?7
     WHERE id = ?6 AND (time, weight, fingerprint, observer, branch, fields) IS NOT (max(time, ?1), ?2, ?3, ?4, ?5, ?7)`,
  ).run(
    memory.time,
    memory.weight ?? DEFAULT_WEIGHT,
    fingerprintOf(memory),
    memory.observer,
    memory.branch ?? null,
    id,
    JSON.stringify(memory.fields ?? {}),
  );
}

function mergeRepeat(db: Db, memory: NewMemory): number | undefined {
  const twin = db
    .query<{ id: number; time: number }, [number, number, string, string]>(
      `SELECT id, time FROM memories INDEXED BY memories_by_fingerprint
       WHERE fingerprint = ? AND project_id = ? AND kind = ? AND provenance = ? AND superseded_at IS NULL`,
    )
    .get(fingerprintOf(memory), memory.projectId, memory.kind, memory.provenance);
  if (twin && memory.kind === "observation" && memory.time > twin.time) {
    // What holds on two branches belongs to neither.
    const sql =
      "UPDATE memories SET time = ?1, session_id = ?2, branch = iif(branch IS ?3, branch, NULL) WHERE id = ?4";
    db.query(sql).run(memory.time, memory.sessionId ?? null, memory.branch ?? null, twin.id);
  }
  return twin?.id;
}

/**
 * Stores what an observer made. The same global id updates in place, unless the user has edited it; a repeat adds
 * its evidence to the memory that it repeats; a subject supersedes. Returns undefined for what was forgotten.
 */
export function saveMemory(db: Db, memory: NewMemory): number | undefined {
  if (buriedAt(db, memory.gid) !== undefined) return undefined;
  const sql = "SELECT id, edited_at AS editedAt FROM memories WHERE gid = ?";
  const own = db.query<{ id: number; editedAt: number | null }, [string]>(sql).get(memory.gid);
  if (own && own.editedAt === null) refresh(db, own.id, memory);
  const known = own?.id ?? (memory.kind === "summary" ? undefined : mergeRepeat(db, memory));
  if (known !== undefined) addEvidence(db, known, memory.evidence);
  const id = known ?? insertMemory(db, memory);
  if (memory.subject && known === undefined) takePlaceInSubject(db, id);
  return id;
}

/** Removes an observer's observations of a turn that it no longer makes. What the user pinned or edited stays. */
export function dropOthersOfTurn(db: Db, turnId: number, observer: string, kept: number[]): void {
  const sql = `SELECT id FROM memories WHERE turn_id = ? AND observer = ? AND kind = 'observation'
    AND NOT pinned AND edited_at IS NULL AND id NOT IN (SELECT value FROM json_each(?))`;
  for (const { id } of db
    .query<{ id: number }, [number, string, string]>(sql)
    .all(turnId, observer, JSON.stringify(kept))) {
    leaveSubject(db, id);
    db.query("DELETE FROM memories WHERE id = ?").run(id);
  }
}
