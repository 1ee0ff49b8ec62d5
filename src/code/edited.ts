/** Which symbols a diff touched. The diff has no line numbers, and the file may have been edited or formatted since. */
import { type CodeSymbol, findCommentStart } from "./symbol.ts";

const CONTEXT_LINES = 2;
/** Text that occurs more often than this says nothing about where the edit was. */
const MAX_PLACES = 10;
/** A shorter line, such as `return;`, is found all over a file. */
const MIN_DISTINCT_CHARS = 8;

type Range = [first: number, last: number];

/** A run of added and removed lines, and the context lines before and after it, without their formatting. */
interface Change extends Record<"before" | "added" | "removed" | "after", string[]> {
  /** Part of the diff was cut out just before this change. */
  afterCut: boolean;
}

/** A line without the characters that a formatter may have changed since. */
const withoutFormatting = (text: string): string => text.replace(/[\s(),;'"\\]+/g, "");
const countIndent = (line = ""): number => line.search(/\S/);

/** The changes to one file. A diff has `*** path` before each file, and a line with no mark where it was cut. */
function parseChanges(diff: string, path: string): Change[] {
  const sections = diff.split(/^(?=\*\*\* )/m).map((section) => section.split("\n"));
  const lines = sections.flatMap(([header, ...rest]) => (header === `*** ${path}` ? rest : []));
  const changes: Change[] = [];
  let [context, cut] = [[] as string[], false];
  let open: Change | undefined;
  for (const line of lines.filter(Boolean)) {
    const [mark, text] = [line[0], line.slice(1)];
    if (mark === "+" || mark === "-") {
      if (!open) changes.push({ before: context, added: [], removed: [], after: [], afterCut: cut });
      [open, context, cut] = [changes.at(-1), [], false];
      open?.[mark === "+" ? "added" : "removed"].push(text);
    } else if (mark === " ") {
      const after = cut ? undefined : changes.at(-1)?.after;
      if (after && after.length < CONTEXT_LINES) after.push(withoutFormatting(text));
      [open, context] = [undefined, [...context, withoutFormatting(text)].slice(-CONTEXT_LINES)];
    } else [open, context, cut] = [undefined, [], true];
  }
  return changes;
}

/** Returns a function that finds text in a file, ignoring formatting. It gives ranges of lines, counted from 0. */
function makeTextFinder(lines: string[]): (before: string, text: string, after: string) => Range[] {
  const squeezed = lines.map(withoutFormatting);
  const whole = squeezed.join("");
  const lineAt = new Uint32Array(whole.length + 1).fill(lines.length);
  let offset = 0;
  for (const [i, line] of squeezed.entries()) {
    lineAt.fill(i, offset, offset + line.length);
    offset += line.length;
  }
  return (before, text, after) => {
    const needle = before + text + after;
    const places: Range[] = [];
    for (let at = needle ? whole.indexOf(needle) : -1; at >= 0; at = whole.indexOf(needle, at + needle.length)) {
      // For a pure removal, `text` is empty, and these are the lines after and before the gap.
      places.push([lineAt[at + before.length] ?? 0, lineAt[at + before.length + text.length - 1] ?? 0]);
      if (places.length > MAX_PLACES) return [];
    }
    return places;
  };
}

function locateChange(change: Change, find: ReturnType<typeof makeTextFinder>): Range[] {
  const added = change.added.map(withoutFormatting);
  // Tries the context on both sides, then on one side, then none.
  for (const lead of [change.before.join(""), ""])
    for (const trail of [change.after.join(""), ""]) {
      const places = find(lead, added.join(""), trail);
      if (places.length > 0) return places;
    }
  // A later edit or the scrubber rewrote part of the change, so look for its lines one by one.
  const lines = added.filter((line) => line.length >= MIN_DISTINCT_CHARS);
  return lines.map((line) => find("", line, "")).flatMap((places) => (places.length === 1 ? places : []));
}

/** Returns a function from a diff to the innermost symbols of `text` that hold its changes to `path`. */
export function makeEditFinder<T extends CodeSymbol>(path: string, text: string, symbols: T[]): (diff: string) => T[] {
  const lines = text.split("\n");
  const find = makeTextFinder(lines);
  // For each line, the symbols that hold it, innermost first.
  const holders: T[][] = lines.map(() => []);
  for (const symbol of symbols) {
    for (let line = findCommentStart(lines, symbol) - 1; line < symbol.endLine; line++) holders[line]?.unshift(symbol);
  }

  const findInnermost = ([first, last]: Range): T[] =>
    holders.slice(first, last + 1).flatMap((own, i) => {
      const sameLine = own.filter((symbol) => symbol.depth === own[0]?.depth);
      return withoutFormatting(lines[first + i] ?? "") ? sameLine : [];
    });

  /** The symbol that lines were removed from: one around the gap, or the one above if they were indented under it. */
  const findShortened = ([next, previous]: Range, removed: string[]): T[] => {
    const indent = countIndent(removed.find((line) => line.trim()));
    const lost = (symbol: T): boolean => symbol.endLine > next || countIndent(lines[symbol.line - 1]) < indent;
    return indent < 0 ? [] : (holders[previous]?.filter(lost).slice(0, 1) ?? []);
  };

  return (diff) => {
    const edited = new Set<T>();
    let reached = 0;
    for (const change of parseChanges(diff, path)) {
      const places = locateChange(change, find);
      const adds = change.added.some(withoutFormatting);
      const found = places.flatMap((place) => (adds ? findInnermost(place) : findShortened(place, change.removed)));
      // What was cut out of a long diff lies between the changes on either side.
      const skipped = change.afterCut && places[0] ? findInnermost([reached, places[0][0]]) : [];
      for (const symbol of [...skipped, ...found]) edited.add(symbol);
      reached = places.at(-1)?.[1] ?? reached;
    }
    return [...edited];
  };
}

/**
 * Follows lines back through diffs, which must be given newest first. The function returned says whether a diff changed
 * them, and from then on also follows the lines that it replaced.
 */
export function traceLines(lines: string[], paths: string[]): (diff: string) => boolean {
  const followed = new Set(lines.map(withoutFormatting));
  const isFollowed = (line: string): boolean => line.length >= MIN_DISTINCT_CHARS && followed.has(line);
  return (diff) => {
    const changes = paths.flatMap((path) => parseChanges(diff, path));
    const own = changes.filter(({ before, added, removed, after }) => {
      const isInside = before.some(isFollowed) && after.some(isFollowed);
      return isInside || [...added, ...removed].map(withoutFormatting).some(isFollowed);
    });
    // A change much larger than the followed lines also replaced unrelated code, which is not followed.
    for (const { added, removed } of own)
      if (added.length <= 2 * lines.length) for (const line of removed) followed.add(withoutFormatting(line));
    return own.length > 0;
  };
}
