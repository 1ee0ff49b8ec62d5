/** What an install consists of, and the shapes that several hosts share. */

import { resolve } from "node:path";
import send from "../../hooks/bridges/send.js" with { type: "text" };
import skillText from "../../hooks/skills/mem/SKILL.md" with { type: "text" };
import { expandPath } from "../core/files.ts";
import { quoteWord } from "../core/text.ts";
import { HOSTS, type HostName } from "../hosts/hosts.ts";
import type { Path } from "../settings/syntax/splice.ts";

/** One value that mem puts in a host's settings: at `path`, or, when `listed`, as an element of the list at `path`. */
export interface Entry {
  path: Path;
  value: unknown;
  listed?: boolean;
  /** The value of its `event` key, for a host that keeps the hooks of all events in one list. */
  event?: string;
}

interface PartBase {
  file: string;
  /** What the part is for, in the words shown to the user. */
  role: "hooks" | "MCP server" | "skill" | "rules" | "permission";
}

/** Entries in a JSON, TOML or YAML file, which may hold the user's too. */
export interface SettingsPart extends PartBase {
  entries: Entry[];
  /** What a JSON file must hold before any entry. */
  blank?: object;
  json5?: boolean;
  /** For a host that runs no hook until the user approves it. */
  consent?: Consent;
}

/** A whole file that mem writes, and later recognises by `SIGNATURE`. */
export type FilePart = PartBase & { content: string };

/** A marked block in a file of rules. `preface` is what a new file starts with. */
export type RulesPart = PartBase & { preface: string };

export type Part = SettingsPart | FilePart | RulesPart;

/** The user's approval of a hook. `how` tells them how to give it. */
export type Consent = { isGiven(part: SettingsPart, entry: Entry): boolean; how: string };

/** `profile` is for dsh. `folder` is the host's settings folder, where T3 Code has moved it. */
export type Target = { host: HostName; executable: string; profile?: string; folder?: string };

export const SIGNATURE = "Written by `mem install`, and replaced by the next one.";

/** Hooks end within 2 s anyway. Codex hashes this number, so changing it makes its users approve the hooks again. */
export const TIMEOUT_SECONDS = 10;

/** On Windows these run a hook through PowerShell, to which a quoted path is only a string until `&` calls it. */
const POWERSHELL_HOSTS: HostName[] = ["codex", "gemini", "cursor", "copilot"];

/** The executable as the first word of a command line, for the shell that the host runs hooks in. */
export function quoteProgram({ executable, host }: Target, platform: string = process.platform): string {
  if (platform !== "win32") return quoteWord(executable);
  const path = executable.replaceAll("\\", "/");
  if (/^[\w:/.~-]+$/.test(path)) return path;
  if (POWERSHELL_HOSTS.includes(host)) return `& '${path.replace(/['‘’]/g, "$&$&")}'`;
  // The others use Git Bash, cmd or PowerShell. All three run a path whose quotes start after its first character.
  return path.replace(/[^/]*[^\w:/.~-][^/]*/g, '"$&"');
}

/** Makes the settings entry for one event, from the command line that runs its hook. */
export type Handler = (command: string, event: string) => Pick<Entry, "value"> & Partial<Entry>;

/** A hook as Claude Code writes it: a group that holds one handler. */
export function hookGroup(command: string, timeout: number = TIMEOUT_SECONDS, matcher = ""): { value: object } {
  return { value: { ...(matcher && { matcher }), hooks: [{ type: "command", command, timeout }] } };
}

/** Makes the parts of one host. A file's name is relative to the host's folder, unless it is absolute. */
export class PartMaker {
  constructor(private readonly target: Target) {}

  /** How most hosts describe an MCP server. */
  get stdio(): object {
    return { command: this.target.executable, args: ["mcp"] };
  }

  path(name: string): string {
    const { host, folder = HOSTS[host].home() } = this.target;
    return name.startsWith("~") ? expandPath(name) : resolve(expandPath(folder), name);
  }

  settings(name: string, entries: Entry[], role: Part["role"] = "hooks"): SettingsPart {
    return { file: this.path(name), role, entries };
  }

  hooks(name: string, handler: Handler = (command) => hookGroup(command)): SettingsPart {
    const { host } = this.target;
    const entries = Object.keys(HOSTS[host].wire.events).map((event) => ({
      path: ["hooks", event],
      listed: true,
      ...handler(`${quoteProgram(this.target)} hook ${host} ${event}`, event),
    }));
    return this.settings(name, entries);
  }

  server(name: string, value: object = this.stdio, servers: Path = ["mcpServers"]): SettingsPart {
    return this.settings(name, [{ path: [...servers, "mem"], value }], "MCP server");
  }

  /** An entry that lets the agent call mem's tools without asking. It is written only if the user agrees. */
  permission(name: string, entry: Entry): SettingsPart {
    return this.settings(name, [entry], "permission");
  }

  /** A JSON file with no entries, which only marks its folder as a plugin. */
  manifest(name: string, blank: object): SettingsPart {
    return { ...this.settings(name, []), blank };
  }

  /** A plugin with `send.js` inlined, since hosts load every file in their plugin folder as a plugin. */
  bridge(name: string, source: string): FilePart {
    const values: Record<string, string> = { EXECUTABLE: this.target.executable, HOST: this.target.host };
    const shared = send
      .replace(/^\/\/ `mem install`.*\n/m, "")
      .replace(/^export /gm, "")
      .replace(/^const (EXECUTABLE|HOST) = .*/gm, (_, key: string) => `const ${key} = ${JSON.stringify(values[key])};`);
    const content = `// ${SIGNATURE}\n${source.replace(/^import .*\n/, () => shared)}`;
    return { file: this.path(name), role: "hooks", content };
  }

  skill(): FilePart {
    return { file: this.path("skills/mem/SKILL.md"), role: "skill", content: `${skillText}\n<!-- ${SIGNATURE} -->\n` };
  }
}
