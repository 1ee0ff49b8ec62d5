/** Searching vectors: a scan of their signs for a shortlist, and cosines for the few memories that are ranked. */
import { MemError } from "../core/errors.ts";
import type { Settings } from "../settings/all.ts";
import { type Db, IN_LIST } from "../store/database.ts";
import { chosenModel, readVectorModel } from "./model.ts";
import { loadSqliteVec } from "./sqlite-vec.ts";
import { dot, dotSigns, hamming, packSigns } from "./vector.ts";

/** The largest share of sign bits that may differ. Half differ for unrelated texts, and this share at cosine 0.3. */
const MAX_DIFFERING_SHARE = 0.41;
/** A hit is one number, `distance * ID_RANGE + id`, because a typed array of numbers sorts fastest. */
const ID_RANGE = 2 ** 32;
const DISTANCE = "vec_distance_hamming(vec_bit(signs), vec_bit(?2))";
const ENDPOINT_WAIT_MS = 5000;

export interface SemanticQuery {
  /** True for the local model, which adds up fixed word vectors. A server's model reads whole sentences. */
  static: boolean;
  /** The memories that may be close to the query, closest first. The scan runs when they are first read. */
  nearest: Iterator<number>;
  /** Cosines with the query, estimated from the stored signs. No entry for a memory that has no vector. */
  readCosines(ids: number[]): Map<number, number>;
}

type LoadedVectors = { ids: number[]; signs: Int32Array };

/** Each connection's last scan. When unchanged rows are scanned a second time, they are cached in memory. */
const lastScans = new WeakMap<Db, { version: string; loaded?: LoadedVectors }>();

function* scan(db: Db, vector: Int8Array, projectId: number | null, hasSqliteVec: boolean): Generator<number> {
  const [query, limit] = [packSigns(vector), Math.floor(vector.length * MAX_DIFFERING_SHARE)];
  const rows = `FROM vectors INDEXED BY vectors_by_project WHERE ${projectId === null ? "?1 IS NULL" : "project_id = ?1"} AND signs NOT NULL`;
  const version = `${projectId} ${db.query("SELECT data_version, total_changes() FROM pragma_data_version").values()}`;
  const last = lastScans.get(db);
  let loaded = last?.version === version ? last.loaded : undefined;
  if (!loaded && (last?.version === version || !hasSqliteVec)) {
    const sql = `SELECT json_group_array(memory_id), CAST(group_concat(signs, '') AS BLOB) ${rows}`;
    const [ids, bytes] = db.query(sql).values(projectId)[0] as [string, Uint8Array | null];
    loaded = { ids: JSON.parse(ids), signs: new Int32Array(new Uint8Array(bytes ?? []).buffer) };
  }
  lastScans.set(db, { version, loaded });
  const sql = `SELECT ${DISTANCE} * ${ID_RANGE} + memory_id ${rows} AND ${DISTANCE} <= ?3`;
  const hits = loaded ? scanLoaded(loaded, query, limit) : db.query(sql).values(projectId, query, limit).flat();
  for (const hit of new Float64Array(hits as number[]).sort()) yield hit % ID_RANGE;
}

function scanLoaded({ ids, signs }: LoadedVectors, query: Int32Array, limit: number): number[] {
  const hits: number[] = [];
  for (let i = 0; i < ids.length; i++) {
    const distance = hamming(query, 0, signs, i * query.length, query.length);
    if (distance <= limit) hits.push(distance * ID_RANGE + (ids[i] as number));
  }
  return hits;
}

/** Undefined while the store has no vectors of the chosen model. */
export async function embedQuery(
  db: Db,
  settings: Settings,
  text: string,
  projectId?: number,
): Promise<SemanticQuery | undefined> {
  const [model, space] = [await chosenModel(settings), readVectorModel(db)];
  if (!model || space?.model !== model.name) return undefined;
  const [vector] = await model.embed([text], ENDPOINT_WAIT_MS);
  if (vector?.length !== space.width)
    throw new MemError(`${model.name} now gives vectors of another width. \`mem drain\` embeds everything again`);
  if (!vector.some(Boolean)) return undefined;
  // For normally distributed numbers, the cosine with their signs is √(2/π) of the cosine with the numbers themselves.
  const scale = Math.sqrt(Math.PI / 2 / vector.length / dot(vector, vector));
  return {
    static: settings.embedding === "local",
    nearest: scan(db, vector, projectId ?? null, settings.sqliteVec && !(await loadSqliteVec(db))),
    readCosines(ids) {
      const sql = `SELECT memory_id, signs FROM vectors WHERE memory_id ${IN_LIST} AND signs NOT NULL`;
      const rows = db.query(sql).values(JSON.stringify(ids)) as [number, Uint8Array][];
      return new Map(rows.map(([id, signs]) => [id, scale * dotSigns(vector, signs)]));
    },
  };
}
