/** Writing vectors. Tool output gets none: it is most of a store, and its words find it better than its meaning. */
import { OUTPUT_TYPES } from "../core/memory.ts";
import { type Db, IN_LIST, run, selectRows, selectValue, write } from "../store/database.ts";
import { readState, writeState } from "../store/state.ts";
import { packSigns } from "./vector.ts";

/** The model that made every vector in the store, and how many numbers each has. */
type Space = { model: string; width: number };
type Unembedded = { id: number; text: string };

/** The text that is embedded, cut to fit the smallest models that servers offer. */
const TEXT = "substr(m.title || char(10) || iif(m.facts = '[]', '', m.facts || char(10)) || m.text, 1, 1500)";
/** A row without signs is a memory that waits for its vector. Memories after the last row are `NEW`. */
const WAITING = "FROM vectors v CROSS JOIN memories m ON m.id = v.memory_id WHERE v.signs IS NULL";
const WANTED = `(m.kind != 'passage' OR m.type NOT IN ('${OUTPUT_TYPES.join("', '")}'))`;
const NEW = `FROM memories m WHERE m.id > (SELECT coalesce(max(memory_id), 0) FROM vectors) AND ${WANTED}`;
const SAVE = "INSERT OR REPLACE INTO vectors SELECT id, project_id, ? FROM memories WHERE id = ?";

export function readSpace(db: Db): Space | undefined {
  return readState<Space>(db, "vectors");
}

/** If this is another model or width, drops every vector, so that those of two are never compared. True if it did. */
export function switchSpace(db: Db, space: Space): boolean {
  if (Bun.deepEquals(space, readSpace(db))) return false;
  write(db, () => {
    db.run("DELETE FROM vectors");
    writeState(db, "vectors", space);
  });
  return true;
}

/** After rows were lost: drops the vectors that have no memory, and lets each memory that has no vector wait for one. */
export function mendVectors(db: Db): void {
  db.run(`DELETE FROM vectors WHERE memory_id NOT IN (SELECT id FROM memories);
    INSERT OR IGNORE INTO vectors (memory_id, project_id) SELECT id, project_id FROM memories m WHERE ${WANTED}`);
}

/** The next memories to embed, which first get a row. Those of `withheld` projects go on waiting. */
export function takeUnembedded(db: Db, limit: number, withheld: number[]): Unembedded[] {
  run(db, `INSERT INTO vectors (memory_id, project_id) SELECT id, project_id ${NEW}`);
  const sql = `SELECT m.id, ${TEXT} AS text ${WAITING} AND m.project_id NOT ${IN_LIST} LIMIT ?`;
  return selectRows(db, sql, withheld, limit);
}

export function countUnembedded(db: Db): number {
  return selectValue(db, `SELECT (SELECT count(*) ${WAITING}) + (SELECT count(*) ${NEW})`) ?? 0;
}

/** A memory that changed while its vector was being made is left waiting, and one that was deleted gets no row. */
export function saveVectors(db: Db, memories: Unembedded[], vectors: Int8Array[]): void {
  write(db, () => {
    for (const [index, { id, text }] of memories.entries()) {
      const vector =
        selectValue<string>(db, `SELECT ${TEXT} FROM memories m WHERE id = ?`, id) === text && vectors[index];
      db.query(SAVE).run(vector ? packSigns(vector) : null, id);
    }
  });
}
