/** Turns and events as the page shows them, in a conversation and as a memory's evidence. */
import type { Event } from "../core/event.ts";
import { describeCall } from "../history/conversation.ts";
import type { Db } from "../store/database.ts";
import { readEvents, turnById } from "../store/turns.ts";

/** An agent's Markdown as a tree of plain data, from which the page builds elements. HTML in it stays text. */
export type Markup = string | { tag: string; href?: string; start?: number; children: Markup[] };

interface Parsed {
  type: string;
  props: { children?: (Parsed | string)[]; href?: string; alt?: string; start?: number; checked?: boolean };
}

function toMarkup(node: Parsed | string): Markup {
  if (typeof node === "string") return node;
  const { children = [], href, alt = "", start, checked } = node.props;
  if (node.type === "img") return alt;
  return {
    tag: node.type.replace(/^h\d$/, "h5"),
    href: href && /^https?:\/\//i.test(href) ? href : undefined,
    start,
    children: [checked === undefined ? "" : checked ? "☑ " : "☐ ", ...children].filter(Boolean).map(toMarkup),
  };
}

function parseMarkdown(text: string): Markup[] {
  const root = Bun.markdown.react(text, undefined, { noHtmlBlocks: true, noHtmlSpans: true, autolinks: true });
  return (root as Parsed).props.children?.map(toMarkup) ?? [];
}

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

function showEvent(event: Event): ShownEvent {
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
  const select = db.query<{ id: number }, [number]>("SELECT turn_id AS id FROM events WHERE id = ?");
  return [...Map.groupBy(evidence, ({ id }) => select.get(id)?.id ?? 0)].map(([id, own]) => {
    const prompt = readEvents(db, id).find(({ kind, text }) => kind === "prompt" && text);
    const events = prompt ? [prompt, ...own.filter((event) => event.id !== prompt.id)] : own;
    return { id, time: events[0]?.time ?? 0, branch: turnById(db, id)?.branch ?? null, events: events.map(showEvent) };
  });
}
