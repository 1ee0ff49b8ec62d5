/** The second pass: a vector for each memory that lacks one. Search works without it, on keywords. */
import { errorMessage, MemError } from "../core/errors.ts";
import { grouped } from "../core/text.ts";
import { DAY_MS, MINUTE_MS } from "../core/time.ts";
import { listWithheldProjects } from "../projects/lists.ts";
import { loadConfig } from "../settings/load.ts";
import type { DrainContext, Pass } from "../store/pass.ts";
import { readState, writeState } from "../store/state.ts";
import { chosenModel, localModel, type Model } from "./model.ts";
import { countUnembedded, readSpace, saveVectors, switchSpace, takeUnembedded } from "./stored.ts";

const BATCH = { local: 500, endpoint: 32, none: 0 };
const REQUEST_MS = 2 * MINUTE_MS;
const FIRST_WAIT_MS = 5 * MINUTE_MS;

export const DOWNLOAD_STATE = "embedding-download";
export type FailedDownload = { reason: string; time: number; waitMs: number };

/** A drain runs this pass twice, but should try the download only once. */
const attempted = new WeakSet<DrainContext>();

/** Prepares the local model, unless its download failed a short while ago. */
async function prepareWhenDue(context: DrainContext): Promise<Model | undefined> {
  const { db, settings, foreground, progress, defer } = context;
  const last = settings.embeddingFolder ? undefined : readState<FailedDownload>(db, DOWNLOAD_STATE);
  if (last && (attempted.has(context) || (!foreground && Math.abs(Date.now() - last.time) < last.waitMs)))
    return undefined;
  attempted.add(context);
  try {
    await (await import("./prepare.ts")).prepareModel(settings, progress);
    writeState(db, DOWNLOAD_STATE, undefined);
  } catch (cause) {
    const [reason, folder] = [errorMessage(cause), settings.embeddingFolder];
    if (folder) throw new MemError(`cannot use the embedding model in ${folder}: ${reason}`, { cause });
    // Also when the download came whole and could not be saved, or else every drain would fetch it again.
    const waitMs = Math.min(DAY_MS, last ? last.waitMs * 2 : FIRST_WAIT_MS);
    writeState(db, DOWNLOAD_STATE, { reason, time: Date.now(), waitMs } satisfies FailedDownload);
    defer(`Search uses keywords until the embedding model arrives: ${reason}`);
  }
  return localModel(settings);
}

export const embed: Pass = async (context) => {
  const { db, settings, progress, defer } = context;
  if (settings.embedding === "none" || (!readSpace(db) && countUnembedded(db) === 0)) return;
  // A setting that is ignored may be the one that turns the download off, or that keeps a project from the server.
  const { unsure, problems } = loadConfig();
  if (unsure || problems.some((problem) => /\bembedding\w*(?: must be|\?)/.test(problem)))
    return defer("Embedding waits until the settings are mended.");
  const withheld = settings.embedding === "endpoint" ? listWithheldProjects(db, settings) : [];
  const model = (await chosenModel(settings)) ?? (await prepareWhenDue(context));
  if (!model) return;
  const switchTo = ([vector]: Int8Array[]): boolean =>
    switchSpace(db, { model: model.name, width: vector?.length ?? 0 });
  // The old vectors stay until a new model has shown that it works. `mem drain` also checks a known model's width.
  if (readSpace(db)?.model !== model.name || context.foreground) switchTo(await model.embed(["width"], REQUEST_MS));
  for (let done = 0, switches = 0; ; await Bun.sleep(1)) {
    const batch = takeUnembedded(db, BATCH[settings.embedding], withheld);
    if (batch.length === 0) return;
    const texts = batch.map(({ text }) => text);
    const vectors = await model.embed(texts, REQUEST_MS);
    // A server can put another model behind the same name. Then everything is embedded again, from the first memory.
    if (!switchTo(vectors)) {
      saveVectors(db, batch, vectors);
      done += batch.length;
      progress(`Embedded ${grouped(done)}`);
    } else if (++switches > 1) throw new MemError(`${model.name} keeps changing the width of its vectors`);
  }
};
