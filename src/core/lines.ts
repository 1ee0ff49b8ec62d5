import { closeSync, fstatSync, openSync, readSync } from "node:fs";
import { attempt } from "./errors.ts";

const CHUNK_BYTES = 1 << 20;
export const MAX_LINE_BYTES = 64 << 20;
const MAX_LINE_VALUES = 1_000_000;

export interface JsonLine {
  /** Undefined when the line is not a JSON object, or is too long or has too many values. */
  row: Record<string, unknown> | undefined;
  /** Counted from 1 at the offset where reading began. */
  number: number;
  /** The offset of the next line. */
  end: number;
}

export function parseObject(text: string): Record<string, unknown> | undefined {
  const value: unknown = attempt(() => JSON.parse(text));
  return typeof value === "object" && value && !Array.isArray(value) ? (value as Record<string, unknown>) : undefined;
}

/** Parsing takes about 80 bytes for each value, so a line of little but brackets could take gigabytes. */
export function hasTooManyValues(text: string): boolean {
  let [values, inString] = [0, false];
  for (let i = 0; text.length > MAX_LINE_VALUES && i < text.length; i++) {
    const char = text[i];
    if (char === '"') inString = !inString;
    else if (inString) i += Number(char === "\\");
    else if ((char === "," || char === "[" || char === "{") && ++values > MAX_LINE_VALUES) return true;
  }
  return false;
}

/** Streams JSON Lines from a file or a buffer, in bounded memory. Blank lines, CRLF and a BOM are ignored. */
export function* readJsonLines(source: string | Buffer, offset = 0, maxChars = MAX_LINE_BYTES): Generator<JsonLine> {
  const decoder = new TextDecoder();
  let parts: Buffer[] = [];
  let lineStart = offset;
  let number = 0;
  function* finish(end: number): Generator<JsonLine> {
    const tooLong = end - lineStart > MAX_LINE_BYTES;
    const text = tooLong ? "" : decoder.decode(parts.length === 1 ? parts[0] : Buffer.concat(parts));
    [parts, lineStart] = [[], end];
    number += 1;
    const refused = text.length > maxChars || hasTooManyValues(text);
    if (tooLong || text.trim()) yield { row: refused ? undefined : parseObject(text), number, end };
  }
  for (let position = offset; ; ) {
    const chunk = typeof source === "string" ? readBytes(source, position, CHUNK_BYTES) : source.subarray(position);
    if (chunk.length === 0) return yield* finish(position);
    let from = 0;
    for (let newline = chunk.indexOf(10); newline >= 0; newline = chunk.indexOf(10, from)) {
      parts.push(chunk.subarray(from, newline));
      from = newline + 1;
      yield* finish(position + from);
    }
    position += chunk.length;
    if (position - lineStart <= MAX_LINE_BYTES) parts.push(chunk.subarray(from));
  }
}

/** Up to `length` bytes of a file. A negative position counts from its end. */
export function readBytes(path: string, position: number, length: number): Buffer {
  const file = openSync(path, "r");
  try {
    const bytes = Buffer.allocUnsafe(length);
    const from = position < 0 ? Math.max(0, fstatSync(file).size + position) : position;
    return bytes.subarray(0, readSync(file, bytes, 0, length, from));
  } finally {
    closeSync(file);
  }
}
