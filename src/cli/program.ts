/** The commands, which declare themselves on cac, and the pages of `--help` that are made from them. */
import { type CAC, type Command, cac } from "cac";
import { description } from "../../package.json";
import { paint, table, wrapText } from "./terminal.ts";

const GROUPS: Record<string, string[]> = {
  "Get started": ["install", "import", "demo", "view"],
  Recall: ["search", "show", "timeline", "briefing", "ask", "topics"],
  "Carry on": ["sessions", "handoff", "todos", "why", "recap", "skill"],
  Correct: ["remember", "rules", "edit", "pin", "unpin", "retire", "restore", "forget"],
  "Read code": ["symbols", "outline", "unfold"],
  "Keep and share": ["export", "backup", "sync", "folders"],
  Maintain: ["doctor", "stats", "log", "statusline", "config", "projects", "drain", "refine", "uninstall"],
  Other: ["completions", "hook", "mcp"],
};

const HELP_FOOTER = [
  ["mem", "How this project stands, and what to try next"],
  ["mem <command> --help", "A command's options, and examples"],
  ["mem --version", "The version"],
];

const section = (title: string, body: string): string => `${paint("bold", `${title}:`)}\n${body}`;

/** A table of commands or options, each beside its description. */
export function formatChoices(rows: string[][]): string {
  return table(rows.map(([typed = "", about = ""]) => ["", paint("cyan", typed), about]));
}

function commandPage({ description: about, rawName, options, examples }: Command): string[] {
  const flags = options.map((option) => [option.rawName, option.description]);
  return [
    wrapText(`${about}.`),
    section("Usage", `  mem ${rawName}${flags.length > 0 ? " [options]" : ""}`),
    ...(flags.length > 0 ? [section("Options", formatChoices(flags))] : []),
    section("Examples", examples.map((example) => `  $ ${example}`).join("\n")),
  ];
}

function mainPage({ commands }: CAC): string[] {
  const about = new Map(commands.map((command) => [command.name, command.description]));
  const width = Math.max(...commands.map(({ name }) => name.length));
  const toRow = (name: string): string[] => [name.padEnd(width), about.get(name) ?? ""];
  return [
    wrapText(`${description}.`),
    section("Usage", "  mem <command> [options]"),
    ...Object.entries(GROUPS).map(([title, names]) => section(title, formatChoices(names.map(toRow)))),
    section("More", formatChoices(HELP_FOOTER)),
  ];
}

// cac's own help is replaced, because it does not wrap long lines or say what a command is for.
export const cli: CAC = cac("mem")
  .help(() => [{ body: (cli.matchedCommand ? commandPage(cli.matchedCommand) : mainPage(cli)).join("\n\n") }])
  .option("-v, --version", "Print the version");

/** Each file declares the command that it is named for. */
const commands = import.meta.glob("./commands/*.ts");

/** Returns the parser with only the named command loaded, or with all of them when there is no such command. */
export async function program(name?: string): Promise<CAC> {
  const named = commands[`./commands/${name}.ts`];
  for (const load of named ? [named] : Object.values(commands)) await load();
  return cli;
}
