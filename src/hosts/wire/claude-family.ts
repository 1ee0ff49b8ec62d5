/** Claude Code's hook protocol, and the hosts that copy it. Each of those lists only its differences. */

import { existsSync } from "node:fs";
import { listDir } from "../../core/files.ts";
import { withoutUriSlash } from "../../core/place.ts";
import type { Answer } from "../host.ts";
import { asFields, asList, asText, type Fields, messageText, optional } from "../loose.ts";
import { kimiHome } from "../places.ts";
import { isAttendedEntrypoint } from "../prompts.ts";
import type { Signal, Wire } from "./wire.ts";
import { onCall, onEvent, onPrompt, onRead, onStart, onStop, readOrigin, required, withoutOccasions } from "./wire.ts";

/** After `cd api && make`, Claude Code reports `api` as the folder. This finds the folder where the command started. */
function findFolderBeforeCd({ cwd, tool_input }: Fields): string | undefined {
  const command = asText(tool_input?.command);
  const entered = command.startsWith("cd ") && /^cd +(?:\.\/)?(\w[\w./-]*?)\/? *(?:&&|;|\n)/.exec(command)?.[1];
  return entered && asText(cwd).endsWith(`/${entered}`) ? asText(cwd).slice(0, -entered.length - 1) : undefined;
}

export function onToolUse(payload: Fields, output: unknown, failed: boolean | null, folder?: string): Signal[] {
  const cwd = folder ?? findFolderBeforeCd(payload);
  const raw = { tool: required(payload, "tool_name"), input: payload.tool_input, output, failed, cwd };
  // Qwen has both ids, and only the first is in its transcript.
  return onCall(raw, payload.tool_call_id ?? payload.tool_use_id);
}

/** A call that the user interrupted says nothing about whether it works. */
function onToolFailure(payload: Fields): Signal[] {
  const error = payload.error?.message ?? payload.error ?? payload.error_message;
  return onToolUse(payload, error, payload.is_interrupt === true ? null : true);
}

/** The events that every host of this family has. Where their field names differ, the first is Claude Code's. */
export const BASIC_EVENTS = {
  SessionStart: ({ source }) => onStart(source),
  UserPromptSubmit: ({ prompt, message }) => onPrompt(prompt ?? message),
  PostToolUse: (payload) => onToolUse(payload, payload.tool_response ?? payload.tool_output, false),
  Stop: (payload) => onStop(payload.last_assistant_message ?? payload.prompt_response ?? payload.response_text),
} satisfies Wire["events"];

export const END_EVENTS = {
  PreCompact: () => onEvent("compact"),
  SessionEnd: ({ reason }) => onEvent("end", reason),
} satisfies Wire["events"];

export const FULL_EVENTS: Wire["events"] = {
  ...BASIC_EVENTS,
  SubagentStart: () => [{ on: "subagent" }],
  // The summariser that compacts a conversation stops like a subagent, but has no type.
  SubagentStop: (payload) => (payload.agent_type === "" ? [] : onEvent("report", payload.last_assistant_message)),
  ...END_EVENTS,
};

/** Claude Code's reply format. It never holds an "allow" decision, which would skip the user's own permission check. */
export function renderAnswer({ context, notice, deny }: Answer, event: string): object | undefined {
  const denial = deny && event === "PreToolUse" && { permissionDecision: "deny", permissionDecisionReason: deny };
  const specific = (context || denial) && { hookEventName: event, additionalContext: context || undefined, ...denial };
  if (!specific && !notice) return undefined;
  return { systemMessage: notice || undefined, hookSpecificOutput: specific || undefined };
}

/** The model writes its working notes in `<analysis>`, and then the `<summary>`. */
function extractSummary(raw: string): string {
  const start = raw.indexOf("<summary>", Math.max(0, raw.indexOf("</analysis>")));
  const end = raw.lastIndexOf("</summary>");
  return start < 0 ? raw : raw.slice(start + "<summary>".length, end > start ? end : undefined).trim();
}

/** Whether a person is there. A flag of 0 counts only in the CLI: under the SDK, a person may type into an app. */
function isAttended(): boolean {
  const { CLAUDE_CODE_SESSION_ATTENDED: flag, CLAUDE_CODE_ENTRYPOINT: entrypoint = "cli" } = process.env;
  return flag === "1" || (isAttendedEntrypoint(entrypoint) && !(flag === "0" && entrypoint === "cli"));
}

export const CLAUDE_CODE: Wire = {
  origin: (payload) => ({ ...readOrigin(payload), turn: optional(payload.prompt_id), attended: isAttended() }),
  events: {
    ...FULL_EVENTS,
    UserPromptSubmit: ({ prompt, prompt_id: id }) => onPrompt(prompt, { id }),
    PreToolUse: ({ tool_name: tool, tool_input: input }) =>
      tool === "Read" ? [onRead(required(input ?? {}, "file_path"), input, true)] : [],
    PostToolUse(payload) {
      const signals = BASIC_EVENTS.PostToolUse(payload);
      // The memories about this file were already injected at PreToolUse.
      return payload.tool_name === "Read" ? withoutOccasions(signals) : signals;
    },
    PostToolUseFailure: onToolFailure,
    // This event's last message is the client's error text, not the agent's words.
    StopFailure: ({ error }) => onEvent("stop", optional(error) ?? "error"),
    PostCompact: ({ compact_summary }) => onEvent("compact", extractSummary(asText(compact_summary))),
  },
  answer: renderAnswer,
};

export const GEMINI: Wire = {
  events: {
    SessionStart: BASIC_EVENTS.SessionStart,
    BeforeAgent: BASIC_EVENTS.UserPromptSubmit,
    AfterTool: BASIC_EVENTS.PostToolUse,
    AfterAgent: BASIC_EVENTS.Stop,
    SessionEnd: END_EVENTS.SessionEnd,
  },
  answer: renderAnswer,
};

export const QWEN: Wire = {
  events: {
    ...FULL_EVENTS,
    // `prompt` also holds the files that the user mentioned, and is empty when the event repeats after a tool call.
    UserPromptSubmit: ({ submitted_prompt, prompt }) => onPrompt(optional(submitted_prompt) ?? prompt),
    PostToolUseFailure: onToolFailure,
  },
  answer: renderAnswer,
};

const findKimiSubagent = ({ agent_id: id }: Fields): string | undefined => (id === "main" ? undefined : optional(id));

export const KIMI: Wire = {
  origin(payload) {
    const origin = { ...readOrigin(payload), agent: findKimiSubagent(payload) };
    if (!("prompt" in payload)) return origin;
    // A headless run sends no Stop, the one event that names the transcript, so it is looked for at each prompt.
    const within = `${origin.session}/agents/main/wire.jsonl`;
    const paths = listDir(kimiHome("sessions")).map((workspace) => kimiHome("sessions", workspace, within));
    return { ...origin, transcript: paths.find(existsSync) };
  },
  events: {
    ...BASIC_EVENTS,
    ...END_EVENTS,
    UserPromptSubmit: (payload) => (findKimiSubagent(payload) ? [] : onPrompt(messageText(payload.prompt))),
    PostToolUseFailure: onToolFailure,
    Interrupt: () => onEvent("stop", "interrupted"),
  },
  answer: renderAnswer,
  answersOnly: ["SessionStart", "UserPromptSubmit"],
};

export const DEVIN: Wire = {
  origin(payload) {
    const cwd = asText(payload.cwd) || process.env.DEVIN_PROJECT_DIR || process.cwd();
    return { ...readOrigin(payload, cwd), turn: optional(payload.prompt_id) };
  },
  events: {
    ...BASIC_EVENTS,
    PostCompaction: ({ summary }) => onEvent("compact", summary),
    SessionEnd: END_EVENTS.SessionEnd,
  },
  answer: ({ context }, event) => renderAnswer({ context }, event),
  answersOnly: ["SessionStart", "UserPromptSubmit"],
};

export const GOOSE: Wire = {
  origin: (payload) => readOrigin(payload, optional(payload.working_dir) ?? process.cwd()),
  events: {
    ...BASIC_EVENTS,
    PostToolUseFailure: (payload) => onToolUse(payload, payload.tool_output, true),
    SessionEnd: () => onEvent("end"),
  },
};

/** A command's `output` is a list of bytes, so its text is taken from what the model was shown. */
function onGrokToolUse(payload: Fields, failed: boolean): Signal[] {
  const { output_for_prompt: shown, exit_code: exitCode } = asFields(payload.toolResult);
  const text = asText(shown).replace(/^exit: -?\d+.*\n?/, "");
  const output = shown === undefined ? (payload.toolResult ?? payload.error) : { output: text, exitCode };
  return onCall({ tool: required(payload, "toolName"), input: payload.toolInput, output, failed }, payload.toolUseId);
}

/** Grok Build runs Claude Code's hooks with payloads of its own, in camelCase, and has no `mem install` target. */
export const GROK_BUILD: Wire = {
  origin: (payload) => ({
    session: required(payload, "sessionId"),
    cwd: optional(payload.cwd) ?? required(payload, "workspaceRoot"),
  }),
  events: {
    ...BASIC_EVENTS,
    ...END_EVENTS,
    SessionStart: ({ source }) => onStart(source === "load" ? "resume" : source),
    PostToolUse: (payload) => onGrokToolUse(payload, false),
    PostToolUseFailure: (payload) => onGrokToolUse(payload, true),
    Stop: ({ lastAssistantMessage }) => onStop(lastAssistantMessage),
  },
  answer: ({ context }, event) => renderAnswer({ context }, event),
  answersOnly: ["PostToolUse"],
};

export const CURSOR: Wire = {
  origin(payload) {
    // User hooks run in Cursor's own folder, so `process.cwd()` is not the project.
    const [workspace_roots] = asList(payload.workspace_roots);
    const cwd = optional(payload.cwd) ?? required({ workspace_roots }, "workspace_roots");
    return { session: required(payload, "conversation_id"), cwd: withoutUriSlash(cwd) };
  },
  events: {
    sessionStart: () => onStart(),
    beforeSubmitPrompt: BASIC_EVENTS.UserPromptSubmit,
    postToolUse: BASIC_EVENTS.PostToolUse,
    postToolUseFailure: onToolFailure,
    afterAgentResponse: ({ text }) => onEvent("reply", text),
    stop: ({ status }) => onEvent("stop", status === "completed" ? "" : status),
    preCompact: END_EVENTS.PreCompact,
    sessionEnd: END_EVENTS.SessionEnd,
  },
  answer({ context }, event) {
    const added = context ? { additional_context: context } : undefined;
    return event === "beforeSubmitPrompt" ? { continue: true, ...added } : added;
  },
};
