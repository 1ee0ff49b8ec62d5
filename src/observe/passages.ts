/** Cuts events into passages. Every prompt, reply, command and output is in one, and nothing is reworded. */
import type { Call, Event } from "../core/event.ts";
import type { Provenance } from "../core/memory.ts";
import { isOutput } from "../core/memory.ts";
import { slices } from "../core/slices.ts";
import { clip, oneLine } from "../core/text.ts";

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

/** A heading, or a line that ends in a colon, moves from the end of a slice to the start of what it introduces. */
function proseSlices(text: string): string[] {
  let lead = "";
  return slices(text, PROSE_CHARS).map((slice, index, all) => {
    const whole = lead ? `${lead}\n${slice}` : slice;
    const at = slice.lastIndexOf("\n");
    const last = slice.slice(at + 1);
    const leads = at > 0 && index < all.length - 1 && last.length <= LEAD_CHARS && /^#+ |:\**$|^\*\*.*\*\*$/.test(last);
    lead = leads ? last : "";
    return whole.slice(0, whole.length - lead.length).trimEnd();
  });
}

export function passagesOf(event: Event): Passage[] {
  const { kind, call } = event;
  if (kind === "stop" || kind === "start" || kind === "end" || call?.action === "read") return [];
  const type = call?.action ?? kind;
  const title = call ? clip(oneLine(titleOf(call)), TITLE_CHARS) : "";
  const provenance = kind === "prompt" ? "user" : call ? "tool" : "agent";
  return (isOutput(type) ? slices(bodyOf(event), OUTPUT_CHARS) : proseSlices(bodyOf(event))).map((text) => ({
    type,
    title,
    text,
    files: call?.files ?? [],
    provenance,
  }));
}
