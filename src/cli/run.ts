import { version } from "../../package.json";
import { errorMessage, MemError, UsageError } from "../core/errors.ts";
import { speaker } from "./context.ts";
import { parseArguments, program } from "./program.ts";
import { note, print } from "./terminal.ts";

/** When the user runs one of these, their shell's variables for reaching Claude or a git remote become trusted. */
const USES_NETWORK = ["install", "sync", "refine", "ask", "skill", "drain"];

async function runCommand(args: string[]): Promise<void> {
  const [name] = args;
  if (name === undefined) return (await import("./overview.ts")).overview();
  if (name === "help") return await runCommand([...args.slice(1, 2), "--help"]);
  const cli = await program(name);
  const names = cli.commands.map((command) => command.name);
  if (!name.startsWith("-") && !names.includes(name))
    throw new UsageError(`unknown command "${name}". The commands are: ${names.join(", ")}`);
  parseArguments(args);
  if (cli.options.help) return;
  if (cli.options.version) return print(`mem ${version}`);
  if (name.startsWith("-")) throw new UsageError(`a command must come before ${name}. \`mem --help\` lists them`);
  if (USES_NETWORK.includes(name) && !cli.options.background && speaker() === "user")
    (await import("../observe/model/providers/route.ts")).trustRoute();
  await cli.runMatchedCommand();
}

/** cac starts a message with a capital, and names `--all-projects` as `--allProjects`. */
function respell(message: string): string {
  return message.replace(/^\w|(?<=`--\w+)[A-Z]/g, (letter, at) => (at ? "-" : "") + letter.toLowerCase());
}

/** Runs one command, and is the one place where an error becomes a message and an exit code. */
export async function run(args: string[]): Promise<void> {
  await runCommand(args).catch(async (error) => {
    const unparsed = error instanceof Error && error.name === "CACError";
    note(`mem: ${unparsed ? `${respell(error.message)}. See \`mem ${args[0]} --help\`` : errorMessage(error)}`);
    process.exitCode = unparsed || error instanceof UsageError ? 2 : 1;
    if (!unparsed && !(error instanceof MemError))
      (await import("../log/log.ts")).log("error", args[0] ?? "mem", error);
  });
}
