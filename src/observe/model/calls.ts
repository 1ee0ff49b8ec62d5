/** What a tool call offers to the digest: one line that always goes in, and details in order of worth. */
import type { Call, Event } from "../../core/event.ts";
import { clip, oneLine } from "../../core/text.ts";
import { errorLines, hasFailed, outputLines } from "../builtin/failure.ts";
import { stepsOf } from "../builtin/shell.ts";

const COMMAND_CHARS = 120;
const LOOK_CHARS = 70;
const LINE_CHARS = 160;
const SHORT_OUTPUT_CHARS = 240;
const REST_OF_COMMAND_CHARS = 480;
const NAMED_FILES = 8;

/** Errors and values, then how a command ended and what an edit began with, then more of either. */
export type Rank = 0 | 1 | 2;

export interface Detail {
  rank: Rank;
  /** With the mark that says what it is: `>` for output, `+` and `-` for a diff, `…` for more of the command. */
  line: string;
}

export interface Offer {
  head: string;
  /** In the order in which they are shown. */
  details: Detail[];
}

const NAMED_VALUE = /\b[A-Z][A-Z\d_]{2,40}=\S/;
/** A line that states one thing: `Version: 2.1`, an address, or git's line for a new commit. */
const VALUE =
  /^[\w. -]{2,40}(?:: +|=)(?=\S{0,80}\d)[^\s;{]+(?: \S+){0,2}$|https?:\/\/\S|^\[[^\]]{1,80} [\da-f]{7,12}\] /;
/** Output with no line breaks is judged in pieces. */
const PIECE = new RegExp(`\\S.{0,${LINE_CHARS - 1}}(?=\\s|$)|\\S{1,${LINE_CHARS}}`, "gu");
const COMMENT = /^[+-]\s*(?:\/\/|#|\/?\*|--) ?\w/;

/** The same for lines that differ only in their numbers and ids, as the lines of a log do. */
const shapeOf = (line: string): string => line.slice(0, LINE_CHARS).replace(/\w*\d\w*/g, "0");

/** The lines that no other line of the output resembles. */
function singular(lines: string[]): string[] {
  return [...Map.groupBy(lines, shapeOf).values()].flatMap((alike) => (alike.length <= 2 ? alike : []));
}

/** A wrapped error names its cause last. */
function ends(line: string, maxChars: number): string {
  return line.length <= maxChars ? line : `${clip(line, maxChars * 0.6)} ${line.slice(-maxChars * 0.4).toWellFormed()}`;
}

function detailsOf(lines: string[], ranked: string[][], mark: string): Detail[] {
  return [...new Set([...lines, ...ranked.flat()])].flatMap((line) => {
    const rank = ranked.findIndex((chosen) => chosen.includes(line)) as Rank | -1;
    return rank === -1 ? [] : [{ rank, line: mark + ends(oneLine(line), rank === 0 ? 2 * LINE_CHARS : LINE_CHARS) }];
  });
}

/** `shown` output is the text of files or pages, of which only what stands out is kept. */
function outputDetails(text: string, failed: boolean, shown: boolean): Detail[] {
  const lines = outputLines(text).flatMap((line) => (line.length > 2 * LINE_CHARS ? (line.match(PIECE) ?? []) : line));
  if (text.length <= SHORT_OUTPUT_CHARS) return detailsOf(lines, shown && !failed ? [[], lines] : [lines], "> ");
  const odd = singular(lines);
  const rare = odd.length <= lines.length / 5 ? odd : [];
  const values = odd.filter((line) => VALUE.test(line));
  const named = odd.filter((line) => NAMED_VALUE.test(line));
  const errors = failed ? errorLines(text) : [];
  const ranked = shown
    ? [[...errors.slice(0, 2), ...named.slice(0, 2)], rare.slice(0, 2)]
    : [
        [...errors.slice(0, 3), ...named.slice(0, 4), ...values.slice(0, 3), ...rare.slice(0, 2)],
        [...errors, ...lines.slice(-2)],
        [...named.slice(0, 12), ...values.slice(0, 8), ...odd.slice(0, 2)],
      ];
  return detailsOf(lines, ranked, "> ");
}

function ofRun(call: Call, text: string): Offer {
  const steps = stepsOf(call.input);
  const failed = hasFailed({ call, text }, steps);
  const looks = steps.length > 0 && steps.every(({ kind }) => kind === "look");
  const command = oneLine(call.input);
  const start = clip(command, looks && !failed ? LOOK_CHARS : COMMAND_CHARS);
  const rest = start === command || looks ? "" : clip(command.slice(start.length - 1).trim(), REST_OF_COMMAND_CHARS);
  const script = steps.some(({ kind }) => kind === "inline");
  const more: Detail[] = rest ? [{ rank: script ? 2 : 1, line: `… ${rest}` }] : [];
  return {
    head: `${failed ? "FAILED" : "ran"}: ${start}`,
    details: [...more, ...outputDetails(text, failed, looks)],
  };
}

/** The lines that an edit really changed: a host's old and new text repeat what surrounds the change. */
function editDetails(diff: string): Detail[] {
  const side = (mark: string): string[] =>
    diff.split("\n").flatMap((line) => (line.startsWith(mark) && /\w{2}/.test(line) ? line.slice(1).trim() : []));
  const [before, after] = [new Set(side("-")), new Set(side("+"))];
  const removed = [...before.difference(after)].slice(0, 1).map((line) => `- ${line}`);
  const added = [...after.difference(before)].map((line) => `+ ${line}`);
  const small = added.length <= 2 ? removed : [];
  const reasons = added.filter((line) => COMMENT.test(line));
  const ranked = [[], [...small, ...added.slice(0, 1)], [...removed, ...added.slice(0, 3), ...reasons.slice(0, 2)]];
  return detailsOf([...removed, ...added], ranked, "");
}

function ofPlan(plan: string): Offer {
  const items = outputLines(plan).filter((item) => /\p{L}{2}/u.test(item));
  const ranked = [[], items.filter((item) => item.startsWith("[ ]")), items].map((chosen) => chosen.slice(0, 20));
  return { head: items.length > 0 ? "plan:" : "", details: detailsOf(items, ranked, "… ") };
}

export function offerOf({ text }: Event, call: Call): Offer {
  if (call.action === "run") return ofRun(call, text);
  const failed = hasFailed({ call, text });
  const head = (verb: string, what: string): string => `${failed ? "FAILED " : ""}${verb}: ${oneLine(what)}`;
  const files = call.files.slice(0, NAMED_FILES).join(", ");
  const errors = failed ? outputDetails(text, true, true) : [];
  if (call.action === "read") return { head: head("read", files), details: errors };
  if (call.action === "edit") return { head: head("edit", files), details: failed ? errors : editDetails(call.input) };
  if (call.action === "plan") return ofPlan(call.input);
  const searched = call.action === "search";
  return {
    head: head(searched ? "search" : `tool ${oneLine(call.tool)}`, clip(call.input, COMMAND_CHARS)),
    details: outputDetails(text, failed, searched),
  };
}
