/** What `mem install` writes for each host. */
import { grokRoot } from "../hosts/grok-bot.ts";
import type { HostName } from "../hosts/hosts.ts";
import * as places from "../hosts/places.ts";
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
import * as layouts from "./layouts.ts";
import {
  grouped,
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
import { t3Home, t3Instances } from "./t3code.ts";

export interface Setup {
  /** The host is on this machine when this path exists, or its command is on PATH. */
  marker(): string | undefined;
  /** Left out where other programs share the name. */
  command?: string;
  parts(target: Target): Part[];
  /** What the user still has to do or know. */
  advice?: string;
}

function t3Parts(target: Target): Part[] {
  return t3Instances().flatMap(({ host, dir }) => {
    if (host === "claude-code") return layouts.claudeParts({ ...target, host }, dir);
    return host === "codex" && dir
      ? layouts.codexParts({ ...target, host }, places.folder(dir))
      : SETUPS[host].parts({ ...target, host });
  });
}

const VIA_MCP = "It takes no context from hooks: ask for mem's `briefing` tool";
const OR_RULES = `${VIA_MCP}, or install with --rules in a project to keep the briefing in a rules file.`;

export const SETUPS: Record<HostName, Setup> = {
  "claude-code": { marker: places.claudeHome, command: "claude", parts: (target) => layouts.claudeParts(target) },
  codex: { marker: places.codexHome, command: "codex", parts: (target) => layouts.codexParts(target) },
  gemini: {
    marker: () => places.geminiHome("settings.json"),
    command: "gemini",
    // Its timeout is in milliseconds.
    parts: (target) =>
      layouts.geminiParts(target, places.geminiHome, gemini, (command) => grouped(command, TIMEOUT_SECONDS * 1000)),
  },
  qwen: {
    marker: places.qwenHome,
    command: "qwen",
    parts: (target) => layouts.geminiParts(target, places.qwenHome, qwen, layouts.group),
  },
  kimi: {
    marker: places.kimiHome,
    command: "kimi",
    parts: (target) => [
      hooks(places.kimiHome("config.toml"), target, kimi, (command, event) => ({
        path: ["hooks"],
        event,
        value: { event, command, timeout: TIMEOUT_SECONDS },
      })),
      usualServer(places.kimiHome("mcp.json"), target),
      skill(places.kimiHome("skills")),
      permission(
        places.kimiHome("config.toml"),
        ["permission", "rules"],
        { decision: "allow", pattern: "mcp__mem__*" },
        true,
      ),
    ],
  },
  copilot: {
    marker: places.copilotHome,
    parts: (target) => [
      {
        // VS Code reads this file too, and knows only `command`. Release 0.1.0 wrote `exec`, which may not stand beside it.
        ...hooks(places.hooksFile.copilot(), target, copilot, (command) => ({
          value: { type: "command", command, timeoutSec: TIMEOUT_SECONDS, exec: undefined, args: undefined },
        })),
        blank: { version: 1 },
      },
      usualServer(places.copilotHome("mcp-config.json"), target, { type: "local", tools: ["*"] }),
      skill(places.copilotHome("skills")),
    ],
  },
  cursor: {
    marker: places.cursorHome,
    command: "cursor",
    parts: (target) => [
      { ...hooks(places.hooksFile.cursor(), target, cursor, layouts.flat), blank: { version: 1 } },
      usualServer(places.cursorHome("mcp.json"), target),
      skill(places.cursorHome("skills")),
    ],
  },
  devin: {
    marker: places.hooksFile.devin,
    command: "devin",
    parts: (target) => [
      hooks(places.hooksFile.devin(), target, devin, layouts.group),
      usualServer(places.devinHome("mcp_config.json"), target),
    ],
  },
  antigravity: {
    marker: () =>
      layouts.existing(
        ...["antigravity", "antigravity-cli", "antigravity-ide"].map((name) => places.home(".gemini", name)),
      )[0],
    command: "agy",
    parts: (target) => [
      hooks(places.home(".gemini/config/hooks.json"), target, antigravity, (command, event) => ({
        path: ["mem", event],
        value: { command },
      })),
      ...[
        places.home(".gemini/config/mcp_config.json"),
        ...layouts.existing(places.home(".gemini/antigravity/mcp_config.json")),
      ].map((file) => usualServer(file, target)),
    ],
  },
  hermes: {
    marker: places.hermesHome,
    parts: (target) => [
      { ...hooks(places.hermesHome("config.yaml"), target, hermes, layouts.flat), consent: HERMES_CONSENT },
      server(places.hermesHome("config.yaml"), ["mcp_servers", "mem"], stdio(target)),
      skill(places.hermesHome("skills")),
    ],
  },
  dsh: { marker: places.dshHome, parts: layouts.dshParts },
  opencode: { marker: () => places.xdgConfig("opencode"), command: "opencode", parts: layouts.opencodeParts },
  pi: { marker: places.piHome, parts: (target) => layouts.piParts(target, places.piHome, { exposure: "direct" }) },
  omp: { marker: () => places.home(".omp"), parts: (target) => layouts.piParts(target, places.ompHome, {}) },
  openclaw: {
    marker: places.openclawHome,
    command: "openclaw",
    parts: layouts.openclawParts,
    advice: "Restart its gateway to load the plugin.",
  },
  windsurf: {
    marker: places.windsurfHome,
    command: "windsurf",
    parts: (target) => [
      hooks(places.windsurfHome("hooks.json"), target, windsurf, (command) => ({ value: { command } })),
      usualServer(places.devinHome("mcp_config.json"), target),
      ...layouts.existing(places.windsurfHome("mcp_config.json")).map((file) => usualServer(file, target)),
    ],
    advice: OR_RULES,
  },
  goose: {
    marker: places.gooseHome,
    parts: (target) => [
      manifest(places.home(".agents/plugins/mem/plugin.json"), {
        name: "mem",
        version: "1.0.0",
        description: "Memory for coding agents",
      }),
      hooks(places.home(".agents/plugins/mem/hooks/hooks.json"), target, goose, layouts.group),
      server(places.gooseHome("config.yaml"), ["extensions", "mem"], {
        name: "mem",
        type: "stdio",
        cmd: target.executable,
        args: ["mcp"],
        enabled: true,
      }),
    ],
    advice: OR_RULES,
  },
  t3code: { marker: t3Home, parts: t3Parts },
  warp: {
    marker: () => places.home(".warp"),
    parts: (target) => [usualServer(places.home(".warp/.mcp.json"), target)],
    advice: `${VIA_MCP}.`,
  },
  "roo-code": {
    marker: () => layouts.rooFolders()[0],
    parts: (target) =>
      layouts.rooFolders().map((dir) => usualServer(places.folder(dir)("settings", "mcp_settings.json"), target)),
    advice: OR_RULES,
  },
  "grok-bot": {
    marker: grokRoot,
    parts: () => [],
    advice: "It has no hooks: each `mem drain` reads its chat logs and writes its memory file, so run that from cron.",
  },
};
