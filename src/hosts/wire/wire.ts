import { MemError } from "../../core/errors.ts";
import type { Draft } from "../../core/event.ts";
import type { Answer, Delivery, Host, Occasion, Payload } from "../../core/host.ts";

/** Where a payload came from. */
export interface Origin extends Pick<Draft, "session" | "cwd" | "agent" | "turn" | "transcript"> {
  /** Set when another host ran this host's hook. */
  host?: string;
}

/** What a payload says, apart from its origin. */
export interface Meaning {
  events?: (Pick<Draft, "kind" | "text"> & Partial<Draft>)[];
  occasions?: Occasion[];
}

/** One host's hook protocol. */
export interface Wire {
  origin(payload: Payload): Origin;
  /** By the host's name for the event. */
  events: Record<string, (payload: Payload) => Meaning>;
  /** The JSON that answers an event, or undefined to print nothing. */
  answer(answer: Answer, event: string): object | undefined;
}

export function hostOf(name: string, wire: Wire): Host {
  function deliver(event: string, origin: Origin, { events = [], occasions = [] }: Meaning): Delivery {
    const { host = name, session, cwd, agent } = origin;
    const time = Date.now();
    const drafts = events.map((content) => ({ ...origin, host, time, ...content }));
    function render(answer: Answer): string {
      // Where a host takes no context, sending some can make its model run again.
      const json = wire.answer(occasions.length > 0 ? answer : {}, event);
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
      return read && deliver(event, wire.origin(payload), read(payload));
    },
  };
}

/** A field that should hold an object; an empty one when it does not. */
export function fields(value: unknown): Payload {
  return typeof value === "object" && value !== null ? (value as Payload) : {};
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
