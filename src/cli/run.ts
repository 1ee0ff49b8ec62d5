import { version } from "../../package.json";
import { errorMessage, MemError, UsageError } from "../core/errors.ts";
import { parseChoice } from "../core/typed.ts";
import { whoRuns } from "./context.ts";
import { cli, program } from "./program.ts";
import { inform, print } from "./terminal.ts";

/** When the user runs one of these, their shell's variables for reaching Claude or a git remote become trusted. */
const USES_NETWORK = ["install", "sync", "refine", "ask", "skill", "drain"];

/** A prefix that keeps cac from interpreting a word. No real argument can contain this character. */
const ESCAPE = "\0";

/** cac would parse `007` and "" as numbers, and a sentence that starts with a dash as flags. */
const escapeWord = (word: string): string => (Number.isFinite(Number(word)) || word[0] === "-" ? ESCAPE + word : word);

function unescapeWord(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(unescapeWord);
  return typeof value === "string" ? value.replace(ESCAPE, "") : value;
}

/** Parses so that what the user typed reaches the command unchanged. Words after `--` are arguments like the others. */
function parseArguments(args: string[]): void {
  const options = cli.commands.find(({ name }) => name === args[0])?.options ?? [];
  const switches = options.filter((option) => option.isBoolean).flatMap(({ rawName }) => rawName.split(/,\s*/));
  const end = args.includes("--") ? args.indexOf("--") : args.length;
  const words = args.flatMap((word, index) => {
    const [, flag, value] = /^(--?[a-z][\w-]*)(?:=(.*))?$/is.exec(word) ?? [];
    if (!flag || index > end) return index === end ? [] : escapeWord(word);
    if (value === undefined) return flag;
    if (!switches.includes(flag)) return `${flag}=${escapeWord(value)}`;
    return parseChoice(flag, value, ["true", "false"]) === "true" ? flag : [];
  });
  // Boolean flags go last, because cac lets one with a dash in its name take the next word as its value.
  const isSwitch = (word: string): number => Number(switches.includes(word));
  cli.parse(["", "", ...words.sort((a, b) => isSwitch(a) - isSwitch(b))], { run: false });
  cli.args = unescapeWord(cli.args) as string[];
  for (const name of Object.keys(cli.options)) cli.options[name] = unescapeWord(cli.options[name]);
}

async function runCommand(args: string[]): Promise<void> {
  const [name] = args;
  if (name === undefined) return (await import("./overview.ts")).overview();
  if (name === "help") return await runCommand([...args.slice(1, 2), "--help"]);
  const names = (await program(name)).commands.map((command) => command.name);
  if (!name.startsWith("-") && !names.includes(name))
    throw new UsageError(`unknown command "${name}". The commands are: ${names.join(", ")}`);
  parseArguments(args);
  if (cli.options.help) return;
  if (cli.options.version) return print(`mem ${version}`);
  if (name.startsWith("-")) throw new UsageError(`a command must come before ${name}. \`mem --help\` lists them`);
  if (USES_NETWORK.includes(name) && !cli.options.background && whoRuns() === "user")
    (await import("../observe/model/providers/route.ts")).trustRoute();
  await cli.runMatchedCommand();
}

/** cac starts a message with a capital, and names `--all-projects` as `--allProjects`. */
function reword(message: string): string {
  return message.replace(/^\w|(?<=`--\w+)[A-Z]/g, (letter, at) => (at ? "-" : "") + letter.toLowerCase());
}

/** Runs one command, and is the one place where an error becomes a message and an exit code. */
export async function run(args: string[]): Promise<void> {
  await runCommand(args).catch(async (error) => {
    const unparsed = error instanceof Error && error.name === "CACError";
    inform(`mem: ${unparsed ? `${reword(error.message)}. See \`mem ${args[0]} --help\`` : errorMessage(error)}`);
    process.exitCode = unparsed || error instanceof UsageError ? 2 : 1;
    if (!unparsed && !(error instanceof MemError))
      (await import("../log/log.ts")).log("error", args[0] ?? "mem", error);
  });
}
