import { MemError, messageOf, UsageError } from "../core/errors.ts";
import { parseArguments } from "./arguments.ts";
import { program } from "./program.ts";

/** Runs one command, and is the one place where an error becomes a message and an exit code. */
export async function run(args: string[]): Promise<void> {
  try {
    if (args.length === 0) return (await import("./overview.ts")).overview();
    const cli = await program(args[0]);
    parseArguments(cli, args);
    if (cli.options.help || cli.options.version) return;
    if (cli.matchedCommand) await cli.runMatchedCommand();
    else if (args[0] === "help") await run([...args.slice(1, 2), "--help"]);
    else
      throw new UsageError(
        `unknown command "${args[0]}". The commands are: ${cli.commands.map((c) => c.name).join(", ")}`,
      );
  } catch (error) {
    const misuse = error instanceof UsageError || (error instanceof Error && error.name === "CACError");
    console.error(`mem: ${messageOf(error)}`);
    process.exitCode = misuse ? 2 : 1;
    if (!misuse && !(error instanceof MemError)) (await import("../core/log.ts")).log("error", args[0] ?? "mem", error);
  }
}
