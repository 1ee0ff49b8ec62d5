/** Searching vectors: a scan of their signs for a shortlist, and cosines for the few memories that are ranked. */
import { cosine, hamming, signsOf } from "../core/vector.ts";
import type { Db } from "./database.ts";
import { loadSqliteVec } from "./sqlite-vec.ts";

/** The share of signs that may differ. Unrelated texts differ in half, and a cosine of 0.3 in about this many. */
const FARTHEST = 0.41;
const ID_RANGE = 2 ** 32;

interface Scan {
  projectId?: number;
  sqliteVec: boolean;
}

/** The ids of the memories whose vectors may be close to this one, closest first. */
export async function nearest(db: Db, vector: Int8Array, { projectId, sqliteVec }: Scan): Promise<number[]> {
  const signs = signsOf(vector);
  const farthest = Math.floor(vector.length * FARTHEST);
  const rows = `FROM vectors INDEXED BY vectors_by_project WHERE ${projectId === undefined ? "?1 IS NULL" : "project_id = ?1"} AND signs NOT NULL`;
  const close: number[] = [];
  if (sqliteVec && !(await loadSqliteVec(db))) {
    const distance = "vec_distance_hamming(vec_bit(signs), vec_bit(?2))";
    const sql = `SELECT ${distance} * ${ID_RANGE} + memory_id ${rows} AND ${distance} <= ?3`;
    for (const [key] of db.query(sql).values(projectId ?? null, signs, farthest)) close.push(key as number);
  } else {
    const sql = `SELECT json_group_array(memory_id), CAST(group_concat(signs, '') AS BLOB) ${rows}`;
    const [ids, bytes] = db.query(sql).values(projectId ?? null)[0] as [string, Uint8Array | null];
    const all = new Int32Array(new Uint8Array(bytes ?? []).buffer);
    for (const [index, id] of (JSON.parse(ids) as number[]).entries()) {
      const distance = hamming(signs, 0, all, index * signs.length, signs.length);
      if (distance <= farthest) close.push(distance * ID_RANGE + id);
    }
  }
  return Array.from(Float64Array.from(close).sort(), (key) => key % ID_RANGE);
}

/** No entry for a memory that has no vector. */
export function cosinesOf(db: Db, vector: Int8Array, ids: number[]): Map<number, number> {
  const sql =
    "SELECT memory_id, vector FROM vectors WHERE memory_id IN (SELECT value FROM json_each(?)) AND vector NOT NULL";
  const rows = db.query(sql).values(JSON.stringify(ids)) as [number, Uint8Array][];
  return new Map(rows.map(([id, own]) => [id, cosine(vector, new Int8Array(own.buffer, own.byteOffset, own.length))]));
}
