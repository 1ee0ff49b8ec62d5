/** The rules that hold in a project: its own, and those that the user gave for all projects. */
import { readFields } from "../core/facts.ts";
import type { Memory } from "../core/memory.ts";
import { whyExcluded } from "../privacy/exclusion.ts";
import { projectById } from "../projects/projects.ts";
import type { Settings } from "../settings/all.ts";
import { type Db, selectColumn } from "../store/database.ts";
import { memoriesById } from "../store/memories.ts";
import { ruleKey } from "./rule-words.ts";

export const MAX_PROPOSALS = 8;

/** A teammate's rule, or one that an agent reworded, waits like a proposal. */
const isActive = (rule: Memory): boolean => rule.status === "current" && rule.provenance === "user";

/** Proposals included, newest first. */
export function everyRule(db: Db, projectId: number, withRetired = false): Memory[] {
  const isRule = "role = 'rule' AND (?2 OR superseded_at IS NULL)";
  const sql = `SELECT id FROM memories INDEXED BY memories_by_role WHERE project_id = ?1 AND ${isRule} UNION ALL
    SELECT id FROM memories INDEXED BY memories_everywhere WHERE scope = 'user' AND project_id != ?1 AND ${isRule}`;
  return memoriesById(db, selectColumn(db, sql, projectId, withRetired)).sort((a, b) => b.time - a.time || b.id - a.id);
}

/** Without `projectId`, only those for all projects. A rule from a project that is now excluded stays there. */
export function listRules(db: Db, settings: Settings, projectId = 0): { active: Memory[]; proposed: Memory[] } {
  const rules = everyRule(db, projectId).filter((rule) => {
    const home = rule.projectId === projectId ? undefined : projectById(db, rule.projectId);
    return !home || !whyExcluded(home, settings);
  });
  const proposed = rules.filter((rule) => !isActive(rule)).sort((a, b) => b.weight - a.weight);
  // A rule that was made one for all projects still has its copy in each of them.
  const copies = Map.groupBy(rules.filter(isActive), (rule) => ruleKey(ruleText(rule)));
  const active = [...copies.values()].flatMap((same) => same.find(({ scope }) => scope === "user") ?? same[0] ?? []);
  return { active, proposed: proposed.slice(0, MAX_PROPOSALS) };
}

/** A long rule has only its start in its title. */
export function ruleText({ title, text }: Memory): string {
  return title.endsWith("…") && text.startsWith(title.slice(0, -1)) ? text : title;
}

type RuleJson = Pick<Memory, "id" | "text" | "scope"> & { quote: string | null; status: string; said: number };

export function ruleJson(rule: Memory): RuleJson {
  const { quote = null, saidIn } = readFields(rule, "rule");
  const said = saidIn?.length ?? Number(rule.sessionId !== null);
  const status = isActive(rule) ? "active" : "proposed";
  return { id: rule.id, text: ruleText(rule), quote, scope: rule.scope, status, said };
}
