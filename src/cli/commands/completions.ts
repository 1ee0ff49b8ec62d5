import type { CAC } from "cac";
import { choiceOf } from "../../core/typed.ts";
import { grammarOf } from "../completions/grammar.ts";
import { SCRIPTS } from "../completions/scripts.ts";
import { program } from "../program.ts";
import { printExact } from "../terminal.ts";

const SHELLS = Object.keys(SCRIPTS) as (keyof typeof SCRIPTS)[];

export default function register(cli: CAC): void {
  cli
    .command("completions <shell>", "Print the completion script for bash, zsh or fish")
    .example(`  $ echo 'eval "$(mem completions bash)"' >> ~/.bashrc`)
    .example("  $ mem completions fish > ~/.config/fish/completions/mem.fish")
    .action(async (shell: string) => {
      printExact(SCRIPTS[choiceOf("the shell", String(shell), SHELLS)](grammarOf(await program())));
    });
}
