/** Finding sessions, and saying what each was about and how it ended. */
import { existsSync } from "node:fs";
import { MemError } from "../core/errors.ts";
import { joinParts, quote } from "../core/frame.ts";
import { MEMORY_KINDS } from "../core/memory.ts";
import { clip } from "../core/text.ts";
import { formatMinute } from "../core/time.ts";
import { resumeCommand } from "../hosts/hosts.ts";
import type { Query } from "../recall/search/search.ts";
import type { Settings } from "../settings/all.ts";
import { type Db, selectColumn, selectRows } from "../store/database.ts";
import { isNarrow, type MemoryFilter } from "../store/filter.ts";
import { findSessionsByPrefix, RUNNING_MS } from "../store/sessions.ts";
import { isRequest, SESSION_EVENT_IDS, selectEvents, shortenPrompt } from "./queries.ts";

const REQUEST_CHARS = 200;
const SEARCHED_HITS = 40;

export interface SessionInfo {
  /** The row's id in the store. `id` is the host's, and `shortId` is enough of its start to identify the session. */
  rowId: number;
  id: string;
  shortId: string;
  host: string;
  projectId: number;
  project: string;
  branch: string | null;
  started: number;
  last: number;
  turns: number;
  attended: boolean;
  /** `unfinished`: its last turn did not end with a reply. `open work`: it did, and left to-dos. */
  state: "running" | "unfinished" | "open work" | "finished";
  request: string;
  /** The command that resumes the session when run in `folder`, or "". Its words need no quoting in any shell. */
  resume: string;
  folder: string | null;
}

const SUMMARY =
  "FROM memories INDEXED BY memories_summaries WHERE kind = 'summary' AND session_id = s.id ORDER BY time";
/** `answered` is whether its last event was a reply, and `midTurn` whether hooks have left its last turn open. */
const SELECT = `SELECT s.id AS rowId, s.ref AS id, s.host, s.project_id AS projectId, p.name AS project, s.started_at AS started,
  s.attended, s.root AS folder, iif(s.ended_at IS NULL, s.hooked_at, 0) AS hookedAt,
  (SELECT branch FROM turns WHERE session_id = s.id AND branch NOT NULL ORDER BY started_at DESC) AS branch,
  coalesce((SELECT max(last_at) FROM turns WHERE session_id = s.id), s.started_at) AS last,
  (SELECT count(DISTINCT ref) FROM turns WHERE session_id = s.id AND events > 0) AS turns,
  (SELECT title ${SUMMARY}) AS title, (SELECT observer != 'builtin' OR edited_at NOT NULL ${SUMMARY}) AS isTitleWritten,
  (SELECT kind = 'reply' OR (kind = 'stop' AND text = '' AND pieces IS NULL) FROM events WHERE id = (${SESSION_EVENT_IDS.replace("?", "s.id")}
    AND e.agent IS NULL AND e.kind IN ('prompt', 'reply', 'tool', 'stop') ORDER BY t.started_at DESC, e.time DESC, e.id DESC)) AS answered,
  (SELECT NOT (closed OR imported) FROM turns WHERE session_id = s.id AND events > 0 ORDER BY started_at DESC) AS midTurn,
  s.id IN (SELECT session_id FROM memories WHERE project_id = s.project_id AND role = 'todo' AND status = 'current'
    AND (observer != 'builtin' OR fields ->> 'proved')) AS hasTodos,
  EXISTS (SELECT 1 FROM sessions WHERE ref BETWEEN substr(s.ref, 1, 8) AND substr(s.ref, 1, 8) || '~' AND id != s.id) AS clashes
  FROM json_each(?) listed CROSS JOIN sessions s ON s.id = listed.value JOIN projects p ON p.id = s.project_id`;

const FIRST_PROMPTS = `${SESSION_EVENT_IDS} AND e.kind = 'prompt' ORDER BY t.started_at LIMIT 4`;

type Flag = "isTitleWritten" | "hookedAt" | "answered" | "midTurn" | "hasTodos" | "clashes";

export function describeSessions(db: Db, rowIds: number[]): SessionInfo[] {
  const rows = selectRows<SessionInfo & { title: string | null } & Record<Flag, number>>(db, SELECT, rowIds);
  return rows.map(({ title, isTitleWritten, answered, hookedAt, midTurn, hasTodos, clashes, ...session }) => {
    // A title that no model or user wrote names only the session's last task, so the first prompt is preferred to it.
    const prompts = isTitleWritten ? [] : selectEvents(db, FIRST_PROMPTS, session.rowId);
    const first = prompts.find(isRequest) ?? prompts[0];
    const stateIfOpen = midTurn && Date.now() - hookedAt < RUNNING_MS ? "running" : "unfinished";
    const stateIfEnded = hasTodos ? "open work" : "finished";
    return {
      ...session,
      shortId: clashes ? session.id : session.id.slice(0, 8),
      attended: Boolean(session.attended),
      state: midTurn || answered === 0 ? stateIfOpen : stateIfEnded,
      request: first?.text ? shortenPrompt(first, REQUEST_CHARS) : clip(title ?? "", REQUEST_CHARS),
      resume: (session.turns > 0 && resumeCommand(session.host, session.id)?.join(" ")) || "",
    };
  });
}

/** Newest first. Of the filter, only the project, host, branch and dates apply. */
export function listSessions(db: Db, filter: MemoryFilter, limit: number): SessionInfo[] {
  const sql = `SELECT id FROM sessions s WHERE (?1 IS NULL OR host = lower(?1))
    AND (EXISTS (SELECT 1 FROM turns WHERE session_id = s.id AND events > 0 AND +project_id = coalesce(?2, project_id)
        AND (?3 IS NULL OR branch = ?3) AND last_at >= ?4 AND +started_at <= ?5)
      OR ?3 IS NULL AND started_at BETWEEN ?4 AND ?5 AND EXISTS (SELECT 1 FROM memories INDEXED BY memories_summaries
        WHERE kind = 'summary' AND session_id = s.id AND project_id = coalesce(?2, project_id)))
    ORDER BY started_at DESC LIMIT ?6`;
  const { host, projectId, branch, since = 0, until = Number.MAX_SAFE_INTEGER } = filter;
  return describeSessions(db, selectColumn(db, sql, host, projectId, branch, since, until, limit));
}

/** The sessions of a search's hits, if the query has words or a filter on memories. Otherwise all, newest first. */
export async function findSessions(db: Db, settings: Settings, query: Query): Promise<SessionInfo[]> {
  const { text, limit = 10, projectId, host, branch, since, until, ...ofMemories } = query;
  if (!text && !isNarrow(ofMemories)) return listSessions(db, query, limit);
  const { search } = await import("../recall/search/search.ts");
  const kinds = query.kinds?.length ? query.kinds : [...MEMORY_KINDS];
  const { hits } = await search(db, settings, { ...query, kinds, limit: SEARCHED_HITS });
  return describeSessions(db, [...new Set(hits.flatMap(({ memory }) => memory.sessionId ?? []))].slice(0, limit));
}

/** The session whose id is, or starts with, what a user typed. */
export function requireSession(db: Db, typed: string): SessionInfo {
  const ids = typed ? findSessionsByPrefix(db, typed).map(({ id }) => id) : [];
  const found = describeSessions(db, ids.slice(0, 2));
  if (found.length > 1)
    throw new MemError(`several sessions start with "${typed}", such as ${found.map(({ id }) => id).join(" and ")}`);
  if (!found[0]) throw new MemError(`there is no session "${typed}". \`mem sessions\` lists them`);
  return found[0];
}

/** `3f2a9c1e · 2027-01-31 14:05 · codex · main · unfinished` */
export function labelSession({ shortId, started, host, branch, state }: SessionInfo, project?: string): string {
  return joinParts([shortId, formatMinute(started), project, host, branch, state]);
}

/** `here` is the reader's checkout. A session from another checkout is shown with its folder. */
export function renderSession(session: SessionInfo, here: string, withProject = false): string {
  const { attended, folder, request, resume } = session;
  const notes = [!attended && "unattended", folder && folder !== here && existsSync(folder) && `in ${quote(folder)}`];
  const label = labelSession(session, withProject ? session.project : undefined);
  return [[label, ...notes].filter(Boolean).join(" · "), quote(request), resume].filter(Boolean).join("\n  ");
}

export function sessionJson({ rowId, projectId, shortId, started, last, ...session }: SessionInfo): object {
  return { ...session, started: new Date(started).toISOString(), last: new Date(last).toISOString() };
}
