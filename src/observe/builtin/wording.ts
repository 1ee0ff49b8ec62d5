/** How each role's fields are worded: the title, and the subject by which a newer fact replaces an older one. */
import type { Fields, Observation } from "../../core/memory.ts";
import { clip, oneLine } from "../../core/text.ts";
import { keyWords } from "../../recall/key-words.ts";
import type { BuiltinRole } from "./scene.ts";
import { baseName, toCommandAtRoot } from "./steps.ts";

/** The kinds of step that a later session may want to run again, most useful first, and how each is introduced. */
export const PURPOSES: Record<string, string> = {
  test: "Tests run with",
  check: "Checks run with",
  build: "Builds with",
  lint: "Lint with",
  types: "Check types with",
  deploy: "Release or deploy with",
  generate: "Generate or migrate with",
  start: "Starts with",
};

const asCode = (text = "", maxChars = 160): string => `\`${clip(oneLine(text).replaceAll("`", "'"), maxChars)}\``;
const makeKey = (text = ""): string => keyWords(text).join(" ").slice(0, 200);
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

const TYPES = { bugfix: /\b(?:fix|bug)/i, refactor: /\b(?:refactor|renam)/i, feature: /\b(?:feat|add|implement)/i };
const classify = (text: string): string => Object.entries(TYPES).find(([, sign]) => sign.test(text))?.[0] ?? "change";

type Wording = Pick<Observation, "title"> & Partial<Observation>;

export const WORDINGS: { [Name in BuiltinRole]: (fields: Fields[Name], files: string) => Wording } = {
  command: ({ command, purpose, folder = "", output }) => ({
    title: `${PURPOSES[purpose]} ${asCode(toCommandAtRoot({ folder, text: command }), 220)}`,
    facts: output ? [`Output: ${output}`] : [],
    concepts: ["how-it-works"],
  }),
  fix: ({ command, error, ran = [], edits = [], how }, files) => {
    const commands = ran.map((each) => asCode(each)).join(" and ");
    const running = how === "unsandboxed" ? "it outside the sandbox" : commands + (how ? " instead" : "");
    const remedy = [files && `editing ${files}`, running && `running ${running}`].filter(Boolean).join(" and ");
    return {
      type: "bugfix",
      title: `${asCode(command, 90)} failed with ${quoteError(error)}; fixed by ${remedy}`,
      facts: [`Command: ${command}`, `Error: ${error}`, ...labelAll("Edit", edits), ...labelAll("Ran", ran)],
      concepts: ["problem-solution"],
      subject: `fix:${makeKey(quoteError(error).replace(/\d+/g, ""))} ${files}`,
    };
  },
  value: ({ name, value, command, label }) => {
    if (label) return { title: `Opened ${name} ${value}: ${label}` };
    const separator = /^[A-Z\d_]+$/.test(name) ? "=" : ": ";
    return { title: `${name && name + separator}${value}, printed by ${asCode(command, 80)}` };
  },
  todo: ({ task, command, error }) => ({
    type: "change",
    title: command ? `${asCode(command, 120)} failed when last run, with ${quoteError(error)}` : `To do: ${task}`,
    subject: `todo:${makeKey(task)}`,
  }),
  decision: ({ choice, question }, files) => ({
    type: "decision",
    title: question ? `Asked "${clip(question, 240)}", the user answered "${choice}"` : `${choice} (${files})`,
    concepts: ["trade-off"],
    subject: `decision:${makeKey(question ?? choice)}`,
  }),
  gotcha: ({ cause }, files) => ({
    title: files ? `Cause of a bug fixed in ${files}: ${cause}` : `Suspected cause: ${cause}`,
    concepts: ["gotcha"],
    provenance: "agent",
    subject: `cause:${makeKey(cause)}`,
  }),
  "dead-end": ({ tried, reason }, files) => ({
    title: `Tried and reverted in ${files}: "${tried}"${reason ? ` The user said: "${reason}"` : ""}`,
    concepts: ["gotcha"],
    provenance: "agent",
    subject: `dead-end:${makeKey(tried)}`,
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
    provenance: "agent",
    concepts: ["what-changed"],
  }),
  note: ({ description }) => ({ title: `An agent noted: ${description}`, provenance: "agent" }),
};
