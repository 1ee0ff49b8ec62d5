/** What hooks told agents, and whether they used it. The drain records that, for `mem log` and `mem stats`. */
import { type Call, describeOccasion, type Event } from "../core/event.ts";
import { joinParts, quoteStart } from "../core/frame.ts";
import { type Memory, readFields } from "../core/memory.ts";
import { hashParts, oneLine, plural } from "../core/text.ts";
import { DAY_MS, formatMinute } from "../core/time.ts";
import { errorLines, hasFailed } from "../observe/builtin/failure.ts";
import { findRecurring } from "../recall/inject/same-error.ts";
import { type Db, run, selectRows, selectValue, write } from "../store/database.ts";
import { memoriesById } from "../store/memories.ts";
import type { Pass } from "../store/pass.ts";
import { readState, writeState } from "../store/state.ts";
import { selectEvents } from "./queries.ts";

const TITLE_CHARS = 110;
const EVENTS_PER_TRANSACTION = 500;
/** A shorter value turns up in commands by chance. */
const VALUE_MIN_CHARS = 4;
/** With fewer words, as in "1 failed", a line does not tell one error from another. */
const ERROR_MIN_WORDS = 4;
const INSERT_FAILURE = "INSERT OR IGNORE INTO failures VALUES (?, ?)";
const INSERT_USE = "INSERT OR IGNORE INTO uses VALUES (?, ?, ?)";

const hasUseSql = (what: string): string =>
  `EXISTS (SELECT 1 FROM uses WHERE injection_id = i.id AND memory_id = told.value AND what = '${what}')`;

/** What happened after an injection `i` told the memory `told.value`, as SQL conditions. */
export const OUTCOMES = {
  /** An agent asked for the memory by its id within a day. */
  opened: `(i.occasion != 'open' AND EXISTS (SELECT 1 FROM injections o, json_each(o.ids) asked
    WHERE o.occasion = 'open' AND o.time BETWEEN i.time AND i.time + ${DAY_MS} AND asked.value = told.value))`,
  /** The memory is about an error, and the session ran into that error. */
  recurred: `(i.occasion = 'failure' OR ${hasUseSql("recurred")})`,
  /** The session then ran the memory's command, typed its value or applied its fix. */
  used: hasUseSql("used"),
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

export function renderLogEntry({ time, project, host, session, occasion, tokens, items }: LogEntry): string {
  const why = describeOccasion(occasion);
  const about = [formatMinute(time), project, host, session?.slice(0, 8), why, tokens && plural(tokens, "token")];
  const rows = items.map(({ memory: { id, title, text }, opened, recurred, used }) => {
    const outcome = joinParts([opened && "opened", recurred && "its error came back", used && "used"], ", ");
    return `  #${id} ${outcome && `(${outcome}) `}${quoteStart(title || text, TITLE_CHARS)}`;
  });
  return [joinParts(about), ...rows].join("\n");
}

/** Whether a call ran the memory's command, typed its value, or applied its fix. */
function isUse(memory: Memory, { action, input, files }: Call): boolean {
  const { ran = [] } = readFields(memory, "fix");
  const commands = action === "run" ? [...ran, readFields(memory, "command").command] : [];
  const isTyped = (text = ""): boolean => text.length >= VALUE_MIN_CHARS && oneLine(input).includes(text);
  const editsFix = memory.role === "fix" && action === "edit" && files.some((file) => memory.files.includes(file));
  return editsFix || [...commands, readFields(memory, "value").value].some(isTyped);
}

function recordEventOutcome(db: Db, event: Event, call: Call, log: LogEntry[]): void {
  const failed = hasFailed(event);
  const [errorLine = ""] = failed && call.action === "run" ? errorLines(event.text) : [];
  const words = errorLine.replace(/\S*\d\S*/g, "").match(/\p{L}+/gu) ?? [];
  if (words.length >= ERROR_MIN_WORDS) run(db, INSERT_FAILURE, event.id, hashParts(...words));
  for (const { id, occasion, items } of log.filter(({ time }) => time < event.time))
    for (const item of items) {
      const { error } = readFields(item.memory, "fix");
      // A memory that was told in answer to a failure already counts as recurred.
      const recurs = failed && occasion !== "failure" && error && findRecurring([{ error }], event.text).length > 0;
      // A fix counts as applied only after its error has come back.
      const isUsed = !failed && (!error || item.recurred) && isUse(item.memory, call);
      if (recurs) item.recurred = true;
      if (recurs || isUsed) run(db, INSERT_USE, id, item.memory.id, recurs ? "recurred" : "used");
    }
}

/** Notes which of the new commands failed, and which calls used what their session was told. */
export const recordOutcomes: Pass = async ({ db }) => {
  // An imported session was told nothing, so only the calls that its host marked as failed are read.
  const calls = `SELECT e.id FROM events e CROSS JOIN turns t ON t.id = e.turn_id WHERE e.id > ? AND e.id <= ?
    AND e.call ->> 'action' IN ('run', 'edit') AND (NOT t.imported OR e.call ->> 'failed')`;
  const newest = selectValue(db, "SELECT max(id) FROM events") ?? 0;
  const told = new Map<number, LogEntry[]>();
  for (let from = readState<number>(db, "followed") ?? 0; from < newest; from += EVENTS_PER_TRANSACTION) {
    const to = Math.min(newest, from + EVENTS_PER_TRANSACTION);
    write(db, () => {
      for (const { sessionId, ...event } of selectEvents(db, calls, from, to)) {
        const log = told.getOrInsertComputed(sessionId, () => readLog(db, { sessionId }));
        if (event.call) recordEventOutcome(db, event, event.call, log);
      }
      writeState(db, "followed", to);
    });
    await Bun.sleep(1);
  }
};
