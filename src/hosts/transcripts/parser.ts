/** What every transcript parser shares: where and when a row happened, and calls that wait for their results. */
import { basename } from "node:path";
import type { Draft, EventKind } from "../../core/event.ts";
import { asText, type Fields, optional, parseTime } from "../loose.ts";
import { readPrompt } from "../prompts.ts";
import { type RawCall, readToolCall } from "../tools.ts";

/** What the caller knows about the session, in case the file lacks it, as an old Codex rollout lacks its folder. */
export type KnownSession = { session: string; cwd: string };

/** The fields that a row gives to every event made from it. */
export type RowOrigin = Omit<Draft, "kind" | "text" | "call" | "ref">;

export type OpenCall = { origin: RowOrigin; tool: string; input: unknown };

/** The tool name of a command that the user ran from the prompt line. */
export const USER_SHELL = "user_shell";
/** The text of the `stop` that ends an interrupted turn. */
export const INTERRUPTED = "interrupted";
export const NO_RESULT = "call with no result";

/** How many calls or agents a parser tracks at once. Hosts run a few dozen side by side. */
const MAX_OPEN = 1000;

/** A made-up folder for a transcript that names none. It never exists, so its project is known by name only. */
export const unknownFolder = (name: string): string => `/unknown-folder/${name}`;

/** Adds an entry, forgetting the oldest when there are too many. */
export function setBounded<T>(open: Map<string, T>, key: string, value: T): void {
  open.set(key, value);
  if (open.size > MAX_OPEN) open.delete(open.keys().next().value ?? key);
}

/** Removes an entry and returns it. */
export function popEntry<T>(open: Map<string, T>, key: string): T | undefined {
  const value = open.get(key);
  open.delete(key);
  return value;
}

/** Turns the rows of one file into events. A subagent's prompts and replies are left out, and its calls are kept. */
export abstract class Parser {
  /** One reason for each tool call that gave no event. */
  readonly skipped: string[] = [];
  protected origin: RowOrigin;
  protected readonly openCalls = new Map<string, OpenCall>();
  /** Each subagent's latest text, which is its report unless more work follows. */
  protected readonly reports = new Map<string, Draft>();
  /** For each turn so far, the id by which `rewindTo` finds it. */
  protected readonly turnIds: unknown[] = [];
  private readonly drafts: Draft[] = [];
  private unnamedCalls = 0;

  /** The session's id and start time default to those in the file's name, where hosts usually put them. */
  constructor(host: string, path: string, known?: KnownSession) {
    const name = basename(path).replace(/\.jsonl?(?:\.gz|\.zst)?$/, "");
    const started = /(\d{4}-\d\d-\d\dT\d\d)-(\d\d)-(\d\d)/.exec(name)?.slice(1).join(":");
    const session = known?.session || (/[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}$/.exec(name)?.[0] ?? name);
    const time = parseTime(started) ?? parseTime(Bun.file(path).lastModified) ?? Date.now();
    this.origin = { host, session, cwd: known?.cwd ?? "", time, transcript: path };
  }

  protected abstract readRow(row: Fields, path: string): void;

  read(row: object): Draft[] {
    this.readRow(row as Fields, this.origin.transcript ?? "");
    return this.drafts.splice(0);
  }

  /** The events that were waiting for a later row when the file ended. */
  finish(): Draft[] {
    this.abandonCalls();
    return [...this.drafts.splice(0), ...this.reports.values()];
  }

  /** Sets the origin of later events. A missing or invalid field keeps its value, and `agent: ""` clears the agent. */
  protected setOrigin({ time, session, cwd, agent = this.origin.agent }: Record<string, unknown>): void {
    this.origin = {
      ...this.origin,
      time: parseTime(time) ?? this.origin.time,
      session: asText(session) || this.origin.session,
      cwd: asText(cwd) || this.origin.cwd,
      agent: optional(agent),
    };
  }

  protected add(event: Pick<Draft, "kind" | "text"> & Partial<Draft>, origin: RowOrigin = this.origin): void {
    this.drafts.push({ ...origin, ...event });
  }

  /** An empty text adds nothing, except for a compaction, which may have no summary. */
  protected addText(kind: EventKind, given: unknown): void {
    const text = asText(given).trim();
    if (!this.origin.agent && (text || kind === "compact")) this.add({ kind, text });
  }

  /** Adds the user's words or the host's notice, and returns whether the text was either. */
  protected addPrompt(text: unknown, fields?: Partial<Draft>): boolean {
    const message = readPrompt(this.origin.agent ? "" : asText(text));
    if (message.text) this.add({ ...message, ...fields });
    return message.text !== "";
  }

  protected holdReport(text: string): void {
    const { agent } = this.origin;
    if (agent && text) setBounded(this.reports, agent, { ...this.origin, kind: "report", text });
  }

  protected addReport(agent: string): void {
    const report = popEntry(this.reports, agent);
    if (report) this.add(report, report);
  }

  /** Adds an event which records that the user undid the latest turns. */
  protected undo(turns: number): void {
    if (turns >= 1 && !this.origin.agent) this.add({ kind: "stop", text: "", undoneTurns: turns });
  }

  protected rewindTo(turnId: unknown): void {
    const from = turnId ? this.turnIds.indexOf(turnId) : -1;
    if (from >= 0) this.undo(this.turnIds.splice(from).length);
  }

  /** `id` becomes the event's key, so it must be the id that the host's hooks give the call. */
  protected addCall(id: string, raw: RawCall, origin?: RowOrigin): void {
    this.add({ kind: "tool", ...readToolCall(raw), ref: id || undefined }, origin);
  }

  /** Opens a call, and returns the id with which to end it. */
  protected startCall(given: unknown, tool: unknown, input: unknown): string {
    const id = asText(given) || `${this.origin.agent ?? ""}call-${this.unnamedCalls++}`;
    setBounded(this.openCalls, id, { origin: this.origin, tool: asText(tool), input });
    return id;
  }

  /** With no id, it ends the oldest call that is open. */
  protected endCall(given: unknown, output: unknown, failed: boolean | null): void {
    const id = asText(given) || (this.openCalls.keys().next().value ?? "");
    const call = popEntry(this.openCalls, id);
    if (call) this.addCall(id, { ...call, output, failed });
  }

  /**
   * Adds a command whose result is not in the file, under a separate id so that a later import can still add the
   * finished call. Any other kind of call without a result may never have run, and is skipped.
   */
  protected addUnfinished(id: string, { origin, tool, input }: OpenCall, output: string = ""): void {
    const raw = { tool, input, output, failed: null };
    if (readToolCall(raw).call.action === "run") this.addCall(`${id}/unfinished`, raw, origin);
    else this.skipped.push(NO_RESULT);
  }

  protected abandonCalls(): void {
    for (const [id, call] of this.openCalls) this.addUnfinished(id, call);
    this.openCalls.clear();
  }
}
