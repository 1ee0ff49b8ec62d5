/** How to run each real client offline, for one headless turn against a scripted model. */
import { appendFileSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { ROOT } from "../../../build/compile.ts";
import { anthropicMock } from "../../support/anthropic-mock.ts";
import { CLAUDE, CLIENTS, CODEX, clientFile, PLATFORM } from "../../support/clients.ts";
import { testWith } from "../../support/needs.ts";
import { responsesMock } from "../../support/responses-mock.ts";
import { scratch } from "../../support/scratch.ts";
import { chatShellMock, geminiShellMock } from "../../support/shell-mocks.ts";

const NODE = clientFile("node", "node_modules/*/bin/node");
const script = (client) => clientFile(client, `node_modules/.bin/${client}`);
const chatModel = (url) => ({
  baseUrl: `${url}/v1`,
  apiKey: "k",
  api: "openai-completions",
  models: [{ id: "m", name: "m", contextWindow: 200000 }],
});

/** Does what the user does at "Hooks need review", with the hashes that Codex itself reports. */
async function trustInCodex(box, env) {
  await using server = Bun.spawn([CODEX, "app-server"], { cwd: box.cwd, env, stdin: "pipe", stderr: "ignore" });
  const messages = [
    { id: 1, method: "initialize", params: { clientInfo: { name: "test", version: "1" } } },
    { method: "initialized" },
    { id: 2, method: "hooks/list", params: { cwds: [box.cwd] } },
  ];
  server.stdin.write(messages.map((message) => `${JSON.stringify(message)}\n`).join(""));
  let output = "";
  let hooks: { key: string; currentHash: string }[] | undefined;
  for await (const chunk of server.stdout) {
    output += Buffer.from(chunk);
    hooks = Bun.JSONL.parse(output).find(({ id }) => id === 2)?.result.data[0].hooks;
    if (hooks) break;
  }
  const states = hooks.map(({ key, currentHash }) => `\n[hooks.state."${key}"]\ntrusted_hash = "${currentHash}"\n`);
  appendFileSync(join(box.home, ".codex/config.toml"), states.join(""));
}

/** `setUp` writes the user's own settings, before `mem install`, and returns the arguments that precede a prompt. */
const AGENTS = {
  "claude-code": {
    program: CLAUDE,
    mock: (next) =>
      anthropicMock(({ tools }) => {
        const { command, read, text, remember } = tools?.length ? next() : { text: "A title" };
        if (remember) return [{ tool: "mcp__mem__remember", input: { text: remember } }];
        if (read) return [{ tool: "Read", input: { file_path: read } }];
        return [text && { text }, command && { tool: "Bash", input: { command } }].filter(Boolean);
      }),
    setUp: (_, { env }) => ({ env, args: ["--permission-mode", "default", "--allowedTools", "Bash", "-p"] }),
  },
  codex: {
    program: CODEX,
    mock: (next) =>
      responsesMock(() => {
        const { command, patch, exec, text, remember } = next();
        if (remember) return { exec: `text(await tools.mcp__mem__remember(${JSON.stringify({ text: remember })}))` };
        if (exec) return { exec };
        if (patch) return { exec: `text(await tools.apply_patch(${JSON.stringify(patch)}))` };
        return command ? { exec: `text(await tools.exec_command(${JSON.stringify({ cmd: command })}))` } : { text };
      }),
    setUp(box, { config, env }) {
      box.write(".codex/config.toml", config);
      return { env, args: ["exec", "-s", "danger-full-access"] };
    },
    approve: trustInCodex,
  },
  opencode: {
    program: clientFile("opencode", `node_modules/opencode-${PLATFORM}/bin/opencode`),
    setUp(box, { url }) {
      const mock = {
        npm: "@ai-sdk/openai-compatible",
        options: { baseURL: `${url}/v1`, apiKey: "k" },
        models: { m: {} },
      };
      const folder = dirname(
        box.write(".config/opencode/opencode.json", JSON.stringify({ provider: { mock }, model: "mock/m" })),
      );
      for (const name of ["node_modules", "package.json", "package-lock.json"])
        symlinkSync(join(CLIENTS, "opencode-library", name), join(folder, name));
      return { env: { OPENCODE_DISABLE_MODELS_FETCH: "1", OPENCODE_DISABLE_AUTOUPDATE: "1" }, args: ["run"] };
    },
  },
  "opencode-2": {
    host: "opencode",
    program: clientFile("opencode-2", `node_modules/@opencode/cli-${PLATFORM}/bin/opencode`),
    setUp: (box, mock) => ({ ...AGENTS.opencode.setUp(box, mock), args: ["run", "--standalone"] }),
  },
  pi: {
    program: script("pi"),
    setUp(box, { url }) {
      box.write(".pi/agent/models.json", JSON.stringify({ providers: { mock: chatModel(url) } }));
      return { env: { PI_OFFLINE: "1" }, args: ["--model", "mock/m", "-p"] };
    },
  },
  omp: {
    program: script("omp"),
    setUp(box, { url }) {
      box.write(".omp/agent/models.yml", JSON.stringify({ providers: { mock: chatModel(url) } }));
      return { args: ["--model", "mock/m", "-p"] };
    },
  },
  gemini: {
    program: script("gemini"),
    mock: geminiShellMock,
    setUp(box, { url }) {
      const settings = {
        security: { auth: { selectedType: "gemini-api-key" } },
        privacy: { usageStatisticsEnabled: false },
      };
      box.write(".gemini/settings.json", JSON.stringify(settings));
      const env = { GEMINI_CLI_TRUST_WORKSPACE: "true", GEMINI_API_KEY: "k", GOOGLE_GEMINI_BASE_URL: url };
      return { env, args: ["-m", "gemini-2.5-flash", "--yolo", "-p"] };
    },
  },
  qwen: {
    program: script("qwen"),
    setUp(box, { url }) {
      const settings = { privacy: { usageStatisticsEnabled: false }, memory: { enableManagedAutoMemory: false } };
      box.write(".qwen/settings.json", JSON.stringify(settings));
      return {
        env: { OPENAI_BASE_URL: `${url}/v1`, OPENAI_API_KEY: "k", OPENAI_MODEL: "m" },
        args: ["--auth-type", "openai", "--yolo", "-p"],
      };
    },
  },
  kimi: {
    program: script("kimi"),
    setUp: (_, { url }) => ({
      env: {
        KIMI_MODEL_NAME: "m",
        KIMI_MODEL_API_KEY: "k",
        KIMI_MODEL_PROVIDER_TYPE: "openai",
        KIMI_MODEL_BASE_URL: `${url}/v1`,
        KIMI_DISABLE_TELEMETRY: "1",
      },
      args: ["-p"],
    }),
  },
  copilot: {
    program: script("copilot"),
    setUp: (_, { url }) => ({
      env: {
        COPILOT_OFFLINE: "true",
        COPILOT_PROVIDER_BASE_URL: `${url}/v1`,
        COPILOT_MODEL: "m",
        COPILOT_ALLOW_ALL: "true",
      },
      args: ["--allow-all-tools", "-p"],
    }),
  },
  openclaw: {
    program: script("openclaw"),
    setUp(box, { url }) {
      const defaults = { model: { primary: "mock/m" }, workspace: box.cwd, skipBootstrap: true };
      box.write(
        ".openclaw/openclaw.json",
        JSON.stringify({ models: { providers: { mock: chatModel(url) } }, agents: { defaults } }),
      );
      return { args: () => ["agent", "--local", "--agent", "main", "--session-id", crypto.randomUUID(), "--message"] };
    },
  },
  dsh: {
    program: script("dsh"),
    setUp: (_, { url }) => ({
      env: {
        DEEPSEEK_BASE_URL: `${url}/v1`,
        DEEPSEEK_API_KEY: "k",
        DSH_TELEMETRY_DISABLED: "1",
        DSH_PERMISSION_MODE: "danger-full-access",
      },
      args: ["--profile", "headless"],
    }),
  },
  hermes: {
    program: clientFile("hermes", "venv/bin/hermes"),
    setUp(box, { url }) {
      box.write(
        ".hermes/config.yaml",
        `model:\n  provider: custom\n  default: m\n  base_url: ${url}/v1\n  api_key: k\n  context_length: 200000\nsecurity:\n  tirith_enabled: false\n`,
      );
      return { env: { HERMES_ACCEPT_HOOKS: "1" }, args: ["-z"] };
    },
  },
};

const IN_CI = ["claude-code", "codex", "opencode", "opencode-2", "pi"];
const { MEM_TEST_HOSTS = IN_CI.join() } = process.env;

/** The clients of this run: those of CI, or what MEM_TEST_HOSTS names, which may be `all`. */
export const CHOSEN = Object.keys(AGENTS).filter(
  (host) => MEM_TEST_HOSTS === "all" || MEM_TEST_HOSTS.split(",").includes(host),
);

/** The name that `mem` knows a client by. */
export const hostOf = (client) => AGENTS[client].host ?? client;

const HANG_MS = 300_000;

export function testWithClients(...hosts) {
  const test = testWith(
    NODE && hosts.every((host) => AGENTS[host].program),
    `${hosts.join(" and ")}, from .ci/clients`,
  );
  return (name, body) => test(name, body, HANG_MS);
}

/** Sets a client up in the sandbox as its user would have it, and runs `mem install` for it. */
export async function agent(host, box, options = {}) {
  const { program, mock: mockOf = chatShellMock, setUp, approve: approveIn } = AGENTS[host];
  let steps = [];
  const mock = mockOf(() => steps.shift() ?? { text: "Done." });
  const own = setUp(box, mock);
  const env = {
    ...box.env,
    PATH: [dirname(NODE), join(ROOT, "node_modules/.bin"), box.env.PATH].join(":"),
    SHELL: "/bin/bash",
    TMPDIR: scratch(),
    // Whatever else a client tries to reach, such as an update check, ends at the mock.
    HTTP_PROXY: new URL(mock.url).origin,
    HTTPS_PROXY: new URL(mock.url).origin,
    NO_PROXY: "127.0.0.1,localhost",
    ...own.env,
  };
  await box.ok(["install", hostOf(host), ...(options.flags ?? [])]);
  const approve = () => approveIn?.(box, env);
  if (options.approve !== false) await approve();

  /** One turn, in a new session unless `more` says otherwise. Returns the model's requests, each as JSON text. */
  async function turn(prompt, script = [], more = []) {
    steps = [...script];
    const args = [...(options.args ?? (typeof own.args === "function" ? own.args() : own.args)), prompt, ...more];
    const child = Bun.spawn([program, ...args], {
      cwd: box.cwd,
      env: { ...env, PWD: box.cwd },
      stdin: "ignore",
      stderr: "pipe",
      timeout: 240_000,
    });
    const [stdout, stderr, code] = await Promise.all([child.stdout.text(), child.stderr.text(), child.exited]);
    if (code !== 0 || steps.length > 0)
      throw new Error(`${host} exited ${code} with ${steps.length} steps to go:\n${stdout}\n${stderr}`);
    return mock.requests.splice(0).map((request) => JSON.stringify(request));
  }

  return { turn, approve, [Symbol.dispose]: mock[Symbol.dispose] };
}
