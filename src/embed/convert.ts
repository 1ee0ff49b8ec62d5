/** From a model's published files to our table. It runs once for a model, in the drain. */
import * as v from "valibot";
import { MemError } from "../core/errors.ts";
import { decode } from "../core/files.ts";
import { parseObject } from "../core/lines.ts";
import { isStopWord } from "../core/terms.ts";
import { encodeTable, type Row } from "./table.ts";
import { dot, hamming, packSigns, quantise } from "./vector.ts";

/** The word vectors of Model2Vec, of a static Sentence Transformer, and of a BERT's input layer. */
const TENSOR = /^embeddings$|^embedding\.weight$|word_embeddings\.weight$/;
const RELATED_WORDS = 32;
const LEAST_LIKENESS = 0.25;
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

interface Matrix {
  numbers: Float32Array;
  width: number;
  /** Whether a row's length already says how much its token counts. */
  weighted: boolean;
}

function readMatrix(file: Uint8Array): Matrix {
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

/** What all rows share would make every pair of texts look alike. */
function centre(vectors: Float32Array[], width: number): void {
  for (let i = 0; i < width; i++) {
    const mean = vectors.reduce((sum, vector) => sum + (vector[i] as number), 0) / vectors.length;
    for (const vector of vectors) (vector[i] as number) -= mean;
  }
}

/** Finds each word's closest words. Signs rule out nearly all pairs: first a third of them, then all. */
function relate(rows: Row[], width: number): void {
  const words = rows.filter(({ token }) => /^\p{L}{3,}$/u.test(token) && !isStopWord(token));
  const size = packSigns(new Int8Array(width)).length;
  const signs = new Int32Array(words.length * size);
  for (const [index, { direction }] of words.entries()) signs.set(packSigns(direction), index * size);
  const lengths = words.map(({ direction }) => Math.sqrt(dot(direction, direction)));
  const glance = Math.min(size, 4);
  const [glanceLimit, limit] = [glance * 32 * 0.45, size * 32 * 0.425];
  for (const [a, word] of words.entries()) {
    for (let b = 0; b < a; b++) {
      const distance = hamming(signs, a * size, signs, b * size, glance);
      if (distance > glanceLimit) continue;
      if (distance + hamming(signs, a * size + glance, signs, b * size + glance, size - glance) > limit) continue;
      const other = words[b] as Row;
      const cosine = dot(word.direction, other.direction) / ((lengths[a] as number) * (lengths[b] as number) || 1);
      const likeness = Math.round(100 * cosine) / 100;
      if (likeness < LEAST_LIKENESS) continue;
      word.related.push([other.token, likeness]);
      other.related.push([word.token, likeness]);
    }
  }
  for (const { related } of words) related.sort((a, b) => b[1] - a[1]).splice(RELATED_WORDS);
}

export function convert(tokenizer: Uint8Array, weights: Uint8Array): Uint8Array {
  const parsed = parseObject(decode(tokenizer));
  if (!v.is(Tokenizer, parsed)) throw new MemError("tokenizer.json does not describe a WordPiece tokenizer");
  const { numbers, width, weighted } = readMatrix(weights);
  // Punctuation, special tokens and lone characters say nothing about a subject.
  const tokens = Object.entries(parsed.model.vocab)
    .filter(([token]) => /^(?:##[\p{L}\p{N}]|[\p{L}\p{N}]{2})/u.test(token))
    .sort((a, b) => a[1] - b[1]);
  const vectors = tokens.map(([, id]) => numbers.subarray(id * width, (id + 1) * width));
  if (vectors.at(-1)?.length !== width) throw new MemError("tokenizer.json and model.safetensors are not of one model");
  if (!weighted) centre(vectors, width);
  const rows = vectors.map((vector, rank): Row => {
    const direction = quantise(vector);
    const length = weighted ? Math.sqrt(dot(vector, vector)) : (rank + 1) / (rank + HALF_WEIGHT_RANK);
    return {
      token: tokens[rank]?.[0] ?? "",
      weight: length / (Math.sqrt(dot(direction, direction)) || 1),
      direction,
      related: [],
    };
  });
  relate(rows, width);
  return encodeTable(rows);
}
