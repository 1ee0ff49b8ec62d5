/**
 * The digest: the shortened log that a model is sent. Each event offers pieces of text with priorities, and the best are
 * taken until the room is full. Captured text never starts a line, so a tool's output cannot pass for the user's words.
 */
import type { Call, Event } from "../../core/event.ts";
import { clip, oneLine, takeWithin } from "../../core/text.ts";
import { errorLines, hasFailed, splitOutput } from "../builtin/failure.ts";
import { readSteps } from "../builtin/steps.ts";
import type { Image } from "./providers/provider.ts";

/** A digest has room for the first `UNCUT_BYTES` of what is offered, and for a share of the rest. */
const UNCUT_BYTES = 7000;
const SHARE_OF_REST = 0.5;
/** A reply in mid-turn that is shorter than this only announces the next call, and is left out. */
const NARRATION_BYTES = 160;
/** Prose is offered in pieces of about two sentences. */
const PROSE_PIECE = /\S.{80,280}[.!?。](?=\s|$)|\S.{0,280}(?=\s|$)|\S{1,280}/gu;
/** What each line of the digest costs besides its text: its number and its line break. */
const LINE_BYTES = 6;
const COMMAND_CHARS = 130;
const LINE_CHARS = 160;
const SHORT_OUTPUT_CHARS = 240;
const NAMED_FILES = 8;
const PLAN_ITEMS = 12;

const NAMED_VALUE = /\b[A-Z][A-Z\d_]{2,40}=\S/;
/** A line that states one thing: `Version: 2.1`, an address, or git's line for a new commit. */
const VALUE =
  /^[\w. -]{2,40}(?:: +|=)(?=\S{0,80}\d)[^\s;{]+(?: \S+){0,2}$|https?:\/\/\S|^\[[^\]]{1,80} [\da-f]{7,12}\] /;
/** The lines of `git status` and `git log` that tell whether earlier work has been committed, pushed or merged. */
const GIT_STATE = /^(?:Your branch |nothing to commit|## \S+\.\.\.|[\da-f]{7,12} \S)/;
/** Output with no line breaks is judged in slices. */
const SLICE = new RegExp(`\\S.{0,${LINE_CHARS - 1}}(?=\\s|$)|\\S{1,${LINE_CHARS}}`, "gu");

/** Pieces are taken in this order. `essential` ones always fit, and a `never` one only heads another of its event. */
const PRIORITY = { essential: 0, high: 1, medium: 2, low: 3, lowest: 4, never: 5 };

/** A detail of a call starts with a mark: `>` for output, `+` and `-` for a diff, `…` for more of the call. */
type Piece = { priority: number; text: string };
/** The pieces of an event that the digest may take. The first names the event, and goes in whenever another does. */
export type Offered = { event: Event; offer: Piece[] };
/** What the log says of one event, without its number. A screenshot has an entry of its own. */
export type Entry = { event: Event; text: string; image?: Image };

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
    if (index < 0 || !/[\p{L}\d]/u.test(line)) return [];
    return { priority: from + index, text: mark + shorten(oneLine(line), 1.5 * LINE_CHARS) };
  });
}

/** Of a call that only reads files or pages, nothing is offered but lines such as `NAME=value`. */
function offerOutput(output: string, failed: boolean, onlyReads: boolean): Piece[] {
  const slice = (line: string): string[] => (line.length > 2 * LINE_CHARS ? (line.match(SLICE) ?? []) : [line]);
  const lines = splitOutput(output).flatMap(slice);
  const unusual = findUnusual(lines);
  const named = unusual.filter((line) => NAMED_VALUE.test(line)).slice(0, 4);
  if (onlyReads && !failed) return toDetails(lines, [named.slice(0, 2)], PRIORITY.low, "> ");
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

function offerCommand(event: Event, input: string): Piece[] {
  const kinds = readSteps(input).map(({ kind }) => kind);
  const failed = hasFailed(event);
  const onlyReads = kinds.includes("look") && kinds.every((kind) => kind === "look" || kind === "print");
  const usual = kinds.includes("inline") ? PRIORITY.lowest : PRIORITY.low;
  const priority = onlyReads ? PRIORITY.never : usual;
  const head = { priority, text: `${failed ? "FAILED" : "ran"}: ${clip(oneLine(input), COMMAND_CHARS)}` };
  const state = /\bgit\b/.test(input) ? splitOutput(event.text).filter((line) => GIT_STATE.test(line)) : [];
  const shown = toDetails([], [state.slice(0, 2), state.slice(0, 6)], PRIORITY.medium, "> ");
  return [head, ...shown, ...offerOutput(event.text, failed, onlyReads)];
}

/** The first line that an edit really changed: a host's old and new text repeat what surrounds the change. */
function offerDiff(diff: string): Piece[] {
  const side = (mark: string): Set<string> =>
    new Set(diff.split("\n").flatMap((line) => (line[0] === mark && /\w{2}/.test(line) ? line.slice(1).trim() : [])));
  const [removed, added] = [side("-").difference(side("+")), side("+").difference(side("-"))];
  const first = (lines: Set<string>, mark: string): string[] => [...lines].slice(0, 1).map((line) => mark + line);
  return toDetails([], [added.size > 2 ? [] : [...first(removed, "- "), ...first(added, "+ ")]], PRIORITY.lowest, "");
}

function offerPlan(plan: string): Piece[] {
  const items = splitOutput(plan).filter((item) => /\p{L}{2}/u.test(item));
  const open = items.filter((item) => !item.startsWith("[x]"));
  const groups = [open.slice(0, PLAN_ITEMS / 2), open.slice(0, PLAN_ITEMS), items.slice(0, 2 * PLAN_ITEMS)];
  return [{ priority: PRIORITY.never, text: "plan:" }, ...toDetails(items, groups, PRIORITY.high, "… ")];
}

function offerCall(event: Event, { action, input, files, tool }: Call): Piece[] {
  if (action === "run") return offerCommand(event, input);
  if (action === "plan") return offerPlan(input);
  const failed = hasFailed(event);
  const onlyReads = action === "read" || action === "search";
  const what = action === "read" || action === "edit" ? files.slice(0, NAMED_FILES).join(", ") : input;
  const text = `${failed ? "FAILED " : ""}${action === "other" ? `tool ${tool}` : action}: ${what}`;
  const head = { priority: onlyReads ? PRIORITY.never : PRIORITY.low, text: clip(oneLine(text), 1.5 * COMMAND_CHARS) };
  if (action === "edit" && !failed) return [head, ...offerDiff(input)];
  // A read or an edit that fails is nearly always the agent's slip, and says nothing of the project.
  return action === "other" || !failed ? [head, ...offerOutput(event.text, failed, onlyReads)] : [];
}

/** Prose is cut from the middle. The `first` pieces and the last have `priority`; after `most`, only the last two stay. */
function offerProse(label: string, text: string, priority: number, first: number, most: number): Piece[] {
  const pieces = oneLine(text.replace(/\*\*|^[ |:-]{3,}$|^#{1,6} /gm, "")).match(PROSE_PIECE) ?? [];
  return pieces.flatMap((piece, index) => {
    const fromEnd = pieces.length - 1 - index;
    if (index >= most && fromEnd > 1) return [];
    const step = Math.min(fromEnd, Number(index >= first) + Number(index > 2 * first));
    const gap = index > most && fromEnd === 1 ? "… " : "";
    return { priority: Math.min(priority + step, PRIORITY.lowest), text: (index === 0 ? `${label}: ` : gap) + piece };
  });
}

function offerEvent(event: Event, isFinalReply: boolean, attended: boolean): Piece[] {
  const { kind, agent, call, text } = event;
  if (call?.action === "ask") return offerProse("user answered", text || call.input, PRIORITY.essential, 2, 5);
  if (call?.action === "delegate" || kind === "report") return offerProse("subagent", text, PRIORITY.low, 1, 3);
  if (call) return offerCall(event, call);
  if (kind === "prompt" && !agent) return offerProse(attended ? "user" : "script", text, PRIORITY.essential, 6, 16);
  if (kind === "stop") return offerProse("stopped", clip(text, 200), PRIORITY.essential, 1, 1);
  if (kind === "compact") return offerProse("earlier", text, PRIORITY.low, 1, 3);
  if (kind === "prompt" || kind === "notice") return offerProse("pasted or automatic", text, PRIORITY.medium, 1, 4);
  if (kind !== "reply") return [];
  if (isFinalReply) return offerProse("agent", text, PRIORITY.essential, 1, 14);
  return Buffer.byteLength(text) < NARRATION_BYTES ? [] : offerProse("agent", text, PRIORITY.medium, 1, 5);
}

/** What each of a turn's events offers, with no more than `maxBytes` for one event. */
export function offerTurn(events: Event[], attended: boolean, maxBytes: number): Offered[] {
  const final = events.findLast(({ kind, agent }) => kind === "reply" && !agent);
  return events.map((event) => {
    const pieces = offerEvent(event, event === final, attended);
    const offer = takeWithin(pieces, measurePiece, maxBytes);
    return { event, offer: offer.some(({ priority }) => priority < PRIORITY.never) ? offer : [] };
  });
}

const measurePiece = ({ text }: Piece): number => Buffer.byteLength(text) + LINE_BYTES;
const measurePieces = (pieces: Piece[]): number => pieces.reduce((sum, piece) => sum + measurePiece(piece), 0);

/** The most bytes that a digest of these events takes. It grows more slowly than the work, to keep long sessions cheap. */
export function measureDigest(offered: Offered[]): number {
  const pieces = offered.flatMap(({ offer }) => offer);
  const all = measurePieces(pieces);
  const essential = measurePieces(pieces.filter(({ priority }) => priority === PRIORITY.essential));
  return Math.min(all, Math.max(UNCUT_BYTES + SHARE_OF_REST * (all - UNCUT_BYTES), essential));
}

/** Within a priority, each event has its first piece before any has its second, and later events go first. */
function choosePieces(offered: Offered[]): Set<Piece> {
  const queue = offered.toReversed().flatMap(({ offer }) => {
    const groups = Map.groupBy(offer, ({ priority }) => priority).values();
    return [...groups].flatMap((group) => group.map((piece, place) => ({ piece, place, head: offer[0] as Piece })));
  });
  queue.sort((a, b) => a.piece.priority - b.piece.priority || a.place - b.place);
  const [chosen, seen] = [new Set<Piece>(), new Set<string>()];
  let room = measureDigest(offered);
  for (const { piece, head } of queue) {
    const added = [...new Set([head, piece])].filter((each) => !chosen.has(each));
    const bytes = measurePieces(added);
    const repeated = seen.has(piece.text) && piece.priority > PRIORITY.essential;
    if (piece.priority === PRIORITY.never || repeated || bytes > room) continue;
    for (const each of added) chosen.add(each);
    seen.add(piece.text);
    room -= bytes;
  }
  return chosen;
}

/** An entry for each event that has something to tell, in order. */
export function digest(offered: Offered[]): Entry[] {
  const chosen = choosePieces(offered);
  return offered.flatMap(({ event, offer }) => {
    const isProse = !event.call || event.call.action === "ask" || event.call.action === "delegate";
    const parts = offer.flatMap((piece, index) => {
      if (chosen.has(piece)) return piece.text;
      return isProse && chosen.has(offer[index - 1] as Piece) ? "…" : [];
    });
    return parts.length > 0 ? { event, text: parts.join(isProse ? " " : "\n") } : [];
  });
}
