/**
 * Codex rollouts in their three forms: bare model items after a header; the same items in `{type, payload}` rows, with
 * events that repeat the messages; and the present one, whose `item_completed` events hold the whole conversation.
 */

import type { Draft } from "../../core/event.ts";
import { readText } from "../../core/files.ts";
import { parseObject } from "../../core/lines.ts";
import type { TranscriptFormat, TranscriptParser } from "../host.ts";
import { asFields, asId, asList, asText, type Fields, isFields, messageText } from "../loose.ts";
import { inside, privateTags } from "../markup.ts";
import { codexHome } from "../places.ts";
import { isHousekeeping } from "../prompts.ts";
import { CodexCalls } from "./codex-calls.ts";
import { firstPlace, INTERRUPTED, type Known, parseTime, prompted, type RowPlace, said, undone } from "./reading.ts";

const HOST = "codex";

const ENVELOPE = /^(?:session_meta|response_item|event_msg|turn_context|compacted)$/;

function isBareHeader(row: Fields): boolean {
  return row.type === undefined && typeof row.id === "string" && "timestamp" in row;
}

/** Writing a copy takes a moment, and its rows are stamped as they are written. */
const COPYING_MS = 60_000;

/** Up to when a thread's rows are Codex's copy of another agent's session, by Codex's list of its imports. */
function findCopyEnd(thread: string): number {
  const records = asList(parseObject(readText(codexHome("external_agent_session_imports.json")) ?? "")?.records);
  const record = records.map(asFields).findLast(({ imported_thread_id: id }) => id === thread);
  return record ? (parseTime(record.imported_at) ?? Number.POSITIVE_INFINITY) + COPYING_MS : 0;
}

export const CODEX: TranscriptFormat = {
  host: HOST,
  recognises: (row) =>
    (ENVELOPE.test(asText(row.type)) && isFields(row.payload)) ||
    row.record_type === "state" ||
    (isBareHeader(row) && ("instructions" in row || "git" in row)) ||
    (row.type === "message" && typeof row.role === "string" && Array.isArray(row.content)),
  parser: (path, known) => new CodexParser(path, known),
  folders: () => ["sessions", "archived_sessions"].map((name) => codexHome(name)),
  lateCommands: true,
};

class CodexParser implements TranscriptParser {
  private place: RowPlace;
  private readonly calls = new CodexCalls();
  readonly skipped = this.calls.skipped;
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
  /** Messages from the model's view, until the next rows show whether an event repeats them. */
  private held: Draft[] = [];
  /** The latest message and the forms in which it came: the same text in another form is the same message. */
  private latest = { text: "", forms: new Set<string>() };
  private report: Draft[] = [];
  private promptedTurn: string | undefined;

  constructor(path: string, known?: Known) {
    this.place = firstPlace(HOST, path, known);
  }

  read(row: Fields): Draft[] {
    if (this.internal) return [];
    const payload = isFields(row.payload) ? row.payload : row;
    this.place = { ...this.place, time: parseTime(row.timestamp) ?? this.place.time };
    if (row.type === "session_meta" || isBareHeader(row)) return this.header(payload);
    if (typeof row.ordinal === "number" && row.ordinal < this.firstOrdinal) return [];
    // Codex replays a session that it imported from another agent as turns with these ids, stamped with today's time.
    if (payload.type === "task_started") this.replaying = asText(payload.turn_id).startsWith("external-import-turn-");
    // Only copies from before those ids need the list, which cannot tell where the user took over.
    if (this.replaying) this.copyEnd = 0;
    if (this.replaying || this.place.time <= this.copyEnd) return [];
    if (row.type === "event_msg") return this.event(payload);
    if (row.type === "compacted") return this.compacted(asText(payload.message));
    if (row.type !== "turn_context") return this.response(payload);
    this.place.cwd = asText(payload.cwd) || this.place.cwd;
    this.place.turn = asText(payload.turn_id) || this.place.turn;
    return [];
  }

  finish(): Draft[] {
    return [...this.release(), ...this.calls.finish(), ...this.report.splice(0)];
  }

  /** A fork may copy its parent's header too, after its own. */
  private header(meta: Fields): Draft[] {
    if (this.sawHeader) return [];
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
    return [];
  }

  private event(event: Fields): Draft[] {
    const place = { ...this.place, turn: asText(event.turn_id) || this.place.turn };
    const item = event.type === "item_completed" ? asFields(event.item) : event;
    const form = asText(item.type);
    switch (form) {
      case "task_started":
      case "turn_started":
        this.place = place;
        this.latest = { text: "", forms: new Set() };
        return [];
      case "user_message":
      case "UserMessage":
        this.evented = true;
        this.held = this.held.filter(({ kind }) => kind === "reply");
        return [...this.release(), ...this.user(place, messageText(item.message ?? item.content), form)];
      case "agent_message":
      case "AgentMessage":
        return [...this.release(), ...this.agent(place, messageText(item.message ?? item.content, ""), form)];
      case "task_complete":
      case "turn_complete":
        return this.turnEnded(place, asText(asFields(event.error).message), asText(event.last_agent_message));
      case "turn_aborted":
        return this.turnEnded(place, asText(event.reason) || INTERRUPTED, "");
      case "thread_rolled_back":
        return place.agent ? [] : [...this.release(), ...undone(place, Number(event.num_turns))];
      case "error":
        return place.agent ? [] : [...this.release(), ...said(place, "stop", asText(event.message))];
      default:
        return this.work(this.calls.ended(place, item));
    }
  }

  private response(item: Fields): Draft[] {
    if (item.type !== "message") return this.work(this.calls.response(this.place, item));
    if (this.paginated) return [];
    if (item.role === "assistant") {
      const earlier = this.release();
      this.held = this.agent(this.place, messageText(item.content, ""), "response");
      return earlier;
    }
    if (item.role !== "user" || this.evented) return [];
    const text = messageText(item.content);
    const context = inside(text, "environment_context") ?? "";
    this.place.cwd = inside(context, "cwd") ?? /^Current working directory: (.+)/m.exec(context)?.[1] ?? this.place.cwd;
    const earlier = this.release();
    this.held = this.place.agent ? [] : prompted(this.place, text.replace(/^<\/?image\b[^>]*>$/gm, privateTags));
    return earlier;
  }

  /** Hooks know a prompt by its turn. A second prompt, which steers a running turn, has no id of its own. */
  private user(place: RowPlace, text: string, form: string): Draft[] {
    this.internal = this.promptedTurn === undefined && isHousekeeping(text);
    if (place.agent || this.internal || this.repeats(`user ${text}`, form)) return [];
    const drafts = prompted(place, text, place.turn === this.promptedTurn ? undefined : place.turn);
    if (drafts.length > 0) this.promptedTurn = place.turn;
    return drafts;
  }

  private agent(place: RowPlace, text: string, form: string): Draft[] {
    if (this.repeats(`agent ${text.trim()}`, form)) return [];
    if (!place.agent) return said(place, "reply", text);
    this.report = said(place, "report", text);
    return [];
  }

  private repeats(text: string, form: string): boolean {
    const repeated = text === this.latest.text && !this.latest.forms.has(form);
    if (!repeated) this.latest = { text, forms: new Set() };
    this.latest.forms.add(form);
    return repeated;
  }

  /** What a subagent said before more work was not its report. */
  private work(drafts: Draft[]): Draft[] {
    if (drafts.length === 0) return drafts;
    this.report = [];
    return [...this.release(), ...drafts];
  }

  private turnEnded(place: RowPlace, error: string, lastMessage: string): Draft[] {
    const report = this.report.splice(0);
    const final = lastMessage ? said(place, "report", lastMessage) : report;
    const last = place.agent ? (error ? [] : final) : said(place, "stop", error);
    return [...this.release(), ...this.calls.turnEnded(), ...last];
  }

  /** The model's last message before this row is the summary, and was not said to the user. */
  private compacted(message: string): Draft[] {
    const text = message.replace(/^Another language model started.*/, privateTags).trim();
    const earlier = this.release().filter((draft) => draft.kind !== "reply" || !text.endsWith(draft.text));
    return this.place.agent ? [] : [...earlier, { ...this.place, kind: "compact", text }];
  }

  private release(): Draft[] {
    return this.held.splice(0);
  }
}
