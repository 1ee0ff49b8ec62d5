/** Which rules a session is told, and in what words. */
import { statSync } from "node:fs";
import { join } from "node:path";
import { readFields } from "../../core/facts.ts";
import { readText } from "../../core/files.ts";
import type { Memory } from "../../core/memory.ts";
import { clip } from "../../core/text.ts";
import { formatDay } from "../../core/time.ts";
import type { Audience } from "../inject/audience.ts";
import { keyWords, ruleKey } from "../rule-words.ts";
import { listRules, ruleText } from "../rules.ts";

/** Codex reads no more of an instruction file than this. */
const INSTRUCTION_BYTES = 32_768;
const LIFTING_CHARS = 160;
/** The file that a host reads by itself. A preview has no host, and counts both. */
const INSTRUCTION_FILES: Record<string, string[]> = {
  "": ["CLAUDE.md", "AGENTS.md"],
  "claude-code": ["CLAUDE.md"],
  gemini: ["GEMINI.md"],
  ...Object.fromEntries(["codex", "opencode", "pi", "cursor", "copilot"].map((host) => [host, ["AGENTS.md"]])),
};

function readInstructions(root: string, name: string): string {
  const path = join(root, name);
  const stat = statSync(path, { throwIfNoEntry: false });
  const text = stat?.isFile() && stat.size <= INSTRUCTION_BYTES ? (readText(path) ?? "") : "";
  return name !== "AGENTS.md" && /(?:^|\s)@(?:\.\/)?AGENTS\.md\b/.test(text)
    ? `${text}\n${readInstructions(root, "AGENTS.md")}`
    : text;
}

/** Whether a line or sentence of the instructions is this rule. Only lines with its longest word are compared. */
function isStated(instructions: string[], rule: Memory): boolean {
  const [longest] = keyWords(rule.title).sort((a, b) => b.length - a.length);
  const key = ruleKey(rule.title);
  const lines = longest ? instructions.filter((line) => line.includes(longest)) : [];
  return lines.some((line) => [line, ...line.split(/(?<=[.!])\s/)].some((part) => ruleKey(part) === key));
}

/** Two rules on one matter may conflict, and which is the later then matters. */
function mayConflict(one: Set<string>, other: Set<string>): boolean {
  return one !== other && 2 * one.intersection(other).size >= Math.min(one.size, other.size);
}

/** The rules in force, newest first, without those that the host already reads in the project's instruction file. */
export function rulesToBrief({ db, settings, project, place, host }: Audience): { memory: Memory; text: string }[] {
  const { active } = listRules(db, settings, project.id);
  if (active.length === 0) return [];
  const files = INSTRUCTION_FILES[host] ?? [];
  const instructions = files.flatMap((name) => readInstructions(place.root, name).toLowerCase().split("\n"));
  const topics = active.map(({ title }) => new Set(keyWords(title)));
  return active.flatMap((memory, index) => {
    const { liftedBy } = readFields(memory, "rule");
    if (!liftedBy?.quote && !memory.pinned && isStated(instructions, memory)) return [];
    const dated = liftedBy?.quote || topics.some((other) => mayConflict(topics[index] ?? other, other));
    const later = liftedBy?.quote
      ? `; on ${formatDay(liftedBy.time)} the user said "${clip(liftedBy.quote, LIFTING_CHARS)}", which may lift it`
      : "";
    const rule = ruleText(memory);
    return { memory, text: dated ? `${rule} (${formatDay(memory.time)}${later})` : rule };
  });
}
