/** The events and facts of past sessions, as the other files here read them. */
import type { Event } from "../core/event.ts";
import type { Memory } from "../core/memory.ts";
import { clip, oneLine } from "../core/text.ts";
import { readScene } from "../observe/builtin/scene.ts";
import { doesWork, type Step } from "../observe/builtin/steps.ts";
import { readRequest, summariseSession } from "../observe/builtin/summary.ts";
import { type Db, type Param, selectRows } from "../store/database.ts";
import { selectMemories } from "../store/memories.ts";
import { type EventRow, toEvent } from "../store/turns.ts";

/** A shorter prompt, such as "yes, go on", means nothing without the one before it. */
const REQUEST_MIN_BYTES = 20;

/** The observations and summaries that meet an SQL condition on `m`, oldest first, without proposals. */
export function selectFacts(db: Db, condition: string, ...params: Param[]): Memory[] {
  const where = `m.kind != 'passage' AND NOT m.proposed AND ${condition} ORDER BY +m.time, m.id`;
  return selectMemories(db, where, ...params);
}

type InTurn = { turnId: number; sessionId: number; projectId: number; branch: string | null };
export type TurnEvent = Event & InTurn;

/** The events whose ids an SQL query gives, oldest first. */
export function selectEvents(db: Db, ids: string, ...params: Param[]): TurnEvent[] {
  const sql = `SELECT w.*, w.turn_id AS turnId, t.session_id AS sessionId, t.project_id AS projectId, t.branch
    FROM whole_events w CROSS JOIN turns t ON t.id = w.turn_id WHERE w.id IN (${ids}) ORDER BY w.time, w.id`;
  return selectRows<EventRow & InTurn>(db, sql, ...params).map((row) => {
    const { turnId, sessionId, projectId, branch } = row;
    return { ...toEvent(row), turnId, sessionId, projectId, branch };
  });
}

/** SQL for the ids of a session's events `e`, without rolled-back turns. */
export const SESSION_EVENT_IDS =
  "SELECT e.id FROM turns t CROSS JOIN events e ON e.turn_id = t.id WHERE t.session_id = ? AND NOT t.rolled_back";

/** A session's last `limit` events that meet an SQL condition on `e`, oldest first, without rolled-back turns. */
export function readEvents(db: Db, sessionId: number, condition: string, limit = -1): TurnEvent[] {
  const ids = `${SESSION_EVENT_IDS} AND (${condition}) ORDER BY t.started_at DESC, e.time DESC LIMIT ?`;
  return selectEvents(db, ids, sessionId, limit);
}

/** The start of a prompt's typed words. A pasted plan or issue is named by its title. */
export const shortenPrompt = (prompt: Event, maxChars: number): string =>
  clip(readRequest(readScene([prompt], null)) || oneLine(prompt.text), maxChars);

/** An SQL condition on `e`: its tool call has one of these actions. */
export const isAction = (...actions: string[]): string => `e.call ->> 'action' IN ('${actions.join("', '")}')`;

/** Whether a step advances a task, unlike one that only reads or runs a throwaway script. */
export const isTaskStep = (step: Step): boolean =>
  doesWork(step) ? step.kind !== "inline" : /^git (?:commit|push|merge|rebase)/.test(step.name);

export const isRequest = ({ text }: Event): boolean => Buffer.byteLength(text) >= REQUEST_MIN_BYTES;

/** What the user had asked for at a time, with the request before it when that was only "yes" or the like. */
export function findRequest(db: Db, sessionId: number, time: number, maxChars: number): string {
  const prompts = readEvents(db, sessionId, `e.kind = 'prompt' AND e.time <= ${time}`, 4);
  const asked = prompts.filter((prompt) => isRequest(prompt) || prompt === prompts.at(-1));
  const blank = { investigated: "", learned: "", completed: "", nextSteps: "", worked: true };
  return summariseSession(asked.map((prompt) => ({ ...blank, request: shortenPrompt(prompt, maxChars) }))).request;
}
