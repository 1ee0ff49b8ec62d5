import type { CAC } from "cac";
import { version } from "../../package.json";
import { errorMessage, MemError, UsageError } from "../core/errors.ts";
import { parseArguments, respellComplaint } from "./arguments.ts";
import { speaker } from "./context.ts";
import { program } from "./program.ts";
import { note, print } from "./terminal.ts";

/** The commands whose variables say how the user reaches Claude and their git remote. */
const SETS_ROUTE = ["install", "sync", "refine", "ask", "skill", "drain"];

function unknownCommand(word: string, { commands }: CAC): UsageError {
  if (word.startsWith("-")) return new UsageError(`a command must come before ${word}. \`mem --help\` lists them`);
  return new UsageError(`unknown command "${word}". The commands are: ${commands.map(({ name }) => name).join(", ")}`);
}

/** Runs one command, and is the one place where an error becomes a message and an exit code. */
export async function run(args: string[]): Promise<void> {
  const [name] = args;
  try {
    if (name === undefined) return (await import("./overview.ts")).overview();
    if (name === "help") return await run([...args.slice(1, 2), "--help"]);
    const cli = await program(name);
    if (!name.startsWith("-") && !cli.commands.some((command) => command.name === name))
      throw unknownCommand(name, cli);
    parseArguments(cli, args);
    if (cli.options.help) return;
    if (cli.options.version) return print(`mem ${version}`);
    if (cli.matchedCommand?.name !== name) throw unknownCommand(name, cli);
    if (SETS_ROUTE.includes(name) && !cli.options.background && speaker() === "user")
      (await import("../observe/model/providers/route.ts")).trustRoute();
    await cli.runMatchedCommand();
  } catch (error) {
    const unparsed = error instanceof Error && error.name === "CACError";
    const misuse = unparsed || error instanceof UsageError;
    note(`mem: ${unparsed ? `${respellComplaint(error.message)}. See \`mem ${name} --help\`` : errorMessage(error)}`);
    process.exitCode = misuse ? 2 : 1;
    if (!misuse && !(error instanceof MemError)) (await import("../log/log.ts")).log("error", name ?? "mem", error);
  }
}
