/** What an install consists of, and the shapes that several hosts share. */

import { join } from "node:path";
import send from "../../hooks/bridges/send.js" with { type: "text" };
import skillText from "../../hooks/skills/mem/SKILL.md" with { type: "text" };
import type { HostName } from "../hosts/hosts.ts";
import type { Wire } from "../hosts/wire/wire.ts";
import type { RulesFile } from "./rules-files.ts";
import type { Path } from "./syntax/syntax.ts";

/** One value of mem's in a host's settings: under the key that `path` ends with, or in the list there when `listed`. */
export interface Entry {
  path: Path;
  value: unknown;
  listed?: boolean;
  /** Tells it from others of mem's in one list, as the value of its `event` key. */
  event?: string;
}

interface Placed {
  file: string;
  /** What it does, as the user is told. */
  role: "hooks" | "MCP server" | "skill" | "rules" | "permission";
}

/** Entries in a JSON, TOML or YAML file, which may hold the user's too. */
export interface SettingsPart extends Placed {
  entries: Entry[];
  /** What a JSON file must hold before any entry. */
  blank?: object;
  json5?: boolean;
  /** For a host that runs no hook until the user approves it. */
  consent?: Consent;
}

/** A whole file of mem's own, which carries the signature. */
export interface FilePart extends Placed {
  content: string;
}

/** A marked block, which drains keep filled with the briefing. */
export type RulesPart = Placed & RulesFile;

export type Part = SettingsPart | FilePart | RulesPart;

export interface Consent {
  given(part: SettingsPart, entry: Entry): boolean;
  /** How the user gives it. */
  how: string;
}

export interface Target {
  host: HostName;
  executable: string;
  /** For dsh. */
  profile?: string;
}

export const SIGNATURE = "Written by `mem install`, and replaced by the next one.";

/** Hooks end within 2 s by themselves. Codex's trust covers this number, so changing it asks every user again. */
export const TIMEOUT_SECONDS = 10;

/** On Windows these run a hook through PowerShell, to which a quoted path is only a string until `&` calls it. */
const POWERSHELL_HOSTS: HostName[] = ["codex", "gemini", "cursor", "copilot"];

/** The executable as the first word of a command line, for the shell that the host runs hooks in. */
export function quoteProgram({ executable, host }: Target, platform: string = process.platform): string {
  if (platform !== "win32")
    return /^[\w@+:,./-]+$/.test(executable) ? executable : `'${executable.replaceAll("'", "'\\''")}'`;
  const path = executable.replaceAll("\\", "/");
  if (/^[\w:/.~-]+$/.test(path)) return path;
  if (POWERSHELL_HOSTS.includes(host)) return `& '${path.replace(/['‘’]/g, "$&$&")}'`;
  // The others use Git Bash, cmd or PowerShell. All three run a path whose quotes start after its first character.
  return path.replace(/[^/]*[^\w:/.~-][^/]*/g, '"$&"');
}

/** Makes an event's entry from the command line that runs its hook. */
export type Handler = (command: string, event: string) => Pick<Entry, "value"> & Partial<Entry>;

export function hooks(file: string, target: Target, wire: Wire, handler: Handler): SettingsPart {
  const entries = Object.keys(wire.events).map((event) => ({
    path: ["hooks", event],
    listed: true,
    ...handler(`${quoteProgram(target)} hook ${target.host} ${event}`, event),
  }));
  return { file, role: "hooks", entries };
}

/** Claude Code's shape: a list of groups, each with its handlers. */
export function grouped(command: string, timeout: number = TIMEOUT_SECONDS, matcher?: string): { value: object } {
  return { value: { ...(matcher && { matcher }), hooks: [{ type: "command", command, timeout }] } };
}

export function server(file: string, path: Path, value: object): SettingsPart {
  return { file, role: "MCP server", entries: [{ path, value }] };
}

/** Lets the agent call mem's MCP tools without a question each time. It is written only with the user's consent. */
export function permission(file: string, path: Path, value: unknown, listed = false): SettingsPart {
  return { file, role: "permission", entries: [{ path, value, listed }] };
}

export function stdio({ executable }: Target): { command: string; args: string[] } {
  return { command: executable, args: ["mcp"] };
}

export function usualServer(file: string, target: Target, extra: object = {}): SettingsPart {
  return server(file, ["mcpServers", "mem"], { ...stdio(target), ...extra });
}

/** A JSON file that only makes its folder a plugin. */
export function manifest(file: string, blank: object): SettingsPart {
  return { file, role: "hooks", entries: [], blank };
}

/** One self-contained file, since hosts load every file in their plugin folder as a plugin. */
export function bridge(file: string, { executable, host }: Target, source: string): FilePart {
  const values: Record<string, string> = { EXECUTABLE: executable, HOST: host };
  const shared = send
    .replace(/^\/\/ `mem install`.*\n/m, "")
    .replace(/^export /gm, "")
    .replace(
      /^const (EXECUTABLE|HOST) = .*/gm,
      (_, name: string) => `const ${name} = ${JSON.stringify(values[name])};`,
    );
  return { file, role: "hooks", content: `// ${SIGNATURE}\n${source.replace(/^import .*\n/, () => shared)}` };
}

export function skill(skills: string): FilePart {
  return { file: join(skills, "mem", "SKILL.md"), role: "skill", content: `${skillText}\n<!-- ${SIGNATURE} -->\n` };
}
