/** Cuts events into passages. Every prompt, reply, command and output is in one, and nothing is reworded. */
import type { Call, Event } from "../core/event.ts";
import type { Provenance } from "../core/memory.ts";
import { isOutput, slices } from "../core/slices.ts";
import { clip, oneLine } from "../core/text.ts";

/** Prose changes subject quickly. Output is matched by a line or two, which the excerpt then picks out. */
const PROSE_CHARS = 500;
const OUTPUT_CHARS = 1200;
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

function titleOf({ action, input, files, tool }: Call): string {
  if (action === "edit") return files.join(", ");
  if (action === "run") return input.slice(0, 1000).replace(/^cd \S+ *(?:&&|;)/, "");
  return action === "search" ? input.slice(0, 1000) : action === "other" ? tool : "";
}

function bodyOf({ call, text }: Event): string {
  if (!call) return text;
  // These answer with a receipt, or with the lines that the input already holds.
  const echoes = (call.action === "edit" || call.action === "plan") && !call.failed;
  return echoes ? call.input : `${call.input}\n${text}`;
}

export function passagesOf(event: Event): Passage[] {
  const { kind, call } = event;
  if (kind === "stop" || kind === "start" || kind === "end" || call?.action === "read") return [];
  const type = call?.action ?? kind;
  const title = call ? clip(oneLine(titleOf(call)), TITLE_CHARS) : "";
  const provenance = kind === "prompt" ? "user" : call ? "tool" : "agent";
  return slices(bodyOf(event), isOutput(type) ? OUTPUT_CHARS : PROSE_CHARS).map((text) => ({
    type,
    title,
    text,
    files: call?.files ?? [],
    provenance,
  }));
}
