/** The protocol that Claude Code set, and the hosts that copy it. Each of them states only how it differs. */
import { existsSync } from "node:fs";
import { listDir } from "../../core/files.ts";
import type { Answer } from "../host.ts";
import { asFields, asList, asText, type Fields, messageText } from "../loose.ts";
import { kimiHome } from "../places.ts";
import { isAttendedEntrypoint } from "../prompts.ts";
import type { HookResult, Origin, Wire } from "./wire.ts";
import { called, marked, optional, prompted, readsWhole, required, said, started, stopped } from "./wire.ts";

export function origin(payload: Fields): Origin {
  return {
    session: required(payload, "session_id"),
    cwd: required(payload, "cwd"),
    agent: optional(payload.agent_id),
    transcript: optional(payload.transcript_path),
  };
}

/** Claude Code's shell keeps its folder between calls, and a hook is told the folder that a leading `cd` led to. */
function folderBefore({ cwd, tool_input }: Fields): string | undefined {
  const command = asText(asFields(tool_input).command);
  const entered = command.startsWith("cd ") && /^cd +(?:\.\/)?(\w[\w./-]*?)\/? *(?:&&|;|\n)/.exec(command)?.[1];
  return entered && asText(cwd).endsWith(`/${entered}`) ? asText(cwd).slice(0, -entered.length - 1) : undefined;
}

export function toolUsed(payload: Fields, output: unknown, failed: boolean | null, folder?: string): HookResult {
  const cwd = folder ?? folderBefore(payload);
  const raw = { tool: required(payload, "tool_name"), input: payload.tool_input, output, failed, cwd };
  // Qwen has both ids, and only the first is in its transcript.
  return called(raw, payload.tool_call_id ?? payload.tool_use_id);
}

/** The events that every host of this shape has. */
export const events = {
  SessionStart: (payload) => started(payload.source),
  UserPromptSubmit: (payload) => prompted(payload.prompt),
  PostToolUse: (payload) => toolUsed(payload, payload.tool_response, false),
  Stop: (payload) => stopped(payload.last_assistant_message),
} satisfies Wire["events"];

export const ended = (payload: Fields): HookResult => marked("end", payload.reason);
export const endings: Wire["events"] = { PreCompact: () => marked("compact"), SessionEnd: ended };

export const subagents: Wire["events"] = {
  SubagentStart: () => ({ occasions: [{ on: "subagent" }] }),
  // The summariser that compacts a conversation stops like a subagent, but has no type.
  SubagentStop: (payload) => (payload.agent_type === "" ? {} : said("report", payload.last_assistant_message)),
};

/** A call that the user interrupted says nothing about whether it works. */
function toolFailed(payload: Fields): HookResult {
  const error = asFields(payload.error).message ?? payload.error ?? payload.error_message;
  return toolUsed(payload, error, payload.is_interrupt === true ? null : true);
}

/** Never holds an "allow" decision, which would skip the user's own permission check. */
export function answer({ context, notice, deny }: Answer, event: string): object | undefined {
  const denial = deny && event === "PreToolUse" && { permissionDecision: "deny", permissionDecisionReason: deny };
  const specific = (context || denial) && { hookEventName: event, additionalContext: context || undefined, ...denial };
  if (!specific && !notice) return undefined;
  return { systemMessage: notice || undefined, hookSpecificOutput: specific || undefined };
}

function beforeRead(payload: Fields): HookResult {
  if (payload.tool_name !== "Read") return {};
  const input = asFields(payload.tool_input);
  return { occasions: [{ on: "read", file: required(input, "file_path"), whole: readsWhole(input), gate: true }] };
}

/** The model's summary follows its working notes. */
function extractSummary(raw: string): string {
  const start = raw.indexOf("<summary>", Math.max(0, raw.indexOf("</analysis>")));
  if (start < 0) return raw;
  const end = raw.lastIndexOf("</summary>");
  return raw.slice(start + "<summary>".length, end > start ? end : undefined).trim();
}

/** The client's own flag is not trusted under the SDK, where it cannot know that an app has a person typing. */
function isAttended(): boolean {
  const { CLAUDE_CODE_SESSION_ATTENDED: flag, CLAUDE_CODE_ENTRYPOINT: entrypoint = "cli" } = process.env;
  return flag === "1" || (isAttendedEntrypoint(entrypoint) && !(flag === "0" && entrypoint === "cli"));
}

export const CLAUDE_CODE: Wire = {
  origin: (payload) => ({ ...origin(payload), turn: optional(payload.prompt_id), attended: isAttended() }),
  events: {
    ...events,
    ...subagents,
    ...endings,
    UserPromptSubmit: (payload) => prompted(payload.prompt, payload.prompt_id),
    PreToolUse: beforeRead,
    // A read was answered before it ran.
    PostToolUse: (payload) => ({
      ...events.PostToolUse(payload),
      ...(payload.tool_name === "Read" && { occasions: [] }),
    }),
    PostToolUseFailure: toolFailed,
    // Its last message is the client's error text, not the agent's words.
    StopFailure: (payload) => marked("stop", optional(payload.error) ?? "error"),
    PostCompact: (payload) => marked("compact", extractSummary(asText(payload.compact_summary))),
  },
  injects: ["SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "PostToolUseFailure", "SubagentStart"],
  answer,
};

export const GEMINI: Wire = {
  origin,
  events: {
    SessionStart: events.SessionStart,
    BeforeAgent: events.UserPromptSubmit,
    AfterTool: events.PostToolUse,
    AfterAgent: (payload) => stopped(payload.prompt_response),
    SessionEnd: ended,
  },
  injects: ["SessionStart", "BeforeAgent", "AfterTool"],
  answer,
};

export const QWEN: Wire = {
  origin,
  events: {
    ...events,
    ...subagents,
    ...endings,
    // `prompt` also holds the files that the user mentioned, and is empty when the event repeats after a tool call.
    UserPromptSubmit: (payload) => prompted(optional(payload.submitted_prompt) ?? payload.prompt),
    PostToolUseFailure: toolFailed,
  },
  injects: ["SessionStart", "UserPromptSubmit", "PostToolUse", "PostToolUseFailure", "SubagentStart"],
  answer,
};

const subagentId = (id: unknown): string | undefined => (id === "main" ? undefined : optional(id));

/** A headless run sends no Stop, the one event that names the transcript, so its replies are found from here. */
function findKimiTranscript(session: string): string | undefined {
  return listDir(kimiHome("sessions"))
    .map((workspace) => kimiHome("sessions", workspace, session, "agents", "main", "wire.jsonl"))
    .find((path) => existsSync(path));
}

export const KIMI: Wire = {
  origin: (payload) => {
    const usual = origin(payload);
    const transcript = "prompt" in payload ? findKimiTranscript(usual.session) : usual.transcript;
    return { ...usual, agent: subagentId(payload.agent_id), transcript };
  },
  events: {
    ...events,
    ...endings,
    UserPromptSubmit: (payload) => (subagentId(payload.agent_id) ? {} : prompted(messageText(payload.prompt))),
    PostToolUse: (payload) => toolUsed(payload, payload.tool_output, false),
    PostToolUseFailure: toolFailed,
    Stop: (payload) => stopped(payload.response_text),
    Interrupt: () => marked("stop", "interrupted"),
  },
  injects: ["SessionStart", "UserPromptSubmit"],
  answer,
};

export const DEVIN: Wire = {
  origin: (payload) => ({
    ...origin({ cwd: process.env.DEVIN_PROJECT_DIR || process.cwd(), ...payload }),
    turn: optional(payload.prompt_id),
  }),
  events: { ...events, PostCompaction: (payload) => marked("compact", payload.summary), SessionEnd: ended },
  injects: ["SessionStart", "UserPromptSubmit"],
  answer: ({ context }, event) => answer({ context }, event),
};

export const GOOSE: Wire = {
  origin: (payload) => origin({ ...payload, cwd: optional(payload.working_dir) ?? process.cwd() }),
  events: {
    ...events,
    UserPromptSubmit: (payload) => prompted(payload.message),
    PostToolUse: (payload) => toolUsed(payload, payload.tool_output, false),
    PostToolUseFailure: (payload) => toolUsed(payload, payload.tool_output, true),
    SessionEnd: () => marked("end"),
  },
};

/** A command's `output` is a list of bytes, so its text is taken from what the model was shown. */
function grokToolUsed(payload: Fields, failed: boolean): HookResult {
  const { output_for_prompt: shown, exit_code: exitCode } = asFields(payload.toolResult);
  const text = optional(shown)?.replace(/^exit: -?\d+.*\n?/, "");
  const output = shown === undefined ? (payload.toolResult ?? payload.error) : { output: text ?? "", exitCode };
  return called({ tool: required(payload, "toolName"), input: payload.toolInput, output, failed }, payload.toolUseId);
}

/** It runs Claude Code's hooks with payloads of its own, in camelCase, and has no `mem install` target. */
export const GROK_BUILD: Wire = {
  origin: (payload) => ({
    session: required(payload, "sessionId"),
    cwd: optional(payload.cwd) ?? required(payload, "workspaceRoot"),
  }),
  events: {
    ...events,
    ...endings,
    SessionStart: ({ source }) => started(source === "load" ? "resume" : source),
    PostToolUse: (payload) => grokToolUsed(payload, false),
    PostToolUseFailure: (payload) => grokToolUsed(payload, true),
    Stop: (payload) => stopped(payload.lastAssistantMessage),
  },
  // Of these events, it reads an answer only after a call.
  injects: ["PostToolUse"],
  answer: ({ context }, event) => answer({ context }, event),
};

export const CURSOR: Wire = {
  origin(payload) {
    // User hooks run in Cursor's own folder, so the process's folder says nothing.
    const cwd =
      optional(payload.cwd) ?? required({ workspace_roots: asList(payload.workspace_roots)[0] }, "workspace_roots");
    return { session: required(payload, "conversation_id"), cwd: cwd.replace(/^\/(?=[a-z]:[\\/])/i, "") };
  },
  events: {
    sessionStart: () => started(),
    beforeSubmitPrompt: (payload) => prompted(payload.prompt),
    postToolUse: (payload) => toolUsed(payload, payload.tool_output, false),
    postToolUseFailure: toolFailed,
    afterAgentResponse: (payload) => said("reply", payload.text),
    stop: (payload) => marked("stop", payload.status === "completed" ? "" : payload.status),
    preCompact: () => marked("compact"),
    sessionEnd: ended,
  },
  injects: ["sessionStart", "beforeSubmitPrompt", "postToolUse", "postToolUseFailure"],
  answer({ context }, event) {
    const added = context ? { additional_context: context } : undefined;
    return event === "beforeSubmitPrompt" ? { continue: true, ...added } : added;
  },
};
