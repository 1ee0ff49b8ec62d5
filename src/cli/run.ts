import { MemError, messageOf, UsageError } from "../core/errors.ts";
import { program } from "./program.ts";

/** Runs one command, and is the one place where an error becomes a message and an exit code. */
export async function run(args: string[]): Promise<void> {
  try {
    const cli = await program(args[0]);
    cli.parse(["", "", ...args], { run: false });
    if (cli.options.help || cli.options.version) return;
    if (cli.matchedCommand) await cli.runMatchedCommand();
    else if (args.length === 0) cli.outputHelp();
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
