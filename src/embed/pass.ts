/** The drain's pass that makes a vector for each memory that lacks one. Search works without it, on keywords. */
import { errorMessage, MemError } from "../core/errors.ts";
import { OUTPUT_TYPES } from "../core/memory.ts";
import { formatCount } from "../core/text.ts";
import { DAY_MS, MINUTE_MS } from "../core/time.ts";
import { listWithheldProjects } from "../projects/lists.ts";
import { loadConfig } from "../settings/load.ts";
import { type Db, IN_LIST, run, selectRows, selectValue, write } from "../store/database.ts";
import type { DrainContext, Pass } from "../store/pass.ts";
import { readState, writeState } from "../store/state.ts";
import { chosenModel, localModel, type Model, readVectorModel } from "./model.ts";
import { packSigns } from "./vector.ts";

const BATCH = { local: 500, endpoint: 32, none: 0 };
const REQUEST_MS = 2 * MINUTE_MS;
const FIRST_WAIT_MS = 5 * MINUTE_MS;

/** The text that is embedded, cut to fit the smallest models that servers offer. */
const EMBEDDED_TEXT = "substr(m.title || char(10) || iif(m.facts = '[]', '', m.facts || char(10)) || m.text, 1, 1500)";
/** A row without signs is a memory that waits for its vector. Memories after the last row are in `FROM_NEW`. */
const FROM_WAITING = "FROM vectors v CROSS JOIN memories m ON m.id = v.memory_id WHERE v.signs IS NULL";
/** Tool output gets no vector: it is most of a store, and keyword search finds it better. */
const NEEDS_VECTOR = `(m.kind != 'passage' OR m.type NOT IN ('${OUTPUT_TYPES.join("', '")}'))`;
const FROM_NEW = `FROM memories m WHERE m.id > (SELECT coalesce(max(memory_id), 0) FROM vectors) AND ${NEEDS_VECTOR}`;
const SAVE_VECTOR = "INSERT OR REPLACE INTO vectors SELECT id, project_id, ? FROM memories WHERE id = ?";

export const DOWNLOAD_STATE = "embedding-download";
export type FailedDownload = { reason: string; time: number; waitMs: number };
type Unembedded = { id: number; text: string };

/** If the model or width changed, deletes every vector and returns true. Two models' vectors cannot be compared. */
function switchModel(db: Db, { name }: Model, [vector]: Int8Array[]): boolean {
  const space = { model: name, width: vector?.length ?? 0 };
  if (Bun.deepEquals(space, readVectorModel(db))) return false;
  write(db, () => {
    db.run("DELETE FROM vectors");
    writeState(db, "vectors", space);
  });
  return true;
}

/** Repairs `vectors` after rows were lost: deletes those without a memory, and queues each memory that lacks one. */
export function repairVectors(db: Db): void {
  db.run(`DELETE FROM vectors WHERE memory_id NOT IN (SELECT id FROM memories);
    INSERT OR IGNORE INTO vectors (memory_id, project_id) SELECT id, project_id FROM memories m WHERE ${NEEDS_VECTOR}`);
}

/** Queues the new memories, and returns the next batch to embed. Those of `withheld` projects stay queued. */
function takeUnembedded(db: Db, limit: number, withheld: number[]): Unembedded[] {
  run(db, `INSERT INTO vectors (memory_id, project_id) SELECT id, project_id ${FROM_NEW}`);
  const sql = `SELECT m.id, ${EMBEDDED_TEXT} AS text ${FROM_WAITING} AND m.project_id NOT ${IN_LIST} LIMIT ?`;
  return selectRows(db, sql, withheld, limit);
}

export function countUnembedded(db: Db): number {
  return selectValue(db, `SELECT (SELECT count(*) ${FROM_WAITING}) + (SELECT count(*) ${FROM_NEW})`) ?? 0;
}

/** A memory that changed while its vector was being made is left waiting, and one that was deleted gets no row. */
function saveVectors(db: Db, memories: Unembedded[], vectors: Int8Array[]): void {
  write(db, () => {
    for (const [index, { id, text }] of memories.entries()) {
      const vector =
        selectValue<string>(db, `SELECT ${EMBEDDED_TEXT} FROM memories m WHERE id = ?`, id) === text && vectors[index];
      db.query(SAVE_VECTOR).run(vector ? packSigns(vector) : null, id);
    }
  });
}

/** A drain runs this pass twice, but should try the download only once. */
const triedDownload = new WeakSet<DrainContext>();

/** Prepares the local model, unless its download failed a short while ago. */
async function prepareLocalModel(context: DrainContext): Promise<Model | undefined> {
  const { db, settings, foreground, progress, defer } = context;
  const last = settings.embeddingFolder ? undefined : readState<FailedDownload>(db, DOWNLOAD_STATE);
  if (last && (triedDownload.has(context) || (!foreground && Math.abs(Date.now() - last.time) < last.waitMs)))
    return undefined;
  triedDownload.add(context);
  try {
    await (await import("./prepare.ts")).prepareModel(settings, progress);
    writeState(db, DOWNLOAD_STATE, undefined);
  } catch (cause) {
    const [reason, folder] = [errorMessage(cause), settings.embeddingFolder];
    if (folder) throw new MemError(`cannot use the embedding model in ${folder}: ${reason}`, { cause });
    // Back off even if only saving the model failed, or else every drain would download it again.
    const waitMs = Math.min(DAY_MS, last ? last.waitMs * 2 : FIRST_WAIT_MS);
    writeState(db, DOWNLOAD_STATE, { reason, time: Date.now(), waitMs } satisfies FailedDownload);
    defer(`Search uses keywords until the embedding model arrives: ${reason}`);
  }
  return localModel(settings);
}

export const embed: Pass = async (context) => {
  const { db, settings, foreground, progress, defer } = context;
  if (settings.embedding === "none" || (!readVectorModel(db) && countUnembedded(db) === 0)) return;
  // An invalid setting is ignored, and it may be the one that turns the download off or keeps a project local.
  const { unsure, problems } = loadConfig();
  if (unsure || problems.some((problem) => /\bembedding\w*(?: must be|\?)/.test(problem)))
    return defer("Embedding waits until the settings are mended.");
  const withheld = settings.embedding === "endpoint" ? listWithheldProjects(db, settings) : [];
  const model = (await chosenModel(settings)) ?? (await prepareLocalModel(context));
  if (!model) return;
  // The old vectors stay until a new model has shown that it works. `mem drain` also checks a known model's width.
  if (readVectorModel(db)?.model !== model.name || foreground)
    switchModel(db, model, await model.embed(["width"], REQUEST_MS));
  for (let done = 0, switches = 0; ; await Bun.sleep(1)) {
    const batch = takeUnembedded(db, BATCH[settings.embedding], withheld);
    if (batch.length === 0) return;
    const texts = batch.map(({ text }) => text);
    const vectors = await model.embed(texts, REQUEST_MS);
    // A server can put another model behind the same name. Then everything is embedded again, from the first memory.
    if (!switchModel(db, model, vectors)) {
      saveVectors(db, batch, vectors);
      done += batch.length;
      progress(`Embedded ${formatCount(done)}`);
    } else if (++switches > 1) throw new MemError(`${model.name} keeps changing the width of its vectors`);
  }
};
