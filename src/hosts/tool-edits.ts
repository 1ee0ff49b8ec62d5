/** Turns each host's way of reporting an edit into the one diff form that events hold. */
import { asFields, asList, asText, type Fields, firstText } from "./loose.ts";

export interface FileDiff {
  path: string;
  /** Each starts with `-`, `+` or a space. */
  lines: string[];
}

const CONTEXT_LINES = 2;

/** The scrubber finds private text and keys by their first and last lines, so a diff must keep those lines. */
const SECRET_BOUNDARY = /<[\s/]{0,20}private[\s>]|PRIVATE KEY/i;

const OLD_KEYS = ["old_string", "oldString", "oldText", "old_text", "old_str", "old", "before", "TargetContent"];
const NEW_KEYS = [
  ...["new_string", "newString", "newText", "new_text", "new_str", "new", "after", "ReplacementContent"],
  ...["content", "contents", "file_text", "CodeContent", "new_source", "insert_text", "code_edit", "streamingContent"],
];

/** The file's heading, and the lines that changed or are near a change. */
export function renderDiff({ path, lines }: FileDiff): string {
  const near = new Uint8Array(lines.length);
  lines.forEach((line, at) => {
    if (line[0] !== " ") near.fill(1, Math.max(0, at - CONTEXT_LINES), at + CONTEXT_LINES + 1);
  });
  const keepsAll = lines.some((line, at) => !near[at] && SECRET_BOUNDARY.test(line));
  return [`*** ${path}`, ...lines.filter((_, at) => keepsAll || near[at])].join("\n");
}

function splitLines(text: string): string[] {
  return text ? text.replace(/\r?\n$/, "").split(/\r?\n/) : [];
}

function replaceLines(removed: string[], added: string[]): string[] {
  return [...removed.map((line) => `-${line}`), ...added.map((line) => `+${line}`)];
}

/** An edit's diff. Prefers Claude Code's hunks, which have whole lines, to the old and new text in the arguments. */
export function readEditLines(args: Fields, result: Fields): string[] {
  const hunks = asList(result.structuredPatch).flatMap((hunk) => asList(hunk?.lines).map(asText));
  const wholeFiles = [result.originalFile, result.originalFileContents, args.content].map(asText);
  if (hunks.length > 0 && !wholeFiles.some((text) => SECRET_BOUNDARY.test(text))) return readHunk(hunks);
  const edits = asList(args.edits ?? args.ReplacementChunks).map(asFields);
  return (edits.length > 0 ? edits : [{ ...args, ...asFields(args.edit) }]).flatMap((edit) =>
    diffTexts(firstText(edit, OLD_KEYS) ?? "", firstText(edit, NEW_KEYS) ?? ""),
  );
}

/** A line diff in linear time, anchored on the lines that occur once on each side. */
function diffTexts(oldText: string, newText: string): string[] {
  const [before, now] = [splitLines(oldText), splitLines(newText)];
  // An interleaved diff could put a secret's closing line before some of its content, which the scrubber would miss.
  if (!oldText || SECRET_BOUNDARY.test(oldText) || SECRET_BOUNDARY.test(newText)) return replaceLines(before, now);
  const [inBefore, inNow] = [before, now].map((lines) => Map.groupBy(lines.keys(), (at) => lines[at]));
  const parts: string[][] = [];
  let [i, j] = [0, 0];
  before.forEach((line, at) => {
    const [match = -1, second] = inNow?.get(line) ?? [];
    if (match < j || second !== undefined || inBefore?.get(line)?.length !== 1) return;
    parts.push(diffMiddle(before.slice(i, at), now.slice(j, match)), [` ${line}`]);
    [i, j] = [at + 1, match + 1];
  });
  return parts.flat().concat(diffMiddle(before.slice(i), now.slice(j)));
}

/** Keeps the lines that both sides start and end with, and replaces all between. */
function diffMiddle(before: string[], now: string[]): string[] {
  const shorter = Math.min(before.length, now.length);
  let [head, tail] = [0, 0];
  while (head < shorter && before[head] === now[head]) head++;
  while (head + tail < shorter && before.at(-1 - tail) === now.at(-1 - tail)) tail++;
  const changed = replaceLines(before.slice(head, before.length - tail), now.slice(head, now.length - tail));
  const context = now.map((line) => ` ${line}`);
  return context.slice(0, head).concat(changed, context.slice(now.length - tail));
}

/** The content lines of a hunk. A header such as `@@ def main():` quotes the line above, and becomes context. */
function readHunk(lines: string[]): string[] {
  return lines.map((line) => line.replace(/^@@ (?!-\d)/, " ") || " ").filter((line) => /^[-+ ]/.test(line));
}

/** The files of a patch in Codex's `*** Begin Patch` form. A moved file is listed under both names. */
export function readPatch(patch: string): FileDiff[] {
  const diffs: FileDiff[] = [];
  for (const line of splitLines(patch)) {
    const path = /^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)/.exec(line)?.[1];
    if (path) diffs.push({ path: path.trim(), lines: [] });
    else diffs.at(-1)?.lines.push(line);
  }
  return diffs.map(({ path, lines }) => ({ path, lines: readHunk(lines) }));
}

/** The files of a patch that Codex has applied, which it records by path. */
export function readAppliedChanges(changes: Fields): FileDiff[] {
  return Object.entries(changes).flatMap(([path, value]) => {
    const { type, content, unified_diff, move_path } = asFields(value);
    const lines = splitLines(asText(type === "add" ? content : unified_diff));
    const diff = { path: asText(move_path) || path, lines: type === "add" ? replaceLines([], lines) : readHunk(lines) };
    return move_path ? [{ path, lines: [] }, diff] : [diff];
  });
}
