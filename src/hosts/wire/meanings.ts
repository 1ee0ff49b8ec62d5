/** What the events that most hosts share mean, whatever their payloads look like. */
import type { Call, EventKind } from "../../core/event.ts";
import type { Occasion, StartSource } from "../../core/host.ts";
import { readPrompt } from "../prompts.ts";
import { type RawCall, toolCall } from "../tools.ts";
import { type Meaning, optional } from "./wire.ts";

const START_SOURCES: StartSource[] = ["startup", "resume", "clear", "compact", "fork"];

export function started(given?: unknown): Meaning {
  const source = START_SOURCES.find((known) => known === given) ?? "startup";
  return { events: [{ kind: "start", text: source }], occasions: [{ on: "start", source }] };
}

export function prompted(prompt: string, ref?: string): Meaning {
  const { kind, text } = readPrompt(prompt);
  if (!text) return {};
  return { events: [{ kind, text, ref }], occasions: kind === "prompt" ? [{ on: "prompt", text }] : [] };
}

function afterCall(call: Call, output: string): Occasion[] {
  return call.action === "run" && call.failed ? [{ on: "failure", command: call.input, error: output }] : [];
}

export function called(raw: RawCall, ref: unknown): Meaning {
  const { call, text } = toolCall(raw);
  return { events: [{ kind: "tool", text, call, ref: optional(ref) }], occasions: afterCall(call, text) };
}

/** An event that is nothing without its text. */
export function said(kind: "reply" | "report", given: unknown): Meaning {
  const text = optional(given);
  return { events: text ? [{ kind, text }] : [] };
}

/** A boundary, which may come with a reason or a summary. */
export function marked(kind: EventKind, text?: unknown): Meaning {
  return { events: [{ kind, text: optional(text) ?? "" }] };
}

export function stopped(reply: unknown): Meaning {
  return both(said("reply", reply), marked("stop"));
}

export function both(first: Meaning, second: Meaning): Meaning {
  return {
    events: [...(first.events ?? []), ...(second.events ?? [])],
    occasions: [...(first.occasions ?? []), ...(second.occasions ?? [])],
  };
}
