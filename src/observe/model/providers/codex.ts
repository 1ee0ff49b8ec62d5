/** Codex as the model: the user's login and model provider, and nothing else of their configuration. */
import * as v from "valibot";
import { errorMessage } from "../../../core/errors.ts";
import { readText, statIfExists } from "../../../core/files.ts";
import { readJsonLines } from "../../../core/lines.ts";
import { codexHome } from "../../../hosts/places.ts";
import { type Db, selectValue } from "../../../store/database.ts";
import { findRow, runClient, Tokens } from "./client.ts";
import type { Quota } from "./health.ts";
import type { Observer } from "./observers.ts";
import { type Answer, classify, Failure, type Question } from "./provider.ts";

const TRANSCRIPT_TAIL_BYTES = 256 * 1024;

/** Turned off with `-c`, because `--disable` fails in a version that does not know the feature. */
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

const Text = v.optional(v.string());
const Headers = v.optional(v.record(v.string(), v.string()), {});
const Provider = v.looseObject({
  ...v.entriesFromList(["env_key", "experimental_bearer_token"], Text),
  ...v.entriesFromList(["http_headers", "env_http_headers"], Headers),
});
const Config = v.object({
  ...v.entriesFromList(["model_provider", "openai_base_url", "chatgpt_base_url", "cli_auth_credentials_store"], Text),
  model_providers: v.optional(v.record(v.string(), Provider), {}),
});

function toToml(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(toToml)}]`;
  if (typeof value !== "object" || !value) return JSON.stringify(value);
  const entries = Object.entries(value).filter(([, inner]) => inner !== undefined);
  return `{${entries.map(([key, inner]) => `${toToml(key)}=${toToml(inner)}`)}}`;
}

function readConfig(): v.InferOutput<typeof Config> {
  const path = codexHome("config.toml");
  try {
    return v.parse(Config, Bun.TOML.parse(readText(path) ?? ""));
  } catch (error) {
    throw new Failure("setup", `${path} cannot be read: ${errorMessage(error)}`);
  }
}

/** Where the user's Codex sends its requests. Secrets travel as variables, because anyone can read a command line. */
function readRoute(): { settings: object; env: NodeJS.ProcessEnv } {
  const { model_providers: providers, ...settings } = readConfig();
  const name = settings.model_provider ?? "";
  const provider = providers[name];
  if (!provider) return { settings, env: {} };
  const { experimental_bearer_token: token, http_headers, env_http_headers, ...rest } = provider;
  const env: NodeJS.ProcessEnv = {};
  const toVariable = (value: string | undefined): string => {
    const variable = `MEM_CODEX_${Object.keys(env).length}`;
    env[variable] = value;
    return variable;
  };
  for (const variable of [rest.env_key ?? [], Object.values(env_http_headers)].flat())
    env[variable] = process.env[variable];
  for (const [header, value] of Object.entries(http_headers)) env_http_headers[header] = toVariable(value);
  const own = { ...rest, env_http_headers, env_key: rest.env_key ?? (token && toVariable(token)) };
  return { settings: { ...settings, model_providers: { [name]: own } }, env };
}

const Message = v.object({ item: v.object({ type: v.literal("agent_message"), text: v.string() }) });
const Completed = v.object({ usage: v.object({ input_tokens: Tokens, output_tokens: Tokens }) });
const Failed = v.object({ type: v.literal("turn.failed"), error: v.object({ message: v.string() }) });

export async function askCodex(observer: Observer, { system, user, schema, images = [] }: Question): Promise<Answer> {
  const { settings, env } = readRoute();
  const pictures = images.map(({ media_type, data }, index): [string, Buffer] => [
    `${index}.${media_type.split("/")[1]}`,
    Buffer.from(data, "base64"),
  ]);
  const [rows, failure] = await runClient(observer, {
    args: [
      ...["exec", "--json", "--ephemeral", "--skip-git-repo-check", "-s", "read-only", "-m", observer.model],
      ...["--ignore-user-config", "--ignore-rules", ...(schema ? ["--output-schema", "schema.json"] : [])],
      ...pictures.flatMap(([name]) => ["--image", name]),
      ...Object.entries({ ...ISOLATED, ...settings }).flatMap(([key, value]) => ["-c", `${key}=${toToml(value)}`]),
      "-",
    ],
    env,
    files: { "system.md": system, "schema.json": JSON.stringify(schema ?? {}), ...Object.fromEntries(pictures) },
    stdin: user,
  });
  const said = findRow(rows, Failed)?.error.message;
  if (said) {
    const { kind, hints } = classify(Number(/status:? (\d{3})/.exec(said)?.[1] ?? 0), said);
    throw new Failure(/^Missing environment variable/.test(said) ? "key" : kind, said, hints);
  }
  const usage = findRow(rows, Completed)?.usage;
  if (!usage) throw failure;
  const text = findRow(rows, Message)?.item.text ?? "";
  return { text, inputTokens: usage.input_tokens, outputTokens: usage.output_tokens };
}

const Window = v.nullish(v.object({ used_percent: v.number(), resets_at: v.number() }));
const Limits = v.object({ payload: v.object({ rate_limits: v.object({ primary: Window, secondary: Window }) }) });

/** `codex exec` does not report the subscription's use, but the transcript of the user's latest session does. */
export function readQuotas(db: Db): Quota[] {
  const sql = "SELECT transcript FROM sessions WHERE host = 'codex' AND transcript NOT NULL ORDER BY hooked_at DESC";
  const path = selectValue<string>(db, sql) ?? "";
  const file = statIfExists(path);
  if (!file?.isFile()) return [];
  const rows = [...readJsonLines(path, Math.max(0, file.size - TRANSCRIPT_TAIL_BYTES))].map(({ row }) => row);
  const windows = Object.values(findRow(rows, Limits)?.payload.rate_limits ?? {});
  return windows.flatMap((each) => (each ? { percent: each.used_percent, resetsAt: each.resets_at * 1000 } : []));
}
