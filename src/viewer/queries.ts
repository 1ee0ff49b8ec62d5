/** The viewer's own reads. Those behind its first screen are bounded, so it costs the same however large the store is. */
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

export interface Unprocessed extends Event {
  project: string;
  host: string;
  sessionId: number;
}

/** The newest events that hooks have journaled and no drain has distilled, newest first. */
export function undistilledEvents(db: Db, projectId: number | undefined, limit: number): Unprocessed[] {
  const sql = `SELECT e.*, p.name AS project, s.host, s.id AS sessionId
    FROM (SELECT * FROM turns WHERE pending > 0 AND error IS NULL AND NOT imported AND ${OF_PROJECT}
      ORDER BY started_at DESC LIMIT ?2) t
    CROSS JOIN events e ON e.turn_id = t.id AND e.id > t.distilled_to
    JOIN sessions s ON s.id = t.session_id JOIN projects p ON p.id = t.project_id ORDER BY e.id DESC LIMIT ?2`;
  return db
    .query<EventRow & Omit<Unprocessed, keyof Event>, [number | null, number]>(sql)
    .all(projectId ?? null, limit)
    .map((row) => ({ ...toEvent(row), project: row.project, host: row.host, sessionId: row.sessionId }));
}

/** Pins, then standing instructions and saved notes, newest first. */
export function standingIds(db: Db, projectId: number | undefined, offset: number, limit: number): number[] {
  const sql = `SELECT id FROM memories INDEXED BY memories_standing WHERE project_id IN ${PROJECTS}
    AND (pinned OR role IN ('rule', 'note')) AND superseded_at IS NULL
    ORDER BY pinned DESC, time DESC, id DESC LIMIT ?3 OFFSET ?2`;
  return db
    .query<{ id: number }, [number | null, number, number]>(sql)
    .all(projectId ?? null, offset, limit)
    .map(({ id }) => id);
}

export interface ListedSession {
  /** Of its summary. */
  id: number;
  title: string;
  time: number;
  /** The host's id for it. */
  session: string;
  host: string;
  project: string;
}

/** The sessions that have a summary, newest first. */
export function recentSessions(db: Db, projectId: number | undefined, limit: number): ListedSession[] {
  const sql = `SELECT m.id, m.title, max(m.time) AS time, s.ref AS session, s.host, p.name AS project
    FROM projects p CROSS JOIN memories m ON m.id IN (
      SELECT id FROM memories INDEXED BY memories_current WHERE project_id = p.id
      AND kind = 'summary' AND kind != 'passage' AND superseded_at IS NULL ORDER BY time DESC LIMIT ?2)
    JOIN sessions s ON s.id = m.session_id WHERE ?1 IS NULL OR p.id = ?1 GROUP BY s.id ORDER BY time DESC LIMIT ?2`;
  return db.query<ListedSession, [number | null, number]>(sql).all(projectId ?? null, limit);
}

export type Facets = Record<"type" | "concept" | "host" | "branch", string[]>;

/** What recent observations can be filtered by, most frequent first. */
export function recentFacets(db: Db, projectId?: number): Facets {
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
export function activityOf(db: Db, projectId?: number): { time: number; events: number }[] {
  const sql = `SELECT min(started_at) AS time, sum(events) AS events FROM turns WHERE events > 0 AND ${OF_PROJECT}
    GROUP BY started_at / 900000`;
  return db.query<{ time: number; events: number }, [number | null]>(sql).all(projectId ?? null);
}
