/** What every transcript parser shares: where and when a row happened, and calls that wait for their results. */

import { basename } from "node:path";
import type { Draft, EventKind } from "../../core/event.ts";
import { readPrompt } from "../prompts.ts";
import { type RawCall, toolCall } from "../tools.ts";

export type Known = { session: string; cwd: string };

/** The fields that a row gives to every event made from it. */
export type RowPlace = Omit<Draft, "kind" | "text" | "call" | "ref">;

/** The tool name of a command that the user ran from the prompt line. */
export const USER_SHELL = "user_shell";

/** The text of the `stop` that ends an interrupted turn. */
export const INTERRUPTED = "interrupted";

/** Reasons for which a call gives no event. */
export const NO_RESULT = "call with no result";
export const WAITING = "call that only waits";

/** Stands in for a folder that a transcript does not name. It never exists, so its project is known by name only. */
export function unknownFolder(name: string): string {
  return `/unknown-folder/${name}`;
}

/** How many calls or agents a parser keeps in mind at once. Hosts run a few dozen side by side. */
const MAX_OPEN = 1000;

const YEAR_2000_MS = 946_684_800_000;
const YEAR_2200_MS = 7_258_118_400_000;

/** Milliseconds from an ISO date (UTC unless it names a zone), or from seconds to nanoseconds since 1970. */
export function parseTime(value: unknown): number | undefined {
  if (typeof value !== "string" && typeof value !== "number") return undefined;
  const count = Number(value);
  const times = Number.isNaN(count)
    ? [
        Date.parse(
          String(value)
            .trim()
            .replace(/^(\d{4}-\d\d-\d\d)[T ](\d\d:[\d:.]+)$/i, "$1T$2Z"),
        ),
      ]
    : [count * 1000, count, count / 1000, count / 1e6];
  const time = times.find((ms) => ms >= YEAR_2000_MS && ms < YEAR_2200_MS);
  return time && Math.round(time);
}

/** The place before any row is read. Hosts put the session's id, and some its start, in the file's name. */
export function firstPlace(host: string, path: string, known?: Known): RowPlace {
  const name = basename(path).replace(/\.jsonl?(?:\.gz|\.zst)?$/, "");
  const started = /(\d{4}-\d\d-\d\d)T(\d\d)-(\d\d)-(\d\d)/.exec(name);
  return {
    host,
    session: known?.session || (/[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}$/.exec(name)?.[0] ?? name),
    cwd: known?.cwd ?? "",
    time:
      parseTime(started && `${started[1]}T${started.slice(2).join(":")}`) ??
      parseTime(Bun.file(path).lastModified) ??
      Date.now(),
    transcript: path,
  };
}

/** An event that is its text, or none when there is no text. */
export function said(place: RowPlace, kind: EventKind, text: string): Draft[] {
  return text.trim() ? [{ ...place, kind, text: text.trim() }] : [];
}

/** The user's words or the host's notice, or none when the text is neither. */
export function prompted(place: RowPlace, text: string, ref?: string): Draft[] {
  const prompt = readPrompt(text);
  return prompt.text ? [{ ...place, ...prompt, ref }] : [];
}

/** Says that the user took back the latest turns. */
export function undone(place: RowPlace, turns: number): Draft[] {
  return turns >= 1 ? [{ ...place, kind: "stop", text: "", undoneTurns: turns }] : [];
}

export function called(place: RowPlace, raw: RawCall, ref: string): Draft {
  return { ...place, kind: "tool", ...toolCall(raw), ref: ref || undefined };
}

/** Adds an entry, forgetting the oldest when there are too many. */
export function hold<T>(open: Map<string, T>, key: string, value: T): void {
  open.set(key, value);
  if (open.size > MAX_OPEN) open.delete(open.keys().next().value ?? key);
}

export function take<T>(open: Map<string, T>, key: string): T | undefined {
  const value = open.get(key);
  open.delete(key);
  return value;
}

export interface OpenCall {
  place: RowPlace;
  tool: string;
  input: unknown;
}

/**
 * A command whose end the file does not hold. It has a ref of its own, so that it cannot keep out the result when the
 * file grows. Any other call without a result may never have happened, and gives nothing.
 */
export function unfinished(id: string, { place, tool, input }: OpenCall, output: string = ""): Draft[] {
  const draft = called(place, { tool, input, output, failed: null }, `${id}/unfinished`);
  return draft.call?.action === "run" ? [draft] : [];
}

/** Gives up on every call that still waits. */
export function abandon(calls: Map<string, OpenCall>, skipped: string[]): Draft[] {
  const drafts = [...calls].flatMap(([id, call]) => unfinished(id, call));
  for (let lost = drafts.length; lost < calls.size; lost++) skipped.push(NO_RESULT);
  calls.clear();
  return drafts;
}
