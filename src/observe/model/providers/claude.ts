/** Claude Code as the model: the user's login, with no tools, hooks, project files, attachments or transcript. */
import * as v from "valibot";
import { findRow, runClient, Tokens } from "./client.ts";
import { type Quota, updateHealth } from "./health.ts";
import type { Observer } from "./observers.ts";
import { type Answer, classify, type Question } from "./provider.ts";

const ISOLATED = ["--safe-mode", "--tools=", "--strict-mcp-config", "--disable-slash-commands"];

const Result = v.object({
  type: v.literal("result"),
  is_error: v.optional(v.boolean()),
  subtype: v.optional(v.string(), ""),
  api_error_status: v.nullish(v.number(), 0),
  api_error: v.nullish(v.string(), ""),
  result: v.optional(v.string(), ""),
  structured_output: v.optional(v.unknown()),
  usage: v.optional(v.record(v.string(), Tokens), {}),
});

const Window = v.object({ utilization: v.optional(v.number(), 0), resetsAt: v.optional(v.number(), 0) });
const Limits = v.object({
  rate_limit_info: v.object({
    ...Window.entries,
    status: v.optional(v.string()),
    unifiedWindows: v.optional(v.record(v.string(), Window), {}),
  }),
});

function readQuotas(rows: unknown[]): Quota[] {
  const info = findRow(rows, Limits)?.rate_limit_info;
  if (!info) return [];
  const own = { ...info, utilization: info.status === "rejected" ? 1 : info.utilization };
  const windows = [own, ...Object.values(info.unifiedWindows)];
  return windows.map((each) => ({ percent: Math.round(each.utilization * 1000) / 10, resetsAt: each.resetsAt * 1000 }));
}

export async function askClaude(observer: Observer, { system, user, schema, images = [] }: Question): Promise<Answer> {
  const { ANTHROPIC_BASE_URL, ANTHROPIC_API_KEY, ANTHROPIC_AUTH_TOKEN } = process.env;
  const pictures = images.map((image) => ({ type: "image", source: { type: "base64", ...image } }));
  const message = { role: "user", content: [...pictures, { type: "text", text: user }] };
  const [rows, failure] = await runClient(observer, {
    args: [
      ...["-p", "--model", observer.model, "--effort", "low", ...ISOLATED, "--no-session-persistence"],
      ...["--system-prompt", system, ...(schema ? ["--json-schema", JSON.stringify(schema)] : [])],
      ...["--input-format", "stream-json", "--output-format", "stream-json", "--verbose"],
    ],
    env: {
      // Behind a gateway, its key is the user's login.
      ...(ANTHROPIC_BASE_URL && { ANTHROPIC_API_KEY, ANTHROPIC_AUTH_TOKEN }),
      // Otherwise an `@path` in captured text would attach that file.
      CLAUDE_CODE_DISABLE_ATTACHMENTS: "1",
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
      CLAUDE_CODE_DISABLE_THINKING: "1",
      CLAUDE_CODE_MAX_RETRIES: "1",
    },
    stdin: `${JSON.stringify({ type: "user", message })}\n`,
  });
  const [result, quotas] = [findRow(rows, Result), readQuotas(rows)];
  if (!result) throw failure;
  // A reply that kept failing the schema is no error of the call: it was paid for, and parts of it may be usable.
  if (result.is_error && !result.subtype.includes("structured_output")) {
    const said = { code: result.api_error, message: result.result || result.subtype };
    const error = classify(result.api_error_status, said);
    if (error.kind === "quota") error.hints.retryAt = quotas[0]?.resetsAt || undefined;
    throw error;
  }
  if (quotas.length > 0) updateHealth(observer, { quotas });
  const { input_tokens = 0, cache_creation_input_tokens = 0, cache_read_input_tokens = 0 } = result.usage;
  return {
    text: result.structured_output ? JSON.stringify(result.structured_output) : result.result,
    inputTokens: input_tokens + cache_creation_input_tokens + cache_read_input_tokens,
    outputTokens: result.usage.output_tokens ?? 0,
  };
}
