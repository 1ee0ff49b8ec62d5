/** Turns and events as the page shows them, in a conversation and as a memory's evidence. */
import type { Event } from "../core/event.ts";
import { describeCall } from "../history/conversation.ts";
import type { Db } from "../store/database.ts";
import { eventsOf, turnById } from "../store/turns.ts";
import { type Markup, parseMarkdown } from "./markdown.ts";
import { findTurnId } from "./queries.ts";

export interface ShownEvent extends Event {
  /** A tool call on one line. */
  line: string;
  /** What an agent wrote. The user's words are shown as typed. */
  markup?: Markup[];
  /** A call without its input and output, which the page asks for when it is opened. */
  folded?: boolean;
}

export interface ShownTurn {
  id: number;
  time: number;
  branch: string | null;
  events: ShownEvent[];
}

export function showEvent(event: Event): ShownEvent {
  const isAgents = ["reply", "report", "compact"].includes(event.kind);
  return { ...event, line: describeCall(event), markup: isAgents ? parseMarkdown(event.text) : undefined };
}

/** The answers to an agent's questions are the user's words, and stay in view. */
export function foldEvent(event: Event): ShownEvent {
  const { call } = event;
  if (!call || call.action === "ask") return showEvent(event);
  return { ...showEvent(event), text: "", call: { ...call, input: "" }, folded: true };
}

/** Evidence by turn. Each turn has its own prompt, which says why the rest happened. */
export function groupEvidence(db: Db, evidence: Event[]): ShownTurn[] {
  return [...Map.groupBy(evidence, ({ id }) => findTurnId(db, id))].map(([id, own]) => {
    const prompt = eventsOf(db, id).find(({ kind, text }) => kind === "prompt" && text);
    const events = prompt ? [prompt, ...own.filter((event) => event.id !== prompt.id)] : own;
    return { id, time: events[0]?.time ?? 0, branch: turnById(db, id)?.branch ?? null, events: events.map(showEvent) };
  });
}
