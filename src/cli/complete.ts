/** What may be typed next, read from the commands' own declarations. */
import { CODE_CONCEPTS, CODE_TYPES, MEMORY_KINDS } from "../core/memory.ts";
import { HOST_NAMES } from "../hosts/hosts.ts";
import { TRANSCRIPT_FORMATS } from "../hosts/transcripts/formats.ts";
import { ORDERS } from "../recall/search/search.ts";
import { SETTING_KEYS, SETTINGS } from "../settings/all.ts";
import { program } from "./program.ts";

/** Stands for the names of files, which the shell lists itself. */
export const FILES = ":files";

/** By the placeholder in a declaration, with its command or option before it where the placeholder alone is vague. */
const VALUES: Record<string, readonly string[]> = {
  file: [FILES],
  folder: [FILES],
  path: [FILES],
  sources: [FILES, "claude-mem", ...TRANSCRIPT_FORMATS.map(({ host }) => host)],
  host: HOST_NAMES,
  hosts: HOST_NAMES,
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
  "rules action": ["list", "add", "accept", "write"],
  "sync action": ["init", "status", "remove", "purge"],
  "todos action": ["list", "done"],
  "topics action": ["list", "save", "remove"],
};

const listValues = (owner: string, placeholder = ""): readonly string[] =>
  VALUES[`${owner} ${placeholder}`] ?? VALUES[placeholder] ?? [];

/** The choices for the last of the words after `mem`. A description follows a tab. */
export async function complete(words: string[]): Promise<readonly string[]> {
  // Only bash splits `--order=newest`, into three words.
  const [name, ...before] = words.slice(0, -1).filter((word) => word !== "=");
  const { commands } = await program(name);
  if (!name) return [...commands.map((each) => `${each.name}\t${each.description}`), "--help", "--version"];
  const { options = [], args = [] } = commands.find((each) => each.name === name) ?? {};
  const findPlaceholder = (flag = ""): string | undefined =>
    options.find(({ rawName }) => rawName.split(/,? /).includes(flag))?.rawName.match(/<(.+)>/)?.[1];
  const [joined = "", flag = before.at(-1) ?? ""] = words.at(-1)?.match(/^(--[\w-]+)=/) ?? [];
  if (findPlaceholder(flag))
    return listValues(flag, findPlaceholder(flag)).map((value) => (value === FILES ? value : joined + value));
  if (words.at(-1)?.startsWith("-"))
    return [...options.map((each) => `${/--[\w-]+/.exec(each.rawName)}\t${each.description}`), "--help"];
  const given = before.filter((word, at) => !word.startsWith("-") && !findPlaceholder(before[at - 1]));
  return listValues(name, (args[given.length] ?? args.find(({ variadic }) => variadic))?.value);
}
