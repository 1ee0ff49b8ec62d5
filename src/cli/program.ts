import { type CAC, cac } from "cac";
import { version } from "../../package.json";

/** What each file in `commands/` exports by default. The file's name is the command's name. */
export type Register = (cli: CAC) => void;

const commands = import.meta.glob<{ default: Register }>("./commands/*.ts");

/** The command line, with only the named command loaded, or all of them when there is no such command. */
export async function program(name?: string): Promise<CAC> {
  const cli = cac("mem");
  const named = commands[`./commands/${name}.ts`];
  for (const load of named ? [named] : Object.values(commands)) (await load()).default(cli);
  // cac would list every command a second time, to say that each takes --help.
  const more = { body: "`mem <command> --help` gives a command's options and an example." };
  return cli
    .help((sections) => sections.map((section) => (section.title?.startsWith("For more") ? more : section)))
    .version(version);
}
