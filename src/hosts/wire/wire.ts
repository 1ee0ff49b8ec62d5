import { MemError } from "../../core/errors.ts";
import type { Draft } from "../../core/event.ts";
import type { Answer, Delivery, Host, Occasion, Payload } from "../host.ts";

/** Where a payload came from. */
export interface Origin extends Pick<Draft, "session" | "cwd" | "agent" | "turn" | "transcript" | "attended"> {
  /** Set when the payload names its own host. */
  host?: string;
}

/** The events that a payload holds, and the occasions to answer it. */
export interface HookResult {
  events?: (Pick<Draft, "kind" | "text"> & Partial<Draft>)[];
  occasions?: Occasion[];
}

/** One host's hook protocol. */
export interface Wire {
  origin(payload: Payload): Origin;
  /** By the host's name for the event. `mem install` registers each of them. */
  events: Record<string, (payload: Payload) => HookResult>;
  /** True for a payload that is neither recorded nor answered. */
  ignores?(payload: Payload): boolean;
  /** The events whose answer reaches the model. From any other, context is lost or makes the model run again. */
  injects: string[];
  /** The JSON that answers an event, or undefined to print nothing. */
  answer(answer: Answer, event: string, payload?: Payload): object | undefined;
}

/** Ids and paths are stored whole, and indexed. */
const ORIGIN_CHARS = 4096;

export function createHost(name: string, wire: Wire): Host {
  function deliver(
    event: string,
    origin: Origin,
    { events = [], occasions = [] }: HookResult,
    payload?: Payload,
  ): Delivery {
    const { host = name, session, cwd, agent } = origin;
    const long = Object.entries(origin).find(([, value]) => typeof value === "string" && value.length > ORIGIN_CHARS);
    if (long)
      throw new MemError(`The ${long[0]} of the hook's payload is over the limit of ${ORIGIN_CHARS} characters.`);
    const time = Date.now();
    const drafts = events.map((content) => ({ ...origin, host, time, ...content }));
    function render(answer: Answer): string {
      const json = wire.answer(occasions.length > 0 ? answer : {}, event, payload);
      return json ? JSON.stringify(json) : "";
    }
    return { host, session, cwd, agent, drafts, occasions, render };
  }

  return {
    read(event: string, payload: Payload | undefined): Delivery | undefined {
      if (!payload) {
        if (event !== "SessionStart") return undefined;
        return deliver(event, { session: "", cwd: process.cwd() }, { occasions: [{ on: "start", source: "startup" }] });
      }
      const read = Object.hasOwn(wire.events, event) ? wire.events[event] : undefined;
      if (!read || wire.ignores?.(payload)) return undefined;
      const origin = wire.origin(payload);
      const { events, occasions } = read(payload);
      return deliver(event, origin, { events, occasions: wire.injects.includes(event) ? occasions : [] }, payload);
    },
  };
}

/** A field that may hold text. Null and "" count as absent. */
export function optional(value: unknown): string | undefined {
  return typeof value === "string" && value !== "" ? value : undefined;
}

export function required(payload: Payload, key: string): string {
  const value = optional(payload[key]);
  if (value === undefined) throw new MemError(`The hook's payload has no text in "${key}".`);
  return value;
}
