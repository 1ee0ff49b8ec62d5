/** Kimi's `<session>/agents/main/wire.jsonl`. The session's `state.json` names its id and folder. */
import { join } from "node:path";
import { readText } from "../../core/files.ts";
import { parseObject } from "../../core/lines.ts";
import type { TranscriptFormat } from "../host.ts";
import { asFields, asText, type Fields, messageText } from "../loose.ts";
import { kimiHome } from "../places.ts";
import { firstPlace, type Known } from "./reading.ts";
import { type Step, stepParser } from "./steps.ts";

function readState(path: string): Known {
  const { id, cwd } = parseObject(readText(join(path, "../../../state.json")) ?? "") ?? {};
  return { session: asText(id), cwd: asText(cwd) };
}

function readRow(row: Fields): Step[] {
  const { type, part, toolCallId: id, name, args, result } = asFields(row.event);
  if (type === "tool.call") return [{ id, tool: name, input: args }];
  if (type === "tool.result")
    return [{ id, result: { output: asFields(result).output, failed: asFields(result).isError === true } }];
  // What a subagent is told is not the user's word, nor is what it says a reply.
  if (row.agentId !== "main") return [];
  if (row.type === "turn.prompt" && asFields(row.origin).kind === "user") return [{ prompt: messageText(row.input) }];
  return type === "content.part" && asFields(part).type === "text" ? [{ reply: messageText([part]) }] : [];
}

export const KIMI: TranscriptFormat = {
  host: "kimi",
  recognises: (row) => row.type === "metadata" && typeof row.protocol_version === "string",
  parser: (path, known = readState(path)) =>
    stepParser(firstPlace("kimi", path, known), true, (row) => [{ at: { time: row.time } }, ...readRow(row)]),
  folders: () => [kimiHome("sessions")],
};
