import type { TranscriptFormat } from "../host.ts";
import { asBlocks, asFields, type Fields, messageText } from "../loose.ts";
import { qwenHome } from "../places.ts";
import { firstPlace } from "./reading.ts";
import { type Step, stepParser } from "./steps.ts";

function callSteps({ functionCall, functionResponse }: Fields): Step[] {
  const { id, name, args, response } = asFields(functionCall ?? functionResponse);
  if (functionCall) return [{ id, tool: name, input: args }];
  const { output, error } = asFields(response);
  return functionResponse ? [{ id, result: { output: error ?? output, failed: error !== undefined } }] : [];
}

function readRow({ type, provenance = "real_user", message }: Fields): Step[] {
  const parts = asBlocks(asFields(message).parts);
  // The parts after a prompt's first hold the files that it mentions, and what hooks added.
  if (type === "user") return provenance === "real_user" ? [{ prompt: messageText(parts.slice(0, 1)) }] : [];
  const spoken = parts.filter(({ thought }) => type === "assistant" && !thought);
  return [{ reply: messageText(spoken, "") }, ...parts.flatMap(callSteps)];
}

export const QWEN: TranscriptFormat = {
  host: "qwen",
  recognises: (row) => typeof row.sessionId === "string" && Array.isArray(asFields(row.message).parts),
  parser: (path, known) =>
    stepParser(firstPlace("qwen", path, known), true, (row) => [
      { at: { time: row.timestamp, session: row.sessionId, cwd: row.cwd } },
      ...readRow(row),
    ]),
  folders: () => [qwenHome("projects")],
};
