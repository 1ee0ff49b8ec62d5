/** One completion script for each shell. They hold every word, so a key press starts no process. */
import type { Flag, Values, Verb } from "./grammar.ts";

const quoted = (text: string): string => `'${text.replaceAll("'", "'\\''")}'`;

/** It runs on bash 3.2, which macOS ships, and does not need the bash-completion package. */
function bash(verbs: Verb[]): string {
  const offer = ({ words, files }: Values): string => `words=${quoted(words.join(" "))}${files ? " files=1" : ""}`;
  const rows = verbs.flatMap(({ name, flags, args }) => [
    `"${name} -") ${offer({ words: flags.flatMap(({ names }) => names), files: false })}`,
    ...flags.flatMap(({ names, takes }) =>
      takes ? `${names.map((flag) => `"${name} ${flag}"`).join("|")}) ${offer(takes)}` : [],
    ),
    ...args.map((arg, index) => `"${name} "${arg.variadic ? "[0-9]*" : index + 1}) ${offer(arg)}`),
  ]);
  return `_mem_offer() {
  case "\${COMP_WORDS[1]} $1" in
${rows.map((row) => `    ${row} ;;`).join("\n")}
    *) return 1 ;;
  esac
}

_mem() {
  local current=\${COMP_WORDS[COMP_CWORD]#=} words files option position=1 word
  if ((COMP_CWORD == 1)); then
    words=${quoted([...verbs.map(({ name }) => name), "--help", "--version"].join(" "))}
  else
    for word in "\${COMP_WORDS[@]:2:COMP_CWORD-2}"; do
      if [[ $word == = ]]; then continue
      elif [[ $option ]]; then option=
      elif [[ $word == -?* ]]; then _mem_offer "$word" && option=$word
      else position=$((position + 1))
      fi
    done
    words= files=
    if [[ $option ]]; then _mem_offer "$option"
    elif [[ $current == -* ]]; then _mem_offer -
    else _mem_offer "$position"
    fi
  fi
  COMPREPLY=($(compgen -W "$words" -- "$current"))
  [[ $files ]] || return 0
  compopt -o filenames 2>/dev/null
  while IFS= read -r word; do COMPREPLY+=("$word"); done < <(compgen -f -- "$current")
}

complete -F _mem mem`;
}

function zsh(verbs: Verb[]): string {
  const action = ({ words, files }: Values): string => {
    const listed = `(${words.join(" ")})`;
    if (words.length === 0) return files ? "_files" : "_nothing";
    return files ? `_alternative "words:word:${listed}" "files:file:_files"` : listed;
  };
  const flagSpecs = ({ names, description, takes }: Flag): string[] =>
    names.map(
      (name) =>
        `${takes ? `*${name}=` : name}[${description.replace(/[\\[\]]/g, "\\$&")}]${takes ? `:value:${action(takes)}` : ""}`,
    );
  const cases = verbs.map(({ name, flags, args }) => {
    const specs = [
      ...flags.flatMap(flagSpecs),
      ...args.map((arg, i) => `${arg.variadic ? "*" : i + 1}:argument:${action(arg)}`),
    ];
    return `    ${name}) _arguments -S ${specs.map(quoted).join(" ")} ;;`;
  });
  return `#compdef mem

_mem() {
  if ((CURRENT == 2)); then
    local -a verbs=(
${verbs.map(({ name, description }) => `      ${quoted(`${name}:${description}`)}`).join("\n")}
    )
    _describe command verbs
    return
  fi
  shift words
  ((CURRENT--))
  case $words[1] in
${cases.join("\n")}
  esac
}

# Loaded from fpath, this file is the function's first call. Sourced, it only registers the function.
if [[ $funcstack[1] == _mem ]]; then _mem "$@"; else compdef _mem mem; fi`;
}

function fish(verbs: Verb[]): string {
  const text = (words: string): string => `'${words.replace(/['\\]/g, "\\$&")}'`;
  const offer = ({ words, files }: Values): string => `${files ? "-F" : "-f"} -a ${text(words.join(" "))}`;
  const rules = verbs.flatMap(({ name, description, flags, args }) => [
    `-n __fish_use_subcommand -a ${name} -d ${text(description)}`,
    ...flags.map(({ names, description, takes }) => {
      const spelled = names.map((flag) => flag.replace(/^--/, "-l ").replace(/^-(?=\w$)/, "-s ")).join(" ");
      return `-n '__mem_at ${name}' ${spelled} -d ${text(description)}${takes ? ` -r ${offer(takes)}` : ""}`;
    }),
    ...args.map((arg, index) => `-n '__mem_at ${name}${arg.variadic ? "" : ` ${index + 1}`}' ${offer(arg)}`),
  ]);
  return `function __mem_at --argument-names verb position
    set -l words (commandline -opc | string match -v -- '-*')
    test "$words[2]" = $verb; or return
    test -z "$position"; or test (count $words) -eq (math $position + 1)
end

complete -c mem -f
${rules.map((rule) => `complete -c mem ${rule}`).join("\n")}`;
}

export const SCRIPTS = { bash, zsh, fish };
