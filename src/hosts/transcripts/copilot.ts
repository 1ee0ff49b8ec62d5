import type { TranscriptFormat } from "../host.ts";
import { asFields, asText, type Fields } from "../loose.ts";
import { copilotHome } from "../places.ts";
import { firstPlace } from "./reading.ts";
import { type Step, stepParser } from "./steps.ts";

function readEvent(type: unknown, data: Fields): Step[] {
  const { toolCallId: id, content, success } = data;
  if (type === "session.compaction_complete") return [{ compact: asText(data.summaryContent) }];
  // An autonomous run gives its last words to a tool.
  if (data.toolName === "task_complete")
    return [{ reply: asText(asFields(data.arguments).summary) }, { skip: "call stored as a reply" }];
  if (type === "tool.execution_start") return [{ id, tool: data.toolName, input: data.arguments }];
  if (type === "tool.execution_complete") {
    const output = asFields(data.result).content ?? asFields(data.error).message;
    return [{ id, result: { output, failed: success === false } }];
  }
  if (type === "user.message") return [{ prompt: asText(content), relayed: (data.source ?? "user") !== "user" }];
  return type === "assistant.message" ? [{ reply: asText(content) }] : [];
}

function readRow({ type, timestamp: time, agentId, data: given }: Fields): Step[] {
  const data = asFields(given);
  if (type === "session.start") return [{ at: { time, session: data.sessionId, cwd: asFields(data.context).cwd } }];
  const inSubagent = Boolean(agentId ?? data.parentToolCallId);
  return [{ at: { time } }, ...readEvent(type, data).filter((step) => "id" in step || !inSubagent)];
}

export const COPILOT: TranscriptFormat = {
  host: "copilot",
  recognises: (row) => row.type === "session.start" && typeof asFields(row.data).sessionId === "string",
  parser: (path, known) => stepParser(firstPlace("copilot", path, known), false, readRow),
  folders: () => [copilotHome("session-state")],
};
