/** What `mem install` writes for each host. A file's name is relative to the host's folder, unless it is absolute. */
import { existsSync } from "node:fs";
import { pathToFileURL } from "node:url";
import dshBridge from "../../hooks/bridges/dsh.js" with { type: "text" };
import openclawBridge from "../../hooks/bridges/openclaw.js" with { type: "text" };
import opencodeBridge from "../../hooks/bridges/opencode.js" with { type: "text" };
import piBridge from "../../hooks/bridges/pi.js" with { type: "text" };
import { grokRoot } from "../hosts/grok-bot.ts";
import { HOST_NAMES, type HostName } from "../hosts/hosts.ts";
import { asFields, asList, asObjects, asText } from "../hosts/loose.ts";
import * as places from "../hosts/places.ts";
import { CODEX_CONSENT, HERMES_CONSENT } from "./consent.ts";
import { readSettings, valueAt } from "./entries.ts";
import { type Handler, hookGroup, type Part, PartMaker, resolveIn, type Target, TIMEOUT_SECONDS } from "./parts.ts";

interface Setup {
  folder(): string | undefined;
  /** The host is on this machine when one of these paths exists, by default its folder, or its command is on PATH. */
  markers?: string[];
  /** Left out where other programs share the name. */
  command?: string;
  parts(make: PartMaker, target: Target): Part[];
  /** What the user still has to do or know. */
  advice?: string;
}

const CODEX_END_SECONDS = 3;
/** Codex passes a server only the variables that are named. */
const CODEX_VARIABLES = ["MEM_DATA_DIR", "MEM_CACHE_DIR", "MEM_DISABLED"];
const VIA_MCP = "It takes no context from hooks: ask for mem's `briefing` tool";
const OR_RULES = `${VIA_MCP}, or install with --rules in a project to keep the briefing in a rules file.`;

const timed = (command: string): object => ({ command, timeout: TIMEOUT_SECONDS });
const flat: Handler = (command) => ({ value: timed(command) });
const codexHandler: Handler = (line, event) => hookGroup(line, event === "SessionEnd" ? CODEX_END_SECONDS : undefined);
const existing = (...paths: string[]): string[] => paths.filter((path) => existsSync(path));

/** Gemini CLI counts a timeout in milliseconds, and its fork Qwen Code in seconds. */
function geminiParts(make: PartMaker, timeout: number): Part[] {
  const file = "settings.json";
  const trust = make.permission(file, ["mcpServers", "mem", "trust"], true);
  return [make.hooks(file, (command) => hookGroup(command, timeout)), make.server(file), make.skill(), trust];
}

function piParts(make: PartMaker, options: object): Part[] {
  const server = make.server("mcp.json", { ...make.stdio, ...options });
  return [make.bridge("extensions/mem.js", piBridge), server, make.skill()];
}

/** Roo Code's settings in each editor that has it, or else in VS Code. */
function rooFolders(): string[] {
  const folders = places.extensionFolders(places.ROO_CODE_EXTENSION);
  const found = existing(...folders);
  return found.length > 0 ? found : folders.slice(0, 1);
}

const T3_DRIVERS: Record<string, { host: HostName; variable?: string }> = {
  claudeAgent: { host: "claude-code", variable: "CLAUDE_CONFIG_DIR" },
  codex: { host: "codex", variable: "CODEX_HOME" },
  opencode: { host: "opencode" },
  cursor: { host: "cursor" },
  pi: { host: "pi" },
};

/** T3 Code has no hooks of its own. It runs other hosts, each instance with a folder that it may choose. */
function listT3Instances(): { host: HostName; folder?: string }[] {
  const { providers, providerInstances } = asFields(readSettings({ file: places.t3Home("userdata/settings.json") }));
  // These two exist until the settings say otherwise.
  const stock = ["claudeAgent", "codex"].map((driver) => {
    const config = providers?.[driver];
    return [driver, { driver, config, enabled: config?.enabled }];
  });
  return Object.values({ ...Object.fromEntries(stock), ...asFields(providerInstances) }).flatMap((instance) => {
    const { driver, config, enabled, environment } = asFields(instance);
    const known = T3_DRIVERS[asText(driver)];
    if (!known?.host || enabled === false) return [];
    const variable = asObjects(environment).find(({ name }) => name === known.variable);
    const moved = known.variable && (asText(config?.homePath) || asText(variable?.value));
    return [{ host: known.host, folder: moved || undefined }];
  });
}

export const SETUPS: Record<HostName, Setup> = {
  "claude-code": {
    folder: places.claudeHome,
    command: "claude",
    parts: (make, { folder = process.env.CLAUDE_CONFIG_DIR }) => [
      // The shell form, because the other hosts that run these hooks may not pass on `args`.
      make.hooks("settings.json", (line, event) => hookGroup(line, undefined, event === "PreToolUse" ? "Read" : "")),
      make.server(folder ? ".claude.json" : places.home(".claude.json")),
      make.skill(),
      make.permission("settings.json", ["permissions", "allow", 0], "mcp__mem"),
    ],
  },
  codex: {
    folder: places.codexHome,
    command: "codex",
    parts: (make) => [
      { ...make.hooks("hooks.json", codexHandler), consent: CODEX_CONSENT },
      make.server("config.toml", { ...make.stdio, env_vars: CODEX_VARIABLES }, ["mcp_servers"]),
      make.skill(),
      make.permission("config.toml", ["mcp_servers", "mem", "default_tools_approval_mode"], "approve"),
    ],
  },
  gemini: {
    folder: places.geminiHome,
    markers: ["settings.json"],
    command: "gemini",
    parts: (make) => geminiParts(make, TIMEOUT_SECONDS * 1000),
  },
  qwen: { folder: places.qwenHome, command: "qwen", parts: (make) => geminiParts(make, TIMEOUT_SECONDS) },
  kimi: {
    folder: places.kimiHome,
    command: "kimi",
    parts: (make) => [
      make.hooks("config.toml", (command, event) => ({ path: ["hooks"], event, value: { event, ...timed(command) } })),
      make.server("mcp.json"),
      make.skill(),
      make.permission("config.toml", ["permission", "rules", 0], { decision: "allow", pattern: "mcp__mem__*" }),
    ],
  },
  copilot: {
    folder: places.copilotHome,
    parts(make) {
      // VS Code reads this file too, and knows only `command`. Release 0.1.0 wrote `exec`, which may not stand beside it.
      const fields = { timeoutSec: TIMEOUT_SECONDS, exec: undefined, args: undefined };
      const hooks = make.hooks("hooks/mem.json", (command) => ({ value: { type: "command", command, ...fields } }));
      const server = make.server("mcp-config.json", { ...make.stdio, type: "local", tools: ["*"] });
      return [{ ...hooks, blank: { version: 1 } }, server, make.skill()];
    },
  },
  cursor: {
    folder: places.cursorHome,
    command: "cursor",
    parts: (make) => [
      { ...make.hooks("hooks.json", flat), blank: { version: 1 } },
      make.server("mcp.json"),
      make.skill(),
    ],
  },
  devin: {
    folder: places.devinHome,
    markers: ["config.json"],
    command: "devin",
    parts: (make) => [make.hooks("config.json"), make.server("mcp_config.json")],
  },
  antigravity: {
    folder: () => places.home(".gemini"),
    markers: ["antigravity", "antigravity-cli", "antigravity-ide"],
    command: "agy",
    parts: (make) => [
      make.hooks("config/hooks.json", (command, event) => ({ path: ["mem", event], value: { command } })),
      make.server("config/mcp_config.json"),
      ...existing(make.path("antigravity/mcp_config.json")).map((file) => make.server(file)),
    ],
  },
  hermes: {
    folder: places.hermesHome,
    parts: (make) => [
      { ...make.hooks("config.yaml", flat), consent: HERMES_CONSENT },
      make.server("config.yaml", make.stdio, ["mcp_servers"]),
      make.skill(),
    ],
  },
  dsh: {
    folder: places.dshHome,
    // A bridge, because dsh's own plugin for command hooks is missing from some releases, which then fail to start.
    parts(make, { profile }) {
      const within = profile ? `profiles/${profile}` : ".";
      const config = { serverName: "mem", transport: "stdio", ...make.stdio };
      const insert = [
        { id: "mem", name: pathToFileURL(make.path(`${within}/mem.mjs`)).href },
        { id: "mem-mcp", name: "@deepseek-ai/dsh-mcp-client", config },
      ];
      const patch = make.settings(`${within}/cordis.patch.yml`, [{ path: [], value: { insert }, listed: true }]);
      return [make.bridge(`${within}/mem.mjs`, dshBridge), patch, make.skill()];
    },
  },
  opencode: {
    folder: () => places.xdgConfig("opencode"),
    command: "opencode",
    parts(make, { executable }) {
      const configs = existing(make.path("opencode.json"), make.path("opencode.jsonc"));
      const config = configs.find((file) => valueAt(readSettings({ file }), ["mcp", "mem"])) ?? configs[0];
      const server = make.server(config ?? "opencode.json", { type: "local", command: [executable, "mcp"] }, ["mcp"]);
      return [make.bridge("plugins/mem.js", opencodeBridge), server, make.skill()];
    },
  },
  pi: { folder: places.piHome, parts: (make) => piParts(make, { exposure: "direct" }) },
  omp: { folder: places.ompHome, markers: ["~/.omp"], parts: (make) => piParts(make, {}) },
  openclaw: {
    folder: places.openclawHome,
    command: "openclaw",
    parts(make) {
      const config = { file: make.path(process.env.OPENCLAW_CONFIG_PATH || "openclaw.json"), json5: true };
      const value = { enabled: true, hooks: { allowConversationAccess: true } };
      // Starting an allow list would switch the user's other plugins off.
      const hasAllowList = asList(valueAt(readSettings(config), ["plugins", "allow"])).length > 0;
      const allowed = hasAllowList ? [{ path: ["plugins", "allow"], value: "mem", listed: true }] : [];
      const plugin = { id: "mem", configSchema: { type: "object" }, activation: { onStartup: true } };
      const module = { name: "mem", type: "module", openclaw: { extensions: ["./index.js"] } };
      return [
        make.bridge("extensions/mem/index.js", openclawBridge),
        make.manifest("extensions/mem/openclaw.plugin.json", plugin),
        make.manifest("extensions/mem/package.json", module),
        { ...make.settings(config.file, [{ path: ["plugins", "entries", "mem"], value }, ...allowed]), ...config },
        { ...make.server(config.file, make.stdio, ["mcp", "servers"]), ...config },
        make.skill(),
      ];
    },
    advice: "Restart its gateway to load the plugin.",
  },
  windsurf: {
    folder: places.windsurfHome,
    command: "windsurf",
    parts: (make) => [
      make.hooks("hooks.json", (command) => ({ value: { command } })),
      make.server(places.devinHome("mcp_config.json")),
      ...existing(make.path("mcp_config.json")).map((file) => make.server(file)),
    ],
    advice: OR_RULES,
  },
  goose: {
    folder: places.gooseHome,
    parts(make, { executable }) {
      const plugin = { name: "mem", version: "1.0.0", description: "Memory for coding agents" };
      const extension = { name: "mem", type: "stdio", cmd: executable, args: ["mcp"], enabled: true };
      return [
        make.manifest("~/.agents/plugins/mem/plugin.json", plugin),
        make.hooks("~/.agents/plugins/mem/hooks/hooks.json"),
        make.server("config.yaml", extension, ["extensions"]),
      ];
    },
    advice: OR_RULES,
  },
  t3code: {
    folder: places.t3Home,
    parts: (_, { executable }) => listT3Instances().flatMap((instance) => makeParts({ ...instance, executable })),
  },
  warp: { folder: () => places.home(".warp"), parts: (make) => [make.server(".mcp.json")], advice: `${VIA_MCP}.` },
  "roo-code": {
    folder: () => rooFolders()[0],
    parts: (make) => rooFolders().map((folder) => make.server(`${folder}/settings/mcp_settings.json`)),
    advice: OR_RULES,
  },
  "grok-bot": {
    folder: grokRoot,
    parts: () => [],
    advice: "It has no hooks: each `mem drain` reads its chat logs and writes its memory file, so run that from cron.",
  },
};

export function makeParts(target: Target): Part[] {
  const { folder, parts } = SETUPS[target.host];
  return parts(new PartMaker(target, target.folder ?? folder() ?? ""), target);
}

export function detectHosts(): HostName[] {
  return HOST_NAMES.filter((host) => {
    const { folder, markers = ["."], command } = SETUPS[host];
    const root = folder();
    return (root && markers.some((name) => existsSync(resolveIn(root, name)))) || (command && Bun.which(command));
  });
}
