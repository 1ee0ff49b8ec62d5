import type { TranscriptFormat } from "../host.ts";
import { asFields, asList, type Fields, messageText } from "../loose.ts";
import { qwenHome } from "../places.ts";
import { firstPlace } from "./reading.ts";
import { type Step, stepParser } from "./steps.ts";

function callSteps({ functionCall, functionResponse }: Fields): Step[] {
  const { id, name, args, response } = asFields(functionCall ?? functionResponse);
  if (functionCall) return [{ id, tool: name, input: args }];
  const { output, error } = asFields(response);
  return functionResponse ? [{ id, output: error ?? output, failed: error !== undefined }] : [];
}

function stepsOf({ type, provenance = "real_user", message }: Fields): Step[] {
  const parts = asList(asFields(message).parts).map(asFields);
  // The parts after a prompt's first hold the files that it mentions, and what hooks added.
  if (type === "user") return provenance === "real_user" ? [{ prompt: messageText(parts.slice(0, 1)) }] : [];
  const reply =
    type === "assistant"
      ? messageText(
          parts.filter(({ thought }) => !thought),
          "",
        )
      : "";
  return [{ reply }, ...parts.flatMap(callSteps)];
}

export const QWEN: TranscriptFormat = {
  host: "qwen",
  recognises: (row) => typeof row.sessionId === "string" && Array.isArray(asFields(row.message).parts),
  parser: (path, known) =>
    stepParser(firstPlace("qwen", path, known), true, (row) => ({
      time: row.timestamp,
      session: row.sessionId,
      cwd: row.cwd,
      steps: stepsOf(row),
    })),
  folders: () => [qwenHome("projects")],
};
