/** Tells the user, once, of a rule that was kept or proposed while they worked. */
import { readFields } from "../core/facts.ts";
import { quote } from "../core/frame.ts";
import type { Memory } from "../core/memory.ts";
import { clip } from "../core/text.ts";
import { DAY_MS } from "../core/time.ts";
import type { Db } from "../store/database.ts";
import { memoriesById } from "../store/memories.ts";
import { readState, writeState } from "../store/state.ts";

const SHOWN_CHARS = 90;
const WAITING_RULES = 20;

const stateKey = (projectId: number): string => `untold rules:${projectId}`;

/** Rules from older history are not news. */
export function queueNotice(db: Db, projectId: number, id: number, time: number): void {
  if (time < Date.now() - DAY_MS) return;
  const waiting = readState<number[]>(db, stateKey(projectId)) ?? [];
  writeState(db, stateKey(projectId), [...new Set([...waiting, id])].slice(-WAITING_RULES));
}

function describe(rule: Memory, others: number): string {
  const text = `#${rule.id} "${clip(quote(rule.title), SHOWN_CHARS)}"`;
  if (rule.status === "current")
    return `mem: kept rule ${text}${others > 0 ? ` and ${others} more (mem rules)` : ` (mem retire ${rule.id})`}`;
  const sessions = readFields(rule, "rule").saidIn?.length ?? 0;
  return `mem: ${sessions > 1 ? `you asked in ${sessions} sessions for` : "proposed"} ${text}. Make it a rule: mem rules accept ${rule.id}`;
}

/** One line, or undefined. Proposals wait for a session's start, so that they never interrupt the work. */
export function takeNotice(db: Db, projectId: number, starting: boolean): string | undefined {
  const waiting = readState<number[]>(db, stateKey(projectId));
  if (!waiting) return undefined;
  const { current = [], proposed = [] } = Object.groupBy(memoriesById(db, waiting), ({ status }) => status);
  const told = current.length > 0 || !starting ? current : proposed.sort((a, b) => b.weight - a.weight);
  const left = told === current ? proposed.map(({ id }) => id) : [];
  if (left.length !== waiting.length) writeState(db, stateKey(projectId), left.length > 0 ? left : undefined);
  return told[0] && describe(told[0], told.length - 1);
}
