/** The rules that hold in a project (its own and the global ones), and how they are shown to the user. */

import { quoteStart } from "../core/frame.ts";
import { type Memory, readFields } from "../core/memory.ts";
import { DAY_MS } from "../core/time.ts";
import { whyExcluded } from "../privacy/exclusion.ts";
import { projectById } from "../projects/projects.ts";
import type { Settings } from "../settings/all.ts";
import { type Db, selectColumn } from "../store/database.ts";
import { memoriesById } from "../store/memories.ts";
import { readState, writeState } from "../store/state.ts";
import { ruleKey } from "./key-words.ts";

export const MAX_PROPOSALS = 8;
const NOTICE_CHARS = 90;
const WAITING_RULES = 20;

/** A teammate's rule, or one that an agent reworded, is treated as a proposal until the user accepts it. */
const isActive = (rule: Memory): boolean => rule.status === "current" && rule.provenance === "user";

/** A project's rules and proposals, and those for all projects, newest first. */
export function loadRules(db: Db, projectId: number, withRetired = false): Memory[] {
  const isRule = "role = 'rule' AND (?2 OR superseded_at IS NULL)";
  const sql = `SELECT id FROM memories INDEXED BY memories_by_role WHERE project_id = ?1 AND ${isRule} UNION ALL
    SELECT id FROM memories INDEXED BY memories_everywhere WHERE scope = 'user' AND project_id != ?1 AND ${isRule}`;
  return memoriesById(db, selectColumn(db, sql, projectId, withRetired)).sort((a, b) => b.time - a.time || b.id - a.id);
}

/** Without `projectId`, lists only global rules. A global rule from an excluded project holds only in that project. */
export function listRules(db: Db, settings: Settings, projectId = 0): { active: Memory[]; proposed: Memory[] } {
  const rules = loadRules(db, projectId).filter((rule) => {
    const home = rule.projectId === projectId ? undefined : projectById(db, rule.projectId);
    return !home || !whyExcluded(home, settings);
  });
  const proposed = rules.filter((rule) => !isActive(rule)).sort((a, b) => b.weight - a.weight);
  // A rule that was made global still has a copy in each project. Only one is listed, the global one if possible.
  const copies = Map.groupBy(rules.filter(isActive), (rule) => ruleKey(ruleText(rule)));
  const active = [...copies.values()].flatMap((same) => same.find(({ scope }) => scope === "user") ?? same[0] ?? []);
  return { active, proposed: proposed.slice(0, MAX_PROPOSALS) };
}

/** A rule's full wording: its title, or its text when the title was cut short. */
export function ruleText({ title, text }: Memory): string {
  return title.endsWith("…") && text.startsWith(title.slice(0, -1)) ? text : title;
}

type RuleJson = Pick<Memory, "id" | "text" | "scope"> & { quote: string | null; status: string; said: number };

export function ruleJson(rule: Memory): RuleJson {
  const { quote: words = null, saidIn } = readFields(rule, "rule");
  const said = saidIn?.length ?? Number(rule.sessionId !== null);
  const status = isActive(rule) ? "active" : "proposed";
  return { id: rule.id, text: ruleText(rule), quote: words, scope: rule.scope, status, said };
}

const stateKey = (projectId: number): string => `untold rules:${projectId}`;

/** Queues a new rule or proposal for `takeNotice`, unless it is over a day old. */
export function queueNotice(db: Db, projectId: number, id: number, time: number): void {
  if (time < Date.now() - DAY_MS) return;
  const waiting = readState<number[]>(db, stateKey(projectId)) ?? [];
  writeState(db, stateKey(projectId), [...new Set([...waiting, id])].slice(-WAITING_RULES));
}

function describeNew(rule: Memory, others: number): string {
  const text = `#${rule.id} "${quoteStart(rule.title, NOTICE_CHARS)}"`;
  if (rule.status === "current")
    return `mem: kept rule ${text}${others > 0 ? ` and ${others} more (mem rules)` : ` (mem retire ${rule.id})`}`;
  const sessions = readFields(rule, "rule").saidIn?.length ?? 0;
  return `mem: ${sessions > 1 ? `you asked in ${sessions} sessions for` : "proposed"} ${text}. Make it a rule: mem rules accept ${rule.id}`;
}

/** A line that tells the user of new rules, once. Proposals wait for a session's start, so as not to interrupt. */
export function takeNotice(db: Db, projectId: number, starting: boolean): string | undefined {
  const waiting = readState<number[]>(db, stateKey(projectId));
  if (!waiting) return undefined;
  const { current = [], proposed = [] } = Object.groupBy(memoriesById(db, waiting), ({ status }) => status);
  const told = current.length > 0 || !starting ? current : proposed.sort((a, b) => b.weight - a.weight);
  const left = told === current ? proposed.map(({ id }) => id) : [];
  if (left.length !== waiting.length) writeState(db, stateKey(projectId), left.length > 0 ? left : undefined);
  return told[0] && describeNew(told[0], told.length - 1);
}
