import type { CAC } from "cac";

/** Marks a word that the parser must take as it is. No argument can hold this character. */
const LITERAL = "\0";

/** cac would make numbers of `007` and "", and a row of flags of a sentence that starts with a dash. */
function literal(word: string): string {
  return Number.isFinite(Number(word)) || word.startsWith("-") ? LITERAL + word : word;
}

function plain(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(plain);
  return typeof value === "string" ? value.replace(LITERAL, "") : value;
}

/** Parses so that what the user typed reaches the command unchanged. Words after `--` are arguments like the others. */
export function parseArguments(cli: CAC, args: string[]): void {
  const options = cli.commands.find(({ name }) => name === args[0])?.options ?? [];
  const switches = options.filter((option) => option.isBoolean).flatMap(({ rawName }) => rawName.split(/,\s*/));
  const end = args.includes("--") ? args.indexOf("--") : args.length;
  const words = args.slice(0, end).map((word) => {
    const [, flag, value] = /^(--?[a-z][\w-]*)(?:=(.*))?$/is.exec(word) ?? [];
    return !flag ? literal(word) : value === undefined ? flag : `${flag}=${literal(value)}`;
  });
  // Switches go last, because one with a dash in its name would swallow the word after it.
  const { true: last = [], false: first = [] } = Object.groupBy(words, (word) => `${switches.includes(word)}`);
  cli.parse(["", "", ...first, ...args.slice(end + 1).map(literal), ...last], { run: false });
  cli.args = plain(cli.args) as string[];
  for (const name of Object.keys(cli.options)) cli.options[name] = plain(cli.options[name]);
}

/** One of cac's complaints, which names `--all-projects` as `--allProjects`, in the user's spelling and our own case. */
export function respellComplaint(complaint: string): string {
  return complaint.replace(/^\w|(?<=`--\w+)[A-Z]/g, (letter, at) => (at ? "-" : "") + letter.toLowerCase());
}
