import { basename } from "node:path";
import type { Draft } from "../../core/event.ts";
import { asBlocks, asFields, asText, type Fields, isFields, joinLines, messageText } from "../loose.ts";
import { after, inside, privateTags } from "../markup.ts";
import { isAttendedEntrypoint, readPrompt } from "../prompts.ts";
import { outputText } from "../tool-output.ts";
import { hold, INTERRUPTED, Parser, type RowPlace, take, USER_SHELL } from "./parser.ts";

/** Subagents that the client runs for itself. */
const INTERNAL_AGENT = /^a(?:compact|prompt_suggestion)-/;

/** Where claude-mem runs the sessions that summarise other sessions. */
const OBSERVER_FOLDER = /[\\/]\.claude-mem[\\/]observer-sessions$/;

export class ClaudeCodeParser extends Parser {
  private readonly fileAgent = /^agent-(.+)\.jsonl(?:\.\w+)?$/.exec(basename(this.place.transcript ?? ""))?.[1];
  /** The result of a quick call is sometimes written before the call. */
  private readonly earlyResults = new Map<string, [block: Fields, structured: unknown, place: RowPlace]>();
  /** Each subagent's latest text, which is its report unless more work follows. */
  private readonly reports = new Map<string, Draft>();
  /** Old sidechains have no agent id, so each is named for its first row. Maps a chain's last row to that name. */
  private readonly chains = new Map<string, string>();
  private readonly warmups = new Map<string, true>();
  private userCommand: { id: string; command: string } | undefined;
  private lastPromptId: string | undefined;
  private forkPromptId: unknown;
  /** The row that each turn so far follows. A prompt that follows the same row again replaces those turns. */
  private readonly turnParents: string[] = [];
  private readonly promptRows = new Set<unknown>();

  protected readRow(row: Fields): void {
    const agent = this.findAgent(row);
    const turn = this.findPromptId(row) ?? this.place.turn;
    const startsTurn = turn !== this.place.turn;
    this.at({ time: row.timestamp, session: row.sessionId, cwd: row.cwd, agent });
    this.place.turn = turn;
    if (typeof row.gitBranch === "string") this.place.branch = row.gitBranch.replace(/^HEAD$/, "") || undefined;
    if (row.entrypoint) this.place.attended = isAttendedEntrypoint(asText(row.entrypoint));
    if (OBSERVER_FOLDER.test(this.place.cwd) || INTERNAL_AGENT.test(agent) || this.warmups.has(agent)) return;
    if (row.type === "user") this.readUser(row, startsTurn);
    else if (row.type === "assistant") this.readAssistant(row);
    else if (row.type === "attachment") this.readQueued(asFields(row.attachment), asText(row.uuid) || undefined);
  }

  override finish(): Draft[] {
    return [...super.finish(), ...this.reports.values()];
  }

  /** A fork stamps the rows that it copies with its own first prompt's id. A prompt keeps its own in `turnPromptId`. */
  private findPromptId({ promptId, turnPromptId }: Fields): string | undefined {
    if (asText(turnPromptId)) this.forkPromptId = turnPromptId === promptId ? undefined : promptId;
    return asText(turnPromptId) || (promptId !== this.forkPromptId && asText(promptId)) || undefined;
  }

  private findAgent(row: Fields): string {
    if (row.isSidechain !== true && !this.fileAgent) return "";
    const named = asText(row.agentId) || this.fileAgent;
    if (named) return named;
    const chain = this.chains.get(asText(row.parentUuid)) ?? (asText(row.uuid) || "sidechain");
    hold(this.chains, asText(row.uuid), chain);
    return chain;
  }

  private readUser(row: Fields, startsTurn: boolean): void {
    const { content } = asFields(row.message);
    const results = asBlocks(content, "tool_result");
    for (const block of results) this.readResult(block, results.length === 1 && row.toolUseResult, this.place);
    const text = messageText(content).trim();
    const { agent } = this.place;
    if (!text) return;
    if (agent) {
      if (text === "Warmup") hold(this.warmups, agent, true);
      // A new task means that the one before it was answered.
      if (!row.isMeta && !row.isCompactSummary) this.addReport(agent);
    } else if (row.isCompactSummary) this.say("compact", extractSummary(outputText(text)));
    else if (row.isMeta) this.readHidden(row, text, startsTurn);
    else if (/^<bash-(?:input|stdout|stderr)>/.test(text)) this.readUserShell(row, text);
    else this.readMessage(row, text, results.length > 0 || fromHost(row));
  }

  private readMessage(row: Fields, text: string, isNotice: boolean): void {
    if (text.startsWith("[Request interrupted by user")) this.say("stop", INTERRUPTED);
    const message = readPrompt(text);
    if (!message.text) return;
    const promptId = row.promptId === undefined ? undefined : this.place.turn;
    // Two messages may share one prompt id, and must not share a ref.
    const isSecond = promptId !== undefined && promptId === this.lastPromptId;
    if (!isSecond) this.noteParent(row);
    this.place.turn = this.lastPromptId = promptId;
    const ref = (!isSecond && promptId) || asText(row.uuid) || undefined;
    this.add({ kind: isNotice ? "notice" : message.kind, text: message.text, ref });
  }

  private noteParent({ uuid, parentUuid }: Fields): void {
    // A row that is written a second time, as after a resume, replaces nothing.
    const parent = this.promptRows.has(uuid) ? "" : asText(parentUuid);
    this.promptRows.add(uuid);
    const replaced = parent ? this.turnParents.lastIndexOf(parent) : -1;
    if (replaced >= 0) this.undo(this.turnParents.splice(replaced).length);
    this.turnParents.push(parent);
  }

  /** Hidden rows hold expanded skills and commands, which are dropped, and messages from channels, peers and timers. */
  private readHidden(row: Fields, text: string, startsTurn: boolean): void {
    if (!startsTurn && !fromHost(row) && !text.startsWith("<channel ")) return;
    const added = this.prompt(text, { ref: asText(row.uuid) || undefined, relayed: true, joinsTurn: !startsTurn });
    if (added && startsTurn) this.turnParents.push("");
  }

  /** A message that was sent while the agent worked, and handed to it between two calls. */
  private readQueued(attachment: Fields, ref: string | undefined): void {
    if (attachment.type !== "queued_command") return;
    const typed = (attachment.commandMode ?? "prompt") === "prompt" && !attachment.isMeta && !fromHost(attachment);
    this.prompt(messageText(attachment.prompt), typed ? { ref } : { ref, kind: "notice" });
  }

  /** A `!` command and its output come in a row each. */
  private readUserShell(row: Fields, text: string): void {
    const command = inside(text, "bash-input")?.trim();
    if (command) this.userCommand = { id: asText(row.uuid), command };
    const streams = [inside(text, "bash-stdout"), inside(text, "bash-stderr")];
    if (!this.userCommand || streams.every((stream) => stream === undefined)) return;
    const { id, ...input } = this.userCommand;
    this.userCommand = undefined;
    this.addCall(id, { tool: USER_SHELL, input, output: joinLines(streams.map(asText)), failed: null });
  }

  private readAssistant(row: Fields): void {
    const { content, model, stop_reason } = asFields(row.message);
    const { agent } = this.place;
    const text = messageText(content).trim();
    if (row.isApiErrorMessage) this.say("stop", asText(row.error) || text || "error");
    if (row.isApiErrorMessage || model === "<synthetic>") return;
    const uses = asBlocks(content, "tool_use");
    if (!agent) this.say("reply", text);
    else if (uses.length > 0 || stop_reason === "tool_use") this.reports.delete(agent);
    else if (text) hold(this.reports, agent, { ...this.place, kind: "report", text });
    for (const { id, name, input } of uses) {
      const early = take(this.earlyResults, this.startCall(id, name, input));
      if (early) this.readResult(...early);
    }
  }

  private readResult(block: Fields, structured: unknown, place: RowPlace): void {
    const id = asText(block.tool_use_id);
    const call = take(this.openCalls, id);
    if (!call) hold(this.earlyResults, id, [block, structured, place]);
    if (!call) return;
    const failed = block.is_error === true;
    // The structured result is what a hook is given, so both routes store the same.
    const output = failed ? outputText(block.content) : isFields(structured) ? structured : block.content;
    // A sidechain in the session's own file ends before the call that started it returns.
    if (!place.agent && /^(?:Task|Agent)$/.test(call.tool))
      for (const agent of this.reports.keys()) this.addReport(agent);
    this.addCall(
      id,
      { ...call, output, failed, cwd: call.place.cwd === place.cwd ? undefined : call.place.cwd },
      place,
    );
    const reason = readPrompt(failed ? extractRefusalReason(asText(output)) : "");
    if (reason.text) this.add({ ...reason, agent: undefined, ref: `${id}/reason` }, place);
  }

  private addReport(agent: string): void {
    const report = take(this.reports, agent);
    if (report) this.add(report, report);
  }
}

function fromHost(row: Fields): boolean {
  const origin = asText(asFields(row.origin).kind);
  return row.promptSource === "system" || (origin !== "" && origin !== "human");
}

/** What the user typed on refusing a call, which is recorded nowhere else. */
function extractRefusalReason(output: string): string {
  const lead = /^The user doesn't want to .*?(?:the user said|reason for the rejection):\s/.exec(output);
  return lead ? output.slice(lead[0].length).replace(/\n\nNote: The user's next message may contain.*$/, "") : "";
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
