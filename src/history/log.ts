/** What hooks told agents, and what became of it. Only what was observed is counted. */
import { quote } from "../core/frame.ts";
import type { Memory } from "../core/memory.ts";
import { clip, plural } from "../core/text.ts";
import { DAY_MS, formatMinute } from "../core/time.ts";
import { type Db, selectRows } from "../store/database.ts";
import { memoriesById } from "../store/memories.ts";
import { joinParts } from "./layout.ts";

const TITLE_CHARS = 110;

const wasNoted = (what: string): string =>
  `EXISTS (SELECT 1 FROM uses WHERE injection_id = i.id AND memory_id = told.value AND what = '${what}')`;

/** What happened after an injection `i` told the memory `told.value`, as SQL conditions. */
export const OUTCOMES = {
  /** An agent asked for it by its id within a day. */
  opened: `(i.occasion != 'open' AND EXISTS (SELECT 1 FROM injections o, json_each(o.ids) asked
    WHERE o.occasion = 'open' AND o.time BETWEEN i.time AND i.time + ${DAY_MS} AND asked.value = told.value))`,
  /** It is about an error, and the session met that. */
  recurred: `(i.occasion = 'failure' OR ${wasNoted("recurred")})`,
  /** The session then ran its command, typed its value or applied its fix. */
  used: wasNoted("used"),
};

export interface LogEntry {
  id: number;
  time: number;
  project: string;
  host: string | null;
  session: string | null;
  /** `start`, `subagent`, `prompt`, `failure` or `read`; or `open`, when an agent asked for memories by id. */
  occasion: string;
  tokens: number;
  items: ({ memory: Memory } & Record<keyof typeof OUTCOMES, boolean>)[];
}

type LogFilter = Partial<Record<"projectId" | "sessionId" | "since" | "limit", number>>;

/** Newest first. Memories that were forgotten since are left out. */
export function readLog(db: Db, { projectId, sessionId, since = 0, limit = -1 }: LogFilter): LogEntry[] {
  const sql = `SELECT i.id, i.time, p.name AS project, s.host, s.ref AS session, i.occasion, i.tokens,
    (SELECT json_group_array(json_array(told.value, ${Object.values(OUTCOMES)})) FROM json_each(i.ids) told) AS items
    FROM injections i CROSS JOIN projects p ON p.id = i.project_id LEFT JOIN sessions s ON s.id = i.session_id
    WHERE i.occasion != 'total' AND (?1 IS NULL OR i.project_id = ?1) AND ${sessionId ? "i.session_id = ?2" : "?2 IS NULL"}
    AND +i.time >= ?3 ORDER BY i.id DESC LIMIT ?4`;
  const rows = selectRows<Omit<LogEntry, "items"> & { items: string }>(db, sql, projectId, sessionId, since, limit);
  const toItem = ([id = 0, opened, recurred, used]: number[]): LogEntry["items"] =>
    memoriesById(db, [id]).map((memory) => ({ memory, opened: !!opened, recurred: !!recurred, used: !!used }));
  return rows.map((row) => ({ ...row, items: JSON.parse(row.items).flatMap(toItem) }));
}

const OCCASIONS: Record<string, string> = {
  start: "told at session start",
  subagent: "told to a subagent",
  failure: "told after an error",
  read: "told on reading a file",
  open: "opened by an agent",
};

export function renderLogEntry({ time, project, host, session, occasion, tokens, items }: LogEntry): string {
  const why = OCCASIONS[occasion] ?? `told at a ${occasion}`;
  const about = [formatMinute(time), project, host, session?.slice(0, 8), why, tokens && plural(tokens, "token")];
  const rows = items.map(({ memory: { id, title, text }, opened, recurred, used }) => {
    const outcome = joinParts([opened && "opened", recurred && "its error came back", used && "used"], ", ");
    return `  #${id} ${outcome && `(${outcome}) `}${clip(quote(title || text), TITLE_CHARS)}`;
  });
  return [joinParts(about), ...rows].join("\n");
}
