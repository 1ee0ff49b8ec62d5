/** What `mem install` writes for each host. */
import { grokRoot } from "../hosts/grok-bot.ts";
import type { HostName } from "../hosts/hosts.ts";
import {
  claudeHome,
  codexHome,
  copilotHome,
  cursorHome,
  devinHome,
  dshHome,
  folder,
  geminiHome,
  hermesHome,
  home,
  hooksFile,
  kimiHome,
  ompHome,
  openclawHome,
  piHome,
  qwenHome,
  windsurfHome,
  xdgConfig,
} from "../hosts/places.ts";
import antigravity from "../hosts/wire/antigravity.ts";
import copilot from "../hosts/wire/copilot.ts";
import cursor from "../hosts/wire/cursor.ts";
import devin from "../hosts/wire/devin.ts";
import gemini from "../hosts/wire/gemini.ts";
import goose from "../hosts/wire/goose.ts";
import hermes from "../hosts/wire/hermes.ts";
import kimi from "../hosts/wire/kimi.ts";
import qwen from "../hosts/wire/qwen.ts";
import windsurf from "../hosts/wire/windsurf.ts";
import { HERMES_CONSENT } from "./consent.ts";
import {
  claudeParts,
  codexParts,
  dshParts,
  existing,
  flat,
  group,
  openclawParts,
  opencodeParts,
  piParts,
  rooFolders,
} from "./layouts.ts";
import {
  grouped,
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

function t3Parts(target: Target): Part[] {
  return t3Instances().flatMap(({ host, dir }) => {
    if (host === "claude-code") return claudeParts({ ...target, host }, dir);
    return host === "codex" && dir
      ? codexParts({ ...target, host }, folder(dir))
      : SETUPS[host].parts({ ...target, host });
  });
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
      skill(geminiHome("skills")),
    ],
  },
  qwen: {
    sign: qwenHome,
    command: "qwen",
    parts: (target) => [
      hooks(qwenHome("settings.json"), target, qwen, group),
      usualServer(qwenHome("settings.json"), target),
      skill(qwenHome("skills")),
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
      skill(kimiHome("skills")),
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
      skill(copilotHome("skills")),
    ],
  },
  cursor: {
    sign: cursorHome,
    command: "cursor",
    parts: (target) => [
      { ...hooks(hooksFile.cursor(), target, cursor, flat), blank: { version: 1 } },
      usualServer(cursorHome("mcp.json"), target),
      skill(cursorHome("skills")),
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
      skill(hermesHome("skills")),
    ],
  },
  dsh: { sign: dshHome, parts: dshParts },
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
