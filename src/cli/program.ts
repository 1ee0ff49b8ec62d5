/** The command line: cac, the commands that declare themselves on it, and the parsing of what was typed. */
import { type CAC, cac } from "cac";
import { renderHelp } from "./help.ts";

// cac's own pages have lines of any length, and do not say what a command is for.
export const cli: CAC = cac("mem")
  .help(() => [{ body: renderHelp(cli) }])
  .option("-v, --version", "Print the version");

/** Each file declares the command that it is named for. */
const commands = import.meta.glob("./commands/*.ts");

/** The command line, with only the named command loaded, or all of them when there is no such command. */
export async function program(name?: string): Promise<CAC> {
  const named = commands[`./commands/${name}.ts`];
  for (const load of named ? [named] : Object.values(commands)) await load();
  return cli;
}

/** Put before a word that cac must take as it is. No argument can hold this character. */
const LITERAL = "\0";

/** cac would make numbers of `007` and "", and a row of flags of a sentence that starts with a dash. */
const protect = (word: string): string => (Number.isFinite(Number(word)) || word[0] === "-" ? LITERAL + word : word);

function unprotect(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(unprotect);
  return typeof value === "string" ? value.replace(LITERAL, "") : value;
}

/** Parses so that what the user typed reaches the command unchanged. Words after `--` are arguments like the others. */
export function parseArguments(args: string[]): void {
  const options = cli.commands.find(({ name }) => name === args[0])?.options ?? [];
  const switches = options.filter((option) => option.isBoolean).flatMap(({ rawName }) => rawName.split(/,\s*/));
  const end = args.includes("--") ? args.indexOf("--") : args.length;
  const words = args.map((word, index) => {
    const [, flag, value] = /^(--?[a-z][\w-]*)(?:=(.*))?$/is.exec(word) ?? [];
    if (!flag || index > end) return protect(word);
    return value === undefined ? flag : `${flag}=${protect(value)}`;
  });
  // Switches go last, because one with a dash in its name would swallow the word after it.
  const isSwitch = (word: string): number => Number(switches.includes(word));
  cli.parse(["", "", ...words.toSpliced(end, 1).sort((a, b) => isSwitch(a) - isSwitch(b))], { run: false });
  cli.args = unprotect(cli.args) as string[];
  for (const name of Object.keys(cli.options)) cli.options[name] = unprotect(cli.options[name]);
}
