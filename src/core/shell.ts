/** Reads a shell command line into its simple commands. Nothing is expanded or run. */
import { posix } from "node:path";
import { type Command, forEachChild, parse, type Statement, type SyntaxNode } from "unbash";

export interface ShellCommand {
  /** The program and its arguments, unquoted, without launchers such as `sudo` or `npx` in front. */
  words: string[];
  /** Offsets in the line: the end of each of `words`, then of the whole command with its redirections. */
  wordEnds: number[];
  end: number;
  /** As typed, with variables and launchers but without redirections. */
  text: string;
  /** The folder that earlier `cd` commands on the line lead to, not expanded. Empty when there was none. */
  folder: string;
  /** Files that its standard output goes to. */
  writes: string[];
  /** True when its input is piped from the previous command. */
  piped: boolean;
  /** True when it may not have run: it is in a branch, a loop, a function or a substitution, or follows `||`. */
  conditional: boolean;
  /** True when its failure would fail the whole line. A pipe, a `;` or an `||` after it hides the failure. */
  decides: boolean;
}

/** Only this much is parsed. The rest of so long a line is a file's content or an inline script. */
const MAX_LINE_CHARS = 20_000;
/** Each level of `$(…)` is parsed again, so deep nesting would take quadratic time. */
const MAX_SUBSTITUTIONS = 20;

const LAUNCHERS = new Set(
  "env sudo time nohup nice exec command timeout gtimeout xargs rtk corepack npx bunx uvx".split(" "),
);
const TWO_WORD_LAUNCHER =
  /^(?:(?:uv|poetry|pipenv|pdm|hatch) run|(?:bundle|p?npm|yarn|mise) (?:exec|dlx)|rtk proxy|\S*python[\d.]* -m)$/;

/** The index of the program's name, after any launchers and their options. */
function findProgram(words: string[]): number {
  let at = 0;
  for (;;) {
    if (TWO_WORD_LAUNCHER.test(`${words[at]} ${words[at + 1]}`)) at += 2;
    else if (LAUNCHERS.has(words[at] ?? "") && !/^-[vV]$/.test(words[at + 1] ?? "")) at += 1;
    else return at < words.length ? at : 0;
    while (/^(?:-|\d|\w+=)/.test(words[at] ?? "")) at += 1;
  }
}

type Context = Pick<ShellCommand, "piped" | "conditional" | "decides"> & { shell: { folder: string } };

function describe(node: Command, { shell, ...context }: Context): ShellCommand {
  const typed = node.name ? [node.name, ...node.args] : [];
  const values = typed.map((word) => (word.type === "Word" ? word.value : word.text));
  const program = findProgram(values);
  return {
    ...context,
    words: values.slice(program),
    wordEnds: typed.slice(program).map(({ end }) => end),
    end: node.end,
    text: [...node.prefix.filter((each) => each.type === "Assignment"), ...typed].map(({ text }) => text).join(" "),
    folder: shell.folder,
    writes: node.redirects.flatMap((each) =>
      each.type === "Redirect" && /^&?>[>|]?$/.test(each.operator) && !each.descriptor
        ? (each.target?.value ?? [])
        : [],
    ),
  };
}

/** The folder that `cd to` leads to. */
export const enterFolder = (from: string, to: string): string =>
  /^(?:[/~$-]|\w:)/.test(to) ? to : posix.join(from, to);

/**
 * The simple commands of a line, in order. Broken syntax gives those that can be read.
 * @example parseShell("cd api && npx jest | tail")[1] // { words: ["jest"], folder: "api", decides: false, … }
 */
export function parseShell(line: string): ShellCommand[] {
  const found: ShellCommand[] = [];
  let substitutions = 0;
  const [pipefail, errexit] = [/(?<!\+o )pipefail/.test(line), /^set -\w*e/m.test(line)];

  function visitList(statements: readonly Statement[], context: Context): void {
    for (const [index, { command, background }] of statements.entries()) {
      const counts = !background && (errexit || index === statements.length - 1);
      visit(command, { ...context, decides: context.decides && counts });
    }
  }

  function visit(node: SyntaxNode, context: Context): void {
    if (node.type === "CommandExpansion" && ++substitutions > MAX_SUBSTITUTIONS) return;
    if (node.type === "Script" || node.type === "CompoundList") visitList(node.commands, context);
    else if (node.type === "Subshell") visit(node.body, { ...context, shell: { ...context.shell } });
    else if (node.type === "BraceGroup") visit(node.body, context);
    else if (node.type === "Redirected") visit(node.command, context);
    else if (node.type === "AndOr") {
      for (const [index, each] of node.commands.entries()) {
        const conditional = context.conditional || node.operators.slice(0, index).includes("||");
        visit(each, { ...context, conditional, decides: context.decides && !node.operators.includes("||", index) });
      }
    } else if (node.type === "Pipeline") {
      const negated = node.prefixes.some(({ type }) => type === "Negation");
      for (const [index, each] of node.commands.entries()) {
        const counts = !negated && (pipefail || index === node.commands.length - 1);
        visit(each, { ...context, piped: context.piped || index > 0, decides: context.decides && counts });
      }
    } else {
      if (node.type === "Command") {
        const command = describe(node, context);
        const [program, to = "~"] = command.words;
        if (program === "cd") context.shell.folder = enterFolder(command.folder, to);
        found.push(command);
      }
      const inner = { piped: false, conditional: true, decides: false, shell: { ...context.shell } };
      forEachChild(node, (child) => child.type === "HereDoc" || visit(child, inner));
    }
  }

  visit(parse(line.slice(0, MAX_LINE_CHARS)), {
    piped: false,
    conditional: false,
    decides: true,
    shell: { folder: "" },
  });
  return found;
}
