/** Putting an export's sessions and turns back into the journal. */
import { hasEvent } from "../capture/journal.ts";
import type { RecordOf } from "../export/records.ts";
import { type Db, insertRow, run, selectValue } from "../store/database.ts";
import { findTombstoneTime } from "../store/tombstones.ts";

/** Adds the session, or fills in the fields that the stored one lacks. */
export function restoreSession(db: Db, session: RecordOf<"session">): void {
  const { host, ref, project, root, startedAt, endedAt, attended, compactedAt } = session;
  const sql = `INSERT INTO sessions (host, ref, project_id, root, started_at, ended_at, attended, compacted_at)
    VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8) ON CONFLICT DO UPDATE SET project_id = coalesce(project_id, ?3),
    root = coalesce(root, ?4), started_at = min(started_at, ?5), attended = min(attended, ?7)`;
  run(db, sql, host, ref, project, root, startedAt, endedAt, attended, compactedAt);
}

/** Adds new events. A new turn keeps the export's record of what is distilled; one that grew is distilled again. */
export function restoreTurn(db: Db, sessionId: number, given: RecordOf<"turn">): { turnId: number; added: number } {
  const { record, session, project, events, ...turn } = given;
  const same = "SELECT id FROM turns WHERE session_id = ? AND ref = ? AND gid = ?";
  const known = selectValue(db, same, sessionId, turn.ref, turn.gid);
  const kept = events.filter(({ key }) => findTombstoneTime(db, key) === undefined);
  // The turn's summary may quote an event that was forgotten on this device.
  const withoutSummary = kept.length < events.length && { summary: null, erased: true };
  const turnId = known ?? insertRow(db, "turns", { ...turn, sessionId, projectId: project, ...withoutSummary });
  let [added, distilledTo, refinedTo] = [0, 0, 0];
  for (const { distilled, refined, citations, ...event } of kept) {
    if (hasEvent(db, event.key)) continue;
    const eventId = insertRow(db, "events", { ...event, turnId });
    for (const citation of citations) insertRow(db, "citations", { ...citation, turnId, eventId });
    added += 1;
    if (distilled && !known) distilledTo = eventId;
    if (refined && !known) refinedTo = eventId;
  }
  const sql = `UPDATE turns SET events = events + ?1, pending = pending + iif(?2 AND NOT pruned, ?1, 0),
    distilled_to = max(distilled_to, ?3), last_at = max(last_at, ?4) WHERE id = ?5`;
  run(db, sql, added, known !== undefined, distilledTo, turn.lastAt, turnId);
  if (refinedTo) insertRow(db, "refinements", { turnId, refinedTo });
  return { turnId, added };
}
