/** Codex as the model: the user's login and model provider, and nothing else of their configuration. */
import { statSync } from "node:fs";
import { join } from "node:path";
import * as v from "valibot";
import { errorMessage } from "../../../core/errors.ts";
import { readText } from "../../../core/files.ts";
import { readJsonLines } from "../../../core/lines.ts";
import { expandPath } from "../../../core/paths.ts";
import { keepValid } from "../reply.ts";
import { type Launch, runClient, Tokens } from "./client.ts";
import { classify, Failure } from "./failure.ts";
import type { Ask, Quota } from "./provider.ts";

const ROLLOUT_TAIL_BYTES = 256 * 1024;

/** As settings, since `--disable` stops a version that does not know the feature. */
const FEATURES_OFF =
  `hooks plugins apps shell_tool unified_exec multi_agent goals image_generation view_image sleep_tool
  browser_use computer_use tool_suggest memories shell_snapshot`.split(/\s+/);

const ISOLATED = {
  ...Object.fromEntries(FEATURES_OFF.map((feature) => [`features.${feature}`, false])),
  model_instructions_file: "system.md",
  project_doc_max_bytes: 0,
  include_environment_context: false,
  include_permissions_instructions: false,
  "skills.include_instructions": false,
  "agents.enabled": false,
  "analytics.enabled": false,
  web_search: "disabled",
  approval_policy: "never",
  model_reasoning_effort: "low",
};

const Texts = v.optional(v.record(v.string(), v.string()), {});
const Text = v.optional(v.string());
const Provider = v.looseObject({
  env_key: Text,
  experimental_bearer_token: Text,
  http_headers: Texts,
  env_http_headers: Texts,
});
const Config = v.object({
  ...v.entriesFromList(["model_provider", "openai_base_url", "chatgpt_base_url", "cli_auth_credentials_store"], Text),
  model_providers: v.optional(v.record(v.string(), Provider), {}),
});

function toToml(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(toToml)}]`;
  if (typeof value !== "object" || !value) return JSON.stringify(value);
  return `{${listDefined(value).map(([key, inner]) => `${toToml(key)}=${toToml(inner)}`)}}`;
}

const listDefined = (table: object): [string, unknown][] =>
  Object.entries(table).filter(([, value]) => value !== undefined);

function readConfig(): v.InferOutput<typeof Config> {
  const path = join(expandPath(process.env.CODEX_HOME || "~/.codex"), "config.toml");
  try {
    return v.parse(Config, Bun.TOML.parse(readText(path) ?? ""));
  } catch (error) {
    throw new Failure("setup", `${path} cannot be read: ${errorMessage(error)}`);
  }
}

/** Where the user's Codex sends its requests. Secrets travel as variables, because anyone can read a command line. */
function readRoute(): { settings: object; env: Launch["env"] } {
  const { model_providers: providers, ...settings } = readConfig();
  const name = settings.model_provider ?? "";
  const provider = providers[name];
  if (!provider) return { settings, env: {} };
  const { experimental_bearer_token: token, http_headers, env_http_headers, ...rest } = provider;
  const env: Launch["env"] = {};
  const pass = (value: string | undefined): string => {
    const variable = `MEM_CODEX_${Object.keys(env).length}`;
    env[variable] = value;
    return variable;
  };
  for (const variable of [rest.env_key ?? [], Object.values(env_http_headers)].flat())
    env[variable] = process.env[variable];
  for (const [header, value] of Object.entries(http_headers)) env_http_headers[header] = pass(value);
  const own = { ...rest, env_http_headers, env_key: rest.env_key ?? (token && pass(token)) };
  return { settings: { ...settings, model_providers: { [name]: own } }, env };
}

const Message = v.object({ item: v.object({ type: v.literal("agent_message"), text: v.string() }) });
const Completed = v.object({ usage: v.object({ input_tokens: Tokens, output_tokens: Tokens }) });
const Failed = v.object({ type: v.literal("turn.failed"), error: v.object({ message: v.string() }) });

export const askCodex: Ask = async (endpoint, { system, user, schema, images = [] }) => {
  const { settings, env } = readRoute();
  const pictures = images.map(({ mediaType, base64 }, index): [string, Buffer] => [
    `${index}.${mediaType.split("/")[1]}`,
    Buffer.from(base64, "base64"),
  ]);
  const [rows, failure] = await runClient(endpoint, {
    args: [
      ...["exec", "--json", "--ephemeral", "--skip-git-repo-check", "-s", "read-only", "-m", endpoint.model],
      ...["--ignore-user-config", "--ignore-rules", ...(schema ? ["--output-schema", "schema.json"] : [])],
      ...pictures.flatMap(([name]) => ["--image", name]),
      ...listDefined({ ...ISOLATED, ...settings }).flatMap(([key, value]) => ["-c", `${key}=${toToml(value)}`]),
      "-",
    ],
    env,
    files: { "system.md": system, "schema.json": JSON.stringify(schema ?? {}), ...Object.fromEntries(pictures) },
    stdin: user,
  });
  const said = keepValid(rows, Failed).at(-1)?.error.message;
  if (said) {
    const { kind, hints } = classify(Number(/status:? (\d{3})/.exec(said)?.[1] ?? 0), said, said);
    throw new Failure(/^Missing environment variable/.test(said) ? "key" : kind, said, hints);
  }
  const usage = keepValid(rows, Completed).at(-1)?.usage;
  if (!usage) throw failure;
  const text = keepValid(rows, Message).at(-1)?.item.text ?? "";
  return { text, inputTokens: usage.input_tokens, outputTokens: usage.output_tokens };
};

const Window = v.nullish(v.object({ used_percent: v.number(), resets_at: v.number() }));
const Limits = v.object({ payload: v.object({ rate_limits: v.object({ primary: Window, secondary: Window }) }) });

/** `codex exec` does not report the subscription's use, but the transcript of the user's own session does. */
export function readQuotas(path: string): Quota[] {
  const file = statSync(path, { throwIfNoEntry: false });
  if (!file?.isFile()) return [];
  const rows = [...readJsonLines(path, Math.max(0, file.size - ROLLOUT_TAIL_BYTES))].map(({ row }) => row);
  return Object.values(keepValid(rows, Limits).at(-1)?.payload.rate_limits ?? {}).flatMap((window) =>
    window ? [{ percent: window.used_percent, resetsAt: window.resets_at * 1000 }] : [],
  );
}
