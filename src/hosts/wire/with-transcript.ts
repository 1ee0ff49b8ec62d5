/** Codex, Copilot and Antigravity leave things out of their payloads, which a hook reads from the transcript's end. */
import { existsSync } from "node:fs";
import { errorCode } from "../../core/errors.ts";
import { decode } from "../../core/files.ts";
import { parseObject, readBytes } from "../../core/lines.ts";
import { expandPath } from "../../core/paths.ts";
import { loadMarks, markOff } from "../../privacy/marks.ts";
import { asFields, asId, asList, asText, type Fields, parseTime, pick, unpacked } from "../loose.ts";
import { isHousekeeping } from "../prompts.ts";
import { answer, ended, endings, events, origin, subagents, toolUsed } from "./claude-family.ts";
import type { HookResult, Wire } from "./wire.ts";
import { all, BRIEF_ONCE, called, marked, optional, prompted, required, said, started } from "./wire.ts";

const FIRST_READ_BYTES = 64 << 10;
/** A hook looks no further back than this, however long the session. */
const MAX_TAIL_BYTES = 4 << 20;
const FLUSH_WAIT_MS = 400;
const FLUSH_POLL_MS = 20;

/**
 * The rows of a JSON Lines transcript from the last one that `isFirst` accepts, for what a payload leaves out.
 * Without such a row, all that are within reach; none when the file cannot be read, as when it is not there yet.
 */
function rowsFromLast(path: unknown, isFirst: (row: Fields) => boolean): Fields[] {
  if (typeof path !== "string" || !path) return [];
  try {
    for (let bytes = FIRST_READ_BYTES; ; bytes *= 8) {
      const tail = readBytes(expandPath(path), -bytes, bytes);
      const rows: Fields[] = [];
      for (const line of decode(tail).split("\n").reverse()) {
        const row = parseObject(line);
        if (row) rows.push(row);
        if (row && isFirst(row)) return rows.reverse();
      }
      if (tail.length < bytes || bytes >= MAX_TAIL_BYTES) return rows.reverse();
    }
  } catch (error) {
    if (/^(ENOENT|ENOTDIR|EISDIR|EACCES)$/.test(errorCode(error))) return [];
    throw error;
  }
}

/** The rollout's record of a command. When the row is not written yet, the drain fills in what it holds. */
function findExecution({ transcript_path, tool_use_id }: Fields): Fields {
  const readItem = (row: Fields | undefined): Fields => asFields(asFields(row?.payload).item);
  const isCall = (row: Fields | undefined): boolean => readItem(row).id === tool_use_id;
  const [row] = rowsFromLast(transcript_path, (row) => isCall(row) || asFields(row.payload).type === "task_started");
  return isCall(row) ? readItem(row) : {};
}

/** Today's Codex reports each call that a script makes. Should it report the script, its calls are read from it. */
function afterScript(payload: Fields): HookResult {
  const { readScript, readScriptOutput }: typeof import("../codex-script.ts") = require("../codex-script.ts");
  const { tool_input: input, tool_response: output, tool_use_id: id } = payload;
  const script = optional(input) ?? pick(asFields(input), ["command", "input", "code"]) ?? "";
  const calls = readScript(script, readScriptOutput(output))?.map((call, at) =>
    called(call, id && `${asId(id)}/${at}`),
  );
  return calls ? all(...calls) : toolUsed(payload, output, null);
}

/** The payload has no exit code, and of a command that the agent had to wait for, only the last piece of output. */
function afterCodexTool(payload: Fields): HookResult {
  const given = payload.tool_response;
  if (payload.tool_name === "exec") return afterScript(payload);
  if (payload.tool_name !== "Bash") return toolUsed(payload, given, false);
  const { exit_code: exitCode, aggregated_output, cwd } = findExecution(payload);
  const output = optional(aggregated_output) ?? given;
  return toolUsed(payload, typeof exitCode === "number" ? { output, exitCode } : output, null, optional(cwd));
}

/** The app's own tasks have no rollout. Only the prompt tells them from `--ephemeral` runs, so it switches mem off. */
function isHousekeepingTask(payload: Fields): boolean {
  const { session, transcript } = origin(payload);
  if (transcript && existsSync(transcript)) return false;
  if (!isHousekeeping(asText(payload.prompt))) return loadMarks("codex", session).off === true;
  markOff("codex", session);
  return true;
}

export const CODEX: Wire = {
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
    UserPromptSubmit: (payload) => (payload.agent_id ? {} : prompted(payload.prompt, payload.turn_id)),
    PostToolUse: afterCodexTool,
  },
  injects: ["SessionStart", "UserPromptSubmit", "PostToolUse", "SubagentStart"],
  answer,
};

function afterCopilotTool(payload: Fields, failed: boolean): HookResult {
  const tool = optional(payload.tool_name) ?? required(payload, "toolName");
  const input = payload.toolArgs ?? payload.tool_input;
  const result = payload.toolResult ?? payload.tool_response ?? asFields(payload.tool_result).text_result_for_llm;
  if (tool === "task_complete") return said("reply", asFields(unpacked(input)).summary);
  // The CLI's transcript is matched with its hooks by content, so only VS Code's id is used.
  const id = "tool_response" in payload && payload.tool_use_id;
  return called({ tool, input, output: failed ? payload.error : result, failed }, id);
}

/**
 * No payload has the agent's words. The drain that a stop wakes takes them from the transcript, which Copilot writes
 * about 100 ms later, so the stop waits for that.
 */
function afterCopilotTurn(payload: Fields): HookResult {
  const path = optional(payload.transcriptPath ?? payload.transcript_path);
  const sent = "hook_event_name" in payload && !process.env.COPILOT_CLI ? 0 : (parseTime(payload.timestamp) ?? 0);
  const isBehind = (): boolean => (parseTime(rowsFromLast(path, () => true)[0]?.timestamp) ?? 0) < sent;
  for (let waited = 0; path && waited < FLUSH_WAIT_MS && isBehind(); waited += FLUSH_POLL_MS)
    Bun.sleepSync(FLUSH_POLL_MS);
  return marked("stop");
}

/**
 * Copilot CLI names its fields in camelCase, or in snake_case when it runs a hook that was written for Claude Code.
 * VS Code's agent runs the same hooks with Claude Code's payloads, and reads an answer in Claude Code's form.
 */
export const COPILOT: Wire = {
  origin: (payload) => ({
    session: optional(payload.session_id) ?? required(payload, "sessionId"),
    cwd: required(payload, "cwd"),
    transcript: optional(payload.transcriptPath ?? payload.transcript_path),
  }),
  events: {
    sessionStart: (payload) => started(payload.source),
    userPromptSubmitted: (payload) => prompted(payload.prompt),
    postToolUse: (payload) => afterCopilotTool(payload, false),
    postToolUseFailure: (payload) => afterCopilotTool(payload, true),
    agentStop: afterCopilotTurn,
    preCompact: () => marked("compact"),
    sessionEnd: ended,
  },
  injects: ["sessionStart", "userPromptSubmitted", "postToolUse", "postToolUseFailure"],
  answer({ context }, _event, payload) {
    const name = optional(payload?.hook_event_name ?? payload?.hookEventName);
    return context ? { additionalContext: context, ...(name && answer({ context }, name)) } : undefined;
  },
};

/** Antigravity's transcript writes each argument as JSON inside a string. */
function unquoted(value: unknown): unknown {
  try {
    return typeof value === "string" && /^["[]/.test(value) ? JSON.parse(value) : value;
  } catch {
    return value;
  }
}

function readStepResult({ name, args }: Fields, step: Fields): HookResult {
  const input = Object.fromEntries(Object.entries(asFields(args)).map(([key, value]) => [key, unquoted(value)]));
  const content = asText(step.content).replace(/^(?:(?:Created|Completed) At: .*\n?)+/, "");
  const header =
    /^\s*The command (?:completed successfully|\w+ with (?:exit )?code:? (-?\d+))\.?\s*(?:Output:\s*)?/.exec(content);
  const exitCode = step.exit_code ?? (header ? Number(header[1] ?? 0) : undefined);
  const output = { output: content.slice(header?.[0].length), exitCode, error: step.error };
  const failed = step.status === "RUNNING" ? null : step.status === "ERROR";
  return called({ tool: optional(name) ?? "tool", input, output, failed }, `step-${step.step_index}`);
}

/** The current turn, in rounds: the prompt, then each response of the model with the results of its calls. */
function readRounds(payload: Fields): HookResult[] {
  const steps = rowsFromLast(payload.transcriptPath, (step) => step.type === "USER_INPUT");
  const turn = steps[0]?.type === "USER_INPUT" ? `step-${steps[0].step_index}` : undefined;
  const found: HookResult[][] = [];
  let calls: unknown[] = [];
  for (const step of steps.sort((a, b) => Number(a.step_index) - Number(b.step_index))) {
    if (step.type === "USER_INPUT") found.push([prompted(step.content)]);
    else if (step.type === "PLANNER_RESPONSE") {
      found.push([said("reply", step.content)]);
      calls = [...asList(step.tool_calls)];
    } else if (step.source === "MODEL" && calls.length > 0)
      found.at(-1)?.push(readStepResult(asFields(calls.shift()), step));
  }
  const rounds = found.map((round) => all(...round));
  return rounds.map(({ events, occasions }) => ({ events: events?.map((event) => ({ ...event, turn })), occasions }));
}

/** Its payloads hold no prompt, output or reply, so each hook reads the current turn. */
export const ANTIGRAVITY: Wire = {
  origin: (payload) => ({
    session: required(payload, "conversationId"),
    cwd: required({ workspacePaths: asList(payload.workspacePaths)[0] }, "workspacePaths"),
  }),
  events: {
    // It fires before every model call, and earlier rounds were reported then.
    PreInvocation: (payload) => {
      const [prompt = {}, ...later] = readRounds(payload);
      return later.at(-1) ?? all(BRIEF_ONCE, prompt);
    },
    Stop: (payload) => all(...readRounds(payload), marked("stop")),
  },
  injects: ["PreInvocation"],
  answer({ context }, event) {
    if (event === "Stop") return { decision: "stop" };
    return context ? { injectSteps: [{ systemMessage: { systemMessage: context } }] } : {};
  },
};
