import { basename } from "node:path";
import type { Draft } from "../../core/event.ts";
import type { TranscriptFormat, TranscriptParser } from "../host.ts";
import { asBlocks, asFields, asText, type Fields, isFields, joinLines, messageText } from "../loose.ts";
import { after, inside, privateTags } from "../markup.ts";
import { claudeHome } from "../places.ts";
import { isAttendedEntrypoint } from "../prompts.ts";
import { outputText } from "../tool-output.ts";
import {
  abandon,
  called,
  firstPlace,
  hold,
  INTERRUPTED,
  type Known,
  type OpenCall,
  parseTime,
  prompted,
  type RowPlace,
  said,
  take,
  USER_SHELL,
  undone,
} from "./reading.ts";

const HOST = "claude-code";

/** Subagents that the client runs for itself. */
const INTERNAL_AGENT = /^a(?:compact|prompt_suggestion)-/;

/** Where claude-mem runs the sessions that summarise other sessions. */
const OBSERVER_FOLDER = /[\\/]\.claude-mem[\\/]observer-sessions$/;

export const CLAUDE_CODE: TranscriptFormat = {
  host: HOST,
  recognises: (row) =>
    (row.type === "user" || row.type === "assistant") &&
    asFields(row.message).content !== undefined &&
    typeof (row.sessionId ?? row.uuid) === "string",
  parser: (path, known) => new ClaudeCodeParser(path, known),
  folders: () => [claudeHome("projects")],
};

interface Result {
  place: RowPlace;
  block: Fields;
  structured: unknown;
}

class ClaudeCodeParser implements TranscriptParser {
  readonly skipped: string[] = [];
  private place: RowPlace;
  private readonly fileAgent: string | undefined;
  private readonly calls = new Map<string, OpenCall>();
  /** The result of a quick call is sometimes written before the call. */
  private readonly earlyResults = new Map<string, Result>();
  /** Each subagent's latest text, which is its report unless more work follows. */
  private readonly reports = new Map<string, Draft[]>();
  /** Old sidechains have no agent id, so each is named for its first row. Maps a chain's last row to that name. */
  private readonly chains = new Map<string, string>();
  private readonly warmups = new Map<string, true>();
  private userCommand: { id: string; command: string } | undefined;
  private lastPromptId: string | undefined;
  private forkPromptId: unknown;
  /** Whether the current row is the first with its prompt id. */
  private startsTurn = false;
  /** The row that each turn so far follows. A prompt that follows the same row again replaces those turns. */
  private readonly turnParents: string[] = [];
  private readonly promptRows = new Set<unknown>();

  constructor(path: string, known?: Known) {
    this.place = firstPlace(HOST, path, known);
    this.fileAgent = /^agent-(.+)\.jsonl(?:\.\w+)?$/.exec(basename(path))?.[1];
  }

  read(row: Fields): Draft[] {
    const agent = this.findAgent(row);
    const { type } = row;
    const queued = type === "attachment" && asFields(row.attachment).type === "queued_command";
    const time = parseTime(row.timestamp) ?? this.place.time;
    const turn = this.findPromptId(row) ?? this.place.turn;
    this.startsTurn = turn !== this.place.turn;
    this.place = {
      ...this.place,
      time,
      agent,
      session: asText(row.sessionId) || this.place.session,
      cwd: asText(row.cwd) || this.place.cwd,
      branch: typeof row.gitBranch === "string" ? row.gitBranch.replace(/^HEAD$/, "") || undefined : this.place.branch,
      attended: row.entrypoint ? isAttendedEntrypoint(asText(row.entrypoint)) : this.place.attended,
      turn,
    };
    if (OBSERVER_FOLDER.test(this.place.cwd)) return [];
    if (agent && (INTERNAL_AGENT.test(agent) || this.warmups.has(agent))) return [];
    if (type === "user") return this.user(row);
    if (type === "assistant") return this.assistant(row);
    return queued && !agent ? this.queued(row) : [];
  }

  finish(): Draft[] {
    return [...abandon(this.calls, this.skipped), ...this.takeReports()];
  }

  /** A fork stamps the rows that it copies with its own first prompt's id. A prompt keeps its own in `turnPromptId`. */
  private findPromptId({ promptId, turnPromptId }: Fields): string | undefined {
    if (asText(turnPromptId)) this.forkPromptId = turnPromptId === promptId ? undefined : promptId;
    return asText(turnPromptId) || (promptId !== this.forkPromptId && asText(promptId)) || undefined;
  }

  private findAgent(row: Fields): string | undefined {
    if (row.isSidechain !== true && !this.fileAgent) return undefined;
    const named = asText(row.agentId) || this.fileAgent;
    if (named) return named;
    const chain = this.chains.get(asText(row.parentUuid)) ?? (asText(row.uuid) || "sidechain");
    hold(this.chains, asText(row.uuid), chain);
    return chain;
  }

  private user(row: Fields): Draft[] {
    const { content } = asFields(row.message);
    const blocks = asBlocks(content);
    const results = blocks.filter((block) => block.type === "tool_result");
    const structured = results.length === 1 ? row.toolUseResult : undefined;
    const drafts = results.flatMap((block) => this.result({ place: this.place, block, structured }));
    const text = messageText(content).trim();
    return text ? drafts.concat(this.userText(row, text, results.length > 0)) : drafts;
  }

  private userText(row: Fields, text: string, withResults: boolean): Draft[] {
    const { agent } = this.place;
    if (agent) {
      if (text === "Warmup") hold(this.warmups, agent, true);
      // A new task means that the one before it was answered.
      return row.isMeta || row.isCompactSummary ? [] : (take(this.reports, agent) ?? []);
    }
    if (row.isCompactSummary) return [{ ...this.place, kind: "compact", text: extractSummary(outputText(text)) }];
    if (row.isMeta) return this.relayed(row, text);
    if (/^<bash-(?:input|stdout|stderr)>/.test(text)) return this.userShell(row, text);
    const stop = text.startsWith("[Request interrupted by user") ? said(this.place, "stop", INTERRUPTED) : [];
    const promptId = row.promptId === undefined ? undefined : this.place.turn;
    // Two messages may share one prompt id, and must not share a ref.
    const ref = (promptId !== this.lastPromptId && promptId) || asText(row.uuid) || undefined;
    const [prompt] = prompted({ ...this.place, turn: promptId }, text, ref);
    if (!prompt) return stop;
    const rewound = promptId && promptId === this.lastPromptId ? [] : this.rewind(row);
    this.place.turn = this.lastPromptId = promptId;
    if (withResults || fromHost(row)) prompt.kind = "notice";
    return [...stop, ...rewound, prompt];
  }

  private rewind({ uuid, parentUuid }: Fields): Draft[] {
    // A row that is written a second time, as after a resume, replaces nothing.
    const parent = this.promptRows.has(uuid) ? "" : asText(parentUuid);
    this.promptRows.add(uuid);
    const replaced = parent ? this.turnParents.lastIndexOf(parent) : -1;
    const count = replaced < 0 ? 0 : this.turnParents.splice(replaced).length;
    this.turnParents.push(parent);
    return undone(this.place, count);
  }

  /** Hidden rows hold expanded skills and commands, which are dropped, and messages from channels, peers and timers. */
  private relayed(row: Fields, text: string): Draft[] {
    if (!this.startsTurn && !fromHost(row) && !text.startsWith("<channel ")) return [];
    const [message] = prompted(this.place, text, asText(row.uuid) || undefined);
    if (message && this.startsTurn) this.turnParents.push("");
    return message ? [{ ...message, relayed: true, joinsTurn: !this.startsTurn }] : [];
  }

  /** A message that was sent while the agent worked, and handed to it between two calls. */
  private queued(row: Fields): Draft[] {
    const attachment = asFields(row.attachment);
    const drafts = prompted(this.place, messageText(attachment.prompt), asText(row.uuid) || undefined);
    const typed = (attachment.commandMode ?? "prompt") === "prompt" && !attachment.isMeta && !fromHost(attachment);
    return typed ? drafts : drafts.map((draft) => ({ ...draft, kind: "notice" }));
  }

  /** A `!` command and its output come in a row each. */
  private userShell(row: Fields, text: string): Draft[] {
    const command = inside(text, "bash-input")?.trim();
    if (command) this.userCommand = { id: asText(row.uuid), command };
    const streams = [inside(text, "bash-stdout"), inside(text, "bash-stderr")];
    if (!this.userCommand || streams.every((stream) => stream === undefined)) return [];
    const { id, ...input } = this.userCommand;
    this.userCommand = undefined;
    return [called(this.place, { tool: USER_SHELL, input, output: joinLines(streams.map(asText)), failed: null }, id)];
  }

  private assistant(row: Fields): Draft[] {
    const { content, model, stop_reason } = asFields(row.message);
    const { place } = this;
    const text = messageText(content);
    if (row.isApiErrorMessage) return place.agent ? [] : said(place, "stop", asText(row.error) || text || "error");
    if (model === "<synthetic>") return [];
    const uses = asBlocks(content, "tool_use");
    if (place.agent) {
      if (uses.length > 0 || stop_reason === "tool_use") this.reports.delete(place.agent);
      else if (text.trim()) hold(this.reports, place.agent, said(place, "report", text));
    }
    return [...(place.agent ? [] : said(place, "reply", text)), ...uses.flatMap((use) => this.call(use))];
  }

  private call(use: Fields): Draft[] {
    const id = asText(use.id);
    hold(this.calls, id, { place: this.place, tool: asText(use.name), input: use.input });
    const early = take(this.earlyResults, id);
    return early ? this.result(early) : [];
  }

  private result(result: Result): Draft[] {
    const { place, block, structured } = result;
    const id = asText(block.tool_use_id);
    const call = take(this.calls, id);
    if (!call) {
      hold(this.earlyResults, id, result);
      return [];
    }
    const failed = block.is_error === true;
    // The structured result is what a hook is given, so both routes store the same.
    const output = failed ? outputText(block.content) : isFields(structured) ? structured : block.content;
    const cwd = call.place.cwd === place.cwd ? undefined : call.place.cwd;
    const draft = called(place, { tool: call.tool, input: call.input, output, failed, cwd }, id);
    // A sidechain in the session's own file ends before the call that started it returns.
    const reports = place.agent || draft.call?.action !== "delegate" ? [] : this.takeReports();
    return [...reports, draft, ...(failed ? refusalReason(place, asText(output), id) : [])];
  }

  private takeReports(): Draft[] {
    const reports = [...this.reports.values()].flat();
    this.reports.clear();
    return reports;
  }
}

function fromHost(row: Fields): boolean {
  const origin = asText(asFields(row.origin).kind);
  return row.promptSource === "system" || (origin !== "" && origin !== "human");
}

/** What the user typed on refusing a call, which is recorded nowhere else. */
function refusalReason(place: RowPlace, output: string, id: string): Draft[] {
  const lead = /^The user doesn't want to .*?(?:the user said|reason for the rejection):\s/.exec(output);
  if (!lead) return [];
  const words = output.slice(lead[0].length).replace(/\n\nNote: The user's next message may contain.*$/, "");
  return prompted({ ...place, agent: undefined }, words, `${id}/reason`);
}

/** The summary without the client's words around it. */
function extractSummary(text: string): string {
  const lead = /^Summary:\s/m.exec(text) ?? /^This session is being continued.*/.exec(text);
  const summary = lead ? after(text, lead.index + lead[0].length) : text;
  const end = summary.search(
    /\n(?:If you need specific details from before compaction|(?:Please c|C)ontinue the conversation from where)/,
  );
  return (end < 0 ? summary : summary.slice(0, end) + privateTags(summary.slice(end))).trim();
}
