/** Gets a local model's files, from Hugging Face or the user's folder, and turns them into a table. */
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { MemError, messageOf } from "../core/errors.ts";
import { writeAtomic } from "../core/files.ts";
import { expandPath } from "../core/paths.ts";
import type { Settings } from "../settings/all.ts";
import { convert } from "./convert.ts";
import { DEFAULT_MODEL, MODEL_FILES, tablePath } from "./model.ts";
import { LAYOUT } from "./table.ts";

const REVISION = "1110a243fdf4706b3f48f1d95db1a4f5529b4d41";
/** The checksum is of the first `bytes`. The word vectors come first in the weights, and the rest is never read. */
const PINNED = {
  "tokenizer.json": { bytes: 466_247, sha256: "be50c3628f2bf5bb5e3a7f17b1f74611b2561a3a27eeab05e5aa30f411572037" },
  "model.safetensors": {
    bytes: 47_689_880,
    sha256: "caee429adb8665fb622c4c529f352c24c6a92050d1f0a752e0b19dda743ffe4c",
  },
};
const SILENCE_MS = 30_000;

type Progress = (text: string) => void;
type ModelFile = (typeof MODEL_FILES)[number];

/** The model could not be downloaded this time. */
export class DownloadError extends MemError {}

export async function download(file: ModelFile, progress: Progress): Promise<Uint8Array> {
  const hub = (process.env.HF_ENDPOINT || "https://huggingface.co").replace(/\/+$/, "");
  const { bytes, sha256 } = PINNED[file];
  const abort = new AbortController();
  const timer = setTimeout(() => abort.abort(new Error("the server stopped answering")), SILENCE_MS);
  try {
    const request = (revision: string): Promise<Response> =>
      fetch(`${hub}/sentence-transformers/${DEFAULT_MODEL}/resolve/${revision}/${file}`, abort);
    let response = await request(REVISION);
    // A mirror may serve only the main branch. The checksum holds either way.
    if (response.status === 403 || response.status === 404) response = await request("main");
    if (!response.ok || !response.body) throw new Error(`HTTP ${response.status}`);
    const content = new Uint8Array(bytes);
    let received = 0;
    for await (const chunk of response.body) {
      content.set(chunk.subarray(0, bytes - received), received);
      received += chunk.length;
      if (received >= bytes) break;
      timer.refresh();
      progress(`Downloading the embedding model's ${file}: ${Math.floor((received / bytes) * 100)}%`);
    }
    if (received < bytes) throw new Error(`it ended early, after ${received} of ${bytes} bytes`);
    if (Bun.CryptoHasher.hash("sha256", content, "hex") !== sha256) throw new Error("its checksum is wrong");
    return content;
  } catch (cause) {
    throw new DownloadError(`cannot download ${file} from ${URL.parse(hub)?.host ?? hub}: ${messageOf(cause)}`, {
      cause,
    });
  } finally {
    clearTimeout(timer);
    abort.abort();
  }
}

export async function prepareModel(settings: Settings, progress: Progress): Promise<void> {
  const folder = settings.embeddingFolder && expandPath(settings.embeddingFolder);
  const read = (file: ModelFile): Uint8Array | Promise<Uint8Array> =>
    folder ? readFileSync(join(folder, file)) : download(file, progress);
  try {
    const [tokenizer, weights] = [await read(MODEL_FILES[0]), await read(MODEL_FILES[1])];
    progress("Preparing the embedding model");
    writeAtomic(tablePath(settings), convert(tokenizer, weights));
    for (let old = 1; old < LAYOUT; old++) rmSync(tablePath(settings, old), { force: true });
  } catch (cause) {
    throw folder ? new MemError(`cannot use the embedding model in ${folder}: ${messageOf(cause)}`, { cause }) : cause;
  }
}
