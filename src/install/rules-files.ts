/** For hosts that take no context from hooks: the briefing as a marked block in a file that they read by themselves. */
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { MemError } from "../core/errors.ts";
import { isLink } from "../core/user-files.ts";
import type { HostName } from "../hosts/hosts.ts";
import type { Verb } from "./entries.ts";
import type { RulesPart } from "./parts.ts";
import type { Install } from "./receipt.ts";

const BEGIN = "<!-- mem:begin (rewritten by each `mem drain`) -->";
const END = "<!-- mem:end -->";
/** A match never spans a second begin marker, so a marker whose end was deleted cannot swallow the user's text. */
const BLOCK = /(\r?\n)?^<!-- mem:begin .*-->$(?:(?!^<!-- mem:begin )[\s\S])*?^<!-- mem:end -->$(\r?\n)?/m;

export const hasBlock = (text: string): boolean => BLOCK.test(text);

export const RULES: Partial<Record<HostName, Omit<RulesPart, "role">>> = {
  windsurf: { file: ".windsurf/rules/mem.md", preface: "---\ntrigger: always_on\n---\n" },
  goose: { file: ".goosehints", preface: "" },
  "roo-code": { file: ".roo/rules/mem.md", preface: "" },
};

/** Undefined when the install has no rules file, or its project is gone. */
export function findRulesFile({ host, rules: project }: Install): RulesPart | undefined {
  const rules = RULES[host];
  if (!rules || !project || !existsSync(project)) return undefined;
  const file = join(project, rules.file);
  // A repository could otherwise have the briefing written to any file of the user's.
  for (let path = file; path.length > project.length; path = dirname(path)) {
    if (isLink(path)) throw new MemError(`${path} is a link, and mem writes rules only inside the project`);
  }
  return { ...rules, file, role: "rules" };
}

/** Adds the block or replaces its content. Markers in the briefing are altered, so that they cannot end the block. */
export function withBlock(text: string, briefing: string): string {
  const block = [BEGIN, briefing.replaceAll("<!-- mem:", "<!- mem:"), END].filter(Boolean).join("\n");
  if (hasBlock(text)) return text.replace(BLOCK, (_, before = "", after = "") => before + block + after);
  return `${text}${text && "\n"}${block}\n`;
}

/** The file's text with the block added or removed. It is undefined for a file that is missing, or is to be deleted. */
export function editRules({ preface }: RulesPart, verb: Verb, text: string | undefined): string | undefined {
  if (verb === "add") return text && hasBlock(text) ? text : withBlock(text ?? preface, "");
  const rest = text?.replace(BLOCK, "");
  return rest !== text && rest === preface ? undefined : rest;
}
