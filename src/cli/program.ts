import { type CAC, cac } from "cac";
import { helpOf } from "./help.ts";

/** What each file in `commands/` exports by default. The file's name is the command's name. */
export type Register = (cli: CAC) => void;

const commands = import.meta.glob<{ default: Register }>("./commands/*.ts");

/** The command line, with only the named command loaded, or all of them when there is no such command. */
export async function program(name?: string): Promise<CAC> {
  const cli = cac("mem");
  const named = commands[`./commands/${name}.ts`];
  for (const load of named ? [named] : Object.values(commands)) (await load()).default(cli);
  // cac's own pages have lines of any length, and do not say what a command is for.
  return cli.help(() => [{ body: helpOf(cli) }]).option("-v, --version", "Print the version");
}
