/** The hosts by name, and how a hook's payload becomes a delivery. */
import { MemError, UsageError } from "../core/errors.ts";
import { readText } from "../core/files.ts";
import type { Answer, Delivery } from "./host.ts";
import { asText, type Fields } from "./loose.ts";
import { hooksFile } from "./places.ts";
import { CLAUDE_CODE, CURSOR, DEVIN, GEMINI, GOOSE, GROK_BUILD, KIMI, QWEN } from "./wire/claude-family.ts";
import { GENERIC, HERMES, WINDSURF } from "./wire/others.ts";
import type { Origin, Signal, Wire } from "./wire/wire.ts";
import { ANTIGRAVITY, CODEX, COPILOT } from "./wire/with-transcript.ts";

/** A host with no hooks of its own takes events in the neutral format. */
export const WIRES = {
  "claude-code": CLAUDE_CODE,
  codex: CODEX,
  gemini: GEMINI,
  qwen: QWEN,
  kimi: KIMI,
  copilot: COPILOT,
  cursor: CURSOR,
  devin: DEVIN,
  antigravity: ANTIGRAVITY,
  hermes: HERMES,
  dsh: GENERIC,
  opencode: GENERIC,
  pi: GENERIC,
  omp: GENERIC,
  openclaw: GENERIC,
  windsurf: WINDSURF,
  goose: GOOSE,
  t3code: GENERIC,
  warp: GENERIC,
  "roo-code": GENERIC,
  "grok-bot": GENERIC,
};

export type HostName = keyof typeof WIRES;

/** The names that `mem install` takes. `mem hook` takes `generic` as well. */
export const HOST_NAMES = Object.keys(WIRES) as HostName[];

/** Ids and paths are stored whole, and indexed. */
const ORIGIN_CHARS = 4096;

/** Our name for a host that was typed as its command, or as claude-mem's `--ide` takes it. */
export function normaliseHost(typed: string): string {
  const name = typed.toLowerCase().replace(/-(?:cli|code)$/, "");
  return HOST_NAMES.find((host) => host === name || host === `${name}-code`) ?? typed.toLowerCase();
}

export function requireHost(name: string): HostName {
  const known = HOST_NAMES.find((host) => host === name);
  if (!known) throw new UsageError(`unknown host "${name}". The hosts are: ${HOST_NAMES.join(", ")}`);
  return known;
}

function deliver(name: string, wire: Wire, event: string, payload: Fields | undefined): Delivery | undefined {
  const read = Object.hasOwn(wire.events, event) ? wire.events[event] : undefined;
  if (payload ? !read || wire.ignores?.(payload) : event !== "SessionStart") return undefined;
  const origin: Origin = payload ? wire.origin(payload) : { session: "", cwd: process.cwd() };
  const long = Object.entries(origin).find(([, value]) => typeof value === "string" && value.length > ORIGIN_CHARS);
  if (long) throw new MemError(`The ${long[0]} of the hook's payload is over the limit of ${ORIGIN_CHARS} characters.`);
  const signals: Signal[] = payload && read ? read(payload) : [{ on: "start", source: "startup" }];
  const isAnswered = !payload || (wire.answer && wire.answersOnly?.includes(event) !== false);
  const occasions = isAnswered ? signals.filter((signal) => "on" in signal) : [];
  const { host = name, session, cwd, agent } = origin;
  const time = Date.now();
  const drafts = signals.filter((signal) => "kind" in signal).map((content) => ({ ...origin, host, time, ...content }));
  const render = (answer: Answer): string =>
    JSON.stringify(wire.answer?.(occasions.length > 0 ? answer : {}, event, payload)) ?? "";
  return { host, session, cwd, agent, drafts, occasions, render };
}

/**
 * Cursor, Devin, Copilot and Grok Build also run the hooks that are registered for Claude Code, and Codex runs its
 * plugins. Variables are inherited when one agent starts another, so none counts without a sign in the payload.
 */
function findSender(payload: Fields): keyof typeof hooksFile | "grok-build" {
  const path = payload.transcript_path;
  if ("cursor_version" in payload) return "cursor";
  if ("sessionId" in payload && ("workspaceRoot" in payload || !("session_id" in payload))) return "grok-build";
  if ("timestamp" in payload && process.env.COPILOT_CLI) return "copilot";
  if (path === undefined && process.env.DEVIN_PROJECT_DIR) return "devin";
  const isCodex = process.env.PLUGIN_ROOT && (path === null || /[\\/]rollout-[^\\/]*$/.test(asText(path)));
  return isCodex ? "codex" : "claude-code";
}

/** A host's own name for one of Claude Code's events. */
function translateEvent(host: string, event: string): string {
  const camelCase = event.charAt(0).toLowerCase() + event.slice(1);
  if (host === "cursor") return event === "UserPromptSubmit" ? "beforeSubmitPrompt" : camelCase;
  if (host !== "copilot") return event;
  return { UserPromptSubmit: "userPromptSubmitted", Stop: "agentStop" }[event] ?? camelCase;
}

function isRegistered(host: keyof typeof hooksFile, event: string): boolean {
  const command = new RegExp(`\\bhook\\W+${host}\\W+${event.replace(/\W/g, "")}\\b`);
  return command.test(readText(hooksFile[host]()) ?? "");
}

/** Gives one of Claude Code's hooks to the host that ran it, or drops it when that host's own hook reports the same event. */
function deliverFromSender(given: string, payload?: Fields): Delivery | undefined {
  const host = payload ? findSender(payload) : "claude-code";
  const event = translateEvent(host, given);
  if (host === "grok-build") return deliver(host, GROK_BUILD, event, payload);
  if (host !== "claude-code") return isRegistered(host, event) ? undefined : deliver(host, WIRES[host], event, payload);
  const delivery = deliver(host, CLAUDE_CODE, event, payload);
  // The journal takes an event once by itself. Context has no such key, so the plugin leaves it to `mem install`'s hook.
  const isSecond = process.env.MEM_LAUNCHED_BY_PLUGIN && isRegistered(host, event);
  return delivery && isSecond ? { ...delivery, occasions: [] } : delivery;
}

/**
 * `read` gives undefined for an unknown event, and with no payload only `SessionStart` means anything.
 * It throws a MemError when the payload lacks what the event needs.
 */
export function loadHost(name: string): { read(event: string, payload?: object): Delivery | undefined } {
  if (name === "claude-code") return { read: deliverFromSender };
  const wire = name === "generic" ? GENERIC : WIRES[requireHost(name)];
  return { read: (event, payload?: Fields) => deliver(name, wire, event, payload) };
}
