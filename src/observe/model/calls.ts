/** What a tool call offers to the digest: a first line, and details, each with a priority. */
import type { Call, Event } from "../../core/event.ts";
import { clip, oneLine } from "../../core/text.ts";
import { errorLines, hasFailed, outputLines } from "../builtin/failure.ts";
import { readSteps } from "../builtin/steps.ts";

const COMMAND_CHARS = 130;
const LINE_CHARS = 160;
const SHORT_OUTPUT_CHARS = 240;
const NAMED_FILES = 8;
const PLAN_ITEMS = 12;

/** The digest is filled in this order. What is `essential` always goes in, and what is `never` only with a detail. */
export const PRIORITY = { essential: 0, high: 1, medium: 2, low: 3, lowest: 4, never: 5 };

export interface Piece {
  priority: number;
  /** A detail starts with a mark: `>` for output, `+` and `-` for a diff, `…` for more of the call. */
  text: string;
}

/** The first piece names the event, and goes in whenever one of the others does. */
export type Offer = Piece[];

const NAMED_VALUE = /\b[A-Z][A-Z\d_]{2,40}=\S/;
/** A line that states one thing: `Version: 2.1`, an address, or git's line for a new commit. */
const VALUE =
  /^[\w. -]{2,40}(?:: +|=)(?=\S{0,80}\d)[^\s;{]+(?: \S+){0,2}$|https?:\/\/\S|^\[[^\]]{1,80} [\da-f]{7,12}\] /;
/** The lines of `git status` and `git log` that tell whether earlier work has been committed, pushed or merged. */
const GIT_STATE = /^(?:Your branch |nothing to commit|## \S+\.\.\.|[\da-f]{7,12} \S)/;
/** Output with no line breaks is judged in slices. */
const SLICE = new RegExp(`\\S.{0,${LINE_CHARS - 1}}(?=\\s|$)|\\S{1,${LINE_CHARS}}`, "gu");

/** The lines that no other line resembles. Lines of a log differ only in their numbers and ids. */
function findUnusual(lines: string[]): string[] {
  const alike = Map.groupBy(lines, (line) => line.slice(0, LINE_CHARS).replace(/\w*\d\w*/g, "0"));
  return [...alike.values()].flatMap((group) => (group.length <= 2 ? group : []));
}

/** Keeps the end too, because a wrapped error names its cause last. */
function shorten(line: string, maxChars: number): string {
  return line.length <= maxChars ? line : `${clip(line, maxChars * 0.6)} ${line.slice(-maxChars * 0.4).toWellFormed()}`;
}

/** The chosen lines in the order of `lines`. The first group has priority `from`, and each further one the next. */
function toDetails(lines: string[], groups: string[][], from: number, mark: string): Piece[] {
  return [...new Set([...lines, ...groups.flat()])].flatMap((line) => {
    const index = groups.findIndex((group) => group.includes(line));
    return index < 0 || !/[\p{L}\d]/u.test(line)
      ? []
      : { priority: from + index, text: mark + shorten(oneLine(line), 1.5 * LINE_CHARS) };
  });
}

/** A call that only `looks` shows files or pages, of which nothing but a named value is kept. */
function offerOutput(output: string, failed: boolean, looks: boolean): Piece[] {
  const lines = outputLines(output).flatMap((line) =>
    line.length > 2 * LINE_CHARS ? (line.match(SLICE) ?? []) : line,
  );
  const unusual = findUnusual(lines);
  const named = unusual.filter((line) => NAMED_VALUE.test(line)).slice(0, 4);
  if (looks && !failed) return toDetails(lines, [named.slice(0, 2)], PRIORITY.low, "> ");
  const errors = failed ? [...errorLines(output), ...lines.slice(-1)] : [];
  const values = unusual.filter((line) => VALUE.test(line)).slice(0, 3);
  const rare = unusual.length <= lines.length / 5 ? unusual.slice(0, 2) : [];
  const short = output.length <= SHORT_OUTPUT_CHARS ? lines : [];
  const groups = [
    [...errors.slice(0, 1), ...named.slice(0, 1)],
    [...errors.slice(0, 2), ...named, ...values.slice(0, 1)],
    [...values, ...rare, ...short],
    [...errors, ...lines.slice(-1)],
  ];
  return toDetails(lines, groups, PRIORITY.high, "> ");
}

function offerCommand(event: Event, input: string): Offer {
  const kinds = readSteps(input).map(({ kind }) => kind);
  const failed = hasFailed(event);
  const looks = kinds.includes("look") && kinds.every((kind) => kind === "look" || kind === "print");
  const priority = looks ? PRIORITY.never : kinds.includes("inline") ? PRIORITY.lowest : PRIORITY.low;
  const head = { priority, text: `${failed ? "FAILED" : "ran"}: ${clip(oneLine(input), COMMAND_CHARS)}` };
  const state = /\bgit\b/.test(input) ? outputLines(event.text).filter((line) => GIT_STATE.test(line)) : [];
  const shown = toDetails([], [state.slice(0, 2), state.slice(0, 6)], PRIORITY.medium, "> ");
  return [head, ...shown, ...offerOutput(event.text, failed, looks)];
}

/** The first line that an edit really changed: a host's old and new text repeat what surrounds the change. */
function offerDiff(diff: string): Piece[] {
  const side = (mark: string): Set<string> =>
    new Set(diff.split("\n").flatMap((line) => (line[0] === mark && /\w{2}/.test(line) ? line.slice(1).trim() : [])));
  const [removed, added] = [side("-").difference(side("+")), side("+").difference(side("-"))];
  const first = (lines: Set<string>, mark: string): string[] => [...lines].slice(0, 1).map((line) => mark + line);
  return toDetails([], [added.size > 2 ? [] : [...first(removed, "- "), ...first(added, "+ ")]], PRIORITY.lowest, "");
}

function offerPlan(plan: string): Offer {
  const items = outputLines(plan).filter((item) => /\p{L}{2}/u.test(item));
  const open = items.filter((item) => !item.startsWith("[x]"));
  const groups = [open.slice(0, PLAN_ITEMS / 2), open.slice(0, PLAN_ITEMS), items.slice(0, 2 * PLAN_ITEMS)];
  return [{ priority: PRIORITY.never, text: "plan:" }, ...toDetails(items, groups, PRIORITY.high, "… ")];
}

export function offerCall(event: Event, { action, input, files, tool }: Call): Offer {
  if (action === "run") return offerCommand(event, input);
  if (action === "plan") return offerPlan(input);
  const failed = hasFailed(event);
  const looks = action === "read" || action === "search";
  const what = action === "read" || action === "edit" ? files.slice(0, NAMED_FILES).join(", ") : input;
  const text = `${failed ? "FAILED " : ""}${action === "other" ? `tool ${tool}` : action}: ${what}`;
  const head = { priority: looks ? PRIORITY.never : PRIORITY.low, text: clip(oneLine(text), 1.5 * COMMAND_CHARS) };
  if (action === "edit" && !failed) return [head, ...offerDiff(input)];
  // A read or an edit that fails is nearly always the agent's slip, and says nothing of the project.
  return action === "other" || !failed ? [head, ...offerOutput(event.text, failed, looks)] : [];
}
