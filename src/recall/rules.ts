/** The rules that hold in a project: its own, and those that the user gave for all projects. */
import { readFields, type Scope } from "../core/facts.ts";
import type { Memory } from "../core/memory.ts";
import { whyExcluded } from "../privacy/exclusion.ts";
import { projectById } from "../projects/projects.ts";
import type { Settings } from "../settings/all.ts";
import type { Db } from "../store/database.ts";
import { selectMemories } from "../store/memories.ts";
import { ruleKey } from "./rule-words.ts";

export const MAX_PROPOSALS = 8;

/** A teammate's rule, or one that an agent reworded, waits like a proposal. */
const isActive = (rule: Memory): boolean => rule.status === "current" && rule.provenance === "user";

/** Retired rules and proposals included, newest first. */
export function everyRule(db: Db, projectId: number, condition = "TRUE"): Memory[] {
  const where = `m.id IN (
      SELECT id FROM memories INDEXED BY memories_by_role WHERE project_id = ? AND role = 'rule'
      UNION SELECT id FROM memories INDEXED BY memories_everywhere WHERE scope = 'user' AND role = 'rule'
    ) AND ${condition} ORDER BY m.time DESC, m.id DESC`;
  return selectMemories(db, where, projectId);
}

/** Without `projectId`, only those for all projects. A rule from a project that is now excluded stays there. */
export function listRules(db: Db, settings: Settings, projectId = 0): { active: Memory[]; proposed: Memory[] } {
  const rules = everyRule(db, projectId, "m.superseded_at IS NULL").filter((rule) => {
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

export interface RuleJson {
  id: number;
  text: string;
  quote: string | null;
  scope: Scope;
  status: "active" | "proposed";
  said: number;
}

export function ruleJson(rule: Memory): RuleJson {
  const { quote, saidIn } = readFields(rule, "rule");
  return {
    id: rule.id,
    text: ruleText(rule),
    quote: quote ?? null,
    scope: rule.scope,
    status: isActive(rule) ? "active" : "proposed",
    said: saidIn?.length ?? Number(rule.sessionId !== null),
  };
}
