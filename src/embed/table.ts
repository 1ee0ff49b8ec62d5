/**
 * A static model as one file that is mapped and never parsed, so a cold process pays only for the rows it reads.
 * It holds a header, a hash table from token to row, and one record for each token.
 */
import { readFileSync, statSync } from "node:fs";

/** Part of the file's name. Raise it when the layout changes. */
export const LAYOUT = 2;
export const RELATED_WORDS = 32;

const HEADER_WORDS = 2;
export const TOKEN_BYTES = 27;
/** A record: the token's length and bytes, its weight, its related rows with their likeness, then its direction. */
const WEIGHT_AT = 1 + TOKEN_BYTES;
const RELATED_AT = WEIGHT_AT + 4;
const DIRECTION_AT = RELATED_AT + RELATED_WORDS * 4;

export interface Row {
  token: string;
  /** What `direction` is multiplied by when the token is added to a text's vector. */
  weight: number;
  direction: Int8Array;
  /** Closest first. Likeness is a cosine. */
  related: { row: number; likeness: number }[];
}

export interface Table {
  width: number;
  /** The row of a token, or -1. */
  find(token: string): number;
  token(row: number): string;
  weight(row: number): number;
  direction(row: number): Int8Array;
  related(row: number): Row["related"];
}

export function encodeTable(rows: Row[]): Uint8Array {
  const width = rows[0]?.direction.length ?? 0;
  const slots = new Uint32Array(rows.length * 2);
  const records = Buffer.alloc(rows.length * (DIRECTION_AT + width));
  for (const [index, { token, weight, direction, related }] of rows.entries()) {
    let slot = Bun.hash.crc32(token) % slots.length;
    while (slots[slot]) slot = (slot + 1) % slots.length;
    slots[slot] = index + 1;
    const at = index * (DIRECTION_AT + width);
    records[at] = records.write(token, at + 1, TOKEN_BYTES);
    records.writeFloatLE(weight, at + WEIGHT_AT);
    for (const [place, { row, likeness }] of related.entries())
      records.writeUInt32LE(row * 256 + Math.round(likeness * 255), at + RELATED_AT + place * 4);
    records.set(direction, at + DIRECTION_AT);
  }
  const header = Uint32Array.of(width, rows.length);
  return Buffer.concat([new Uint8Array(header.buffer), new Uint8Array(slots.buffer), records]);
}

/** Undefined for a file that was cut short, which the next drain then makes again. */
export function openTable(path: string): Table | undefined {
  if ((statSync(path, { throwIfNoEntry: false })?.size ?? 0) < HEADER_WORDS * 4) return undefined;
  const { buffer, length } =
    process.platform === "win32" ? new Uint8Array(readFileSync(path)) : Bun.mmap(path, { shared: false });
  const [width = 0, count = 0] = new Uint32Array(buffer, 0, HEADER_WORDS);
  const start = (row: number): number => (HEADER_WORDS + count * 2) * 4 + row * (DIRECTION_AT + width);
  if (count === 0 || start(count) !== length) return undefined;
  const slots = new Uint32Array(buffer, HEADER_WORDS * 4, count * 2);
  const bytes = Buffer.from(buffer);
  const view = new DataView(buffer);
  const token = (row: number): string =>
    bytes.toString("utf8", start(row) + 1, start(row) + 1 + view.getUint8(start(row)));
  return {
    width,
    token,
    find(wanted) {
      for (let slot = Bun.hash.crc32(wanted) % slots.length; ; slot = (slot + 1) % slots.length) {
        const row = (slots[slot] ?? 0) - 1;
        if (row < 0 || token(row) === wanted) return row;
      }
    },
    weight: (row) => view.getFloat32(start(row) + WEIGHT_AT, true),
    direction: (row) => new Int8Array(buffer, start(row) + DIRECTION_AT, width),
    related: (row) =>
      Array.from({ length: RELATED_WORDS }, (_, place) => view.getUint32(start(row) + RELATED_AT + place * 4, true))
        .filter(Boolean)
        .map((packed) => ({ row: packed >>> 8, likeness: (packed & 255) / 255 })),
  };
}
