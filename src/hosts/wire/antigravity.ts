/** Antigravity's payloads hold no prompt, output or reply, so each hook reads the current turn from the transcript. */
import type { Answer, Payload } from "../host.ts";
import { asFields, asList } from "../loose.ts";
import { all, BRIEF_ONCE, called, marked, prompted, said } from "./events.ts";
import { rowsFromLast } from "./tail.ts";
import { type HookResult, optional, required, type Wire } from "./wire.ts";

/** The transcript writes each argument as JSON inside a string. */
function unquoted(value: unknown): unknown {
  try {
    return typeof value === "string" && /^["[]/.test(value) ? JSON.parse(value) : value;
  } catch {
    return value;
  }
}

function result({ name, args }: Payload, step: Payload): HookResult {
  const input = Object.fromEntries(Object.entries(asFields(args)).map(([key, value]) => [key, unquoted(value)]));
  const content = (optional(step.content) ?? "").replace(/^(?:(?:Created|Completed) At: .*\n?)+/, "");
  const header =
    /^\s*The command (?:completed successfully|\w+ with (?:exit )?code:? (-?\d+))\.?\s*(?:Output:\s*)?/.exec(content);
  const exitCode = step.exit_code ?? (header ? Number(header[1] ?? 0) : undefined);
  const output = { output: content.slice(header?.[0].length), exitCode, error: step.error };
  const failed = step.status === "RUNNING" ? null : step.status === "ERROR";
  return called({ tool: optional(name) ?? "tool", input, output, failed }, `step-${step.step_index}`);
}

/** The current turn, in rounds: the prompt, then each response of the model with the results of its calls. */
function rounds(payload: Payload): HookResult[] {
  const steps = rowsFromLast(payload.transcriptPath, (step) => step.type === "USER_INPUT");
  const turn = steps[0]?.type === "USER_INPUT" ? `step-${steps[0].step_index}` : undefined;
  const found: HookResult[][] = [];
  let calls: unknown[] = [];
  for (const step of steps.sort((a, b) => Number(a.step_index) - Number(b.step_index))) {
    if (step.type === "USER_INPUT") found.push([prompted(optional(step.content) ?? "")]);
    else if (step.type === "PLANNER_RESPONSE") {
      found.push([said("reply", step.content)]);
      calls = [...asList(step.tool_calls)];
    } else if (step.source === "MODEL" && calls.length > 0) found.at(-1)?.push(result(asFields(calls.shift()), step));
  }
  return found
    .map((round) => all(...round))
    .map((round) => ({ ...round, events: round.events?.map((e) => ({ ...e, turn })) }));
}

function answer({ context }: Answer, event: string): object {
  if (event === "Stop") return { decision: "stop" };
  return context ? { injectSteps: [{ systemMessage: { systemMessage: context } }] } : {};
}

export default {
  origin: (payload) => ({
    session: required(payload, "conversationId"),
    cwd: required({ workspacePaths: asList(payload.workspacePaths)[0] }, "workspacePaths"),
  }),
  events: {
    // It fires before every model call, and earlier rounds were reported then.
    PreInvocation: (payload) => {
      const [prompt = {}, ...later] = rounds(payload);
      return later.at(-1) ?? all(BRIEF_ONCE, prompt);
    },
    Stop: (payload) => all(...rounds(payload), marked("stop")),
  },
  injects: ["PreInvocation"],
  answer,
} satisfies Wire;
