import { existsSync } from "node:fs";
import { loadMarks, markOff } from "../../privacy/marks.ts";
import type { Payload } from "../host.ts";
import { asFields, asId, pick } from "../loose.ts";
import { isHousekeeping } from "../prompts.ts";
import { answer, endings, events, origin, subagents, toolUsed } from "./claude-shape.ts";
import { all, called, prompted } from "./events.ts";
import { rowsFromLast } from "./tail.ts";
import { type HookResult, optional, type Wire } from "./wire.ts";

/** The rollout's record of a command. When the row is not written yet, the drain fills in what it holds. */
function findExecution({ transcript_path, tool_use_id }: Payload): Payload {
  const readItem = (row: Payload | undefined): Payload => asFields(asFields(row?.payload).item);
  const isCall = (row: Payload | undefined): boolean => readItem(row).id === tool_use_id;
  const [row] = rowsFromLast(transcript_path, (row) => isCall(row) || asFields(row.payload).type === "task_started");
  return isCall(row) ? readItem(row) : {};
}

/** Today's Codex reports each call that a script makes. Should it report the script, its calls are read from it. */
function afterScript(payload: Payload): HookResult {
  const { readScript, readScriptOutput }: typeof import("../codex-script.ts") = require("../codex-script.ts");
  const { tool_input: input, tool_response: output, tool_use_id: id } = payload;
  const calls = readScript(
    optional(input) ?? pick(asFields(input), ["command", "input", "code"]) ?? "",
    readScriptOutput(output),
  );
  return calls
    ? all(...calls.map((call, at) => called(call, id && `${asId(id)}/${at}`)))
    : toolUsed(payload, output, null);
}

/** The payload has no exit code, and of a command that the agent had to wait for, only the last piece of output. */
function afterTool(payload: Payload): HookResult {
  const given = payload.tool_response;
  if (payload.tool_name === "exec") return afterScript(payload);
  if (payload.tool_name !== "Bash") return toolUsed(payload, given, false);
  const { exit_code: exitCode, aggregated_output, cwd } = findExecution(payload);
  const output = optional(aggregated_output) ?? given;
  return toolUsed(payload, typeof exitCode === "number" ? { output, exitCode } : output, null, optional(cwd));
}

/** The app's own tasks have no rollout. Only the prompt tells them from `--ephemeral` runs, so it switches mem off. */
function isHousekeepingTask(payload: Payload): boolean {
  const { session, transcript } = origin(payload);
  if (transcript && existsSync(transcript)) return false;
  if (!isHousekeeping(optional(payload.prompt) ?? "")) return loadMarks("codex", session).off === true;
  markOff("codex", session);
  return true;
}

export default {
  origin: (payload) => ({
    ...origin(payload),
    // A subagent's turn is its own, and its work belongs to the turn of the parent.
    turn: payload.agent_id ? undefined : optional(payload.turn_id),
    // Of any other run, the drain learns this from the rollout.
    attended: payload.transcript_path === null ? false : undefined,
  }),
  ignores: isHousekeepingTask,
  events: {
    ...events,
    ...subagents,
    ...endings,
    UserPromptSubmit: (payload) =>
      payload.agent_id ? {} : prompted(optional(payload.prompt) ?? "", optional(payload.turn_id)),
    PostToolUse: afterTool,
  },
  injects: ["SessionStart", "UserPromptSubmit", "PostToolUse", "SubagentStart"],
  answer,
} satisfies Wire;
