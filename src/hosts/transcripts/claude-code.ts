import { basename } from "node:path";
import { asFields, asObjects, asText, type Fields, isFields, joinLines, messageText, optional } from "../loose.ts";
import { keepPrivateTags, textFrom, textInTag } from "../markup.ts";
import { isAttendedEntrypoint, readPrompt } from "../prompts.ts";
import { extractOutput } from "../tool-output.ts";
import { INTERRUPTED, Parser, popEntry, type RowOrigin, setBounded, USER_SHELL } from "./parser.ts";

/** Subagents that the client runs for itself. */
const INTERNAL_AGENT = /^a(?:compact|prompt_suggestion)-/;

/** Where claude-mem runs the sessions that summarise other sessions. */
const OBSERVER_FOLDER = /[\\/]\.claude-mem[\\/]observer-sessions$/;

export class ClaudeCodeParser extends Parser {
  private readonly fileAgent = /^agent-(.+)\.jsonl(?:\.\w+)?$/.exec(basename(this.origin.transcript ?? ""))?.[1];
  /** The result of a quick call is sometimes written before the call. */
  private readonly earlyResults = new Map<string, [block: Fields, structured: unknown, origin: RowOrigin]>();
  /** Old subagent (sidechain) rows have no agent id. Maps each row's id to its chain's first, which serves as one. */
  private readonly sidechains = new Map<string, string>();
  /** Subagents that the client starts with the prompt "Warmup", which do no work. */
  private readonly warmups = new Map<string, true>();
  private readonly promptRows = new Set<unknown>();
  private userCommand: { id: string; command: string } | undefined;
  private lastPromptId: string | undefined;
  private forkPromptId: unknown;

  protected readRow(row: Fields): void {
    const { type, promptId, turnPromptId, attachment } = row;
    const agent = this.findAgent(row);
    // A fork overwrites `promptId` in the rows that it copies. A prompt's original id survives in `turnPromptId`.
    if (asText(turnPromptId)) this.forkPromptId = turnPromptId === promptId ? undefined : promptId;
    const turn = asText(turnPromptId) || (promptId !== this.forkPromptId && asText(promptId)) || this.origin.turn;
    const startsTurn = turn !== this.origin.turn;
    this.setOrigin({ time: row.timestamp, session: row.sessionId, cwd: row.cwd, agent });
    this.origin.turn = turn;
    if (typeof row.gitBranch === "string") this.origin.branch = row.gitBranch.replace(/^HEAD$/, "") || undefined;
    if (row.entrypoint) this.origin.attended = isAttendedEntrypoint(asText(row.entrypoint));
    if (OBSERVER_FOLDER.test(this.origin.cwd) || INTERNAL_AGENT.test(agent) || this.warmups.has(agent)) return;
    if (type === "user") this.readUser(row, startsTurn);
    else if (type === "assistant") this.readAssistant(row);
    else if (type === "attachment" && attachment?.type === "queued_command") this.readQueued(attachment, row.uuid);
  }

  private findAgent(row: Fields): string {
    if (row.isSidechain !== true && !this.fileAgent) return "";
    const named = asText(row.agentId) || this.fileAgent;
    if (named) return named;
    const chain = this.sidechains.get(asText(row.parentUuid)) ?? (asText(row.uuid) || "sidechain");
    setBounded(this.sidechains, asText(row.uuid), chain);
    return chain;
  }

  private readUser(row: Fields, startsTurn: boolean): void {
    const results = asObjects(row.message?.content, "tool_result");
    for (const block of results) this.readResult(block, results.length === 1 && row.toolUseResult, this.origin);
    const text = messageText(row.message?.content).trim();
    const { agent } = this.origin;
    if (!text) return;
    if (agent) {
      if (text === "Warmup") setBounded(this.warmups, agent, true);
      // When a subagent gets a new task, its last message was its report on the one before.
      if (!row.isMeta && !row.isCompactSummary) this.addReport(agent);
    } else if (row.isCompactSummary) this.addText("compact", extractSummary(extractOutput(text)));
    else if (row.isMeta) this.readHidden(row, text, startsTurn);
    else if (/^<bash-(?:input|stdout|stderr)>/.test(text)) this.readUserShell(row, text);
    else this.readMessage(row, text, results.length > 0 || isFromHost(row));
  }

  private readMessage({ promptId, uuid, parentUuid }: Fields, text: string, isNotice: boolean): void {
    if (text.startsWith("[Request interrupted by user")) this.addText("stop", INTERRUPTED);
    const message = readPrompt(text);
    if (!message.text) return;
    const turn = promptId === undefined ? undefined : this.origin.turn;
    // Two messages may share one prompt id, and must not share a ref.
    const isSecond = turn !== undefined && turn === this.lastPromptId;
    if (!isSecond) {
      // A prompt with the same parent as an earlier one is a rewind, unless a resume only repeated the row.
      const parent = this.promptRows.has(uuid) ? "" : asText(parentUuid);
      this.promptRows.add(uuid);
      this.rewindTo(parent);
      this.turnIds.push(parent);
    }
    this.origin.turn = this.lastPromptId = turn;
    this.add({ ...message, kind: isNotice ? "notice" : message.kind, ref: (!isSecond && turn) || optional(uuid) });
  }

  /** Hidden rows hold expanded skills and commands, which are dropped, and messages from channels, peers and timers. */
  private readHidden(row: Fields, text: string, startsTurn: boolean): void {
    if (!startsTurn && !isFromHost(row) && !text.startsWith("<channel ")) return;
    const added = this.addPrompt(text, { ref: optional(row.uuid), relayed: true, joinsTurn: !startsTurn });
    if (added && startsTurn) this.turnIds.push("");
  }

  /** A message that was sent while the agent worked, and handed to it between two calls. */
  private readQueued(attachment: Fields, uuid: unknown): void {
    const typed = (attachment.commandMode ?? "prompt") === "prompt" && !attachment.isMeta && !isFromHost(attachment);
    this.addPrompt(messageText(attachment.prompt), { ref: optional(uuid), ...(!typed && { kind: "notice" }) });
  }

  /** A `!` command is in one row, and its output in a later one. */
  private readUserShell(row: Fields, text: string): void {
    const command = textInTag(text, "bash-input")?.trim();
    if (command) this.userCommand = { id: asText(row.uuid), command };
    const streams = [textInTag(text, "bash-stdout"), textInTag(text, "bash-stderr")];
    if (!this.userCommand || streams.every((stream) => stream === undefined)) return;
    const { id, ...input } = this.userCommand;
    this.userCommand = undefined;
    this.addCall(id, { tool: USER_SHELL, input, output: joinLines(streams.map(asText)), failed: null });
  }

  private readAssistant(row: Fields): void {
    const { content, model, stop_reason } = asFields(row.message);
    const text = messageText(content).trim();
    if (row.isApiErrorMessage) this.addText("stop", asText(row.error) || text || "error");
    if (row.isApiErrorMessage || model === "<synthetic>") return;
    const uses = asObjects(content, "tool_use");
    this.addText("reply", text);
    if (uses.length > 0 || stop_reason === "tool_use") this.reports.delete(this.origin.agent ?? "");
    else this.holdReport(text);
    for (const { id, name, input } of uses) {
      const early = popEntry(this.earlyResults, this.startCall(id, name, input));
      if (early) this.readResult(...early);
    }
  }

  private readResult(block: Fields, structured: unknown, origin: RowOrigin): void {
    const id = asText(block.tool_use_id);
    const call = popEntry(this.openCalls, id);
    if (!call) setBounded(this.earlyResults, id, [block, structured, origin]);
    if (!call) return;
    const failed = block.is_error === true;
    // Hooks are given the structured result, so using it here makes an import store the same text.
    const output = failed ? extractOutput(block.content) : isFields(structured) ? structured : block.content;
    // A subagent whose rows are in the session's own file has finished once the call that started it returns.
    if (!origin.agent && /^(?:Task|Agent)$/.test(call.tool))
      for (const agent of this.reports.keys()) this.addReport(agent);
    const cwd = call.origin.cwd === origin.cwd ? undefined : call.origin.cwd;
    this.addCall(id, { ...call, output, failed, cwd }, origin);
    const reason = readPrompt(failed ? extractRefusalReason(asText(output)) : "");
    if (reason.text) this.add({ ...reason, agent: undefined, ref: `${id}/reason` }, origin);
  }
}

function isFromHost({ promptSource, origin }: Fields): boolean {
  return promptSource === "system" || (optional(origin?.kind) ?? "human") !== "human";
}

/** What the user typed on refusing a call, which is recorded nowhere else. */
function extractRefusalReason(output: string): string {
  const lead = /^The user doesn't want to .*?(?:the user said|reason for the rejection):\s/.exec(output);
  return lead ? output.slice(lead[0].length).replace(/\n\nNote: The user's next message may contain.*$/, "") : "";
}

/** The summary without the client's words around it. */
function extractSummary(text: string): string {
  const lead = /^Summary:\s/m.exec(text) ?? /^This session is being continued.*/.exec(text);
  const summary = lead ? textFrom(text, lead.index + lead[0].length) : text;
  const end = summary.search(
    /\n(?:If you need specific details from before compaction|(?:Please c|C)ontinue the conversation from where)/,
  );
  return (end < 0 ? summary : summary.slice(0, end) + keepPrivateTags(summary.slice(end))).trim();
}
