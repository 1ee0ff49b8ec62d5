/** The briefing's first section: the user's rules, pins and notes. */
import { join } from "node:path";
import { readText, statIfExists } from "../../core/files.ts";
import { type Memory, readFields } from "../../core/memory.ts";
import { clip } from "../../core/text.ts";
import { formatDay } from "../../core/time.ts";
import { keyWords, ruleKey } from "../key-words.ts";
import { mayTell } from "../label.ts";
import { listRules, ruleText } from "../rules.ts";
import { CHARS, FROM_HOST, type Line, loadNewestFirst, quoteLine, quoteMemory, type Reader, WORTH } from "./lines.ts";

/** Codex reads no more of an instruction file than this. */
const INSTRUCTION_BYTES = 32_768;
const LIFTING_CHARS = 160;
/** More notes than fit in the largest budget. */
const NOTE_ROWS = 500;
/** The instruction files that each host reads by itself. A preview has no host, so it checks the two usual ones. */
const INSTRUCTION_FILES: Record<string, string[]> = {
  "": ["CLAUDE.md", "AGENTS.md"],
  "claude-code": ["CLAUDE.md"],
  gemini: ["GEMINI.md"],
  ...Object.fromEntries(["codex", "opencode", "pi", "cursor", "copilot"].map((host) => [host, ["AGENTS.md"]])),
};

function readInstructions(root: string, name: string): string {
  const path = join(root, name);
  const stat = statIfExists(path);
  const text = stat?.isFile() && stat.size <= INSTRUCTION_BYTES ? (readText(path) ?? "") : "";
  const importsAgents = name !== "AGENTS.md" && /(?:^|\s)@(?:\.\/)?AGENTS\.md\b/.test(text);
  return importsAgents ? `${text}\n${readInstructions(root, "AGENTS.md")}` : text;
}

/** Whether a line or sentence of the instructions is this rule. Only lines with its longest word are compared. */
function isStated(instructions: string[], rule: Memory): boolean {
  const [longest] = keyWords(rule.title).sort((a, b) => b.length - a.length);
  const key = ruleKey(rule.title);
  const lines = longest ? instructions.filter((line) => line.includes(longest)) : [];
  return lines.some((line) => [line, ...line.split(/(?<=[.!])\s/)].some((part) => ruleKey(part) === key));
}

/** Whether two rules share so many words that they may conflict. Both are then briefed with their dates. */
function mayConflict(one: Set<string>, other: Set<string>): boolean {
  return one !== other && 2 * one.intersection(other).size >= Math.min(one.size, other.size);
}

function makeLine({ id, pinned, role, weight }: Memory, text: string): Line {
  const kind = role === "rule" ? "rule" : "note";
  return { id, section: "rules", text: quoteLine(text, CHARS.note), worth: WORTH[pinned ? "pin" : kind] + weight / 2 };
}

/** The rules in force, newest first, without those that the host already reads in the project's instruction file. */
function briefRules({ db, settings, project, place, host, isNews }: Reader): Line[] {
  const { active } = listRules(db, settings, project.id);
  const files = active.length > 0 ? (INSTRUCTION_FILES[host] ?? []) : [];
  const instructions = files.flatMap((name) => readInstructions(place.root, name).toLowerCase().split("\n"));
  const topics = active.map(({ title }) => new Set(keyWords(title)));
  return active.flatMap((rule, index) => {
    const { quote = "", time = 0 } = readFields(rule, "rule").liftedBy ?? {};
    if (!isNews(rule) || (!quote && !rule.pinned && isStated(instructions, rule))) return [];
    const isDated = quote || topics.some((other) => mayConflict(topics[index] ?? other, other));
    const lifting = quote && `; on ${formatDay(time)} the user said "${clip(quote, LIFTING_CHARS)}", which may lift it`;
    return makeLine(rule, ruleText(rule) + (isDated ? ` (${formatDay(rule.time)}${lifting})` : ""));
  });
}

/** Pins, then rules, then the notes that the user saved. */
export function briefUserItems(reader: Reader): Line[] {
  const sql = `SELECT id FROM memories INDEXED BY memories_standing
    WHERE project_id = ?1 AND (pinned OR role IN ('rule', 'note')) AND superseded_at IS NULL AND role IS NOT 'rule'
    AND (pinned OR (provenance = 'user' AND ${FROM_HOST})) ORDER BY pinned DESC, time DESC LIMIT ${NOTE_ROWS}`;
  const notes = loadNewestFirst(reader, sql, reader.onlyHost).filter((note) => mayTell(note) && reader.isNews(note));
  const lines = [...briefRules(reader), ...notes.map((note) => makeLine(note, quoteMemory(note)))];
  return lines.sort((a, b) => Math.floor(b.worth) - Math.floor(a.worth));
}
