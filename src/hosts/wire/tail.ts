import { codeOf } from "../../core/errors.ts";
import { decode } from "../../core/files.ts";
import { parseObject, readBytes } from "../../core/lines.ts";
import { expandPath } from "../../core/paths.ts";
import type { Payload } from "../host.ts";

const FIRST_READ_BYTES = 64 << 10;
/** A hook looks no further back than this, however long the session. */
const MAX_TAIL_BYTES = 4 << 20;

/**
 * The rows of a JSON Lines transcript from the last one that `isFirst` accepts, for what a payload leaves out.
 * Without such a row, all that are within reach; none when the file cannot be read, as when it is not there yet.
 */
export function rowsFromLast(path: unknown, isFirst: (row: Payload) => boolean): Payload[] {
  if (typeof path !== "string" || !path) return [];
  try {
    for (let bytes = FIRST_READ_BYTES; ; bytes *= 8) {
      const tail = readBytes(expandPath(path), -bytes, bytes);
      const rows: Payload[] = [];
      for (const line of decode(tail).split("\n").reverse()) {
        const row = parseObject(line);
        if (row) rows.push(row);
        if (row && isFirst(row)) return rows.reverse();
      }
      if (tail.length < bytes || bytes >= MAX_TAIL_BYTES) return rows.reverse();
    }
  } catch (error) {
    if (/^(ENOENT|ENOTDIR|EISDIR|EACCES)$/.test(codeOf(error))) return [];
    throw error;
  }
}
