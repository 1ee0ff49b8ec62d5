import type { Answer, Payload } from "../host.ts";
import { toolFailed, toolUsed } from "./claude-shape.ts";
import { marked, prompted, said, started } from "./events.ts";
import { type Origin, optional, required, type Wire } from "./wire.ts";

function origin(payload: Payload): Origin {
  const [root] = Array.isArray(payload.workspace_roots) ? payload.workspace_roots : [];
  // User hooks run in Cursor's own folder, so the process's folder says nothing.
  const cwd = optional(payload.cwd) ?? required({ workspace_roots: root }, "workspace_roots");
  return { session: required(payload, "conversation_id"), cwd: cwd.replace(/^\/(?=[a-z]:[\\/])/i, "") };
}

function answer({ context }: Answer, event: string): object | undefined {
  const added = context ? { additional_context: context } : undefined;
  return event === "beforeSubmitPrompt" ? { continue: true, ...added } : added;
}

export default {
  origin,
  events: {
    sessionStart: () => started(),
    beforeSubmitPrompt: (payload) => prompted(optional(payload.prompt) ?? ""),
    postToolUse: (payload) => toolUsed(payload, payload.tool_output, false),
    postToolUseFailure: toolFailed,
    afterAgentResponse: (payload) => said("reply", payload.text),
    stop: (payload) => marked("stop", payload.status === "completed" ? "" : payload.status),
    preCompact: () => marked("compact"),
    sessionEnd: (payload) => marked("end", payload.reason),
  },
  injects: ["sessionStart", "beforeSubmitPrompt", "postToolUse", "postToolUseFailure"],
  answer,
} satisfies Wire;
