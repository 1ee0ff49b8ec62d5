/** Searching vectors: a scan of their signs for a shortlist, and cosines for the few memories that are ranked. */

import { type Db, IN } from "../store/database.ts";
import { loadSqliteVec } from "./sqlite-vec.ts";
import { dot, dotSigns, hamming, packSigns } from "./vector.ts";

/** The share of signs that may differ. Unrelated texts differ in half, and a cosine of 0.3 in about this many. */
const FARTHEST = 0.41;
const ID_RANGE = 2 ** 32;

interface Scan {
  projectId?: number;
  sqliteVec: boolean;
}

interface Signs {
  ids: number[];
  all: Int32Array;
}

/** A connection's last scan. When the next is of the same rows, it keeps them in memory. */
const scans = new WeakMap<Db, { version: string; signs?: Signs }>();

function selectRows(projectId: number | undefined): string {
  return `FROM vectors INDEXED BY vectors_by_project WHERE ${projectId === undefined ? "?1 IS NULL" : "project_id = ?1"} AND signs NOT NULL`;
}

function readSigns(db: Db, projectId: number | undefined): Signs {
  const sql = `SELECT json_group_array(memory_id), CAST(group_concat(signs, '') AS BLOB) ${selectRows(projectId)}`;
  const [ids, bytes] = db.query(sql).values(projectId ?? null)[0] as [string, Uint8Array | null];
  return { ids: JSON.parse(ids) as number[], all: new Int32Array(new Uint8Array(bytes ?? []).buffer) };
}

function scanSigns({ ids, all }: Signs, signs: Int32Array, farthest: number): number[] {
  const keys: number[] = [];
  for (let i = 0; i < ids.length; i++) {
    const distance = hamming(signs, 0, all, i * signs.length, signs.length);
    if (distance <= farthest) keys.push(distance * ID_RANGE + (ids[i] as number));
  }
  return keys;
}

/** The ids of the memories whose vectors may be close to this one, closest first. It scans when they are first read. */
export async function nearest(db: Db, vector: Int8Array, { projectId, sqliteVec }: Scan): Promise<Iterator<number>> {
  const signs = packSigns(vector);
  const farthest = Math.floor(vector.length * FARTHEST);
  const version = `${projectId} ${db.query("SELECT data_version, total_changes() FROM pragma_data_version").values()}`;
  const last = scans.get(db);
  const scan = last?.version === version ? last : { version };
  scans.set(db, scan);
  const inSql = scan !== last && sqliteVec && !(await loadSqliteVec(db));

  function scanInSql(): number[] {
    const distance = "vec_distance_hamming(vec_bit(signs), vec_bit(?2))";
    const sql = `SELECT ${distance} * ${ID_RANGE} + memory_id ${selectRows(projectId)} AND ${distance} <= ?3`;
    return db
      .query(sql)
      .values(projectId ?? null, signs, farthest)
      .flat() as number[];
  }
  function* closestFirst(): Generator<number> {
    if (!inSql) scan.signs ??= readSigns(db, projectId);
    const keys = scan.signs ? scanSigns(scan.signs, signs, farthest) : scanInSql();
    for (const key of new Float64Array(keys).sort()) yield key % ID_RANGE;
  }
  return closestFirst();
}

/** Estimates from the stored signs. No entry for a memory that has no vector. */
export function readCosines(db: Db, vector: Int8Array, ids: number[]): Map<number, number> {
  const sql = `SELECT memory_id, signs FROM vectors WHERE memory_id ${IN} AND signs NOT NULL`;
  const rows = db.query(sql).values(JSON.stringify(ids)) as [number, Uint8Array][];
  // For normally distributed numbers, the cosine with their signs is √(2/π) of the cosine with the numbers themselves.
  const scale = Math.sqrt(Math.PI / 2 / vector.length / dot(vector, vector));
  return new Map(rows.map(([id, signs]) => [id, scale * dotSigns(vector, signs)]));
}
