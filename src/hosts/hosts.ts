/** The hosts by name, and how a hook's payload becomes a delivery. */
import { MemError, UsageError } from "../core/errors.ts";
import { readText } from "../core/files.ts";
import type { Answer, Delivery } from "./host.ts";
import { asText, type Fields } from "./loose.ts";
import * as places from "./places.ts";
import { CLAUDE_CODE, CURSOR, DEVIN, GEMINI, GOOSE, GROK_BUILD, KIMI, QWEN } from "./wire/claude-family.ts";
import { GENERIC, HERMES, WINDSURF } from "./wire/others.ts";
import { type Origin, readOrigin, type Signal, type Wire } from "./wire/wire.ts";
import { ANTIGRAVITY, CODEX, COPILOT } from "./wire/with-transcript.ts";

interface Host {
  /** The host's hook protocol. A host with no protocol of its own uses the `generic` one. */
  wire: Wire;
  /** The folder of its settings. */
  home: places.Folder;
  command?: string;
  /** The argument that reopens a session, per the client's help or source. The id follows it, or its final `=`. */
  resume?: string;
}

const ROWS = {
  "claude-code": { wire: CLAUDE_CODE, home: places.claudeHome, command: "claude", resume: "--resume" },
  codex: { wire: CODEX, home: places.codexHome, command: "codex", resume: "resume" },
  // Gemini's help says that `--resume` takes an index, but its source also accepts a session id.
  gemini: { wire: GEMINI, home: places.geminiHome, command: "gemini", resume: "--resume" },
  qwen: { wire: QWEN, home: places.qwenHome, command: "qwen", resume: "--resume" },
  kimi: { wire: KIMI, home: places.kimiHome, command: "kimi", resume: "--session" },
  copilot: { wire: COPILOT, home: places.copilotHome, command: "copilot", resume: "--resume=" },
  cursor: { wire: CURSOR, home: places.cursorHome, command: "cursor" },
  devin: { wire: DEVIN, home: places.devinHome, command: "devin" },
  antigravity: { wire: ANTIGRAVITY, home: places.folder("~/.gemini"), command: "agy" },
  hermes: { wire: HERMES, home: places.hermesHome, command: "hermes", resume: "--resume" },
  dsh: { wire: GENERIC, home: places.folder("~/.dsh", "DSH_HOME") },
  opencode: { wire: GENERIC, home: places.opencodeHome, command: "opencode", resume: "--session" },
  pi: { wire: GENERIC, home: places.piHome, command: "pi", resume: "--session" },
  omp: { wire: GENERIC, home: places.ompHome, command: "omp", resume: "--resume" },
  openclaw: { wire: GENERIC, home: places.folder("~/.openclaw", "OPENCLAW_STATE_DIR"), command: "openclaw" },
  windsurf: { wire: WINDSURF, home: places.windsurfHome, command: "windsurf" },
  goose: { wire: GOOSE, home: places.gooseHome },
  t3code: { wire: GENERIC, home: places.folder("~/.t3", "T3CODE_HOME") },
  warp: { wire: GENERIC, home: places.folder("~/.warp") },
  "roo-code": { wire: GENERIC, home: places.editorsHome },
  "grok-bot": { wire: GENERIC, home: places.folder("~/.grok-bot") },
};

export type HostName = keyof typeof ROWS;
export const HOSTS: Record<HostName, Host> = ROWS;

/** The names that `mem install` takes. `mem hook` takes `generic` as well. */
export const HOST_NAMES = Object.keys(HOSTS) as HostName[];

/** The limit on an id or path in a payload. These are stored whole and indexed, so a longer one is refused. */
const MAX_ID_CHARS = 4096;

/** Our name for a host that was typed another way, such as `claude` or `gemini-cli`. */
export function normaliseHost(typed: string): string {
  const name = typed.toLowerCase().replace(/-(?:cli|code)$/, "");
  return HOST_NAMES.find((host) => host === name || host === `${name}-code`) ?? typed.toLowerCase();
}

export function requireHost(name: string): HostName {
  const known = HOST_NAMES.find((host) => host === name);
  if (!known) throw new UsageError(`unknown host "${name}". The hosts are: ${HOST_NAMES.join(", ")}`);
  return known;
}

/** The argv that reopens a session in its folder. Undefined if the host has none, or the id may read as an option. */
export function resumeCommand(host: string, session: string): string[] | undefined {
  const { command, resume } = Object.entries(HOSTS).find(([name]) => name === host)?.[1] ?? {};
  if (!command || !resume || !/^\w[\w.:-]*$/.test(session)) return undefined;
  return resume.endsWith("=") ? [command, resume + session] : [command, resume, session];
}

/** Undefined for an event to ignore. A hook that is run by hand has no payload, and only `SessionStart` works then. */
function toDelivery(name: string, wire: Wire, event: string, payload: Fields | undefined): Delivery | undefined {
  const read = Object.hasOwn(wire.events, event) ? wire.events[event] : undefined;
  if (payload ? !read || wire.ignores?.(payload) : event !== "SessionStart") return undefined;
  const origin: Origin = payload ? (wire.origin ?? readOrigin)(payload) : { session: "", cwd: process.cwd() };
  const long = Object.entries(origin).find(([, value]) => typeof value === "string" && value.length > MAX_ID_CHARS);
  if (long) throw new MemError(`The ${long[0]} of the hook's payload is over the limit of ${MAX_ID_CHARS} characters.`);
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
 * Which host ran a Claude Code hook. Cursor, Devin, Copilot and Grok Build run those hooks too, and Codex its plugins.
 * An agent that starts another passes on its environment, so a variable counts only with evidence in the payload.
 */
function findSender(payload: Fields): keyof typeof places.hooksFile | "grok-build" {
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

/** Whether the host's own settings run `mem hook <host> <event>`. */
function isRegistered(host: keyof typeof places.hooksFile, event: string): boolean {
  const command = new RegExp(`\\bhook\\W+${host}\\W+${event.replace(/\W/g, "")}\\b`);
  return command.test(readText(places.hooksFile[host]()) ?? "");
}

/** Reads a Claude Code hook as the host that ran it. Drops it if that host's own hook reports the same event. */
function deliverFromSender(given: string, payload?: Fields): Delivery | undefined {
  const host = payload ? findSender(payload) : "claude-code";
  const event = translateEvent(host, given);
  if (host === "grok-build") return toDelivery(host, GROK_BUILD, event, payload);
  if (host !== "claude-code" && isRegistered(host, event)) return undefined;
  const delivery = toDelivery(host, HOSTS[host].wire, event, payload);
  // With both the plugin and `mem install`, each hook runs twice. The journal drops repeats, but only one may answer.
  const isRepeat = process.env.MEM_LAUNCHED_BY_PLUGIN && isRegistered(host, event);
  return delivery && isRepeat ? { ...delivery, occasions: [] } : delivery;
}

/** `read` gives undefined for an unknown event, and throws a MemError when the payload lacks what the event needs. */
export function loadHost(name: string): { read(event: string, payload?: object): Delivery | undefined } {
  if (name === "claude-code") return { read: deliverFromSender };
  const wire = name === "generic" ? GENERIC : HOSTS[requireHost(name)].wire;
  return { read: (event, payload?: Fields) => toDelivery(name, wire, event, payload) };
}
