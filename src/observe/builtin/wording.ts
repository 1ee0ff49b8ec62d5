/** Facts from their fields. All of the built-in observer's wording is made here, and what makes two facts the same. */
import type { Fields } from "../../core/facts.ts";
import type { Observation } from "../../core/memory.ts";
import { clip, oneLine } from "../../core/text.ts";
import { keyWords } from "../../recall/rule-words.ts";
import { baseName, type Purpose, typeFromRoot } from "./steps.ts";

const TITLE_CHARS = 420;

/** How each kind of command is introduced, most useful first. */
export const PURPOSES: Record<Purpose, string> = {
  test: "Tests run with",
  check: "Checks run with",
  build: "Builds with",
  lint: "Lint with",
  types: "Check types with",
  deploy: "Release or deploy with",
  generate: "Generate or migrate with",
  start: "Starts with",
};

const code = (text = "", maxChars = 160): string => `\`${clip(oneLine(text).replaceAll("`", "'"), maxChars)}\``;
const topic = (text = ""): string => keyWords(text).join(" ").slice(0, 200);
const labelAll = (label: string, texts: string[]): string[] => texts.map((text) => `${label}: ${text}`);

/** "src/a.ts, src/b.ts and 3 more", with bare names where the paths would be too long. */
export function listFiles(files: string[]): string {
  const shown = files.slice(0, files.length === 4 ? 4 : 3);
  const names = shown.join(", ").length > 100 ? shown.map(baseName) : shown;
  return names.join(", ") + (files.length > shown.length ? ` and ${files.length - shown.length} more` : "");
}

/** An error's first line, with long paths cut down to the file's name and without pytest's margin. */
function quoteError(error = ""): string {
  return `"${clip((error.split("\n")[0] ?? "").replace(/^E +|(?<![\w:/.-])(?:[\w.-]*\/){3,}(?=[\w-]+\.\w)/g, ""), 160)}"`;
}

const CHANGES = { bugfix: /\b(?:fix|bug)/i, refactor: /\b(?:refactor|renam)/i, feature: /\b(?:feat|add|implement)/i };
const classify = (text: string): string => Object.entries(CHANGES).find(([, sign]) => sign.test(text))?.[0] ?? "change";

type Worded = Exclude<keyof Fields, "rule" | "finding">;
type Wording = Pick<Observation, "title"> & Partial<Observation>;

const WORDINGS: { [Name in Worded]: (fields: Fields[Name], files: string) => Wording } = {
  command: ({ command, purpose, folder = "", output }) => ({
    title: `${PURPOSES[purpose as Purpose]} ${code(typeFromRoot({ folder, text: command }), 220)}`,
    facts: output ? [`Output: ${output}`] : [],
    concepts: ["how-it-works"],
  }),
  fix: ({ command, error, ran = [], edits = [], how }, files) => {
    const commands = ran.map((each) => code(each)).join(" and ");
    const running = how === "unsandboxed" ? "it outside the sandbox" : commands + (how ? " instead" : "");
    const remedy = [files && `editing ${files}`, running && `running ${running}`].filter(Boolean).join(" and ");
    return {
      type: "bugfix",
      title: `${code(command, 90)} failed with ${quoteError(error)}; fixed by ${remedy}`,
      facts: [`Command: ${command}`, `Error: ${error}`, ...labelAll("Edit", edits), ...labelAll("Ran", ran)],
      concepts: ["problem-solution"],
      subject: `fix:${topic(quoteError(error).replace(/\d+/g, ""))} ${files}`,
    };
  },
  value: ({ name, value, command, label }) => {
    const named = name && name + (/^[A-Z\d_]+$/.test(name) ? "=" : ": ");
    return { title: label ? `Opened ${name} ${value}: ${label}` : `${named}${value}, printed by ${code(command, 80)}` };
  },
  todo: ({ task, command, error }) => ({
    type: "change",
    title: command ? `${code(command, 120)} failed when last run, with ${quoteError(error)}` : `To do: ${task}`,
    subject: `todo:${topic(task)}`,
  }),
  decision: ({ choice, question }, files) => ({
    type: "decision",
    title: question ? `Asked "${clip(question, 240)}", the user answered "${choice}"` : `${choice} (${files})`,
    concepts: ["trade-off"],
    subject: `decision:${topic(question ?? choice)}`,
  }),
  gotcha: ({ cause }, files) => ({
    title: files ? `Cause of a bug fixed in ${files}: ${cause}` : `Suspected cause: ${cause}`,
    concepts: ["gotcha"],
    subject: `cause:${topic(cause)}`,
  }),
  "dead-end": ({ tried, reason }, files) => ({
    title: `Tried and reverted in ${files}: "${tried}"${reason ? ` The user said: "${reason}"` : ""}`,
    concepts: ["gotcha"],
    subject: `dead-end:${topic(tried)}`,
  }),
  commit: ({ hash, message }) => ({
    type: classify(message),
    title: `Committed ${hash}: ${message}`,
    concepts: ["what-changed"],
    subject: `commit:${hash}`,
  }),
  outcome: ({ request, result }, files) => ({
    type: classify(request),
    title: keyWords(result).length > 1 ? clip(result, 220) : `Edited ${files}${request && ` for: ${request}`}`,
    facts: request ? [`Asked: ${request}`] : [],
    concepts: ["what-changed"],
  }),
  note: ({ description }) => ({ title: `An agent noted: ${description}` }),
};

/** @example makeFact("commit", { hash, message }, [run], { weight: 0.25 }) */
export function makeFact<Name extends Worded>(
  role: Name,
  fields: Fields[Name],
  evidence: { id: number }[],
  rest: Pick<Observation, "weight"> & Partial<Observation>,
): Observation {
  const { title, ...wording } = WORDINGS[role](fields, listFiles(rest.files ?? []));
  const blank = { type: "discovery", facts: [], narrative: "", concepts: [], files: [], provenance: "tool" as const };
  const ids = [...new Set(evidence.map(({ id }) => id))];
  return {
    ...blank,
    ...wording,
    ...rest,
    role,
    fields: { ...fields, proved: true },
    evidence: ids,
    title: clip(oneLine(title), TITLE_CHARS),
  };
}
