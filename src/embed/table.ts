/**
 * A static model as one file that is never loaded, so a cold process pays only for the tokens it looks up. It holds a
 * header, a hash table of where each token's record is, and the records. It is read, not mapped: Bun maps only files
 * that it may write.
 */
import { closeSync, fstatSync, openSync, readSync } from "node:fs";
import { codeOf } from "../core/errors.ts";

/** Part of the file's name. Raise it when the layout changes. */
export const LAYOUT = 3;

/** The header has the width, the number of slots and the file's size. A slot has a token's hash, offset and length. */
const SLOT_BYTES = 12;
const WEIGHT_BYTES = 4;

export interface Related {
  word: string;
  /** A cosine. */
  likeness: number;
}

export interface Row {
  token: string;
  /** What `direction` is multiplied by when the token is added to a text's vector. */
  weight: number;
  direction: Int8Array;
  /** Closest first. */
  related(): Related[];
}

export interface Table {
  width: number;
  /** The same object each time. */
  find(token: string): Row | undefined;
}

/** A record is the weight, the direction, and then as text the token and each related word with its likeness. */
function recordOf({ token, weight, direction, related }: Row): Buffer {
  const text = [token, ...related().map(({ word, likeness }) => `${Math.min(99, Math.round(likeness * 100))}${word}`)];
  const parts = [Float32Array.of(weight), direction].map(({ buffer }) => new Uint8Array(buffer));
  return Buffer.concat([...parts, Buffer.from(text.join(" "))]);
}

export function encodeTable(rows: Row[]): Uint8Array {
  const slots = rows.length * 2;
  const head = new Uint32Array((1 + slots) * 3);
  let size = head.byteLength;
  const records = rows.map((row) => {
    const [record, hash] = [recordOf(row), Bun.hash.crc32(row.token)];
    let slot = hash % slots;
    while (head[(1 + slot) * 3 + 1]) slot = (slot + 1) % slots;
    head.set([hash, size, record.length], (1 + slot) * 3);
    size += record.length;
    return record;
  });
  head.set([rows[0]?.direction.length ?? 0, slots, size]);
  return Buffer.concat([new Uint8Array(head.buffer), ...records]);
}

function rowOf(record: Buffer, width: number): Row {
  const text = record.toString("utf8", WEIGHT_BYTES + width);
  return {
    token: text.split(" ", 1)[0] ?? "",
    weight: record.readFloatLE(0),
    direction: new Int8Array(record.buffer, record.byteOffset + WEIGHT_BYTES, width),
    related: () =>
      text
        .split(" ")
        .slice(1)
        .map((entry) => ({ word: entry.slice(2), likeness: Number(entry.slice(0, 2)) / 100 })),
  };
}

/** Undefined for a file that is missing or was cut short, which the next drain then makes again. */
export function openTable(path: string): Table | undefined {
  let file: number;
  try {
    file = openSync(path, "r");
  } catch (error) {
    if (codeOf(error) === "ENOENT") return undefined;
    throw error;
  }
  const triple = new Uint32Array(3);
  readSync(file, triple, 0, SLOT_BYTES, 0);
  const [width = 0, slots = 0, size] = triple;
  if (slots === 0 || size !== fstatSync(file).size) return void closeSync(file);
  const rows = new Map<string, Row>();

  function read(token: string): Row | undefined {
    const wanted = Bun.hash.crc32(token);
    for (let probe = 0; probe < slots; probe++) {
      readSync(file, triple, 0, SLOT_BYTES, (1 + ((wanted + probe) % slots)) * SLOT_BYTES);
      if (triple[1] === 0) break;
      if (triple[0] !== wanted) continue;
      const record = Buffer.allocUnsafe(triple[2] as number);
      readSync(file, record, 0, record.length, triple[1] as number);
      const row = rowOf(record, width);
      if (row.token === token) return rows.getOrInsert(token, row);
    }
    return undefined;
  }

  return { width, find: (token) => rows.get(token) ?? read(token) };
}
