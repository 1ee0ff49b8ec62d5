/** A session as a conversation: its turns, what was made from each, and what it was told. */
import type { Event } from "../core/event.ts";
import { indent, joinParts, quote, quoteStart } from "../core/frame.ts";
import type { Memory } from "../core/memory.ts";
import { headAndTail, plural } from "../core/text.ts";
import { formatMinute } from "../core/time.ts";
import { type Db, selectRows } from "../store/database.ts";
import { readEvents, type TurnRow } from "../store/turns.ts";
import { type LogEntry, readLog } from "./log.ts";
import { selectFacts } from "./queries.ts";
import { renderSession, type SessionInfo } from "./sessions.ts";

const MESSAGE_CHARS = 1200;
const CALL_CHARS = 140;

interface ConversationTurn extends Pick<TurnRow, "id" | "branch" | "rolledBack"> {
  time: number;
  events: Event[];
  /** The observations made from it. */
  memories: Memory[];
  /** What hooks told the agent from the end of the turn before to the end of this one. */
  told: LogEntry[];
}

/** Oldest first, with `offset` from 0. Events are read turn by turn, so a page of a long session is cheap. */
export function* readTurns(db: Db, sessionId: number, offset = 0, limit = -1): Generator<ConversationTurn> {
  const sql = `SELECT id, started_at AS time, branch, rolled_back AS rolledBack,
    lag(last_at, 1, 0) OVER byTime AS after, iif(lead(id) OVER byTime, last_at, 9e15) AS until
    FROM turns WHERE session_id = ? AND events > 0 WINDOW byTime AS (ORDER BY started_at, id) LIMIT ? OFFSET ?`;
  const turns = selectRows<ConversationTurn & { after: number; until: number }>(db, sql, sessionId, limit, offset);
  const facts = Map.groupBy(selectFacts(db, "m.session_id = ? AND m.role NOT NULL", sessionId), ({ turnId }) => turnId);
  const log = readLog(db, { sessionId }).reverse();
  for (const { after, until, ...turn } of turns) {
    const told = log.filter(({ time }) => time > after && time <= until);
    yield { ...turn, events: readEvents(db, turn.id), memories: facts.get(turn.id) ?? [], told };
  }
}

/** A tool call on one line: `$ npm test (failed)`, `edit src/cart.ts`. */
export function describeCall({ call }: Event): string {
  if (!call) return "";
  const verb = call.action === "other" ? call.tool : call.action;
  const what = call.action === "run" ? `$ ${call.input}` : `${verb} ${call.files.join(" ") || call.input}`;
  return quoteStart(what, CALL_CHARS) + (call.failed || call.exitCode ? " (failed)" : "");
}

const SPEAKERS: Partial<Record<Event["kind"], string>> = {
  prompt: "User",
  reply: "Agent",
  notice: "Host",
  compact: "Compacted",
  stop: "Stopped",
};

/** `[12 calls: 7 read, 4 run, 1 edit; edited src/cart.ts]` */
function foldCalls(events: Event[]): string {
  const calls = events.flatMap(({ call }) => call ?? []);
  const counts = [...Map.groupBy(calls, ({ action }) => action)].map(([action, own]) => `${own.length} ${action}`);
  const edited = new Set(calls.flatMap(({ action, files, failed }) => (action === "edit" && !failed ? files : [])));
  const files = edited.size > 0 ? `; edited ${quoteStart([...edited].join(", "), 2 * CALL_CHARS)}` : "";
  return `  [${plural(calls.length, "call")}: ${counts.join(", ")}${files}]`;
}

/** Unless `full`, the calls are folded into one line, and of the agent's replies only the last is shown. */
function renderTurn({ time, branch, rolledBack, events, memories, told }: ConversationTurn, full: boolean): string {
  const lastReply = events.findLast(({ kind, agent }) => kind === "reply" && !agent);
  const firstCall = events.find(({ call }) => call);
  const lines = events.flatMap((event) => {
    const { kind, call, text, agent } = event;
    if (call?.action === "ask") return `User answered:\n${indent(text)}`;
    if (call && full) return `  ${describeCall(event)}`;
    if (call) return event === firstCall ? foldCalls(events) : [];
    if (!text || agent || !SPEAKERS[kind] || (!full && kind === "reply" && event !== lastReply)) return [];
    return `${SPEAKERS[kind]}:\n${indent(full ? text : headAndTail(text, MESSAGE_CHARS))}`;
  });
  const ids = told.flatMap(({ items }) => items.map(({ memory }) => `#${memory.id}`));
  return [
    `── ${joinParts([formatMinute(time), branch, rolledBack && "taken back"])}`,
    ...(ids.length > 0 ? [`Told: ${ids.join(" ")}`] : []),
    ...lines,
    ...memories.map(({ id, role, title }) => `Remembered: #${id} ${role}: ${quoteStart(title, CALL_CHARS)}`),
  ].join("\n");
}

/** The turns from number `from` on that fit, and how to get the next. */
export function renderConversation(db: Db, session: SessionInfo, from: number, budgetBytes: number): string {
  const parts = [`Session ${renderSession(session, process.cwd(), true)}`];
  const full = budgetBytes === Infinity;
  for (const turn of readTurns(db, session.rowId, from - 1)) {
    const [text, index] = [renderTurn(turn, full), parts.length - 1];
    const fits = index === 0 || full || Buffer.byteLength(parts.join("") + text) <= budgetBytes;
    parts.push(fits ? text : `More: mem show ${quote(session.shortId)} --from ${from + index}. Everything: --full`);
    if (!fits) break;
  }
  return parts.join("\n\n");
}
