/**
 * The digest: a compact, deterministic rendering of events. Each offers pieces, and the most telling ones fill an
 * allowance. Captured text never starts a line, so a tool's output cannot pass for the user's words.
 */
import type { Event } from "../../core/event.ts";
import { byteLength, clip, oneLine } from "../../core/text.ts";
import { type Offer, offerCall, type Piece, PRIORITY } from "./calls.ts";

/** A digest has room for this much of what is offered, and for a share of the rest. */
const WHOLE_BYTES = 7000;
const SHARE_OF_REST = 0.5;
/** A shorter reply in the middle of a turn only announces the next call. */
const NARRATION_BYTES = 160;
/** Prose is offered in pieces of about two sentences. */
const PROSE_PIECE = /\S.{80,280}[.!?。](?=\s|$)|\S.{0,280}(?=\s|$)|\S{1,280}/gu;
/** For a line's number and its end. */
const LINE_BYTES = 6;

export interface Offered {
  event: Event;
  offer: Offer;
}

/** The lines of one event, without its number. */
export interface Entry {
  event: Event;
  text: string;
}

/** Prose is cut from the middle: the first pieces and the last two have `priority`, and the others the next ones. */
function offerProse(label: string, text: string, priority: number, first: number, most: number): Offer {
  const pieces = oneLine(text.replace(/\*\*|^[ |:-]{3,}$|^#{1,6} /gm, "")).match(PROSE_PIECE) ?? [];
  return pieces.flatMap((piece, index) => {
    const fromEnd = pieces.length - 1 - index;
    if (index >= most && fromEnd > 1) return [];
    const step = index < first || fromEnd === 0 ? 0 : index < 2 * first + 1 || fromEnd === 1 ? 1 : 2;
    const mark = index === 0 ? `${label}: ` : index > most && fromEnd === 1 ? "… " : "";
    return { priority: Math.min(priority + step, PRIORITY.lowest), text: mark + piece };
  });
}

function offerEvent(event: Event, isFinalReply: boolean, attended: boolean): Offer {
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
  return byteLength(text) < NARRATION_BYTES ? [] : offerProse("agent", text, PRIORITY.medium, 1, 5);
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

const measurePiece = ({ text }: Piece): number => byteLength(text) + LINE_BYTES;

/** The leading items whose sizes add up to at most `maxBytes`. */
export function takeWithin<Item>(items: Item[], measure: (item: Item) => number, maxBytes: number): Item[] {
  let bytes = 0;
  return items.filter((item) => {
    bytes += measure(item);
    return bytes <= maxBytes;
  });
}

/** The most bytes that a digest of these events takes. It grows more slowly than the work, to keep long sessions cheap. */
export function measureDigest(offered: Offered[]): number {
  let [all, essential] = [0, 0];
  for (const piece of offered.flatMap(({ offer }) => offer)) {
    all += measurePiece(piece);
    if (piece.priority === PRIORITY.essential) essential += measurePiece(piece);
  }
  return Math.min(all, Math.max(WHOLE_BYTES + SHARE_OF_REST * (all - WHOLE_BYTES), essential));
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
    const bytes = added.reduce((sum, each) => sum + measurePiece(each), 0);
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
