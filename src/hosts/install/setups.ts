/** What `mem install` writes for each host. */
import { existsSync } from "node:fs";
import openclawBridge from "../../../hooks/bridges/openclaw.js" with { type: "text" };
import opencodeBridge from "../../../hooks/bridges/opencode.js" with { type: "text" };
import piBridge from "../../../hooks/bridges/pi.js" with { type: "text" };
import { grokRoot } from "../grok-bot.ts";
import type { HostName } from "../hosts.ts";
import { asList } from "../loose.ts";
import {
  claudeHome,
  copilotHome,
  cursorHome,
  devinHome,
  type Folder,
  folder,
  hooksFile,
  xdgConfig,
} from "../places.ts";
import antigravity from "../wire/antigravity.ts";
import claudeCode from "../wire/claude-code.ts";
import codex from "../wire/codex.ts";
import copilot from "../wire/copilot.ts";
import cursor from "../wire/cursor.ts";
import devin from "../wire/devin.ts";
import dsh from "../wire/dsh.ts";
import gemini from "../wire/gemini.ts";
import goose from "../wire/goose.ts";
import hermes from "../wire/hermes.ts";
import kimi from "../wire/kimi.ts";
import qwen from "../wire/qwen.ts";
import windsurf from "../wire/windsurf.ts";
import { CODEX_CONSENT, HERMES_CONSENT } from "./consent.ts";
import { readSettings, valueAt } from "./entries.ts";
import {
  bridge,
  grouped,
  type Handler,
  hooks,
  manifest,
  type Part,
  server,
  skill,
  stdio,
  type Target,
  TIMEOUT_SECONDS,
  usualServer,
} from "./parts.ts";
import { t3Home, t3Instances } from "./t3code.ts";

export interface Setup {
  /** The host is on this machine when this path exists, or its command is on PATH. */
  sign(): string | undefined;
  /** Left out where other programs share the name. */
  command?: string;
  parts(target: Target): Part[];
  /** What the user still has to do or know. */
  advice?: string;
}

const home = folder("~");
const codexHome = folder("~/.codex", "CODEX_HOME");
const geminiHome = folder("~", "GEMINI_CLI_HOME", ".gemini");
const qwenHome = folder("~/.qwen", "QWEN_HOME");
const kimiHome = folder("~/.kimi-code", "KIMI_CODE_HOME");
const hermesHome = folder("~/.hermes", "HERMES_HOME");
const dshHome = folder("~/.dsh", "DSH_HOME");
const openclawHome = folder("~/.openclaw", "OPENCLAW_STATE_DIR");
const piHome = folder("~/.pi/agent", "PI_CODING_AGENT_DIR");
const ompHome = folder("~/.omp/agent", "PI_CODING_AGENT_DIR");
const windsurfHome = folder("~/.codeium/windsurf");

const group: Handler = (command) => grouped(command);
const flat: Handler = (command) => ({ value: { command, timeout: TIMEOUT_SECONDS } });
const existing = (...paths: string[]): string[] => paths.filter((path) => existsSync(path));

function claudeParts(target: Target, moved: string | undefined = process.env.CLAUDE_CONFIG_DIR): Part[] {
  const dir = moved ? folder(moved) : folder("~/.claude");
  // The shell form, because the hosts that borrow these hooks may not pass on `args`.
  const handler: Handler = (command, event) =>
    grouped(command, TIMEOUT_SECONDS, event === "PreToolUse" ? "Read" : undefined);
  return [
    hooks(dir("settings.json"), target, claudeCode, handler),
    usualServer((moved ? dir : home)(".claude.json"), target),
    ...skill(dir("skills")),
  ];
}

const CODEX_END_TIMEOUT_SECONDS = 3;

function codexParts(target: Target, dir: Folder = codexHome): Part[] {
  const handler: Handler = (command, event) =>
    grouped(command, event === "SessionEnd" ? CODEX_END_TIMEOUT_SECONDS : TIMEOUT_SECONDS);
  // Codex passes a server only the variables that are named.
  const env_vars = ["MEM_DATA_DIR", "MEM_CACHE_DIR", "MEM_DISABLED"];
  return [
    { ...hooks(dir("hooks.json"), target, codex, handler), consent: CODEX_CONSENT },
    server(dir("config.toml"), ["mcp_servers", "mem"], { ...stdio(target), env_vars }),
    ...skill(dir("skills")),
  ];
}

function piParts(target: Target, dir: Folder, options: object): Part[] {
  return [
    bridge(dir("extensions", "mem.js"), target, piBridge),
    usualServer(dir("mcp.json"), target, options),
    ...skill(dir("skills")),
  ];
}

function opencodeParts(target: Target): Part[] {
  const configs = ["opencode.json", "opencode.jsonc"].map((name) => xdgConfig("opencode", name));
  const holding = configs.find((file) => valueAt(readSettings({ file }), ["mcp", "mem"]));
  const config = holding ?? existing(...configs)[0] ?? xdgConfig("opencode", "opencode.json");
  return [
    bridge(xdgConfig("opencode", "plugins", "mem.js"), target, opencodeBridge),
    server(config, ["mcp", "mem"], { type: "local", command: [target.executable, "mcp"] }),
    ...skill(xdgConfig("opencode", "skills")),
  ];
}

function openclawParts(target: Target): Part[] {
  const plugin = (name: string): string => openclawHome("extensions", "mem", name);
  const config = { file: process.env.OPENCLAW_CONFIG_PATH || openclawHome("openclaw.json"), json5: true };
  const enabled = {
    path: ["plugins", "entries", "mem"],
    value: { enabled: true, hooks: { allowConversationAccess: true } },
  };
  // Starting an allow list would switch the user's other plugins off.
  const hasAllowList = asList(valueAt(readSettings(config), ["plugins", "allow"])).length > 0;
  const allowed = hasAllowList ? [{ path: ["plugins", "allow"], value: "mem", listed: true }] : [];
  return [
    bridge(plugin("index.js"), target, openclawBridge),
    manifest(plugin("openclaw.plugin.json"), {
      id: "mem",
      configSchema: { type: "object" },
      activation: { onStartup: true },
    }),
    manifest(plugin("package.json"), { name: "mem", type: "module", openclaw: { extensions: ["./index.js"] } }),
    { ...config, role: "hooks", entries: [enabled, ...allowed] },
    { ...server(config.file, ["mcp", "servers", "mem"], stdio(target)), ...config },
    ...skill(openclawHome("skills")),
  ];
}

function dshParts(target: Target): Part[] {
  const dir = (name: string): string => (target.profile ? dshHome("profiles", target.profile, name) : dshHome(name));
  const insert = [
    { id: "mem-hooks", name: "@deepseek-ai/dsh-hooks-claude-code", config: { configPath: dir("mem-hooks.json") } },
    {
      id: "mem-mcp",
      name: "@deepseek-ai/dsh-mcp-client",
      config: { serverName: "mem", transport: "stdio", ...stdio(target) },
    },
  ];
  return [
    hooks(dir("mem-hooks.json"), target, dsh, group),
    { file: dir("cordis.patch.yml"), role: "MCP server", entries: [{ path: [], value: { insert }, listed: true }] },
  ];
}

function t3Parts(target: Target): Part[] {
  return t3Instances().flatMap(({ host, dir }) => {
    if (host === "claude-code") return claudeParts({ ...target, host }, dir);
    return host === "codex" && dir
      ? codexParts({ ...target, host }, folder(dir))
      : SETUPS[host].parts({ ...target, host });
  });
}

/** Roo Code's settings in each editor that has it, or else in VS Code. */
function rooFolders(): string[] {
  const roots: Record<string, Folder> = {
    darwin: folder("~/Library/Application Support"),
    win32: folder("~", "APPDATA"),
  };
  const inEditor = (editor: string): string =>
    (roots[process.platform] ?? xdgConfig)(editor, "User", "globalStorage", "rooveterinaryinc.roo-cline");
  const found = existing(...["Code", "Code - Insiders", "VSCodium", "Cursor", "Windsurf"].map(inEditor));
  return found.length > 0 ? found : [inEditor("Code")];
}

const VIA_MCP = "It takes no context from hooks: ask for mem's `briefing` tool";
const OR_RULES = `${VIA_MCP}, or install with --rules in a project to keep the briefing in a rules file.`;

export const SETUPS: Record<HostName, Setup> = {
  "claude-code": { sign: claudeHome, command: "claude", parts: (target) => claudeParts(target) },
  codex: { sign: codexHome, command: "codex", parts: (target) => codexParts(target) },
  gemini: {
    sign: () => geminiHome("settings.json"),
    command: "gemini",
    parts: (target) => [
      hooks(geminiHome("settings.json"), target, gemini, (command) => grouped(command, TIMEOUT_SECONDS * 1000)),
      usualServer(geminiHome("settings.json"), target),
      ...skill(geminiHome("skills")),
    ],
  },
  qwen: {
    sign: qwenHome,
    command: "qwen",
    parts: (target) => [
      hooks(qwenHome("settings.json"), target, qwen, group),
      usualServer(qwenHome("settings.json"), target),
      ...skill(qwenHome("skills")),
    ],
  },
  kimi: {
    sign: kimiHome,
    command: "kimi",
    parts: (target) => [
      hooks(kimiHome("config.toml"), target, kimi, (command, event) => ({
        path: ["hooks"],
        event,
        value: { event, command, timeout: TIMEOUT_SECONDS },
      })),
      usualServer(kimiHome("mcp.json"), target),
      ...skill(kimiHome("skills")),
    ],
  },
  copilot: {
    sign: copilotHome,
    parts: (target) => [
      {
        ...hooks(hooksFile.copilot(), target, copilot, (_, event) => ({
          value: {
            type: "command",
            exec: target.executable,
            args: ["hook", "copilot", event],
            timeoutSec: TIMEOUT_SECONDS,
          },
        })),
        blank: { version: 1 },
      },
      usualServer(copilotHome("mcp-config.json"), target, { type: "local", tools: ["*"] }),
      ...skill(copilotHome("skills")),
    ],
  },
  cursor: {
    sign: cursorHome,
    command: "cursor",
    parts: (target) => [
      { ...hooks(hooksFile.cursor(), target, cursor, flat), blank: { version: 1 } },
      usualServer(cursorHome("mcp.json"), target),
      ...skill(cursorHome("skills")),
    ],
  },
  devin: {
    sign: hooksFile.devin,
    command: "devin",
    parts: (target) => [
      hooks(hooksFile.devin(), target, devin, group),
      usualServer(devinHome("mcp_config.json"), target),
    ],
  },
  antigravity: {
    sign: () =>
      existing(...["antigravity", "antigravity-cli", "antigravity-ide"].map((name) => home(".gemini", name)))[0],
    command: "agy",
    parts: (target) => [
      hooks(home(".gemini/config/hooks.json"), target, antigravity, (command, event) => ({
        path: ["mem", event],
        value: { command },
      })),
      ...[home(".gemini/config/mcp_config.json"), ...existing(home(".gemini/antigravity/mcp_config.json"))].map(
        (file) => usualServer(file, target),
      ),
    ],
  },
  hermes: {
    sign: hermesHome,
    parts: (target) => [
      { ...hooks(hermesHome("config.yaml"), target, hermes, flat), consent: HERMES_CONSENT },
      server(hermesHome("config.yaml"), ["mcp_servers", "mem"], stdio(target)),
      ...skill(hermesHome("skills")),
    ],
  },
  dsh: {
    sign: dshHome,
    parts: dshParts,
    advice: "It needs its package @deepseek-ai/dsh-hooks-claude-code, which comes with dsh 0.1.5.",
  },
  opencode: { sign: () => xdgConfig("opencode"), command: "opencode", parts: opencodeParts },
  pi: { sign: piHome, parts: (target) => piParts(target, piHome, { exposure: "direct" }) },
  omp: { sign: () => home(".omp"), parts: (target) => piParts(target, ompHome, {}) },
  openclaw: {
    sign: openclawHome,
    command: "openclaw",
    parts: openclawParts,
    advice: "Restart its gateway to load the plugin.",
  },
  windsurf: {
    sign: windsurfHome,
    command: "windsurf",
    parts: (target) => [
      hooks(windsurfHome("hooks.json"), target, windsurf, (command) => ({ value: { command } })),
      usualServer(devinHome("mcp_config.json"), target),
      ...existing(windsurfHome("mcp_config.json")).map((file) => usualServer(file, target)),
    ],
    advice: OR_RULES,
  },
  goose: {
    sign: () => xdgConfig("goose"),
    parts: (target) => [
      manifest(home(".agents/plugins/mem/plugin.json"), {
        name: "mem",
        version: "1.0.0",
        description: "Memory for coding agents",
      }),
      hooks(home(".agents/plugins/mem/hooks/hooks.json"), target, goose, group),
      server(xdgConfig("goose", "config.yaml"), ["extensions", "mem"], {
        name: "mem",
        type: "stdio",
        cmd: target.executable,
        args: ["mcp"],
        enabled: true,
      }),
    ],
    advice: OR_RULES,
  },
  t3code: { sign: t3Home, parts: t3Parts },
  warp: {
    sign: () => home(".warp"),
    parts: (target) => [usualServer(home(".warp/.mcp.json"), target)],
    advice: `${VIA_MCP}.`,
  },
  "roo-code": {
    sign: () => rooFolders()[0],
    parts: (target) => rooFolders().map((dir) => usualServer(folder(dir)("settings", "mcp_settings.json"), target)),
    advice: OR_RULES,
  },
  "grok-bot": {
    sign: grokRoot,
    parts: () => [],
    advice: "It has no hooks: each `mem drain` reads its chat logs and writes its memory file, so run that from cron.",
  },
};
