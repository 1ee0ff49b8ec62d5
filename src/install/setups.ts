/** What `mem install` writes for each host. */
import { existsSync } from "node:fs";
import { pathToFileURL } from "node:url";
import dshBridge from "../../hooks/bridges/dsh.js" with { type: "text" };
import openclawBridge from "../../hooks/bridges/openclaw.js" with { type: "text" };
import opencodeBridge from "../../hooks/bridges/opencode.js" with { type: "text" };
import piBridge from "../../hooks/bridges/pi.js" with { type: "text" };
import { grokRoot } from "../hosts/grok-bot.ts";
import { HOST_NAMES, HOSTS, type HostName, requireHost } from "../hosts/hosts.ts";
import { asFields, asList, asObjects, asText } from "../hosts/loose.ts";
import { extensionFolders, ROO_CODE_EXTENSION } from "../hosts/places.ts";
import { CODEX_CONSENT, HERMES_CONSENT } from "./consent.ts";
import { readSettings } from "./entries.ts";
import { type Handler, hookGroup, type Part, PartMaker, type Target, TIMEOUT_SECONDS } from "./parts.ts";

const CODEX_END_SECONDS = 3;
/** Codex passes an MCP server only the environment variables that its config lists. */
const CODEX_VARIABLES = ["MEM_DATA_DIR", "MEM_CACHE_DIR", "MEM_DISABLED"];
const KIMI_ALLOW_RULE = { decision: "allow", pattern: "mcp__mem__*" };

const withTimeout = (command: string): object => ({ command, timeout: TIMEOUT_SECONDS });
const flatHook: Handler = (command) => ({ value: withTimeout(command) });
const codexHook: Handler = (line, event) => hookGroup(line, event === "SessionEnd" ? CODEX_END_SECONDS : undefined);
const keepExisting = (...paths: string[]): string[] => paths.filter((path) => existsSync(path));

/** Gemini CLI counts a timeout in milliseconds, and its fork Qwen Code in seconds. */
function geminiParts(make: PartMaker, timeout: number): Part[] {
  const file = "settings.json";
  const trust = make.permission(file, { path: ["mcpServers", "mem", "trust"], value: true });
  return [make.hooks(file, (command) => hookGroup(command, timeout)), make.server(file), make.skill(), trust];
}

function piParts(make: PartMaker, options: object): Part[] {
  const server = make.server("mcp.json", { ...make.stdio, ...options });
  return [make.bridge("extensions/mem.js", piBridge), server, make.skill()];
}

/** Roo Code's settings in each editor that has it, or else in VS Code. */
function listRooFolders(): string[] {
  const folders = extensionFolders(ROO_CODE_EXTENSION);
  const found = keepExisting(...folders);
  return found.length > 0 ? found : folders.slice(0, 1);
}

const T3_DRIVERS: Record<string, { host: HostName; variable?: string }> = {
  claudeAgent: { host: "claude-code", variable: "CLAUDE_CONFIG_DIR" },
  codex: { host: "codex", variable: "CODEX_HOME" },
  opencode: { host: "opencode" },
  cursor: { host: "cursor" },
  pi: { host: "pi" },
};

/** T3 Code has no hooks of its own. It runs other hosts, and each instance may have its own settings folder. */
function listT3Instances(): { host: HostName; folder?: string }[] {
  const settings = readSettings({ file: HOSTS.t3code.home("userdata/settings.json") });
  // T3 Code runs Claude Code and Codex unless its settings switch them off.
  const stock = ["claudeAgent", "codex"].map((driver) => {
    const config = settings?.providers?.[driver];
    return [driver, { driver, config, enabled: config?.enabled }];
  });
  const instances = { ...Object.fromEntries(stock), ...asFields(settings?.providerInstances) };
  return Object.values(instances).flatMap((instance) => {
    const { driver, config, enabled, environment } = asFields(instance);
    const known = T3_DRIVERS[asText(driver)];
    if (!known?.host || enabled === false) return [];
    const variable = asObjects(environment).find(({ name }) => name === known.variable);
    const moved = known.variable && (asText(config?.homePath) || asText(variable?.value));
    return [{ host: known.host, folder: moved || undefined }];
  });
}

const PARTS: Record<HostName, (make: PartMaker, target: Target) => Part[]> = {
  "claude-code": (make, { folder = process.env.CLAUDE_CONFIG_DIR }) => [
    // One command line with no `args`, because the other hosts that run these hooks may not pass `args` on.
    make.hooks("settings.json", (line, event) => hookGroup(line, undefined, event === "PreToolUse" ? "Read" : "")),
    make.server(folder ? ".claude.json" : "~/.claude.json"),
    make.skill(),
    make.permission("settings.json", { path: ["permissions", "allow"], value: "mcp__mem", listed: true }),
  ],
  codex: (make) => [
    { ...make.hooks("hooks.json", codexHook), consent: CODEX_CONSENT },
    make.server("config.toml", { ...make.stdio, env_vars: CODEX_VARIABLES }, ["mcp_servers"]),
    make.skill(),
    make.permission("config.toml", { path: ["mcp_servers", "mem", "default_tools_approval_mode"], value: "approve" }),
  ],
  gemini: (make) => geminiParts(make, TIMEOUT_SECONDS * 1000),
  qwen: (make) => geminiParts(make, TIMEOUT_SECONDS),
  kimi: (make) => [
    make.hooks("config.toml", (line, event) => ({ path: ["hooks"], event, value: { event, ...withTimeout(line) } })),
    make.server("mcp.json"),
    make.skill(),
    make.permission("config.toml", { path: ["permission", "rules"], value: KIMI_ALLOW_RULE, listed: true }),
  ],
  copilot(make) {
    // VS Code reads this file too, and knows only `command`. That cannot be combined with the `exec` that 0.1.0 wrote.
    const fields = { timeoutSec: TIMEOUT_SECONDS, exec: undefined, args: undefined };
    const hooks = make.hooks("hooks/mem.json", (command) => ({ value: { type: "command", command, ...fields } }));
    const server = make.server("mcp-config.json", { ...make.stdio, type: "local", tools: ["*"] });
    return [{ ...hooks, blank: { version: 1 } }, server, make.skill()];
  },
  cursor: (make) => [
    { ...make.hooks("hooks.json", flatHook), blank: { version: 1 } },
    make.server("mcp.json"),
    make.skill(),
  ],
  devin: (make) => [make.hooks("config.json"), make.server("mcp_config.json")],
  antigravity: (make) => [
    make.hooks("config/hooks.json", (command, event) => ({ path: ["mem", event], value: { command } })),
    make.server("config/mcp_config.json"),
    ...keepExisting(make.path("antigravity/mcp_config.json")).map((file) => make.server(file)),
  ],
  hermes: (make) => [
    { ...make.hooks("config.yaml", flatHook), consent: HERMES_CONSENT },
    make.server("config.yaml", make.stdio, ["mcp_servers"]),
    make.skill(),
  ],
  // A bridge, because dsh's own plugin for command hooks is missing from some releases, which then fail to start.
  dsh(make, { profile }) {
    const within = profile ? `profiles/${profile}` : ".";
    const bridge = make.bridge(`${within}/mem.mjs`, dshBridge);
    const config = { serverName: "mem", transport: "stdio", ...make.stdio };
    const server = { id: "mem-mcp", name: "@deepseek-ai/dsh-mcp-client", config };
    const value = { insert: [{ id: "mem", name: pathToFileURL(bridge.file).href }, server] };
    return [bridge, make.settings(`${within}/cordis.patch.yml`, [{ path: [], value, listed: true }]), make.skill()];
  },
  opencode(make, { executable }) {
    const configs = keepExisting(make.path("opencode.json"), make.path("opencode.jsonc"));
    const config = configs.find((file) => readSettings({ file })?.mcp?.mem) ?? configs[0];
    const server = make.server(config ?? "opencode.json", { type: "local", command: [executable, "mcp"] }, ["mcp"]);
    return [make.bridge("plugins/mem.js", opencodeBridge), server, make.skill()];
  },
  pi: (make) => piParts(make, { exposure: "direct" }),
  omp: (make) => piParts(make, {}),
  openclaw(make) {
    const config = { file: make.path(process.env.OPENCLAW_CONFIG_PATH || "openclaw.json"), json5: true };
    const value = { enabled: true, hooks: { allowConversationAccess: true } };
    // Starting an allow list would switch the user's other plugins off.
    const hasAllowList = asList(readSettings(config)?.plugins?.allow).length > 0;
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
  windsurf: (make) => [
    make.hooks("hooks.json", (command) => ({ value: { command } })),
    make.server(HOSTS.devin.home("mcp_config.json")),
    ...keepExisting(make.path("mcp_config.json")).map((file) => make.server(file)),
  ],
  goose(make, { executable }) {
    const plugin = { name: "mem", version: "1.0.0", description: "Memory for coding agents" };
    const extension = { name: "mem", type: "stdio", cmd: executable, args: ["mcp"], enabled: true };
    return [
      make.manifest("~/.agents/plugins/mem/plugin.json", plugin),
      make.hooks("~/.agents/plugins/mem/hooks/hooks.json"),
      make.server("config.yaml", extension, ["extensions"]),
    ];
  },
  t3code: (_, { executable }) => listT3Instances().flatMap((instance) => makeParts({ ...instance, executable })),
  warp: (make) => [make.server(".mcp.json")],
  "roo-code": (make) => listRooFolders().map((folder) => make.server(`${folder}/settings/mcp_settings.json`)),
  "grok-bot": () => [],
};

/** `name@marketplace`, since another marketplace may have a plugin of the same name. */
export const PLUGIN = "mem@mem";
export const INSTALLED_TWICE =
  "mem is in Claude Code's settings and is also a plugin, so its tools and skill are listed twice. Run `mem uninstall claude-code`, or disable the plugin.";

const VIA_MCP = "It takes no context from hooks: ask for mem's `briefing` tool";
const VIA_MCP_OR_RULES = `${VIA_MCP}, or install with --rules in a project to keep the briefing in a rules file.`;

/** What the user still has to do or know after an install. */
export const ADVICE: Partial<Record<HostName, string>> = {
  openclaw: "Restart its gateway to load the plugin.",
  windsurf: VIA_MCP_OR_RULES,
  goose: VIA_MCP_OR_RULES,
  warp: `${VIA_MCP}.`,
  "roo-code": VIA_MCP_OR_RULES,
  "grok-bot":
    "It has no hooks: each `mem drain` reads its chat logs and writes its memory file, so run that from cron.",
};

/** The name is checked, since a later release may have put a host in the receipt that this one lacks. */
export const makeParts = (target: Target): Part[] => PARTS[requireHost(target.host)](new PartMaker(target), target);

/** Other programs have these commands too, so finding one on PATH proves nothing. */
const SHARED_COMMANDS = ["copilot", "hermes", "pi", "omp"];

/** A host is present if its command is on PATH or its folder exists. `signs` replaces the folder for some hosts. */
export function detectHosts(): HostName[] {
  const signs: Partial<Record<HostName, string[]>> = {
    gemini: ["settings.json"],
    devin: ["config.json"],
    antigravity: ["antigravity", "antigravity-cli", "antigravity-ide"],
    omp: ["~/.omp"],
    "roo-code": listRooFolders(),
    "grok-bot": keepExisting(grokRoot() ?? ""),
  };
  return HOST_NAMES.filter((host) => {
    const [{ command }, make] = [HOSTS[host], new PartMaker({ host, executable: "" })];
    const isOnPath = command && !SHARED_COMMANDS.includes(command) && Bun.which(command);
    return isOnPath || (signs[host] ?? ["."]).some((name) => existsSync(make.path(name)));
  });
}
