/**
 * The embedding model that the settings choose. The local one is static: a text's vector is the weighted sum of its
 * tokens' vectors. They are kept in a SQLite file, so that a new process reads only the tokens that it needs.
 */
import { Database } from "bun:sqlite";
import { basename, join } from "node:path";
import { attempt, errorCode } from "../core/errors.ts";
import { cachePath, expandPath, statIfExists } from "../core/files.ts";
import { fold, isStopWord, splitIdentifier, splitWords } from "../core/terms.ts";
import type { Settings } from "../settings/all.ts";
import type { Db } from "../store/database.ts";
import { readState } from "../store/state.ts";
import { quantise } from "./vector.ts";

export const DEFAULT_MODEL = "all-MiniLM-L6-v2";
export const MODEL_FILES = ["tokenizer.json", "model.safetensors"] as const;
/** Raise this when the way that text becomes a vector changes, so that everything is embedded again. */
const FORMAT = 1;
/** Raise this when the token table's columns change, so that the table is built again. */
export const LAYOUT = 4;
const MAX_WORD_CHARS = 30;
const MAX_CACHED_WORDS = 100_000;

export interface Model {
  /** Identifies the model. Vectors from models with different names are never compared. */
  name: string;
  /** One vector for each text. All zeros for a text that means nothing to the model. */
  embed(texts: string[], timeoutMs: number): Promise<Int8Array[]>;
  /** Whether a word in lower case is in its vocabulary. */
  knows(word: string): boolean;
  /** Words close in meaning to one in lower case, closest first. */
  related(word: string): Token["related"];
}

/** A row of the table. The token's vector is `direction` times `weight`. */
export interface Token {
  token: string;
  weight: number;
  direction: Int8Array;
  related: [word: string, cosine: number][];
}

/** The model that made every vector in the store, and how many numbers each has. */
export const readVectorModel = (db: Db): { model: string; width: number } | undefined => readState(db, "vectors");

/** A folder's model gets a new name when its weights change. */
export function localName({ embeddingFolder }: Settings): string {
  if (!embeddingFolder) return `${DEFAULT_MODEL}.${FORMAT}`;
  const folder = expandPath(embeddingFolder);
  const weights = statIfExists(join(folder, MODEL_FILES[1]));
  return `${basename(folder)}-${Bun.hash.crc32(`${folder} ${weights?.size} ${weights?.mtimeMs}`).toString(16)}.${FORMAT}`;
}

export function tablePath(settings: Settings, layout: number = LAYOUT): string {
  return cachePath("models", `${localName(settings)}.${layout}.table`);
}

/** WordPiece: the longest token first, then the longest continuations. */
function tokenise(find: (token: string) => Token | undefined, word: string): Token[] {
  if (word.length > MAX_WORD_CHARS || isStopWord(word)) return [];
  const tokens: Token[] = [];
  for (let from = 0, to = word.length; from < word.length; to--) {
    if (to === from) return [];
    const token = find((from > 0 ? "##" : "") + word.slice(from, to));
    if (!token) continue;
    tokens.push(token);
    [from, to] = [to, word.length + 1];
  }
  // A word of mostly one-letter tokens is a hash or a number, and those tokens say nothing about it.
  return tokens.length * 2 > word.length ? [] : tokens;
}

function openTable(name: string, path: string): Model {
  const db = new Database(path, { readonly: true });
  // The file is only ever replaced whole, so the lock can be kept instead of being taken for each token.
  db.run("PRAGMA locking_mode = EXCLUSIVE");
  const width = Number(db.query("SELECT length(direction) FROM tokens LIMIT 1").values()[0]);
  const select = db.query("SELECT weight, direction, related FROM tokens WHERE token = ?");
  const [tokens, words] = [new Map<string, Token>(), new Map<string, Token[]>()];

  /** The same object each time, so that a text counts a token once. */
  function find(token: string): Token | undefined {
    if (tokens.has(token)) return tokens.get(token);
    const [found] = select.values(token) as [number, Uint8Array, string][];
    if (!found) return undefined;
    const [weight, bytes, related] = found;
    return tokens.getOrInsert(token, { token, weight, direction: new Int8Array(bytes), related: JSON.parse(related) });
  }

  const split = (word: string): Token[] => splitIdentifier(word).flatMap((part) => tokenise(find, fold(part)));

  function embedText(text: string): Int8Array {
    if (words.size >= MAX_CACHED_WORDS) words.clear();
    const found = new Set(splitWords(text).flatMap((word) => words.getOrInsertComputed(word, split)));
    const sum = new Float32Array(width);
    for (const { weight, direction } of found)
      for (let i = 0; i < sum.length; i++) (sum[i] as number) += weight * (direction[i] as number);
    return quantise(sum);
  }

  const related = (word: string): Token["related"] => find(word)?.related ?? [];
  return { name, embed: async (texts) => texts.map(embedText), knows: (word) => !!find(word), related };
}

let openModel: { path: string; model: Model } | undefined;

/** The local model, when it is chosen and a drain has prepared it. This never uses the network. */
export function localModel(settings: Settings): Model | undefined {
  if (settings.embedding !== "local") return undefined;
  const path = tablePath(settings);
  if (openModel?.path === path) return openModel.model;
  // The file may be missing or cut short. The next drain then makes it again.
  const isUnusable = (error: unknown): boolean => /^SQLITE_/.test(errorCode(error)) || /no such table/.test(`${error}`);
  const model = attempt(() => openTable(localName(settings), path), isUnusable);
  if (model) openModel = { path, model };
  return model;
}

export async function chosenModel(settings: Settings): Promise<Model | undefined> {
  if (settings.embedding === "endpoint") return (await import("./endpoint.ts")).endpointModel(settings);
  return localModel(settings);
}
