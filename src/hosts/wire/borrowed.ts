/** Cursor, Devin and Copilot also run the hooks that are registered for Claude Code. */
import { readText } from "../../core/files.ts";
import type { Host, Payload } from "../../core/host.ts";
import { hooksFile } from "../places.ts";
import { hostOf, type Wire } from "./wire.ts";

interface Borrower {
  name: keyof typeof hooksFile;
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
];

/** Gives a borrowed hook to the host that ran it, or drops it when that host's own hook reports the same event. */
export function withBorrowers(claudeCode: Host): Host {
  return {
    read(event, payload) {
      const borrower = payload && BORROWERS.find(({ sent }) => sent(payload));
      if (!borrower) return claudeCode.read(event, payload);
      const { name } = borrower;
      const own = borrower.event(event);
      const registered = new RegExp(`\\bhook\\W+${name}\\W+${own.replace(/\W/g, "")}\\b`);
      if (registered.test(readText(hooksFile[name]()) ?? "")) return undefined;
      return hostOf(name, borrower.wire()).read(own, payload);
    },
  };
}
