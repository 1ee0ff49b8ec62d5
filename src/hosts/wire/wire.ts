/** What describes a host's hook protocol, and the events that most hosts share, whatever their payloads look like. */
import { MemError } from "../../core/errors.ts";
import type { Draft, EventKind } from "../../core/event.ts";
import { splitMessage } from "../../core/speakers.ts";
import { type Answer, type Occasion, START_SOURCES } from "../host.ts";
import { asFields, asText, type Fields } from "../loose.ts";
import { readPrompt } from "../prompts.ts";
import { type RawCall, toolCall } from "../tools.ts";

/** Where a payload came from. `host` is set when the payload names its own. */
export type Origin = Pick<Draft, "session" | "cwd" | "agent" | "turn" | "transcript" | "attended"> & { host?: string };

/** The events that a payload holds, and the occasions to answer it. */
export interface HookResult {
  events?: (Pick<Draft, "kind" | "text"> & Partial<Draft>)[];
  occasions?: Occasion[];
}

/** One host's hook protocol. */
export interface Wire {
  origin(payload: Fields): Origin;
  /** By the host's name for the event. `mem install` registers each of them. */
  events: Record<string, (payload: Fields) => HookResult>;
  /** True for a payload that is neither recorded nor answered. */
  ignores?(payload: Fields): boolean;
  /** The events whose answer reaches the model. From any other, context is lost or makes the model run again. */
  injects?: string[];
  /** The JSON that answers an event, or undefined to print nothing. */
  answer?(answer: Answer, event: string, payload?: Fields): object | undefined;
}

/** How much of a prompt is used to recall memories. */
const RECALL_CHARS = 24_000;

const ERROR_WORDS = /error|fail|fatal|not found|no such|denied/i;

/** A field that may hold text. Null and "" count as absent. */
export const optional = (value: unknown): string | undefined => asText(value) || undefined;

export function required(payload: Fields, key: string): string {
  const value = optional(payload[key]);
  if (value === undefined) throw new MemError(`The hook's payload has no text in "${key}".`);
  return value;
}

export function started(given?: unknown): HookResult {
  const source = START_SOURCES.find((known) => known === given) ?? "startup";
  return { events: [{ kind: "start", text: source }], occasions: [{ on: "start", source }] };
}

export function prompted(prompt: unknown, ref?: unknown): HookResult {
  const { kind, text } = readPrompt(asText(prompt));
  if (!text) return {};
  const { typed } = splitMessage(text.slice(0, RECALL_CHARS));
  const occasions: Occasion[] = kind === "prompt" && typed ? [{ on: "prompt", text: typed }] : [];
  return { events: [{ kind, text, ref: optional(ref) }], occasions };
}

/** A prompt that the host cannot show to be the user's own, such as a message from a chat channel. */
export function relayed(prompt: string): HookResult {
  const { events = [], occasions } = prompted(prompt);
  return { events: events.map((event) => ({ ...event, kind: "notice" })), occasions };
}

/** For a host whose start event is missing, or is not waited for: the first prompt brings the briefing. */
export const BRIEF_ONCE: HookResult = { occasions: [{ on: "start", source: "resume" }] };

export const readsWhole = (input: unknown): boolean =>
  (asFields(input).offset ?? asFields(input).limit ?? null) === null;

export function called(raw: RawCall, ref?: unknown): HookResult {
  const { call, text } = toolCall(raw);
  const { action, failed, input } = call;
  const [file] = call.files;
  const occasions: Occasion[] = [];
  // A pipe or a chain hides the exit code, and some hosts give none.
  const mayHaveFailed = (): boolean => (failed === null || /[|;\n]/.test(input)) && ERROR_WORDS.test(text.slice(-4000));
  if (action === "run" && (failed || mayHaveFailed())) occasions.push({ on: "failure", command: input, error: text });
  if (action === "read" && file && !failed)
    occasions.push({ on: "read", file, whole: readsWhole(raw.input), gate: false });
  return { events: [{ kind: "tool", text, call, ref: optional(ref) }], occasions };
}

/** A boundary, which may come with a reason or a summary. */
export const marked = (kind: EventKind, text?: unknown): HookResult => ({ events: [{ kind, text: asText(text) }] });

/** An event that is nothing without its text. */
export const said = (kind: "reply" | "report", text: unknown): HookResult => (asText(text) ? marked(kind, text) : {});

export const stopped = (reply: unknown): HookResult => all(said("reply", reply), marked("stop"));

export function all(...results: HookResult[]): HookResult {
  return {
    events: results.flatMap(({ events = [] }) => events),
    occasions: results.flatMap(({ occasions = [] }) => occasions),
  };
}
