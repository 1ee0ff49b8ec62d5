/**
 * Codex's transcripts (rollouts) have three forms: bare model items after a header; those items in `{type, payload}`
 * rows, with events that repeat the messages; and the current form, where `item_completed` events hold everything.
 */
import type { Draft } from "../../core/event.ts";
import { readText } from "../../core/files.ts";
import type { Fields } from "../loose.ts";
import { asFields, asId, asList, asText, isFields, messageText, optional, parseIfJson, parseTime } from "../loose.ts";
import { keepPrivateTags, textInTag } from "../markup.ts";
import { codexHome } from "../places.ts";
import { CODEX_INTERNAL_PROMPT, readPrompt } from "../prompts.ts";
import { CodexCallParser } from "./codex-calls.ts";
import { INTERRUPTED, type RowOrigin } from "./parser.ts";

const ENVELOPE = /^(?:session_meta|response_item|event_msg|turn_context|compacted)$/;

const isBareHeader = (row: Fields): boolean =>
  row.type === undefined && typeof row.id === "string" && "timestamp" in row;

export const isCodexRow = (row: Fields): boolean =>
  (ENVELOPE.test(asText(row.type)) && isFields(row.payload)) ||
  row.record_type === "state" ||
  (isBareHeader(row) && ("instructions" in row || "git" in row)) ||
  (row.type === "message" && typeof row.role === "string" && Array.isArray(row.content));

/** How long Codex may take to copy another agent's session. Each copied row gets the time at which it is written. */
const COPYING_MS = 60_000;

/** If Codex imported this thread from another agent, the time up to which its rows are copies. Otherwise 0. */
function findCopyEnd(thread: string): number {
  const records = asList(parseIfJson(readText(codexHome("external_agent_session_imports.json")))?.records);
  const record = records.findLast((one) => one?.imported_thread_id === thread);
  return record ? (parseTime(record.imported_at) ?? Number.POSITIVE_INFINITY) + COPYING_MS : 0;
}

export class CodexParser extends CodexCallParser {
  private header: Fields | undefined;
  /** True for a thread that Codex runs for itself, such as to judge an approval. Its rows are skipped. */
  private internal = false;
  private replaying = false;
  private copyEnd = 0;
  /** Whether events hold the user's messages. If so, the `response_item` copies, with injected text, are ignored. */
  private hasUserEvents = false;
  /** A `response_item` message, held back until later rows show whether an event repeats it or it is a summary. */
  private held: Draft | undefined;
  /** The latest message and the row types that it came in. The same text in another row type is a duplicate. */
  private latest = { text: "", forms: new Set<string>() };
  private promptedTurn: string | undefined;

  protected readRow(row: Fields): void {
    if (this.internal) return;
    const payload = isFields(row.payload) ? row.payload : row;
    this.setOrigin({ time: row.timestamp });
    const isHeader = row.type === "session_meta" || isBareHeader(row);
    // A fork may copy its parent's header too, after its own. A subagent copies its parent's rows, up to an ordinal.
    if (isHeader && !this.header) this.readHeader(payload);
    const firstOwn = Number(asId(this.header?.subagent_history_start_ordinal));
    if (isHeader || (typeof row.ordinal === "number" && row.ordinal < firstOwn)) return;
    // Codex replays a session that it imported from another agent as turns with these ids, stamped with today's time.
    if (payload.type === "task_started") this.replaying = asText(payload.turn_id).startsWith("external-import-turn-");
    // Those ids show exactly where the copy ends, so the estimate by time is only for older copies that lack them.
    if (this.replaying) this.copyEnd = 0;
    if (this.replaying || this.origin.time <= this.copyEnd) return;
    if (row.type === "event_msg") this.readEvent(payload);
    else if (row.type === "compacted") this.readCompaction(asText(payload.message));
    else if (row.type === "turn_context") {
      this.origin.cwd = asText(payload.cwd) || this.origin.cwd;
      this.origin.turn = asText(payload.turn_id) || this.origin.turn;
    } else if (payload.type !== "message") this.readResponse(payload);
    else if (this.header?.history_mode !== "paginated") this.readMessage(payload);
  }

  override finish(): Draft[] {
    this.addHeld();
    return super.finish();
  }

  protected override add(event: Pick<Draft, "kind" | "text">, origin?: RowOrigin): void {
    this.addHeld();
    super.add(event, origin);
  }

  private addHeld(): void {
    if (this.held) super.add(this.held, this.held);
    this.held = undefined;
  }

  private readHeader(header: Fields): void {
    const { source, originator, thread_source: kind, git } = header;
    const subagent = source?.subagent;
    const { origin } = this;
    const id = asText(header.id) || origin.session;
    this.header = header;
    if (header.history_mode === "paginated") this.itemTools.add("Bash").add("apply_patch");
    this.internal = subagent === "compact" || subagent === "memory_consolidation" || subagent?.other === "guardian";
    this.copyEnd = findCopyEnd(id);
    const parent = asText(header.parent_thread_id) || asText(subagent?.thread_spawn?.parent_thread_id);
    origin.agent = subagent || kind === "subagent" ? id : undefined;
    origin.session = (origin.agent && (asText(header.session_id) || parent)) || id;
    // `codex exec` under another originator is the SDK, which apps use for a person's prompts.
    const scripted = originator === "codex_exec" || source === "mcp" || kind === "automation";
    if (scripted || (source === "exec" && !/sdk/.test(asText(originator)))) origin.attended = false;
    origin.cwd = asText(header.cwd) || origin.cwd;
    origin.branch = optional(git?.branch);
    origin.remote = optional(git?.repository_url);
  }

  private readEvent(event: Fields): void {
    const item = event.type === "item_completed" ? asFields(event.item) : event;
    const form = asText(item.type).replace(/^turn_(?=started|complete)/, "task_");
    const before = this.origin;
    this.origin = { ...before, turn: asText(event.turn_id) || before.turn };
    if (form === "task_started") this.latest = { text: "", forms: new Set() };
    else if (form === "user_message" || form === "UserMessage") this.readUser(item, form);
    else if (form === "agent_message" || form === "AgentMessage") this.readAgent(item, form);
    else if (form === "task_complete") this.endTurn(asText(event.error?.message), event.last_agent_message);
    else if (form === "turn_aborted") this.endTurn(asText(event.reason) || INTERRUPTED);
    else if (form === "error") this.addText("stop", event.message);
    else if (form === "thread_rolled_back") this.undo(Number(asId(event.num_turns)));
    else this.readEnd(item);
    // Only a task's start changes the current turn. Any other event may be a late one of an earlier turn.
    if (form !== "task_started") this.origin = before;
  }

  private readMessage(message: Fields): void {
    if (message.role === "assistant") this.readAgent(message, "response");
    if (message.role !== "user" || this.hasUserEvents) return;
    const text = messageText(message.content);
    const context = textInTag(text, "environment_context") ?? "";
    const cwd = textInTag(context, "cwd") ?? /^Current working directory: (.+)/m.exec(context)?.[1];
    this.origin.cwd = cwd ?? this.origin.cwd;
    this.addHeld();
    const prompt = readPrompt(text.replace(/^<\/?image\b[^>]*>$/gm, keepPrivateTags));
    if (prompt.text && !this.origin.agent) this.held = { ...this.origin, ...prompt };
  }

  private readUser(item: Fields, form: string): void {
    const text = messageText(item.message ?? item.content);
    const { turn } = this.origin;
    this.hasUserEvents = true;
    if (this.held?.kind !== "reply") this.held = undefined;
    this.internal = this.promptedTurn === undefined && CODEX_INTERNAL_PROMPT.test(text);
    if (this.internal || this.origin.agent || this.isRepeat(`user ${text}`, form)) return;
    // Hooks use the turn's id as its prompt's id. A second prompt in the same turn therefore gets none.
    if (this.addPrompt(text, { ref: turn === this.promptedTurn ? undefined : turn })) this.promptedTurn = turn;
  }

  private readAgent(item: Fields, form: string): void {
    const text = messageText(item.message ?? item.content, "").trim();
    this.addHeld();
    if (this.isRepeat(`agent ${text}`, form) || !text) return;
    if (this.origin.agent) this.holdReport(text);
    else if (form === "response") this.held = { ...this.origin, kind: "reply", text };
    else this.addText("reply", text);
  }

  private isRepeat(text: string, form: string): boolean {
    const repeated = text === this.latest.text && !this.latest.forms.has(form);
    if (!repeated) this.latest = { text, forms: new Set() };
    this.latest.forms.add(form);
    return repeated;
  }

  private endTurn(error: string, lastMessage?: unknown): void {
    this.addHeld();
    this.addRunning();
    this.addText("stop", error);
    this.holdReport(asText(lastMessage).trim());
    if (error) this.reports.clear();
    else this.addReport(this.origin.agent ?? "");
  }

  /** The model's last message before a compaction is the summary, so it is not stored as a reply. */
  private readCompaction(message: string): void {
    const text = message.replace(/^Another language model started.*/, keepPrivateTags).trim();
    if (this.held?.kind === "reply" && text.endsWith(this.held.text)) this.held = undefined;
    this.addText("compact", text);
  }
}
