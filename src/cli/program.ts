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
