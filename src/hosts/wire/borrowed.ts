/** Cursor, Devin, Copilot and Grok Build also run the hooks that are registered for Claude Code, and Codex runs its plugins. */
import { readText } from "../../core/files.ts";
import type { Delivery, Host, Payload } from "../host.ts";
import { hooksFile } from "../places.ts";
import { hostOf, type Wire } from "./wire.ts";

interface Borrower {
  name: keyof typeof hooksFile | "grok-build";
  /** Variables are inherited when one agent starts another, so none counts without a sign in the payload. */
  sent(payload: Payload): boolean;
  wire(): Wire;
  /** Its own name for each of Claude Code's events. */
  event(name: string): string;
}

const camelCase = (name: string): string => name.charAt(0).toLowerCase() + name.slice(1);

const BORROWERS: Borrower[] = [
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
function once(delivery: Delivery | undefined, event: string): Delivery | undefined {
  const isSecond = process.env.MEM_LAUNCHED_BY_PLUGIN && isRegistered("claude-code", event);
  return delivery && isSecond ? { ...delivery, occasions: [] } : delivery;
}

/** Gives a borrowed hook to the host that ran it, or drops it when that host's own hook reports the same event. */
export function withBorrowers(claudeCode: Host): Host {
  return {
    read(event, payload) {
      const borrower = payload && BORROWERS.find(({ sent }) => sent(payload));
      if (!borrower) return once(claudeCode.read(event, payload), event);
      const { name } = borrower;
      const own = borrower.event(event);
      return name !== "grok-build" && isRegistered(name, own)
        ? undefined
        : hostOf(name, borrower.wire()).read(own, payload);
    },
  };
}
