/** Builds the events that most hosts share, whatever their payloads look like. */
import type { Call, EventKind } from "../../core/event.ts";
import { splitMessage } from "../../core/speakers.ts";
import type { Occasion, StartSource } from "../host.ts";
import { asFields } from "../loose.ts";
import { readPrompt } from "../prompts.ts";
import { type RawCall, toolCall } from "../tools.ts";
import { type HookResult, optional } from "./wire.ts";

/** How much of a prompt is used to recall memories. */
const RECALL_CHARS = 24_000;

const ERROR_WORDS = /error|fail|fatal|not found|no such|denied/i;

const START_SOURCES: StartSource[] = ["startup", "resume", "clear", "compact", "fork"];

export function started(given?: unknown): HookResult {
  const source = START_SOURCES.find((known) => known === given) ?? "startup";
  return { events: [{ kind: "start", text: source }], occasions: [{ on: "start", source }] };
}

export function prompted(prompt: string, ref?: string): HookResult {
  const { kind, text } = readPrompt(prompt);
  if (!text) return {};
  const { typed } = splitMessage(text.slice(0, RECALL_CHARS));
  return {
    events: [{ kind, text, ref }],
    occasions: kind === "prompt" && typed ? [{ on: "prompt", text: typed }] : [],
  };
}

/** A prompt that the host cannot show to be the user's own, such as a message from a chat channel. */
export function relayed(prompt: string): HookResult {
  const { events = [], occasions } = prompted(prompt);
  return { events: events.map((event) => ({ ...event, kind: "notice" })), occasions };
}

/** For a host whose start event is missing, or is not waited for: the first prompt brings the briefing. */
export const BRIEF_ONCE: HookResult = { occasions: [{ on: "start", source: "resume" }] };

function afterCall({ action, failed, input, files: [file] }: Call, raw: RawCall, output: string): Occasion[] {
  // A pipe or a chain hides the exit code, and some hosts give none.
  const mayHaveFailed = (): boolean =>
    (failed === null || /[|;\n]/.test(input)) && ERROR_WORDS.test(output.slice(-4000));
  if (action === "run" && (failed || mayHaveFailed())) return [{ on: "failure", command: input, error: output }];
  return action === "read" && file && !failed ? [{ on: "read", file, whole: readsWhole(raw.input), gate: false }] : [];
}

export function readsWhole(input: unknown): boolean {
  return (asFields(input).offset ?? asFields(input).limit ?? null) === null;
}

export function called(raw: RawCall, ref?: unknown): HookResult {
  const { call, text } = toolCall(raw);
  return { events: [{ kind: "tool", text, call, ref: optional(ref) }], occasions: afterCall(call, raw, text) };
}

/** An event that is nothing without its text. */
export function said(kind: "reply" | "report", given: unknown): HookResult {
  const text = optional(given);
  return { events: text ? [{ kind, text }] : [] };
}

/** A boundary, which may come with a reason or a summary. */
export function marked(kind: EventKind, text?: unknown): HookResult {
  return { events: [{ kind, text: optional(text) ?? "" }] };
}

export function stopped(reply: unknown): HookResult {
  return all(said("reply", reply), marked("stop"));
}

export function all(...results: HookResult[]): HookResult {
  return {
    events: results.flatMap(({ events = [] }) => events),
    occasions: results.flatMap(({ occasions = [] }) => occasions),
  };
}
