/** Rebuilds a session's expired marks from the host's transcripts, which contain the private text anyway. */
import { statIfExists } from "../core/files.ts";
import { TRANSCRIPT_FORMATS } from "../hosts/transcripts/formats.ts";
import { readDrafts } from "../hosts/transcripts/read.ts";
import { addHashes, loadMarks, loadRefusals, type Marks } from "../privacy/marks.ts";
import { notePrivateText } from "../privacy/repeats.ts";
import type { Db } from "../store/database.ts";
import type { Gate } from "./admit.ts";

/** After this long the marks stay expired. Finding secrets is slow, so the second half seeks only private text. */
const HOOK_MS = 800;

export function relearnMarks(gate: Gate, host: string, marks: Marks, limitMs: number = HOOK_MS): void {
  const format = TRANSCRIPT_FORMATS.find((own) => own.host === host);
  const paths = marks.transcripts?.filter((path) => statIfExists(path)?.isFile()) ?? [];
  const [learned, started]: [Marks, number] = [{}, performance.now()];
  for (const path of paths.toReversed()) {
    for (const { draft } of format ? readDrafts(path, format.parser(path)) : []) {
      const spentMs = performance.now() - started;
      // Out of time. Clearing the paths keeps later hooks from trying again.
      if (spentMs > limitMs) return void Object.assign(marks, { transcripts: [] });
      (spentMs < limitMs / 2 ? gate : notePrivateText)(draft, learned);
    }
  }
  addHashes(marks, learned).turnWords ??= marks.hush && learned.turnWords;
  // Stay expired if the transcript lacks the session's private text: it is not written yet, or is the wrong one.
  if (learned.tainted || (!marks.tainted && paths.length > 0)) marks.expired = undefined;
  marks.tainted ||= learned.tainted;
}

/**
 * The marks with which to start reading a transcript. With `fromStart` the reader sees all of the session's prompts,
 * so unless the session is a fork it needs no saved hashes: it learns each private word when the hooks did.
 */
export function marksForReading(db: Db, gate: Gate, host: string, session: string, fromStart: boolean): Marks {
  const marks = loadMarks(host, session);
  if (fromStart && !marks.forked) return loadRefusals(db, host, session);
  if (marks.expired) relearnMarks(gate, host, marks, Number.POSITIVE_INFINITY);
  return { ...marks, ...loadRefusals(db, host, session), hush: undefined, turnWords: undefined, asked: undefined };
}
