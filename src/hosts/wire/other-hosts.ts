/** Cursor, Devin, Copilot and Grok Build also run the hooks that are registered for Claude Code, and Codex runs its plugins. */
import { readText } from "../../core/files.ts";
import type { Delivery, Host, Payload } from "../host.ts";
import { hooksFile } from "../places.ts";
import { createHost, type Wire } from "./wire.ts";

interface OtherHost {
  name: keyof typeof hooksFile | "grok-build";
  /** Variables are inherited when one agent starts another, so none counts without a sign in the payload. */
  sent(payload: Payload): boolean;
  wire(): Wire;
  /** Its own name for each of Claude Code's events. */
  event(name: string): string;
}

const camelCase = (name: string): string => name.charAt(0).toLowerCase() + name.slice(1);

const OTHER_HOSTS: OtherHost[] = [
  {
    name: "cursor",
    sent: (payload) => "cursor_version" in payload,
    wire: () => require("./cursor.ts").default,
    event: (name) => (name === "UserPromptSubmit" ? "beforeSubmitPrompt" : camelCase(name)),
  },
  {
    name: "grok-build",
    sent: (payload) => "sessionId" in payload && ("workspaceRoot" in payload || !("session_id" in payload)),
    wire: () => require("./grok-build.ts").default,
    event: (name) => name,
  },
  {
    name: "copilot",
    sent: (payload) => "timestamp" in payload && Boolean(process.env.COPILOT_CLI),
    wire: () => require("./copilot.ts").default,
    event: (name) => ({ UserPromptSubmit: "userPromptSubmitted", Stop: "agentStop" })[name] ?? camelCase(name),
  },
  {
    name: "devin",
    sent: (payload) => !("transcript_path" in payload) && Boolean(process.env.DEVIN_PROJECT_DIR),
    wire: () => require("./devin.ts").default,
    event: (name) => name,
  },
  {
    name: "codex",
    sent: ({ transcript_path: path }) =>
      Boolean(process.env.PLUGIN_ROOT) && (path === null || /[\\/]rollout-[^\\/]*$/.test(String(path))),
    wire: () => require("./codex.ts").default,
    event: (name) => name,
  },
];

function isRegistered(host: keyof typeof hooksFile, event: string): boolean {
  const command = new RegExp(`\\bhook\\W+${host}\\W+${event.replace(/\W/g, "")}\\b`);
  return command.test(readText(hooksFile[host]()) ?? "");
}

/** The journal takes an event once by itself. Context has no such key, so the plugin leaves it to `mem install`'s hook. */
function withoutDuplicateContext(delivery: Delivery | undefined, event: string): Delivery | undefined {
  const isSecond = process.env.MEM_LAUNCHED_BY_PLUGIN && isRegistered("claude-code", event);
  return delivery && isSecond ? { ...delivery, occasions: [] } : delivery;
}

/** Gives one of Claude Code's hooks to the host that ran it, or drops it when that host's own hook reports the same event. */
export function routeByRealHost(claudeCode: Host): Host {
  return {
    read(event, payload) {
      const other = payload && OTHER_HOSTS.find(({ sent }) => sent(payload));
      if (!other) return withoutDuplicateContext(claudeCode.read(event, payload), event);
      const { name } = other;
      const own = other.event(event);
      return name !== "grok-build" && isRegistered(name, own)
        ? undefined
        : createHost(name, other.wire()).read(own, payload);
    },
  };
}
