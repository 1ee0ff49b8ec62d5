import type { Db } from "../store/database.ts";
import type { Entry } from "../store/journal.ts";

/** Called inside the hook's transaction once an edit is journaled. The entry's files are absolute. */
export function snapshotEdit(_db: Db, _entry: Entry, _ids: { turnId: number; eventId: number }): void {}
