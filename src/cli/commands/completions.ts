import { parseChoice } from "../../core/typed.ts";
import { complete, FILES } from "../complete.ts";
import { command } from "../context.ts";
import { printExact } from "../terminal.ts";

/** Each asks `mem` at every Tab, so a saved script outlasts upgrades. Bash's needs only bash 3.2, which macOS ships. */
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
