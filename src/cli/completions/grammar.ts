/** What can be typed, read from the commands' own declarations. */

import type { CAC } from "cac";
import { CODE_CONCEPTS, CODE_TYPES, MEMORY_KINDS } from "../../core/memory.ts";
import { HOST_NAMES } from "../../hosts/hosts.ts";
import { TRANSCRIPT_FORMATS } from "../../hosts/transcripts/formats.ts";
import { ORDERS } from "../../recall/search/search.ts";
import { SETTING_KEYS, SETTINGS } from "../../settings/all.ts";

export interface Values {
  words: readonly string[];
  files: boolean;
}

export interface Flag {
  /** Such as `-y` and `--yes`. */
  names: string[];
  description: string;
  /** Undefined for a switch. */
  takes?: Values;
}

export interface Verb {
  name: string;
  description: string;
  flags: Flag[];
  args: (Values & { variadic: boolean })[];
}

const PATHS = ["file", "folder", "path", "sources"];

/** By the placeholder in a declaration, with its command or option before it where the placeholder alone is vague. */
const WORDS: Record<string, readonly string[]> = {
  host: HOST_NAMES,
  hosts: HOST_NAMES,
  sources: ["claude-mem", ...TRANSCRIPT_FORMATS.map(({ host }) => host)],
  key: SETTING_KEYS,
  kinds: MEMORY_KINDS,
  type: CODE_TYPES,
  types: CODE_TYPES,
  concepts: CODE_CONCEPTS,
  order: ORDERS,
  shell: ["bash", "zsh", "fish"],
  "--provider name": SETTINGS.provider.choices ?? [],
  "--format format": ["jsonl", "markdown"],
  "config action": ["list", "get", "set", "unset", "path"],
  "folders action": ["list", "on", "off"],
  "projects action": ["list", "rename", "merge", "split"],
  "sync action": ["init", "status", "remove", "purge"],
};

function valuesOf(owner: string, placeholder: string): Values {
  return { words: WORDS[`${owner} ${placeholder}`] ?? WORDS[placeholder] ?? [], files: PATHS.includes(placeholder) };
}

function flagOf({ rawName, description }: { rawName: string; description: string }): Flag {
  const [spelled = "", placeholder] = rawName.split(/ [<[]\.*|[>\]]/);
  const names = spelled.split(/,\s*/);
  return { names, description, takes: placeholder ? valuesOf(names.at(-1) ?? "", placeholder) : undefined };
}

export function grammarOf(cli: CAC): Verb[] {
  const help = cli.globalCommand.options.filter(({ names }) => names.includes("help"));
  return cli.commands.map(({ name, description, options, args }) => ({
    name,
    description,
    flags: [...options, ...help].map(flagOf),
    args: args.map(({ value, variadic }) => ({ ...valuesOf(name, value), variadic })),
  }));
}
