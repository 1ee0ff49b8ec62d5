/** Runs claude-mem from its npm package, through the commands that its plugin gives Claude Code. */
import { existsSync, mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { ROOT } from "../../../build/compile.ts";
import { sandbox } from "../../support/sandbox.ts";

export const VERSION = "13.25.3";
export const PEER = join(ROOT, `.cache/claude-mem-${VERSION}`);
export const PLUGIN = join(PEER, "plugin");

const PORT = 37777;
const ROWS_PER_REQUEST = 1000;
const WAIT_MS = 60_000;

const readJson = (path) => JSON.parse(readFileSync(path, "utf8"));

async function until(what, check) {
  for (const end = Date.now() + WAIT_MS; !(await Promise.try(check).catch(() => false)); await Bun.sleep(20))
    if (Date.now() > end) throw new Error(`claude-mem did not ${what}`);
}

async function api(path, body = undefined) {
  const post = body && { method: "POST", body: JSON.stringify(body), headers: { "content-type": "application/json" } };
  const response = await fetch(`http://127.0.0.1:${PORT}/api/${path}`, post);
  if (!response.ok) throw new Error(`claude-mem answered ${path} with ${response.status}: ${await response.text()}`);
  return response.json();
}

/** The peer in a HOME of its own, with Chroma off and its observer at `modelUrl`. */
export function claudeMem(modelUrl) {
  const box = sandbox({
    CLAUDE_PLUGIN_ROOT: PLUGIN,
    DO_NOT_TRACK: "1",
    CLAUDE_MEM_CHROMA_ENABLED: "false",
    CLAUDE_MEM_PROVIDER: "openrouter",
    CLAUDE_MEM_OPENROUTER_BASE_URL: modelUrl,
    CLAUDE_MEM_OPENROUTER_API_KEY: "unused",
    CLAUDE_MEM_OPENROUTER_MODEL: "mock",
    CLAUDE_MEM_WORKER_PORT: String(PORT),
  });
  // Without this link, a hook cannot start the worker.
  const link = join(box.home, ".claude/plugins/marketplaces/thedotmack/plugin");
  mkdirSync(dirname(link), { recursive: true });
  symlinkSync(PLUGIN, link);
  const { hooks } = readJson(join(PLUGIN, "hooks/hooks.json"));
  const commandsOf = (event) => hooks[event]?.[0].hooks.map(({ command }) => command) ?? [];
  const workerPid = () => readJson(join(box.home, ".claude-mem/worker.pid")).pid;
  const ready = () => until("start", () => api("readiness"));

  return {
    box,
    commandsOf,
    workerPid,
    ready,
    database: join(box.home, ".claude-mem/claude-mem.db"),
    mcp: readJson(join(PLUGIN, ".mcp.json")).mcpServers["mcp-search"],
    idle: () => until("finish its queue", async () => (await api("processing-status")).queueDepth === 0),
    async start() {
      Bun.spawnSync(["bash", "-c", commandsOf("SessionStart")[0]], { cwd: box.cwd, env: box.env });
      await ready();
    },
    async stop() {
      const pid = workerPid();
      process.kill(pid);
      await until("stop", () => !existsSync(`/proc/${pid}`));
    },
    async load(sessions, observations) {
      await api("import", { sessions });
      for (let at = 0; at < observations.length; at += ROWS_PER_REQUEST)
        await api("import", { observations: observations.slice(at, at + ROWS_PER_REQUEST) });
    },
  };
}
