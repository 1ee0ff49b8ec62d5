/** What hooks told agents, and what became of it. Only what was observed is counted. */
import { quote } from "../core/frame.ts";
import type { Memory } from "../core/memory.ts";
import { clip, plural } from "../core/text.ts";
import { DAY_MS, minuteOf } from "../core/time.ts";
import type { Db } from "../store/database.ts";
import { memoriesById } from "../store/memories.ts";

const TITLE_CHARS = 110;

export interface LogEntry {
  time: number;
  project: string;
  host: string | null;
  session: string | null;
  /** `start`, `subagent`, `prompt`, `failure`, `read` and so on, or `open` when an agent asked for memories by id. */
  occasion: string;
  tokens: number;
  /** `opened`: an agent asked for it within a day. `used`: the session then ran the command, typed the value or applied the fix. */
  items: { memory: Memory; opened: boolean; used: boolean }[];
}

export interface LogFilter {
  projectId?: number;
  sessionId?: number;
  since?: number;
  limit?: number;
}

/** SQL for a memory `told.value` of an injection `i`. */
export const WAS_USED = "EXISTS (SELECT 1 FROM uses WHERE injection_id = i.id AND memory_id = told.value)";
export const WAS_OPENED = `i.occasion != 'open' AND EXISTS (SELECT 1 FROM injections o, json_each(o.ids) opened WHERE o.occasion = 'open'
  AND o.time BETWEEN i.time AND i.time + ${DAY_MS} AND opened.value = told.value)`;

/** Newest first. Memories that were forgotten since are left out. */
export function readLog(db: Db, { projectId, sessionId, since = 0, limit = -1 }: LogFilter): LogEntry[] {
  const sql = `SELECT i.time, p.name AS project, s.host, s.ref AS session, i.occasion, i.tokens,
    (SELECT json_group_array(json_array(told.value, ${WAS_OPENED}, ${WAS_USED})) FROM json_each(i.ids) told) AS items
    FROM injections i CROSS JOIN projects p ON p.id = i.project_id LEFT JOIN sessions s ON s.id = i.session_id
    WHERE i.occasion != 'total' AND (?1 IS NULL OR i.project_id = ?1) AND ${sessionId ? "i.session_id = ?2" : "?2 IS NULL"}
    AND +i.time >= ?3 ORDER BY i.id DESC LIMIT ?4`;
  const query = db.query<Omit<LogEntry, "items"> & { items: string }, (number | null)[]>(sql);
  return query.all(projectId ?? null, sessionId ?? null, since, limit).map((row) => {
    const marks = new Map(
      (JSON.parse(row.items) as number[][]).map(([id = 0, opened, used]) => [id, { opened, used }]),
    );
    const items = memoriesById(db, [...marks.keys()]).map((memory) => {
      const { opened, used } = marks.get(memory.id) ?? {};
      return { memory, opened: Boolean(opened), used: Boolean(used) };
    });
    return { ...row, items };
  });
}

const OCCASIONS: Record<string, string> = {
  start: "told at session start",
  subagent: "told to a subagent",
  prompt: "told at a prompt",
  failure: "told after an error",
  read: "told on reading a file",
  open: "opened by an agent",
};

export function renderLogEntry({ time, project, host, session, occasion, tokens, items }: LogEntry): string {
  const about = [minuteOf(time), project, host, session?.slice(0, 8), OCCASIONS[occasion] ?? `told at a ${occasion}`];
  const rows = items.map(({ memory: { id, title, text }, opened, used }) => {
    const fate = [opened && "opened", used && "used"].filter(Boolean).join(", ");
    return `  #${id} ${fate && `(${fate}) `}${clip(quote(title || text), TITLE_CHARS)}`;
  });
  return [quote([...about, tokens && plural(tokens, "token")].filter(Boolean).join(" · ")), ...rows].join("\n");
}
