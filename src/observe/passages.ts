/** Cuts events into passages. Every prompt, reply, command and output is in one, and nothing is reworded. */
import type { Call, Event } from "../core/event.ts";
import type { Provenance } from "../core/memory.ts";
import { isOutput } from "../core/memory.ts";
import { slices } from "../core/slices.ts";
import { clip, digestOf, oneLine } from "../core/text.ts";
import type { Db } from "../store/database.ts";
import { saveMemory } from "../store/save.ts";
import { type StoredEvent, shareText, type TurnRow } from "../store/turns.ts";
import { BUILTIN, ofTurn } from "./memories.ts";

/** Prose changes subject quickly. Output is matched by a line or two, which the excerpt then picks out. */
const PROSE_CHARS = 500;
const OUTPUT_CHARS = 1200;
const LEAD_CHARS = 160;
const TITLE_CHARS = 80;

/** A short verbatim slice of an event. */
export interface Passage {
  type: string;
  /** What the slice came from, when it cannot be told from the slice: the command, the pattern or the files. */
  title: string;
  text: string;
  files: string[];
  provenance: Provenance;
}

function describeCall({ action, input, files, tool }: Call): string {
  if (action === "edit") return files.join(", ");
  if (action === "run") return input.slice(0, 1000).replace(/^cd \S+ *(?:&&|;)/, "");
  return action === "search" ? input.slice(0, 1000) : action === "other" ? tool : "";
}

function searchableText({ call, text }: Event): string {
  if (!call) return text;
  // These answer with a receipt, or with the lines that the input already holds.
  const echoes = (call.action === "edit" || call.action === "plan") && !call.failed;
  return echoes ? call.input : `${call.input}\n${text}`;
}

/** A heading, or a line that ends in a colon, moves from the end of a slice to the start of what it introduces. */
function sliceProse(text: string): string[] {
  let [from, to] = [0, 0];
  return slices(text, PROSE_CHARS).map((slice, index, all) => {
    to = text.indexOf(slice, to) + slice.length;
    const last = slice.slice(slice.lastIndexOf("\n") + 1);
    const movable = last !== slice && index < all.length - 1 && last.length <= LEAD_CHARS;
    const start = from;
    from = movable && /^#+ |:\**$|^\*\*.*\*\*$/.test(last) ? to - last.length : to;
    return text.slice(start, from).trim();
  });
}

export function passagesOf(event: Event): Passage[] {
  const { kind, call } = event;
  if (kind === "stop" || kind === "start" || kind === "end" || call?.action === "read") return [];
  const type = call?.action ?? kind;
  const title = call ? clip(oneLine(describeCall(call)), TITLE_CHARS) : "";
  const provenance = kind === "prompt" ? "user" : call ? "tool" : "agent";
  return (isOutput(type) ? slices(searchableText(event), OUTPUT_CHARS) : sliceProse(searchableText(event))).map(
    (text) => ({
      type,
      title,
      text,
      files: call?.files ?? [],
      provenance,
    }),
  );
}

/** Stores the passages of an event, which then drops its own copy of their text. */
export function savePassages(db: Db, turn: TurnRow, event: StoredEvent): void {
  const common = { ...ofTurn(turn), time: event.time, observer: BUILTIN, evidence: [event.id] };
  const ids = passagesOf(event).flatMap(
    (passage, index) =>
      saveMemory(db, { ...common, ...passage, kind: "passage", gid: digestOf(event.key, String(index)) }) ?? [],
  );
  shareText(db, event, ids);
}
