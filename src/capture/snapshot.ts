import { hashText } from "../code/probe.ts";
import { tryReadSource } from "../code/source.ts";
import { pathIn } from "../core/place.ts";
import { saveSnapshot } from "../freshness/citations.ts";
import { loadMarks } from "../privacy/marks.ts";
import { redactRepeats } from "../privacy/repeats.ts";
import { hasPrivateSpan, scrub } from "../privacy/scrub/scrub.ts";
import type { Db } from "../store/database.ts";
import { turnById } from "../store/turns.ts";
import type { Entry } from "./journal.ts";

/** How much text one edit may copy in all, since the database stays locked while it is scrubbed. */
const COPIED_CHARS = 256 * 1024;

/** Called inside the hook's transaction once an edit is journaled. The entry's files are absolute. */
export function snapshotEdit(db: Db, { draft }: Entry, ids: { turnId: number; eventId: number }): void {
  const root = turnById(db, ids.turnId)?.root;
  if (!root || !draft.call || draft.call.failed) return;
  const marks = loadMarks(draft.host, draft.session);
  let room = COPIED_CHARS;
  for (const file of draft.call.files) {
    const [path, raw] = [pathIn(root, file), tryReadSource(root, file)?.text];
    if (!path || raw === undefined) continue;
    const copied = raw.length <= room && !hasPrivateSpan(raw) && redactRepeats(marks, raw) === raw;
    if (copied) room -= raw.length;
    saveSnapshot(db, { ...ids, path, fileHash: hashText(raw), text: copied ? scrub(raw) : null });
  }
}
