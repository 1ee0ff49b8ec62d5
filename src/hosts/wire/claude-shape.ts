/** The protocol that Claude Code set and several hosts copy. Each of them states only how it differs. */
import type { Answer, Payload } from "../host.ts";
import { asFields, asText } from "../loose.ts";
import { called, marked, prompted, said, started, stopped } from "./events.ts";
import { type HookResult, type Origin, optional, required, type Wire } from "./wire.ts";

export function origin(payload: Payload): Origin {
  return {
    session: required(payload, "session_id"),
    cwd: required(payload, "cwd"),
    agent: optional(payload.agent_id),
    transcript: optional(payload.transcript_path),
  };
}

/** Claude Code's shell keeps its folder between calls, and a hook is told the folder that a leading `cd` led to. */
function folderBefore({ cwd, tool_input }: Payload): string | undefined {
  const command = asText(asFields(tool_input).command);
  const entered = command.startsWith("cd ") && /^cd +(?:\.\/)?(\w[\w./-]*?)\/? *(?:&&|;|\n)/.exec(command)?.[1];
  return entered && asText(cwd).endsWith(`/${entered}`) ? asText(cwd).slice(0, -entered.length - 1) : undefined;
}

export function toolUsed(
  payload: Payload,
  output: unknown,
  failed: boolean | null,
  cwd = folderBefore(payload),
): HookResult {
  const raw = { tool: required(payload, "tool_name"), input: payload.tool_input, output, failed, cwd };
  // Qwen has both ids, and only the first is in its transcript.
  return called(raw, payload.tool_call_id ?? payload.tool_use_id);
}

/** The events that every host of this shape has. */
export const events = {
  SessionStart: (payload) => started(payload.source),
  UserPromptSubmit: (payload) => prompted(optional(payload.prompt) ?? ""),
  PostToolUse: (payload) => toolUsed(payload, payload.tool_response, false),
  Stop: (payload) => stopped(payload.last_assistant_message),
} satisfies Wire["events"];

export const endings: Wire["events"] = {
  PreCompact: () => marked("compact"),
  SessionEnd: (payload) => marked("end", payload.reason),
};

export const subagents: Wire["events"] = {
  SubagentStart: () => ({ occasions: [{ on: "subagent" }] }),
  // The summariser that compacts a conversation stops like a subagent, but has no type.
  SubagentStop: (payload) => (payload.agent_type === "" ? {} : said("report", payload.last_assistant_message)),
};

/** A call that the user interrupted says nothing about whether it works. */
export function toolFailed(payload: Payload): HookResult {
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
