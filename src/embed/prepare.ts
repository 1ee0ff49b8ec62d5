/** Builds the local model's token table, once, in the drain, from files on Hugging Face or in the user's folder. */
import { Database } from "bun:sqlite";
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import * as v from "valibot";
import { errorMessage, MemError } from "../core/errors.ts";
import { decode, expandPath, writeAtomic } from "../core/files.ts";
import { parseObject } from "../core/lines.ts";
import { isStopWord } from "../core/terms.ts";
import type { Settings } from "../settings/all.ts";
import { DEFAULT_MODEL, LAYOUT, MODEL_FILES, type Token, tablePath } from "./model.ts";
import { dot, hamming, packSigns, quantise } from "./vector.ts";

/** The word vectors of Model2Vec, of a static Sentence Transformer, and of a BERT's input layer. */
const TENSOR = /^embeddings$|^embedding\.weight$|word_embeddings\.weight$/;
const RELATED_WORDS = 32;
const MIN_SIMILARITY = 0.25;
/** A vocabulary lists words by frequency. The word at this rank counts half as much as a rare one. */
const HALF_WEIGHT_RANK = 1000;

const Tokenizer = v.object({
  model: v.object({ type: v.literal("WordPiece"), vocab: v.record(v.string(), v.number()) }),
});
const Tensor = v.object({
  dtype: v.picklist(["F32", "F16"]),
  shape: v.strictTuple([v.number(), v.number()]),
  data_offsets: v.tuple([v.number(), v.number()]),
});

/** `weighted` says that a vector's length is already its token's weight. That is not so in a BERT. */
function readMatrix(file: Uint8Array): { numbers: Float32Array; width: number; weighted: boolean } {
  const start = file.length < 8 ? 0 : 8 + new DataView(file.buffer, file.byteOffset).getUint32(0, true);
  const header = parseObject(decode(file.subarray(8, start))) ?? {};
  const name = Object.keys(header).find((key) => TENSOR.test(key)) ?? "";
  const tensor = header[name];
  if (!v.is(Tensor, tensor) || "mapping" in header || start + tensor.data_offsets[1] > file.length)
    throw new MemError("model.safetensors holds no whole table with one F32 or F16 vector for each token");
  const { buffer } = new Uint8Array(file.subarray(start + tensor.data_offsets[0], start + tensor.data_offsets[1]));
  const numbers = tensor.dtype === "F32" ? new Float32Array(buffer) : new Float32Array(new Float16Array(buffer));
  return { numbers, width: tensor.shape[1], weighted: !name.includes("word_embeddings") };
}

/** Without this, the part that all vectors share would make every pair of texts look alike. */
function subtractMean(vectors: Float32Array[], width: number): void {
  for (let i = 0; i < width; i++) {
    const mean = vectors.reduce((sum, vector) => sum + (vector[i] as number), 0) / vectors.length;
    for (const vector of vectors) (vector[i] as number) -= mean;
  }
}

/** Fills in each word's closest words. Comparing signs rules out nearly all pairs: first a few signs, then all. */
function findRelated(tokens: Token[], width: number): void {
  const words = tokens.filter(({ token }) => /^\p{L}{3,}$/u.test(token) && !isStopWord(token));
  const size = packSigns(new Int8Array(width)).length;
  const signs = new Int32Array(words.length * size);
  for (const [index, { direction }] of words.entries()) signs.set(packSigns(direction), index * size);
  const lengths = words.map(({ direction }) => Math.sqrt(dot(direction, direction)));
  const first = Math.min(size, 4);
  const [firstLimit, limit] = [first * 32 * 0.45, size * 32 * 0.425];
  for (const [a, word] of words.entries()) {
    for (let b = 0; b < a; b++) {
      const distance = hamming(signs, a * size, signs, b * size, first);
      if (distance > firstLimit) continue;
      if (distance + hamming(signs, a * size + first, signs, b * size + first, size - first) > limit) continue;
      const other = words[b] as Token;
      const cosine = dot(word.direction, other.direction) / ((lengths[a] as number) * (lengths[b] as number) || 1);
      const likeness = Math.round(100 * cosine) / 100;
      if (likeness < MIN_SIMILARITY) continue;
      word.related.push([other.token, likeness]);
      other.related.push([word.token, likeness]);
    }
  }
  for (const { related } of words) related.sort((a, b) => b[1] - a[1]).splice(RELATED_WORDS);
}

function buildTable(tokenizer: Uint8Array, weights: Uint8Array): Uint8Array {
  const parsed = parseObject(decode(tokenizer));
  if (!v.is(Tokenizer, parsed)) throw new MemError("tokenizer.json does not describe a WordPiece tokenizer");
  const { numbers, width, weighted } = readMatrix(weights);
  // Punctuation, special tokens and lone characters say nothing about a subject.
  const vocabulary = Object.entries(parsed.model.vocab)
    .filter(([token]) => /^(?:##[\p{L}\p{N}]|[\p{L}\p{N}]{2})/u.test(token))
    .sort((a, b) => a[1] - b[1]);
  const vectors = vocabulary.map(([, id]) => numbers.subarray(id * width, (id + 1) * width));
  if (vectors.at(-1)?.length !== width) throw new MemError("tokenizer.json and model.safetensors are not of one model");
  if (!weighted) subtractMean(vectors, width);
  const tokens = vectors.map((vector, rank): Token => {
    const direction = quantise(vector);
    const length = weighted ? Math.sqrt(dot(vector, vector)) : (rank + 1) / (rank + HALF_WEIGHT_RANK);
    const weight = length / (Math.sqrt(dot(direction, direction)) || 1);
    return { token: vocabulary[rank]?.[0] ?? "", weight, direction, related: [] };
  });
  findRelated(tokens, width);
  using db = new Database(":memory:");
  db.run("CREATE TABLE tokens (token TEXT PRIMARY KEY, weight REAL, direction BLOB, related TEXT)");
  for (const { token, weight, direction, related } of tokens)
    db.query("INSERT INTO tokens VALUES (?, ?, ?, ?)").run(token, weight, direction, JSON.stringify(related));
  return db.serialize();
}

const REVISION = "1110a243fdf4706b3f48f1d95db1a4f5529b4d41";
/** How many bytes of each file are read, and their SHA-256. The word vectors come first in the weights. */
const PINNED_FILES = {
  "tokenizer.json": [466_247, "be50c3628f2bf5bb5e3a7f17b1f74611b2561a3a27eeab05e5aa30f411572037"],
  "model.safetensors": [47_689_880, "caee429adb8665fb622c4c529f352c24c6a92050d1f0a752e0b19dda743ffe4c"],
} as const;
const STALL_TIMEOUT_MS = 30_000;

type Progress = (text: string) => void;
type ModelFile = keyof typeof PINNED_FILES;

export async function download(file: ModelFile, progress: Progress): Promise<Uint8Array> {
  const hub = (process.env.HF_ENDPOINT || "https://huggingface.co").replace(/\/+$/, "");
  const [bytes, sha256] = PINNED_FILES[file];
  const request = (revision: string): Promise<Response> =>
    fetch(`${hub}/sentence-transformers/${DEFAULT_MODEL}/resolve/${revision}/${file}`, { timeout: STALL_TIMEOUT_MS });
  try {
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
      progress(`Downloading the embedding model's ${file}: ${Math.floor((received / bytes) * 100)}%`);
    }
    if (received < bytes) throw new Error(`it ended early, after ${received} of ${bytes} bytes`);
    if (Bun.CryptoHasher.hash("sha256", content, "hex") !== sha256) throw new Error("its checksum is wrong");
    return content;
  } catch (cause) {
    const host = URL.parse(hub)?.host ?? hub;
    throw new MemError(`cannot download ${file} from ${host}: ${errorMessage(cause)}`, { cause });
  }
}

export async function prepareModel(settings: Settings, progress: Progress): Promise<void> {
  const folder = settings.embeddingFolder && expandPath(settings.embeddingFolder);
  const read = (file: ModelFile): Uint8Array | Promise<Uint8Array> =>
    folder ? readFileSync(join(folder, file)) : download(file, progress);
  const [tokenizer, weights] = [await read(MODEL_FILES[0]), await read(MODEL_FILES[1])];
  progress("Preparing the embedding model");
  writeAtomic(tablePath(settings), buildTable(tokenizer, weights));
  for (let old = 1; old < LAYOUT; old++) rmSync(tablePath(settings, old), { force: true });
}
