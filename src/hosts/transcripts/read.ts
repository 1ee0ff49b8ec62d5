import type { Draft } from "../../core/event.ts";
import { readJsonLines } from "../../core/lines.ts";
import type { TranscriptFormat, TranscriptParser } from "../host.ts";

/** Some hosts open a transcript with many rows of bookkeeping. */
const ROWS_TO_RECOGNISE = 200;

export function formatOf(path: string, formats: TranscriptFormat[]): TranscriptFormat | undefined {
  for (const { row, number } of readJsonLines(path)) {
    const format = row && formats.find((candidate) => candidate.recognises(row));
    if (format || number > ROWS_TO_RECOGNISE) return format;
  }
  return undefined;
}

/** A transcript's events, each with the offset just past the row that gave it. */
export function* readDrafts(
  path: string,
  parser: TranscriptParser,
  options: { offset?: number; onBadLine?(number: number): void } = {},
): Generator<{ draft: Draft; end: number }> {
  let last = options.offset ?? 0;
  if (last > 0) {
    // The first row is where a format names its session.
    const [header] = readJsonLines(path).take(1);
    if (header?.row) parser.read(header.row);
  }
  for (const { row, number, end } of readJsonLines(path, last)) {
    last = end;
    if (!row) options.onBadLine?.(number);
    else for (const draft of parser.read(row)) yield { draft, end };
  }
  for (const draft of parser.finish()) yield { draft, end: last };
}
