/** The hosts whose parts depend on what is on the machine, or are shared with another host. */
import { existsSync } from "node:fs";
import { pathToFileURL } from "node:url";
import dshBridge from "../../hooks/bridges/dsh.js" with { type: "text" };
import openclawBridge from "../../hooks/bridges/openclaw.js" with { type: "text" };
import opencodeBridge from "../../hooks/bridges/opencode.js" with { type: "text" };
import piBridge from "../../hooks/bridges/pi.js" with { type: "text" };
import { asList } from "../hosts/loose.ts";
import {
  codexHome,
  dshHome,
  editorsHome,
  type Folder,
  folder,
  home,
  openclawHome,
  xdgConfig,
} from "../hosts/places.ts";
import claudeCode from "../hosts/wire/claude-code.ts";
import codex from "../hosts/wire/codex.ts";
import type { Wire } from "../hosts/wire/wire.ts";
import { CODEX_CONSENT } from "./consent.ts";
import { readSettings, valueAt } from "./entries.ts";
import {
  bridge,
  grouped,
  type Handler,
  hooks,
  manifest,
  type Part,
  permission,
  server,
  skill,
  stdio,
  type Target,
  TIMEOUT_SECONDS,
  usualServer,
} from "./parts.ts";

export const group: Handler = (command) => grouped(command);
export const flat: Handler = (command) => ({ value: { command, timeout: TIMEOUT_SECONDS } });
export const existing = (...paths: string[]): string[] => paths.filter((path) => existsSync(path));

export function claudeParts(target: Target, moved: string | undefined = process.env.CLAUDE_CONFIG_DIR): Part[] {
  const dir = moved ? folder(moved) : folder("~/.claude");
  // The shell form, because the hosts that borrow these hooks may not pass on `args`.
  const handler: Handler = (command, event) =>
    grouped(command, TIMEOUT_SECONDS, event === "PreToolUse" ? "Read" : undefined);
  return [
    hooks(dir("settings.json"), target, claudeCode, handler),
    usualServer((moved ? dir : home)(".claude.json"), target),
    skill(dir("skills")),
    permission(dir("settings.json"), ["permissions", "allow"], "mcp__mem", true),
  ];
}

const CODEX_END_TIMEOUT_SECONDS = 3;

export function codexParts(target: Target, dir: Folder = codexHome): Part[] {
  const handler: Handler = (command, event) =>
    grouped(command, event === "SessionEnd" ? CODEX_END_TIMEOUT_SECONDS : TIMEOUT_SECONDS);
  // Codex passes a server only the variables that are named.
  const env_vars = ["MEM_DATA_DIR", "MEM_CACHE_DIR", "MEM_DISABLED"];
  return [
    { ...hooks(dir("hooks.json"), target, codex, handler), consent: CODEX_CONSENT },
    server(dir("config.toml"), ["mcp_servers", "mem"], { ...stdio(target), env_vars }),
    skill(dir("skills")),
    permission(dir("config.toml"), ["mcp_servers", "mem", "default_tools_approval_mode"], "approve"),
  ];
}

/** Gemini CLI and its fork, Qwen Code. */
export function geminiParts(target: Target, dir: Folder, wire: Wire, handler: Handler): Part[] {
  const file = dir("settings.json");
  const trust = permission(file, ["mcpServers", "mem", "trust"], true);
  return [hooks(file, target, wire, handler), usualServer(file, target), skill(dir("skills")), trust];
}

export function piParts(target: Target, dir: Folder, options: object): Part[] {
  return [
    bridge(dir("extensions", "mem.js"), target, piBridge),
    usualServer(dir("mcp.json"), target, options),
    skill(dir("skills")),
  ];
}

export function opencodeParts(target: Target): Part[] {
  const configs = ["opencode.json", "opencode.jsonc"].map((name) => xdgConfig("opencode", name));
  const holding = configs.find((file) => valueAt(readSettings({ file }), ["mcp", "mem"]));
  const config = holding ?? existing(...configs)[0] ?? xdgConfig("opencode", "opencode.json");
  return [
    bridge(xdgConfig("opencode", "plugins", "mem.js"), target, opencodeBridge),
    server(config, ["mcp", "mem"], { type: "local", command: [target.executable, "mcp"] }),
    skill(xdgConfig("opencode", "skills")),
  ];
}

export function openclawParts(target: Target): Part[] {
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
    skill(openclawHome("skills")),
  ];
}

/** A bridge, because dsh's own plugin for command hooks is missing from some releases, which then fail to start. */
export function dshParts(target: Target): Part[] {
  const dir = (name: string): string => (target.profile ? dshHome("profiles", target.profile, name) : dshHome(name));
  const insert = [
    { id: "mem", name: pathToFileURL(dir("mem.mjs")).href },
    {
      id: "mem-mcp",
      name: "@deepseek-ai/dsh-mcp-client",
      config: { serverName: "mem", transport: "stdio", ...stdio(target) },
    },
  ];
  return [
    bridge(dir("mem.mjs"), target, dshBridge),
    { file: dir("cordis.patch.yml"), role: "hooks", entries: [{ path: [], value: { insert }, listed: true }] },
    skill(dshHome("skills")),
  ];
}

/** Roo Code's settings in each editor that has it, or else in VS Code. */
export function rooFolders(): string[] {
  const inEditor = (editor: string): string => editorsHome(editor, "User/globalStorage/rooveterinaryinc.roo-cline");
  const found = existing(...["Code", "Code - Insiders", "VSCodium", "Cursor", "Windsurf"].map(inEditor));
  return found.length > 0 ? found : [inEditor("Code")];
}
