/** What `mem` printed must not come back as a new memory, and what it was told to remember or forget must not either. */
import type { Call } from "../core/event.ts";

/** Most hosts join a server's name and a tool's with one `_` or `-`, so only the tool tells `mem` from `mem-cache`. */
const OWN_TOOL =
  /^(?:mcp[_:]+)?(?:plugin_mem_)?mem[_:.-]+(?:search|get_observations|timeline|remember|briefing|smart_(?:search|outline|unfold))$/;

/** One command with its quotes and here-document, and the pipe that feeds it. */
const COMMAND =
  /((?<!\|)\|&?(?!\|)\s*)?((?:"[^"\\]*(?:\\.[^"\\]*)*"?|'[^']*'?|<<-? ?['"]?(\w+).*?(?:\n\t*\3\b|$)|\\.|[<>]&?|&>|(?<!\S)#[^\n]*|#|[^;|&\n()`"'\\<>#]+)+)/gs;
/** Variables, keywords, and programs that run another, with their flags and numbers. */
const LEAD =
  /^\s*(?:(?:\w+=(?:"[^"]*"|'[^']*'|[^\s"']*)|[-\d{!]\S*|if|then|else|do|env|sudo|time|g?timeout|nice|nohup|command|exec|xargs|rtk|npx|bunx|p?npm|yarn|bun|dlx|run)\s+)*/;
const OWN_COMMAND =
  /^(?:"[^"]*[\\/]|'[^']*[\\/]|\S*[\\/])?mem(?:\.exe|@\S+)?["']?\s+(search|show|timeline|briefing|recap|export|forget|remember|edit|hook)(?![\w-])/;
/** Commands that add nothing worth keeping to a line that runs `mem`. */
const IDLE = /^(?:(?:cd|for|done|fi|true|sleep)\b|[}#]|(?:echo|printf)\b[^$>]*$|\w+=\S*\s*$|$)/;

/** A hit or a line of a timeline, a record of `mem show`, and the closing remarks. A briefing has its frame. */
const PRINTED =
  /^(?:(?:→ | {2})?#\d+ +\d{4}-\d\d-\d\d .*|#\d+ .*\n {2}From: .*(?:\n+(?: {2}[A-Z][\w ]*:| {4}).*)*\n?|(?:More|Earlier|Later|In full): .*\bmem .*|(?:Saved #|Forgot )\d.*)\n?/gm;

interface Reading {
  /** The command line without the arguments that `mem` was given. */
  input: string;
  own: boolean;
  other: boolean;
  /** `mem` printed something that has none of the shapes above. */
  mingled: boolean;
}

function readCommands(line: string): Reading {
  const found = { own: false, other: false, mingled: false };
  /** The verb whose output the current pipeline carries. */
  let verb: string | undefined;
  const script = /^\s*\S*sh +-l?c +(["'])(.*)\1\s*$/s.exec(line)?.[2] ?? line;
  const input = script.replace(COMMAND, (whole: string, pipe: string | undefined, command: string) => {
    const program = command.replace(LEAD, "");
    const [start, own] = OWN_COMMAND.exec(program) ?? [];
    if (own) {
      const toFile = /(?<!2)>+(?![&>])/.test(program.replace(/"[^"]*"|'[^']*'/g, ""));
      found.own = true;
      found.mingled ||= !toFile && (own === "recap" || own === "export" || program.includes("--json"));
      verb = own;
      return `${whole.slice(0, -program.length)}${start}${program.endsWith(" ") ? " " : ""}`;
    }
    if (!pipe) verb = undefined;
    if (verb) found.mingled ||= !/^(?:search|timeline) (?:head|tail|grep)\b/.test(`${verb} ${program}`);
    else found.other ||= !IDLE.test(program);
    return whole;
  });
  return { ...found, input };
}

/** The call without mem's part in it, or undefined when that is all of it. */
export function withoutOwn(call: Call, text: string): { call: Call; text: string } | undefined {
  // Most calls get by without compiling a pattern.
  if (!call.tool.includes("mem") && !call.input.includes("mem")) return { call, text };
  if (OWN_TOOL.test(call.tool)) return undefined;
  if (call.action !== "run" || !/\bmem\b/.test(call.input)) return { call, text };
  const { input, own, other, mingled } = readCommands(call.input);
  if (!own) return { call, text };
  if (!other) return undefined;
  return { call: { ...call, input }, text: mingled ? "" : text.replace(/\r\n/g, "\n").replace(PRINTED, "") };
}
