/**
 * The digest: a compact, deterministic rendering of a turn. What was said stays almost whole, and tool calls share an
 * allowance. Captured text never starts a line, so a tool's output cannot pass for the user's words.
 */
import type { Event, EventKind } from "../../core/event.ts";
import { byteLength, clip, headAndTail, oneLine } from "../../core/text.ts";
import { type Detail, offerOf } from "./calls.ts";

/** By rank: details go in while the turn's calls, first lines included, take fewer bytes than this for each call. */
const CALL_BYTES = [400, 250, 200];
/** Added to each turn's allowance, so that a turn of one or two calls keeps its whole error. */
const TURN_BYTES = [600, 200, 0];
const EARLIER_PROMPT_CHARS = 300;

const SPEAKERS: Partial<Record<EventKind, [label: string, maxChars: number]>> = {
  prompt: ["user", 4000],
  reply: ["agent", 4000],
  report: ["subagent", 2500],
  notice: ["host", 1500],
  compact: ["earlier", 1000],
  stop: ["stopped", 200],
};

/** The lines of one event. The text is empty when the event adds nothing. */
export interface Entry {
  event: Event;
  text: string;
}

function spoken({ kind, agent, call, text }: Event): string {
  if (call?.action === "ask") return `user answered: ${oneLine(headAndTail(text || call.input, 1500))}`;
  if (call) return `subagent, on "${clip(oneLine(call.input), 160)}": ${oneLine(headAndTail(text, 2500))}`;
  const [label, maxChars] = SPEAKERS[agent && kind === "prompt" ? "notice" : kind] ?? [];
  return label && maxChars && text ? `${label}: ${oneLine(headAndTail(oneLine(text), maxChars))}` : "";
}

/** The details that fit. Each call has its first of a rank before any has its second, and no line is shown twice. */
function affordable(offers: { head: string; details: Detail[] }[]): Set<Detail> {
  const kept = new Set<Detail>();
  const seen = new Set<string>();
  let bytes = offers.reduce((sum, { head }) => sum + byteLength(head), 0);
  for (const [rank, perCall] of CALL_BYTES.entries()) {
    const allowance = perCall * offers.length + (TURN_BYTES[rank] ?? 0);
    const queue = offers.flatMap(({ details }) => [...details.filter((detail) => detail.rank === rank).entries()]);
    for (const [, detail] of queue.sort(([a], [b]) => a - b)) {
      const size = byteLength(detail.line) + 1;
      if (seen.has(detail.line) || bytes + size > allowance) continue;
      seen.add(detail.line);
      kept.add(detail);
      bytes += size;
    }
  }
  return kept;
}

/** Text cut in the middle to at most `maxBytes`. */
export function withinBytes(text: string, maxBytes: number): string {
  let kept = text;
  for (let chars = text.length; byteLength(kept) > maxBytes && chars > 64; ) {
    chars = Math.floor((chars * maxBytes) / byteLength(kept)) - 1;
    kept = headAndTail(text, Math.max(64, chars)).replace(/\n(\[… .* …\])\n/, " $1 ");
  }
  return kept;
}

/** An entry for each event, in the same order, none larger than `maxBytes`. */
export function digest(events: Event[], maxBytes: number): Entry[] {
  const offers = new Map(
    events.flatMap((event) => {
      const { call } = event;
      return call && call.action !== "ask" && call.action !== "delegate"
        ? [[event, offerOf(event, call)] as const]
        : [];
    }),
  );
  const kept = affordable([...offers.values()]);
  const read = new Set<string>();
  let previous = "";
  return events.map((event) => {
    const offer = offers.get(event);
    const head = offer?.head ?? spoken(event);
    const details = offer?.details.filter((detail) => kept.has(detail)).map(({ line }) => line) ?? [];
    const repeat = details.length === 0 && (head === previous || read.has(head));
    if (event.call?.action === "read") read.add(head);
    previous = head;
    const text = head && !repeat ? [`[${event.id}] ${head}`, ...details].join("\n") : "";
    return { event, text: withinBytes(text, maxBytes) };
  });
}

/** What stands before the rest of a turn whose start was sent earlier. */
export function continuation(prompt: Event | undefined): string {
  return `(The turn goes on${prompt ? `. The user had asked: ${clip(oneLine(prompt.text), EARLIER_PROMPT_CHARS)}` : ""})`;
}
