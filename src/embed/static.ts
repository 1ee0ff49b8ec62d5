/**
 * A static model: a text's vector is the weighted sum of its tokens' rows. They are kept in a SQLite file, so that a
 * cold process pays only for the tokens that it looks up.
 */
import { Database } from "bun:sqlite";
import { errorCode } from "../core/errors.ts";
import { fold, isStopWord, splitIdentifier, splitWords } from "../core/terms.ts";
import type { Model } from "./model.ts";
import { quantise } from "./vector.ts";

/** Part of the file's name. Raise it when the layout changes. */
export const LAYOUT = 4;

/** A word, and its cosine with the word that it is related to. */
export type Related = [word: string, likeness: number];

export interface Row {
  token: string;
  /** What `direction` is multiplied by when the token is added to a text's vector. */
  weight: number;
  direction: Int8Array;
  /** Closest first. */
  related: Related[];
}

export function encodeTable(rows: Row[]): Uint8Array {
  using db = new Database(":memory:");
  db.run("CREATE TABLE tokens (token TEXT PRIMARY KEY, weight REAL, direction BLOB, related TEXT)");
  for (const { token, weight, direction, related } of rows)
    db.query("INSERT INTO tokens VALUES (?, ?, ?, ?)").run(token, weight, direction, JSON.stringify(related));
  return db.serialize();
}

const WORD_CHARS = 30;
const REMEMBERED_WORDS = 100_000;

/** WordPiece: the longest token first, then the longest continuations. */
function splitWord(find: (token: string) => Row | undefined, word: string): Row[] {
  if (word.length > WORD_CHARS || isStopWord(word)) return [];
  const rows: Row[] = [];
  for (let from = 0, to = word.length; from < word.length; to--) {
    if (to === from) return [];
    const row = find((from > 0 ? "##" : "") + word.slice(from, to));
    if (!row) continue;
    rows.push(row);
    [from, to] = [to, word.length + 1];
  }
  // What falls into crumbs is a hash or a number, and the crumbs mean something else.
  return rows.length * 2 > word.length ? [] : rows;
}

function readModel(name: string, db: Database): Model {
  // The file is only ever replaced whole, so the lock can be kept instead of being taken for each token.
  db.run("PRAGMA locking_mode = EXCLUSIVE");
  const width = Number(db.query("SELECT length(direction) FROM tokens LIMIT 1").values()[0]);
  const select = db.query("SELECT weight, direction, related FROM tokens WHERE token = ?");
  const tokens = new Map<string, Row>();
  const known = new Map<string, Row[]>();

  /** The same object each time, so that a text counts a token once. */
  function find(token: string): Row | undefined {
    if (tokens.has(token)) return tokens.get(token);
    const [found] = select.values(token) as [number, Uint8Array, string][];
    if (!found) return undefined;
    const [weight, bytes, related] = found;
    return tokens.getOrInsert(token, { token, weight, direction: new Int8Array(bytes), related: JSON.parse(related) });
  }

  const split = (word: string): Row[] => splitIdentifier(word).flatMap((part) => splitWord(find, fold(part)));

  function embedText(text: string): Int8Array {
    if (known.size >= REMEMBERED_WORDS) known.clear();
    const rows = new Set(splitWords(text).flatMap((word) => known.getOrInsertComputed(word, split)));
    const sum = new Float32Array(width);
    for (const { weight, direction } of rows)
      for (let i = 0; i < sum.length; i++) (sum[i] as number) += weight * (direction[i] as number);
    return quantise(sum);
  }

  return {
    name,
    embed: async (texts) => texts.map(embedText),
    knows: (word) => find(word) !== undefined,
    related: (word) => find(word)?.related ?? [],
  };
}

/** Undefined for a file that is missing or was cut short, which the next drain then makes again. */
export function openStaticModel(name: string, path: string): Model | undefined {
  try {
    return readModel(name, new Database(path, { readonly: true }));
  } catch (error) {
    if (/^SQLITE_/.test(errorCode(error)) || /no such table/.test(String(error))) return undefined;
    throw error;
  }
}
