import { CODE_CONCEPTS, CODE_TYPES, MEMORY_KINDS } from "../../core/memory.ts";
import { parseChoice } from "../../core/typed.ts";
import { HOST_NAMES } from "../../hosts/hosts.ts";
import { TRANSCRIPT_FORMATS } from "../../hosts/transcripts/formats.ts";
import { ORDERS } from "../../recall/search/search.ts";
import { SETTING_KEYS, SETTINGS } from "../../settings/all.ts";
import { command } from "../context.ts";
import { program } from "../program.ts";
import { printExact } from "../terminal.ts";

/** Stands for the names of files, which the shell lists itself. */
const FILES = ":files";

/** The values for each placeholder. An ambiguous one, such as `action`, is keyed with its command or option too. */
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

const listValues = (owner: string, name = ""): readonly string[] => VALUES[`${owner} ${name}`] ?? VALUES[name] ?? [];

/** Completions for the last of the words after `mem`, from the commands' declarations. A tab precedes a description. */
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

/** A script calls `mem` at every Tab, so a saved one stays current. The bash script runs on 3.2, which macOS ships. */
const SCRIPTS = {
  bash: `_mem() {
  local current=\${COMP_WORDS[COMP_CWORD]#=} word
  local words=$(command mem completions bash -- "\${COMP_WORDS[@]:1:COMP_CWORD}" | cut -f1)
  COMPREPLY=($(compgen -W "\${words#${FILES}}" -- "$current"))
  [[ $words == ${FILES}* ]] || return 0
  compopt -o filenames 2>/dev/null
  while IFS= read -r word; do COMPREPLY+=("$word"); done < <(compgen -f -- "$current")
}
complete -F _mem mem`,
  zsh: `#compdef mem
_mem() {
  local -a choices=(\${(f)"$(command mem completions zsh -- "\${(@)words[2,CURRENT]}")"})
  if [[ $choices[1] == ${FILES} ]]; then shift choices; compset -P '--*='; _files; fi
  choices=(\${choices/$'\\t'/:})
  _describe mem choices
}
# Loaded from fpath, this file is the function's first call. Sourced, it only registers the function.
if [[ $funcstack[1] == _mem ]]; then _mem "$@"; else compdef _mem mem; fi`,
  fish: `function __mem_complete
    set -l current (commandline -ct)
    for choice in (command mem completions fish -- (commandline -opc)[2..] "$current")
        if test $choice = ${FILES}; __fish_complete_path "$current"; else; printf '%s\\n' $choice; end
    end
end
complete -c mem -f -a '(__mem_complete)'`,
};

command("completions <shell> [...words]", "Print the completion script for bash, zsh or fish; it calls back with words")
  .example(`echo 'eval "$(mem completions bash)"' >> ~/.bashrc`)
  .example("mem completions fish > ~/.config/fish/completions/mem.fish")
  .action(async (_flags, typed: string, words: string[]) => {
    const shell = parseChoice("the shell", typed, ["bash", "zsh", "fish"]);
    printExact(words.length > 0 ? (await complete(words)).join("\n") : SCRIPTS[shell]);
  });
