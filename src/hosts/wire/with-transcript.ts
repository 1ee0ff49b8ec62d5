/** Codex, Copilot and Antigravity leave things out of their payloads, which a hook reads from the transcript's end. */
import { existsSync } from "node:fs";
import { attempt } from "../../core/errors.ts";
import { decode, expandPath } from "../../core/files.ts";
import { parseObject, readBytes } from "../../core/lines.ts";
import { loadMarks, markOff } from "../../privacy/marks.ts";
import { asFields, asId, asList, asText, type Fields, firstText, optional, parseIfJson, parseTime } from "../loose.ts";
import { CODEX_INTERNAL_PROMPT } from "../prompts.ts";
import { BASIC_EVENTS, END_EVENTS, FULL_EVENTS, onToolUse, renderAnswer } from "./claude-family.ts";
import type { Signal, Wire } from "./wire.ts";
import { BRIEF_ONCE, onCall, onEvent, onPrompt, readOrigin, required, withoutOccasions } from "./wire.ts";

/** How much of a transcript's end is read at each try. A hook looks no further back, however long the session. */
const TAIL_BYTES = [64 << 10, 512 << 10, 4 << 20];
const FLUSH_WAIT_MS = 400;
const FLUSH_POLL_MS = 20;

/** The rows from the last one that `isFirst` accepts, or else all that were read. None if the file is unreadable. */
function readTail(path: unknown, isFirst: (row: Fields) => boolean): Fields[] {
  let rows: Fields[] = [];
  for (const bytes of asText(path) ? TAIL_BYTES : []) {
    const tail = attempt(() => readBytes(expandPath(asText(path)), -bytes, bytes)) ?? Buffer.alloc(0);
    rows = [];
    for (const line of decode(tail).split("\n").reverse()) {
      const row = parseObject(line) as Fields | undefined;
      if (row) rows.push(row);
      if (row && isFirst(row)) return rows.reverse();
    }
    if (tail.length < bytes) break;
  }
  return rows.reverse();
}

/** Codex normally reports each call that a script makes. If it reports the script, the calls are parsed from it. */
function onCodexScript(payload: Fields): Signal[] {
  const { readScript, readScriptOutput }: typeof import("../codex-script.ts") = require("../codex-script.ts");
  const { tool_input: input, tool_response: output, tool_use_id: id } = payload;
  const script = optional(input) ?? firstText(asFields(input), ["command", "input", "code"]) ?? "";
  const calls = readScript(script, readScriptOutput(output));
  return calls?.flatMap((call, at) => onCall(call, id && `${asId(id)}/${at}`)) ?? onToolUse(payload, output, null);
}

/**
 * The payload has no exit code, and only the last piece of output if the agent had to wait for the command.
 * The rollout (Codex's transcript) has both. If its row is not written yet, the drain fills them in later.
 */
function onCodexToolUse(payload: Fields): Signal[] {
  if (payload.tool_name === "exec") return onCodexScript(payload);
  if (payload.tool_name !== "Bash") return BASIC_EVENTS.PostToolUse(payload);
  const isCall = (row: Fields): boolean => row.payload?.item?.id === payload.tool_use_id;
  const rows = readTail(payload.transcript_path, (row) => isCall(row) || row.payload?.type === "task_started");
  const { exit_code: exitCode, aggregated_output, cwd } = asFields(rows.find(isCall)?.payload?.item);
  const output = optional(aggregated_output) ?? payload.tool_response;
  return onToolUse(payload, typeof exitCode === "number" ? { output, exitCode } : output, null, optional(cwd));
}

export const CODEX: Wire = {
  origin: (payload) => ({
    ...readOrigin(payload),
    // A subagent has a turn id of its own, but its work belongs to the turn of its parent.
    turn: payload.agent_id ? undefined : optional(payload.turn_id),
    // A run without a rollout (Codex's transcript) is scripted. For any other, the drain finds out from the rollout.
    attended: payload.transcript_path === null ? false : undefined,
  }),
  // The app's internal tasks have no rollout, like `--ephemeral` runs. Only the prompt tells them apart, so it marks
  // the session as off for its later events.
  ignores(payload) {
    const { session, transcript } = readOrigin(payload);
    if (transcript && existsSync(transcript)) return false;
    if (!CODEX_INTERNAL_PROMPT.test(asText(payload.prompt))) return loadMarks("codex", session).off === true;
    markOff("codex", session);
    return true;
  },
  events: {
    ...FULL_EVENTS,
    UserPromptSubmit: ({ agent_id, prompt, turn_id: id }) => (agent_id ? [] : onPrompt(prompt, { id })),
    PostToolUse: onCodexToolUse,
  },
  answer: renderAnswer,
};

function onCopilotToolUse(payload: Fields, failed: boolean): Signal[] {
  const tool = optional(payload.tool_name) ?? required(payload, "toolName");
  const input = payload.toolArgs ?? payload.tool_input;
  const result = payload.toolResult ?? payload.tool_response ?? payload.tool_result?.text_result_for_llm;
  if (tool === "task_complete") return onEvent("reply", parseIfJson(input)?.summary);
  // The CLI's transcript is matched with its hooks by content, so only VS Code's id is used.
  const id = "tool_response" in payload && payload.tool_use_id;
  return onCall({ tool, input, output: failed ? payload.error : result, failed }, id);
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
    sessionStart: BASIC_EVENTS.SessionStart,
    userPromptSubmitted: BASIC_EVENTS.UserPromptSubmit,
    postToolUse: (payload) => onCopilotToolUse(payload, false),
    postToolUseFailure: (payload) => onCopilotToolUse(payload, true),
    // No payload has the agent's reply, so the drain that this hook wakes reads it from the transcript. Copilot
    // writes that about 100 ms after the stop, and the hook waits for it.
    agentStop(payload) {
      const path = optional(payload.transcriptPath ?? payload.transcript_path);
      const sent = "hook_event_name" in payload && !process.env.COPILOT_CLI ? 0 : (parseTime(payload.timestamp) ?? 0);
      const isBehind = (): boolean => (parseTime(readTail(path, () => true)[0]?.timestamp) ?? 0) < sent;
      for (let ms = 0; path && ms < FLUSH_WAIT_MS && isBehind(); ms += FLUSH_POLL_MS) Bun.sleepSync(FLUSH_POLL_MS);
      return onEvent("stop");
    },
    preCompact: END_EVENTS.PreCompact,
    sessionEnd: END_EVENTS.SessionEnd,
  },
  answer({ context }, _event, payload) {
    const name = optional(payload?.hook_event_name ?? payload?.hookEventName);
    return context ? { additionalContext: context, ...(name && renderAnswer({ context }, name)) } : undefined;
  },
};

function readAntigravityCall({ name, args }: Fields, step: Fields): Signal[] {
  // Each argument is a text or a list, written as JSON inside a string.
  const unquote = (value: unknown): unknown => parseIfJson(value, /^["[]/);
  const input = Object.fromEntries(Object.entries(asFields(args)).map(([key, value]) => [key, unquote(value)]));
  const content = asText(step.content).replace(/^(?:(?:Created|Completed) At: .*\n?)+/, "");
  const header =
    /^\s*The command (?:completed successfully|\w+ with (?:exit )?code:? (-?\d+))\.?\s*(?:Output:\s*)?/.exec(content);
  const exitCode = step.exit_code ?? (header ? Number(header[1] ?? 0) : undefined);
  const output = { output: content.slice(header?.[0].length), exitCode, error: step.error };
  const failed = step.status === "RUNNING" ? null : step.status === "ERROR";
  return onCall({ tool: optional(name) ?? "tool", input, output, failed }, `step-${asId(step.step_index)}`);
}

/** The current turn, in rounds: the prompt, then each response of the model with the results of its calls. */
function readRounds({ transcriptPath }: Fields): Signal[][] {
  const steps = readTail(transcriptPath, (step) => step.type === "USER_INPUT");
  const turn = steps[0]?.type === "USER_INPUT" ? `step-${asId(steps[0].step_index)}` : undefined;
  const rounds: Signal[][] = [];
  let calls: unknown[] = [];
  for (const step of steps.sort((a, b) => Number(asId(a.step_index)) - Number(asId(b.step_index)))) {
    if (step.type === "USER_INPUT") rounds.push(onPrompt(step.content));
    else if (step.type === "PLANNER_RESPONSE") {
      rounds.push(onEvent("reply", step.content));
      calls = [...asList(step.tool_calls)];
    } else if (step.source === "MODEL" && calls.length > 0)
      rounds.at(-1)?.push(...readAntigravityCall(asFields(calls.shift()), step));
  }
  return rounds.map((round) => round.map((signal) => ("kind" in signal ? { ...signal, turn } : signal)));
}

/** Antigravity's payloads hold no prompt, output or reply, so each hook reads the current turn. */
export const ANTIGRAVITY: Wire = {
  origin: (payload) => ({
    session: required(payload, "conversationId"),
    cwd: required({ workspacePaths: asList(payload.workspacePaths)[0] }, "workspacePaths"),
  }),
  events: {
    // This fires before every model call, so only the latest round is new.
    PreInvocation(payload) {
      const [prompt = [], ...later] = readRounds(payload);
      return later.at(-1) ?? [BRIEF_ONCE, ...prompt];
    },
    Stop: (payload) => [...withoutOccasions(readRounds(payload).flat()), ...onEvent("stop")],
  },
  answer({ context }, event) {
    if (event === "Stop") return { decision: "stop" };
    return context ? { injectSteps: [{ systemMessage: { systemMessage: context } }] } : {};
  },
};
