/** The viewer's own reads. Those behind its first screen are bounded, so it costs the same however large the store is. */
import { MemError } from "../core/errors.ts";
import type { Event } from "../core/event.ts";
import type { Db } from "../store/database.ts";
import { type EventRow, toEvent } from "../store/turns.ts";

/** Shared among the projects that are shown. */
const FACET_ROWS = 500;
const FEWEST_FACET_ROWS = 20;

const OF_PROJECT = "(?1 IS NULL OR project_id = ?1)";
const PROJECTS = "(SELECT id FROM projects WHERE ?1 IS NULL OR id = ?1)";

/** When the newest memory of a project was made, if it has any. */
export function latestMemoryTime(db: Db, projectId: number): number | null {
  const sql = "SELECT max(time) AS time FROM memories WHERE project_id = ?";
  return db.query<{ time: number | null }, [number]>(sql).get(projectId)?.time ?? null;
}

type Source = { project: string; host: string };

/** The newest events that hooks have journaled and no drain has distilled, newest first. */
export function undistilledEvents(db: Db, projectId: number | undefined, limit: number): (Event & Source)[] {
  const sql = `SELECT e.*, p.name AS project, s.host
    FROM (SELECT * FROM turns WHERE pending > 0 AND error IS NULL AND NOT imported AND ${OF_PROJECT}
      ORDER BY started_at DESC LIMIT ?2) t
    CROSS JOIN whole_events e ON e.turn_id = t.id AND e.id > t.distilled_to
    JOIN sessions s ON s.id = t.session_id JOIN projects p ON p.id = t.project_id ORDER BY e.id DESC LIMIT ?2`;
  return db
    .query<EventRow & Source, [number | null, number]>(sql)
    .all(projectId ?? null, limit)
    .map((row) => ({ ...toEvent(row), project: row.project, host: row.host }));
}

export function findEvent(db: Db, id: number): Event {
  const row = db.query<EventRow, [number]>("SELECT * FROM whole_events WHERE id = ?").get(id);
  if (!row) throw new MemError("this call is no longer kept");
  return toEvent(row);
}

export function findTurnId(db: Db, eventId: number): number {
  return db.query<{ id: number }, [number]>("SELECT turn_id AS id FROM events WHERE id = ?").get(eventId)?.id ?? 0;
}

export type Facets = Record<"type" | "concept" | "host" | "branch", string[]>;

/** What recent observations can be filtered by, most frequent first. */
export function listFacets(db: Db, projectId?: number): Facets {
  const sql = `WITH recent AS MATERIALIZED (
      SELECT type, concepts, branch, session_id FROM ${PROJECTS} p CROSS JOIN memories m ON m.id IN (
        SELECT id FROM memories INDEXED BY memories_current WHERE project_id = p.id
        AND kind = 'observation' AND kind != 'passage' AND superseded_at IS NULL ORDER BY time DESC
        LIMIT (SELECT max(${FACET_ROWS} / max(count(*), 1), ${FEWEST_FACET_ROWS}) FROM ${PROJECTS})))
    SELECT facet, value FROM (
      SELECT 'type' AS facet, type AS value FROM recent
      UNION ALL SELECT 'branch', branch FROM recent
      UNION ALL SELECT 'host', host FROM recent JOIN sessions s ON s.id = session_id
      UNION ALL SELECT 'concept', c.value FROM recent, json_each(concepts) c)
    WHERE value IS NOT NULL GROUP BY facet, value ORDER BY count(*) DESC, value`;
  const rows = db.query<{ facet: keyof Facets; value: string }, [number | null]>(sql).all(projectId ?? null);
  const facets: Facets = { type: [], concept: [], host: [], branch: [] };
  for (const { facet, value } of rows) facets[facet].push(value);
  return facets;
}

/** How many events there were by the quarter of an hour in which their turn began, which fits any zone's days. */
export function countActivity(db: Db, projectId?: number): { time: number; events: number }[] {
  const sql = `SELECT min(started_at) AS time, sum(events) AS events FROM turns WHERE events > 0 AND ${OF_PROJECT}
    GROUP BY started_at / 900000`;
  return db.query<{ time: number; events: number }, [number | null]>(sql).all(projectId ?? null);
}
