import type { Event } from "../core/event.ts";
import type { Provenance } from "../core/memory.ts";
import { clip, oneLine } from "../core/text.ts";

const PASSAGE_CHARS = 550;

/** A short verbatim slice of an event. */
export interface Passage {
  type: string;
  title: string;
  text: string;
  files: string[];
  provenance: Provenance;
}

export function passagesOf({ kind, call, text }: Event): Passage[] {
  if (kind === "stop" || call?.action === "read") return [];
  const body = [call?.input, text].filter(Boolean).join("\n");
  const provenance = kind === "prompt" ? "user" : call ? "tool" : "agent";
  const title = call?.action === "run" ? clip(oneLine(call.input), 80) : "";
  const slices = body.match(new RegExp(`[^]{1,${PASSAGE_CHARS}}(?:\\s|$)|[^]{1,${PASSAGE_CHARS}}`, "gu")) ?? [];
  return slices.map((slice) => ({
    type: call?.action ?? kind,
    title,
    text: slice.trim(),
    files: call?.files ?? [],
    provenance,
  }));
}
