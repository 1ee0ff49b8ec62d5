/** What every transcript parser shares: where and when a row happened, and calls that wait for their results. */
import { basename } from "node:path";
import type { Draft, EventKind } from "../../core/event.ts";
import { asText, type Fields, parseTime } from "../loose.ts";
import { readPrompt } from "../prompts.ts";
import { type RawCall, toolCall } from "../tools.ts";

/** What the file itself may not record, such as an old rollout's folder. */
export type Known = { session: string; cwd: string };

/** The fields that a row gives to every event made from it. */
export type RowPlace = Omit<Draft, "kind" | "text" | "call" | "ref">;

export type OpenCall = { place: RowPlace; tool: string; input: unknown };

/** The tool name of a command that the user ran from the prompt line. */
export const USER_SHELL = "user_shell";
/** The text of the `stop` that ends an interrupted turn. */
export const INTERRUPTED = "interrupted";
export const NO_RESULT = "call with no result";

/** How many calls or agents a parser keeps in mind at once. Hosts run a few dozen side by side. */
const MAX_OPEN = 1000;

/** Stands in for a folder that a transcript does not name. It never exists, so its project is known by name only. */
export const unknownFolder = (name: string): string => `/unknown-folder/${name}`;

/** Adds an entry, forgetting the oldest when there are too many. */
export function hold<T>(open: Map<string, T>, key: string, value: T): void {
  open.set(key, value);
  if (open.size > MAX_OPEN) open.delete(open.keys().next().value ?? key);
}

export function take<T>(open: Map<string, T>, key: string): T | undefined {
  const value = open.get(key);
  open.delete(key);
  return value;
}

/** Turns the rows of one file into events. A subagent's prompts and replies are left out, and its calls are kept. */
export abstract class Parser {
  /** One reason for each tool call that gave no event. */
  readonly skipped: string[] = [];
  readonly openCalls = new Map<string, OpenCall>();
  place: RowPlace;
  private readonly drafts: Draft[] = [];
  private readonly promptIds: unknown[] = [];
  private unnamedCalls = 0;

  /** Hosts put the session's id, and some its start, in the file's name. */
  constructor(host: string, path: string, known?: Known) {
    const name = basename(path).replace(/\.jsonl?(?:\.gz|\.zst)?$/, "");
    const started = /(\d{4}-\d\d-\d\dT\d\d)-(\d\d)-(\d\d)/.exec(name)?.slice(1).join(":");
    const session = known?.session || (/[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}$/.exec(name)?.[0] ?? name);
    const time = parseTime(started) ?? parseTime(Bun.file(path).lastModified) ?? Date.now();
    this.place = { host, session, cwd: known?.cwd ?? "", time, transcript: path };
  }

  protected abstract readRow(row: Fields, path: string): void;

  read(row: Fields): Draft[] {
    this.readRow(row, this.place.transcript ?? "");
    return this.drafts.splice(0);
  }

  /** Whatever was held back for a row that never came. */
  finish(): Draft[] {
    this.abandonCalls();
    return this.drafts.splice(0);
  }

  /** Applies to the events that follow. What is missing or invalid stays as it was, and an `agent` of "" is none. */
  protected at({ time, session, cwd, agent = this.place.agent }: Fields): void {
    this.place = {
      ...this.place,
      time: parseTime(time) ?? this.place.time,
      session: asText(session) || this.place.session,
      cwd: asText(cwd) || this.place.cwd,
      agent: asText(agent) || undefined,
    };
  }

  protected add(event: Pick<Draft, "kind" | "text"> & Partial<Draft>, place: RowPlace = this.place): void {
    this.drafts.push({ ...place, ...event });
  }

  /** Only a compaction is an event without text. */
  protected say(kind: EventKind, text: string): void {
    if (!this.place.agent && (text.trim() || kind === "compact")) this.add({ kind, text: text.trim() });
  }

  /** Adds the user's words or the host's notice, and returns whether the text was either. `id` is for `rewindTo`. */
  protected prompt(text: string, fields?: Partial<Draft>, id?: unknown): boolean {
    const message = readPrompt(this.place.agent ? "" : text);
    if (!message.text) return false;
    this.add({ ...message, ...fields });
    this.promptIds.push(id);
    return true;
  }

  /** Says that the user took back the latest turns. */
  protected undo(turns: number): void {
    if (turns >= 1 && !this.place.agent) this.add({ kind: "stop", text: "", undoneTurns: turns });
  }

  protected rewindTo(promptId: unknown): void {
    const from = promptId ? this.promptIds.indexOf(promptId) : -1;
    if (from >= 0) this.undo(this.promptIds.splice(from).length);
  }

  /** The event is keyed on `id`, as the host's hooks key it. */
  addCall(id: string, raw: RawCall, place?: RowPlace): void {
    this.add({ kind: "tool", ...toolCall(raw), ref: id || undefined }, place);
  }

  /** Opens a call, and returns the id with which to end it. */
  startCall(given: unknown, tool: unknown, input: unknown): string {
    const id = asText(given) || `${this.place.agent ?? ""}call-${this.unnamedCalls++}`;
    hold(this.openCalls, id, { place: this.place, tool: asText(tool), input });
    return id;
  }

  /** With no id, it ends the oldest call that is open. */
  protected endCall(given: unknown, output: unknown, failed: boolean | null): void {
    const id = asText(given) || (this.openCalls.keys().next().value ?? "");
    const call = take(this.openCalls, id);
    if (call) this.addCall(id, { ...call, output, failed });
  }

  /**
   * Adds a command whose end the file does not hold, under an id of its own, so that it cannot keep out the result when
   * the file grows. Any other call without a result may never have happened, and is skipped.
   */
  addUnfinished(id: string, { place, tool, input }: OpenCall, output: string = ""): void {
    const raw = { tool, input, output, failed: null };
    if (toolCall(raw).call.action === "run") this.addCall(`${id}/unfinished`, raw, place);
    else this.skipped.push(NO_RESULT);
  }

  protected abandonCalls(): void {
    for (const [id, call] of this.openCalls) this.addUnfinished(id, call);
    this.openCalls.clear();
  }
}
