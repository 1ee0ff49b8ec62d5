/** How a host's hook protocol is described, and the functions that turn the fields of a payload into signals. */
import { MemError } from "../../core/errors.ts";
import type { Draft, EventKind } from "../../core/event.ts";
import { splitMessage } from "../../core/speakers.ts";
import { type Answer, type Occasion, START_SOURCES } from "../host.ts";
import { asFields, asText, type Fields, optional } from "../loose.ts";
import { readPrompt } from "../prompts.ts";
import { type RawCall, readToolCall } from "../tools.ts";

/** Where a payload came from. `host` is set when the payload names its own. */
export type Origin = Pick<Draft, "session" | "cwd" | "agent" | "turn" | "transcript" | "attended"> & { host?: string };

/** One thing that a payload holds: an event to record, or an occasion to answer. */
export type Signal = (Pick<Draft, "kind" | "text"> & Partial<Draft>) | Occasion;

/** One host's hook protocol. */
export interface Wire {
  /** The default is `readOrigin`. */
  origin?(payload: Fields): Origin;
  /** A parser for each event, by the host's name for it. `mem install` registers a hook for each. */
  events: Record<string, (payload: Fields) => Signal[]>;
  /** True for a payload that is neither recorded nor answered. */
  ignores?(payload: Fields): boolean;
  /** The JSON that answers an event, or undefined to print nothing. Left out for a host that takes no context. */
  answer?(answer: Answer, event: string, payload?: Fields): object | undefined;
  /** The events whose answers reach the model, for a host that ignores the answers to the rest. */
  answersOnly?: string[];
}

/** How much of a prompt is used to recall memories. */
const RECALL_CHARS = 24_000;
const ERROR_WORDS = /error|fail|fatal|not found|no such|denied/i;

/** Sent with each prompt for a host with no start event. With `resume`, a session is briefed only the first time. */
export const BRIEF_ONCE: Signal = { on: "start", source: "resume" };

/** The text of a field that the payload must have. */
export function required(payload: Fields, key: string): string {
  if (!asText(payload[key])) throw new MemError(`The hook's payload has no text in "${key}".`);
  return asText(payload[key]);
}

/** Reads Claude Code's fields. `cwd` is given for a host whose payload may not name its folder. */
export function readOrigin(payload: Fields, cwd: string = required(payload, "cwd")): Origin {
  const session = required(payload, "session_id");
  return { session, cwd, agent: optional(payload.agent_id), transcript: optional(payload.transcript_path) };
}

export const withoutOccasions = (signals: Signal[]): Signal[] => signals.filter((signal) => "kind" in signal);

export function onStart(given?: unknown): Signal[] {
  const source = START_SOURCES.find((known) => known === given) ?? "startup";
  return [...onEvent("start", source), { on: "start", source }];
}

/** `relayed` marks words that may not be the user's own, such as a message from a chat channel. */
export function onPrompt(prompt: unknown, { id, relayed }: { id?: unknown; relayed?: boolean } = {}): Signal[] {
  const { kind, text } = readPrompt(asText(prompt));
  const signals: Signal[] = text ? [{ kind: relayed ? "notice" : kind, text, ref: optional(id) }] : [];
  const { typed } = splitMessage(text.slice(0, RECALL_CHARS));
  return kind === "prompt" && typed ? [...signals, { on: "prompt", text: typed }] : signals;
}

export function onRead(file: string, input: unknown, gate: boolean): Signal {
  return { on: "read", file, whole: (asFields(input).offset ?? asFields(input).limit ?? null) === null, gate };
}

export function onCall(raw: RawCall, id?: unknown): Signal[] {
  const { call, text } = readToolCall(raw);
  const { action, failed, input, files } = call;
  const signals: Signal[] = [{ kind: "tool", text, call, ref: optional(id) }];
  // A pipe or a chain hides the exit code, and some hosts give none.
  const mayHaveFailed = (): boolean => (failed === null || /[|;\n]/.test(input)) && ERROR_WORDS.test(text.slice(-4000));
  if (action === "run" && (failed || mayHaveFailed())) signals.push({ on: "failure", command: input, error: text });
  if (action === "read" && files[0] && !failed) signals.push(onRead(files[0], raw.input, false));
  return signals;
}

/** An empty reply or report gives no event. Other kinds, such as a stop, are recorded even without text. */
export function onEvent(kind: EventKind, text?: unknown): Signal[] {
  return asText(text) || (kind !== "reply" && kind !== "report") ? [{ kind, text: asText(text) }] : [];
}

export const onStop = (reply: unknown): Signal[] => [...onEvent("reply", reply), ...onEvent("stop")];
