/** Facts from their fields. All of the built-in observer's wording is made here. */
import type { Fields } from "../../core/facts.ts";
import type { Observation } from "../../core/memory.ts";
import { clip, oneLine } from "../../core/text.ts";
import { baseName, type Purpose, typeFromRoot } from "./steps.ts";

const TITLE_CHARS = 420;

const PURPOSES: Record<Purpose, string> = {
  test: "Tests run with",
  lint: "Lint with",
  types: "Check types with",
  check: "Checks run with",
  build: "Builds with",
  start: "Starts with",
  deploy: "Release or deploy with",
  generate: "Generate or migrate with",
};

export const isPurpose = (kind: string): kind is Purpose => kind in PURPOSES;

const code = (text: string, maxChars = 160): string => `\`${clip(oneLine(text).replaceAll("`", "'"), maxChars)}\``;

/** "src/a.ts, src/b.ts and 3 more", with bare names where the paths would be too long. */
export function listFiles(files: string[]): string {
  const shown = files.slice(0, files.length === 4 ? 4 : 3);
  const names = shown.join(", ").length > 100 ? shown.map(baseName) : shown;
  return names.join(", ") + (files.length > shown.length ? ` and ${files.length - shown.length} more` : "");
}

/** An error's first line, with long paths cut down to the file's name and without pytest's margin. */
function quoteError(error = ""): string {
  const line = (error.split("\n")[0] ?? "").replace(/^E +|(?<![\w:/.-])(?:[\w.-]*\/){3,}(?=[\w-]+\.\w)/g, "");
  return `"${clip(line, 140)}"`;
}

const CHANGE_TYPES = {
  bugfix: /\b(?:fix|bug)/i,
  refactor: /\b(?:refactor|renam)/i,
  feature: /\b(?:feat|add|implement)/i,
};

function classifyChange(description: string): string {
  return Object.entries(CHANGE_TYPES).find(([, pattern]) => pattern.test(description))?.[0] ?? "change";
}

type Wording = Pick<Observation, "type" | "title"> & Partial<Pick<Observation, "facts" | "concepts">>;
type Worded = Exclude<keyof Fields, "rule" | "finding">;

const WORDINGS: { [Name in Worded]: (fields: Fields[Name], files: string[]) => Wording } = {
  command: ({ command, purpose, folder = "", output }) => ({
    type: "discovery",
    title: `${PURPOSES[purpose as Purpose]} ${code(typeFromRoot({ folder, text: command }), 220)}`,
    facts: output ? [`Output: ${output}`] : [],
    concepts: ["how-it-works"],
  }),
  fix: ({ command, error, ran = [], edits = [], retyped }, files) => {
    const remedy = [
      ...(files.length > 0 ? [`editing ${listFiles(files)}`] : []),
      ...(ran.length > 0 ? [`running ${ran.map((each) => code(each)).join(" and ")}${retyped ? " instead" : ""}`] : []),
    ];
    return {
      type: "bugfix",
      title: `${code(command, 90)} failed with ${quoteError(error)}; fixed by ${remedy.join(" and ")}`,
      facts: [
        `Command: ${command}`,
        `Error: ${error}`,
        ...edits.map((each) => `Edit: ${each}`),
        ...ran.map((each) => `Ran: ${each}`),
      ],
      concepts: ["problem-solution"],
    };
  },
  value: ({ name, value, command, label }) => ({
    type: "discovery",
    title: label
      ? `Opened ${name} ${value}: ${label}`
      : `${name && name + (/^[A-Z\d_]+$/.test(name) ? "=" : ": ")}${value}, printed by ${code(command ?? "", 80)}`,
  }),
  todo: ({ task, command, error }) => ({
    type: "change",
    title: command ? `${code(command, 120)} failed when last run, with ${quoteError(error)}` : `To do: ${task}`,
  }),
  decision: ({ choice, question }, files) => ({
    type: "decision",
    title: question
      ? `Asked "${clip(question, 240)}", the user answered "${choice}"`
      : `${choice} (${listFiles(files)})`,
    concepts: ["trade-off"],
  }),
  gotcha: ({ cause }, files) => ({
    type: "discovery",
    title: `Cause of a bug fixed in ${listFiles(files)}: ${cause}`,
    concepts: ["gotcha"],
  }),
  "dead-end": ({ tried, reason }, files) => ({
    type: "discovery",
    title: `Tried and reverted in ${listFiles(files)}: "${tried}"${reason ? ` The user said: "${reason}"` : ""}`,
    concepts: ["gotcha"],
  }),
  commit: ({ hash, message }) => ({
    type: classifyChange(message),
    title: `Committed ${hash}: ${message}`,
    concepts: ["what-changed"],
  }),
  outcome: ({ request, result }, files) => ({
    type: classifyChange(request),
    title: result ? clip(result, 220) : `Edited ${listFiles(files)}${request && ` for: ${request}`}`,
    facts: request ? [`Asked: ${request}`] : [],
    concepts: ["what-changed"],
  }),
  note: ({ description = "" }) => ({ type: "discovery", title: `An agent noted: ${description}` }),
};

type Particulars = Pick<Observation, "evidence" | "weight"> &
  Partial<Pick<Observation, "subject" | "files" | "provenance">>;

/** @example makeFact("commit", { hash, message }, { evidence: [run.id], weight: 0.25 }) */
export function makeFact<Name extends Worded>(role: Name, fields: Fields[Name], particulars: Particulars): Observation {
  const wording = WORDINGS[role](fields, particulars.files ?? []);
  const blank = { facts: [], narrative: "", concepts: [], files: [], provenance: "tool" as const };
  return { ...blank, ...wording, ...particulars, role, fields, title: clip(oneLine(wording.title), TITLE_CHARS) };
}
