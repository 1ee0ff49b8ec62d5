/**
 * Codex rollouts in their three forms: bare model items after a header; the same items in `{type, payload}` rows, with
 * events that repeat the messages; and the present one, whose `item_completed` events hold the whole conversation.
 */

import type { Draft } from "../../core/event.ts";
import { readText } from "../../core/files.ts";
import { parseObject } from "../../core/lines.ts";
import { asFields, asId, asList, asText, type Fields, isFields, messageText, parseTime } from "../loose.ts";
import { inside, privateTags } from "../markup.ts";
import { codexHome } from "../places.ts";
import { isHousekeeping, readPrompt } from "../prompts.ts";
import type { RawCall } from "../tools.ts";
import { CodexCalls } from "./codex-calls.ts";
import { INTERRUPTED, Parser, type RowPlace } from "./parser.ts";

const ENVELOPE = /^(?:session_meta|response_item|event_msg|turn_context|compacted)$/;

const isBareHeader = (row: Fields): boolean =>
  row.type === undefined && typeof row.id === "string" && "timestamp" in row;

export const isCodexRow = (row: Fields): boolean =>
  (ENVELOPE.test(asText(row.type)) && isFields(row.payload)) ||
  row.record_type === "state" ||
  (isBareHeader(row) && ("instructions" in row || "git" in row)) ||
  (row.type === "message" && typeof row.role === "string" && Array.isArray(row.content));

/** Writing a copy takes a moment, and its rows are stamped as they are written. */
const COPYING_MS = 60_000;

/** Up to when a thread's rows are Codex's copy of another agent's session, by Codex's list of its imports. */
function findCopyEnd(thread: string): number {
  const records = asList(parseObject(readText(codexHome("external_agent_session_imports.json")) ?? "")?.records);
  const record = records.map(asFields).findLast(({ imported_thread_id: id }) => id === thread);
  return record ? (parseTime(record.imported_at) ?? Number.POSITIVE_INFINITY) + COPYING_MS : 0;
}

export class CodexParser extends Parser {
  private readonly calls = new CodexCalls(this);
  private sawHeader = false;
  /** A thread that Codex runs for itself, such as to judge an approval, is none of the user's work. */
  private internal = false;
  private replaying = false;
  private copyEnd = 0;
  /** A subagent's rows before this ordinal are a copy of its parent's. */
  private firstOrdinal = 0;
  /** Whether events record the user's messages. The model's view, where injected text has the same role, is then unused. */
  private evented = false;
  private paginated = false;
  /** A message from the model's view, until the next rows show whether an event repeats it. */
  private held: Draft | undefined;
  /** The latest message and the forms in which it came: the same text in another form is the same message. */
  private latest = { text: "", forms: new Set<string>() };
  private report: Draft | undefined;
  private promptedTurn: string | undefined;

  protected readRow(row: Fields): void {
    if (this.internal) return;
    const payload = isFields(row.payload) ? row.payload : row;
    this.at({ time: row.timestamp });
    const isHeader = row.type === "session_meta" || isBareHeader(row);
    // A fork may copy its parent's header too, after its own.
    if (isHeader && !this.sawHeader) this.readHeader(payload);
    if (isHeader || (typeof row.ordinal === "number" && row.ordinal < this.firstOrdinal)) return;
    // Codex replays a session that it imported from another agent as turns with these ids, stamped with today's time.
    if (payload.type === "task_started") this.replaying = asText(payload.turn_id).startsWith("external-import-turn-");
    // Only copies from before those ids need the list, which cannot tell where the user took over.
    if (this.replaying) this.copyEnd = 0;
    if (this.replaying || this.place.time <= this.copyEnd) return;
    if (row.type === "event_msg") this.readEvent(payload);
    else if (row.type === "compacted") this.readCompaction(asText(payload.message));
    else if (row.type === "turn_context") {
      this.place.cwd = asText(payload.cwd) || this.place.cwd;
      this.place.turn = asText(payload.turn_id) || this.place.turn;
    } else if (payload.type !== "message") this.calls.readResponse(payload);
    else if (!this.paginated) this.readMessage(payload);
  }

  override finish(): Draft[] {
    const report = this.report ?? [];
    this.release();
    this.calls.finish();
    return super.finish().concat(report);
  }

  /** What a subagent said before more work was not its report. */
  override addCall(id: string, raw: RawCall, place?: RowPlace): void {
    this.report = undefined;
    this.release();
    super.addCall(id, raw, place);
  }

  private readHeader(meta: Fields): void {
    this.sawHeader = true;
    this.firstOrdinal = Number(asId(meta.subagent_history_start_ordinal));
    this.paginated = this.evented = meta.history_mode === "paginated";
    if (this.paginated) this.calls.itemised.add("Bash").add("apply_patch");
    const { place } = this;
    const git = asFields(meta.git);
    const { subagent } = asFields(meta.source);
    this.internal =
      subagent === "compact" || subagent === "memory_consolidation" || asFields(subagent).other === "guardian";
    const id = asText(meta.id) || place.session;
    this.copyEnd = findCopyEnd(id);
    const parent = asText(meta.parent_thread_id) || asText(asFields(asFields(subagent).thread_spawn).parent_thread_id);
    place.agent = subagent || meta.thread_source === "subagent" ? id : undefined;
    place.session = (place.agent && (asText(meta.session_id) || parent)) || id;
    // `codex exec` under another originator is the SDK, which apps use for a person's prompts.
    const scripted = meta.originator === "codex_exec" || meta.source === "mcp" || meta.thread_source === "automation";
    if (scripted || (meta.source === "exec" && !/sdk/.test(asText(meta.originator)))) place.attended = false;
    place.cwd = asText(meta.cwd) || place.cwd;
    place.branch = asText(git.branch) || undefined;
    place.remote = asText(git.repository_url) || undefined;
  }

  private readEvent(event: Fields): void {
    const item = event.type === "item_completed" ? asFields(event.item) : event;
    const form = asText(item.type).replace(/^turn_(?=started|complete)/, "task_");
    const before = this.place;
    this.place = { ...before, turn: asText(event.turn_id) || before.turn };
    if (form === "task_started") this.latest = { text: "", forms: new Set() };
    else if (form === "user_message" || form === "UserMessage") this.readUser(item, form);
    else if (form === "agent_message" || form === "AgentMessage") {
      this.readAgent(messageText(item.message ?? item.content, ""), form);
      this.release();
    } else if (form === "task_complete") this.endTurn(asText(asFields(event.error).message), event.last_agent_message);
    else if (form === "turn_aborted") this.endTurn(asText(event.reason) || INTERRUPTED);
    else if (form === "thread_rolled_back" || form === "error") {
      this.release();
      if (form === "error") this.say("stop", asText(event.message));
      else this.undo(Number(event.num_turns));
    } else this.calls.readEnd(item);
    // Any other event may be a late one of an earlier turn.
    if (form !== "task_started") this.place = before;
  }

  private readMessage({ role, content }: Fields): void {
    if (role === "assistant") this.readAgent(messageText(content, ""), "response");
    if (role !== "user" || this.evented) return;
    const text = messageText(content);
    const context = inside(text, "environment_context") ?? "";
    this.place.cwd = inside(context, "cwd") ?? /^Current working directory: (.+)/m.exec(context)?.[1] ?? this.place.cwd;
    this.release();
    const message = readPrompt(text.replace(/^<\/?image\b[^>]*>$/gm, privateTags));
    if (message.text && !this.place.agent) this.held = { ...this.place, ...message };
  }

  private readUser(item: Fields, form: string): void {
    const text = messageText(item.message ?? item.content);
    const { turn } = this.place;
    this.evented = true;
    if (this.held?.kind !== "reply") this.held = undefined;
    this.release();
    this.internal = this.promptedTurn === undefined && isHousekeeping(text);
    if (this.place.agent || this.internal || this.repeats(`user ${text}`, form)) return;
    // Hooks know a prompt by its turn. A second prompt, which steers a running turn, has no id of its own.
    if (this.prompt(text, { ref: turn === this.promptedTurn ? undefined : turn })) this.promptedTurn = turn;
  }

  private readAgent(untrimmed: string, form: string): void {
    const text = untrimmed.trim();
    this.release();
    if (this.repeats(`agent ${text}`, form) || !text) return;
    if (this.place.agent) this.report = { ...this.place, kind: "report", text };
    else this.held = { ...this.place, kind: "reply", text };
  }

  private repeats(text: string, form: string): boolean {
    const repeated = text === this.latest.text && !this.latest.forms.has(form);
    if (!repeated) this.latest = { text, forms: new Set() };
    this.latest.forms.add(form);
    return repeated;
  }

  private endTurn(error: string, lastMessage?: unknown): void {
    const text = asText(lastMessage).trim();
    const report = text ? { ...this.place, kind: "report" as const, text } : this.report;
    this.report = undefined;
    this.release();
    this.calls.addRunning();
    this.say("stop", error);
    if (report?.agent && !error) this.add(report);
  }

  /** The model's last message before this row is the summary, and was not said to the user. */
  private readCompaction(message: string): void {
    const text = message.replace(/^Another language model started.*/, privateTags).trim();
    if (this.held?.kind === "reply" && text.endsWith(this.held.text)) this.held = undefined;
    this.release();
    this.say("compact", text);
  }

  private release(): void {
    if (this.held) this.add(this.held, this.held);
    this.held = undefined;
  }
}
