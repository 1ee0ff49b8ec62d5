/** The transcripts whose rows plainly state prompts, replies, calls and results. */
import { basename, dirname, join } from "node:path";
import { readText } from "../../core/files.ts";
import { parseObject } from "../../core/lines.ts";
import { hashParts } from "../../core/text.ts";
import { asBlocks, asFields, asText, type Fields, messageText, parseTime, pick } from "../loose.ts";
import type { RawCall } from "../tools.ts";
import { INTERRUPTED, type Known, NO_RESULT, Parser, type RowPlace, USER_SHELL } from "./parser.ts";

export class CopilotParser extends Parser {
  protected readRow({ type, timestamp: time, agentId, data: given }: Fields): void {
    const data = asFields(given);
    const { toolCallId: id, toolName, content, source = "user" } = data;
    // An autonomous run gives its last words to a tool.
    const isLastWords = toolName === "task_complete";
    this.at(type === "session.start" ? { time, session: data.sessionId, cwd: asFields(data.context).cwd } : { time });
    if (type === "tool.execution_start" && !isLastWords) this.startCall(id, toolName, data.arguments);
    if (type === "tool.execution_complete")
      this.endCall(id, asFields(data.result).content ?? asFields(data.error).message, data.success === false);
    if (agentId ?? data.parentToolCallId) return;
    if (type === "session.compaction_complete") this.say("compact", asText(data.summaryContent));
    if (type === "user.message") this.prompt(asText(content), { relayed: (source ?? "user") !== "user" });
    if (type === "assistant.message") this.say("reply", asText(content));
    if (isLastWords) this.say("reply", asText(asFields(data.arguments).summary));
    if (isLastWords) this.skipped.push("call stored as a reply");
  }

  /** Its hooks have no ids, so both key a call on its content. */
  override addCall(_id: string, raw: RawCall, place?: RowPlace): void {
    super.addCall("", raw, place);
  }
}

export class QwenParser extends Parser {
  protected readRow({ type, provenance = "real_user", message, timestamp, sessionId, cwd }: Fields): void {
    const parts = asBlocks(asFields(message).parts);
    this.at({ time: timestamp, session: sessionId, cwd });
    // The parts after a prompt's first hold the files that it mentions, and what hooks added.
    if (type === "user" && provenance === "real_user") this.prompt(messageText(parts.slice(0, 1)));
    const spoken = parts.filter(({ thought }) => type === "assistant" && !thought);
    this.say("reply", messageText(spoken, ""));
    for (const { functionCall, functionResponse } of type === "user" ? [] : parts) {
      const { id, name, args, response } = asFields(functionCall ?? functionResponse);
      const { output, error } = asFields(response);
      if (functionCall) this.startCall(id, name, args);
      else if (functionResponse) this.endCall(id, error ?? output, error !== undefined);
    }
  }
}

/** `<session>/agents/main/wire.jsonl`. The session's `state.json` names its id and folder. */
export class KimiParser extends Parser {
  constructor(host: string, path: string, known?: Known) {
    const { id, cwd } = parseObject(readText(join(path, "../../../state.json")) ?? "") ?? {};
    super(host, path, known ?? { session: asText(id), cwd: asText(cwd) });
  }

  protected readRow(row: Fields): void {
    const { type, part, toolCallId: id, name, args, result } = asFields(row.event);
    this.at({ time: row.time });
    if (type === "tool.call") this.startCall(id, name, args);
    if (type === "tool.result") this.endCall(id, asFields(result).output, asFields(result).isError === true);
    // What a subagent is told is not the user's word, nor is what it says a reply.
    if (row.agentId !== "main") return;
    if (row.type === "turn.prompt" && asFields(row.origin).kind === "user") this.prompt(messageText(row.input));
    if (type === "content.part" && asFields(part).type === "text") this.say("reply", messageText([part]));
  }
}

/**
 * Pi's and OMP's sessions: a list in version 1, and later a tree through `id` and `parentId`. Rows are read in the order
 * in which they happened, since work on a branch that was left is still work that was done.
 */
export class PiParser extends Parser {
  protected readRow({ type, timestamp, message, id, cwd, summary }: Fields, path: string): void {
    // Their rows are the same, so a file is OMP's when it lies in OMP's folder.
    if (/[\\/]\.omp[\\/]/.test(path)) this.place.host = "omp";
    this.at({ time: parseTime(timestamp) ?? asFields(message).timestamp });
    if (type === "session") this.at({ session: id, cwd });
    if (type === "compaction") this.say("compact", asText(summary));
    if (type === "message") this.readMessage(asFields(message));
  }

  private readMessage(message: Fields): void {
    const { role, content, command, output, exitCode } = message;
    // A fork copies a row with its time. Its id will not do: it is short, and an upgrade from version 1 makes it up.
    const ref = hashParts(String(this.place.time), asText(command));
    if (role === "user") {
      this.abandonCalls();
      this.prompt(messageText(content), { ref });
    }
    if (role === "assistant") this.readAssistant(message);
    if (role === "toolResult") this.endCall(message.toolCallId, content, message.isError === true);
    // With `!!` the user keeps a command from the model, and so from its memory.
    if (role === "bashExecution" && !message.excludeFromContext)
      this.endCall(this.startCall(ref, USER_SHELL, { command }), { output, exitCode }, message.cancelled === true);
  }

  private readAssistant({ content, stopReason, errorMessage }: Fields): void {
    const cutShort = stopReason === "aborted" || stopReason === "error";
    this.say("reply", messageText(content));
    if (cutShort) this.say("stop", stopReason === "aborted" ? INTERRUPTED : asText(errorMessage) || "error");
    for (const { id, name, arguments: input } of asBlocks(content, "toolCall")) {
      // The calls of a message that was cut short are never run.
      if (cutShort) this.skipped.push(NO_RESULT);
      else this.startCall(id, name, input);
    }
  }
}

/** Its logs name no working folder, so each of its agents is a project: the agent's own folder. */
export class GrokBotParser extends Parser {
  protected readRow({ role, message, timestamp: time }: Fields, path: string): void {
    const agent = basename(dirname(path));
    const { content } = asFields(message);
    this.at({ time, session: `${agent}/${basename(path, ".jsonl")}`, cwd: join(path, "../../../agents", agent) });
    if (role === "user") this.prompt(messageText(content));
    if (role === "assistant") this.say("reply", messageText(content));
    for (const block of asBlocks(content)) {
      const id = pick(block, ["tool_use_id", "toolCallId", "tool_call_id", "call_id", "id"]);
      if (block.type === "tool_use") this.startCall(id, block.name, block.input);
      else if (block.type === "tool_result" || role === "tool")
        this.endCall(id, block.content ?? block.result ?? block.output ?? block.text, block.is_error === true || null);
    }
  }
}
