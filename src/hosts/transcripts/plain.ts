/** The small parsers, for transcripts in which each row is a prompt, a reply, a call or a result. */
import { basename, dirname, join } from "node:path";
import { readText } from "../../core/files.ts";
import { hashParts } from "../../core/text.ts";
import { asFields, asObjects, asText, type Fields, firstText, messageText, parseIfJson, parseTime } from "../loose.ts";
import type { RawCall } from "../tools.ts";
import { INTERRUPTED, type KnownSession, NO_RESULT, Parser, type RowOrigin, USER_SHELL } from "./parser.ts";

export class CopilotParser extends Parser {
  protected readRow({ type, timestamp: time, agentId, data: given }: Fields): void {
    const data = asFields(given);
    const { toolCallId: id, toolName, content, source, result, error, success } = data;
    // An autonomous run passes its final reply to a tool.
    const isFinalReply = toolName === "task_complete";
    this.setOrigin(type === "session.start" ? { time, session: data.sessionId, cwd: data.context?.cwd } : { time });
    if (type === "tool.execution_start" && !isFinalReply) this.startCall(id, toolName, data.arguments);
    if (type === "tool.execution_complete") this.endCall(id, result?.content ?? error?.message, success === false);
    if (agentId ?? data.parentToolCallId) return;
    if (type === "session.compaction_complete") this.addText("compact", data.summaryContent);
    if (type === "user.message") this.addPrompt(content, { relayed: (source ?? "user") !== "user" });
    if (type === "assistant.message") this.addText("reply", content);
    if (isFinalReply) this.addText("reply", data.arguments?.summary);
    if (isFinalReply) this.skipped.push("call stored as a reply");
  }

  /** Copilot's hooks give no call ids, so the import too must key a call on its content. */
  protected override addCall(_id: string, raw: RawCall, origin?: RowOrigin): void {
    super.addCall("", raw, origin);
  }
}

export class QwenParser extends Parser {
  protected readRow({ type, provenance, message, timestamp, sessionId, cwd }: Fields): void {
    const parts = asObjects(message?.parts);
    this.setOrigin({ time: timestamp, session: sessionId, cwd });
    // The parts after a prompt's first hold the files that it mentions, and what hooks added.
    if (type === "user" && (provenance ?? "real_user") === "real_user") this.addPrompt(messageText(parts.slice(0, 1)));
    const spoken = parts.filter(({ thought }) => type === "assistant" && !thought);
    this.addText("reply", messageText(spoken, ""));
    for (const { functionCall, functionResponse } of type === "user" ? [] : parts) {
      const { id, name, args, response } = asFields(functionCall ?? functionResponse);
      if (functionCall) this.startCall(id, name, args);
      else if (functionResponse) this.endCall(id, response?.error ?? response?.output, response?.error !== undefined);
    }
  }
}

/** `<session>/agents/main/wire.jsonl`. The session's `state.json` names its id and folder. */
export class KimiParser extends Parser {
  constructor(host: string, path: string, known?: KnownSession) {
    const { id, cwd } = asFields(parseIfJson(readText(join(path, "../../../state.json"))));
    super(host, path, known ?? { session: asText(id), cwd: asText(cwd) });
  }

  protected readRow(row: Fields): void {
    const { type, part, toolCallId: id, name, args, result } = asFields(row.event);
    this.setOrigin({ time: row.time });
    if (type === "tool.call") this.startCall(id, name, args);
    if (type === "tool.result") this.endCall(id, result?.output, result?.isError === true);
    // A subagent's prompts are not the user's, and its answers are not said to the user.
    if (row.agentId !== "main") return;
    if (row.type === "turn.prompt" && row.origin?.kind === "user") this.addPrompt(messageText(row.input));
    if (type === "content.part" && part?.type === "text") this.addText("reply", part.text);
  }
}

/**
 * Pi's and OMP's sessions: a list in version 1, and later a tree through `id` and `parentId`. Rows are read in file
 * order, since work on an abandoned branch was still done.
 */
export class PiParser extends Parser {
  protected readRow({ type, timestamp, message, id, cwd, summary }: Fields, path: string): void {
    // Pi and OMP write the same rows, so a file is OMP's when it lies in OMP's folder.
    if (/[\\/]\.omp[\\/]/.test(path)) this.origin.host = "omp";
    this.setOrigin({ time: parseTime(timestamp) ?? message?.timestamp });
    if (type === "session") this.setOrigin({ session: id, cwd });
    if (type === "compaction") this.addText("compact", summary);
    if (type === "message") this.readMessage(asFields(message));
  }

  private readMessage(message: Fields): void {
    const { role, content, command, output, exitCode } = message;
    // The time identifies a row even in a fork. The row's id is too short, and is made up on upgrade from version 1.
    const ref = hashParts(String(this.origin.time), asText(command));
    if (role === "user") {
      this.abandonCalls();
      this.addPrompt(messageText(content), { ref });
    }
    if (role === "assistant") this.readAssistant(message);
    if (role === "toolResult") this.endCall(message.toolCallId, content, message.isError === true);
    // `!!` hides a command from the model, so it is not stored either.
    if (role === "bashExecution" && !message.excludeFromContext)
      this.endCall(this.startCall(ref, USER_SHELL, { command }), { output, exitCode }, message.cancelled === true);
  }

  private readAssistant({ content, stopReason, errorMessage }: Fields): void {
    const cutShort = stopReason === "aborted" || stopReason === "error";
    this.addText("reply", messageText(content));
    if (cutShort) this.addText("stop", stopReason === "aborted" ? INTERRUPTED : asText(errorMessage) || "error");
    for (const { id, name, arguments: input } of asObjects(content, "toolCall")) {
      // The calls of a message that was cut short are never run.
      if (cutShort) this.skipped.push(NO_RESULT);
      else this.startCall(id, name, input);
    }
  }
}

/** Grok Bot's logs name no working folder, so each of its agents is a project: the agent's own folder. */
export class GrokBotParser extends Parser {
  protected readRow({ role, message, timestamp: time }: Fields, path: string): void {
    const agent = basename(dirname(path));
    const content = message?.content;
    const session = `${agent}/${basename(path, ".jsonl")}`;
    this.setOrigin({ time, session, cwd: join(path, "../../../agents", agent) });
    if (role === "user") this.addPrompt(messageText(content));
    if (role === "assistant") this.addText("reply", messageText(content));
    for (const block of asObjects(content)) {
      const id = firstText(block, ["tool_use_id", "toolCallId", "tool_call_id", "call_id", "id"]);
      if (block.type === "tool_use") this.startCall(id, block.name, block.input);
      else if (block.type === "tool_result" || role === "tool")
        this.endCall(id, block.content ?? block.result ?? block.output ?? block.text, block.is_error === true || null);
    }
  }
}
