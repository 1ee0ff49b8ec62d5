/** Putting an export's sessions and turns back into the journal. */
import { hasEvent } from "../capture/journal.ts";
import type { RecordOf } from "../export/records.ts";
import { type Db, insertRow, run, selectValue } from "../store/database.ts";
import { findTombstoneTime } from "../store/tombstones.ts";

/** Fills in what the session does not know yet. */
export function restoreSession(db: Db, session: RecordOf<"session">): void {
  const { host, ref, project, root, startedAt, endedAt, attended, compactedAt } = session;
  const sql = `INSERT INTO sessions (host, ref, project_id, root, started_at, ended_at, attended, compacted_at)
    VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8) ON CONFLICT DO UPDATE SET project_id = coalesce(project_id, ?3),
    root = coalesce(root, ?4), started_at = min(started_at, ?5), attended = min(attended, ?7)`;
  run(db, sql, host, ref, project, root, startedAt, endedAt, attended, compactedAt);
}

function insertTurn(db: Db, sessionId: number, given: RecordOf<"turn">): number {
  const { record, session, project, events, ...turn } = given;
  // A turn's summary may repeat an event of it that has been forgotten here.
  const lostEvents = events.some(({ key }) => findTombstoneTime(db, key) !== undefined);
  const withoutSummary = lostEvents && { summary: null, erased: true };
  return insertRow(db, "turns", { ...turn, sessionId, projectId: project, ...withoutSummary });
}

/** Adds the events that are new. A turn that comes whole keeps its done marks; one that grew is distilled again. */
export function restoreTurn(db: Db, sessionId: number, turn: RecordOf<"turn">): { turnId: number; added: number } {
  const same = "SELECT id FROM turns WHERE session_id = ? AND ref = ? AND gid = ?";
  const known = selectValue(db, same, sessionId, turn.ref, turn.gid);
  const turnId = known ?? insertTurn(db, sessionId, turn);
  let [added, distilledTo, refinedTo] = [0, 0, 0];
  for (const { distilled, refined, citations, ...event } of turn.events) {
    if (hasEvent(db, event.key) || findTombstoneTime(db, event.key) !== undefined) continue;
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
