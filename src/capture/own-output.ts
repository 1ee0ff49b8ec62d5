/** Keeps mem's own output, and the text that it was told to remember or forget, from being captured as new memories. */
import type { Call } from "../core/event.ts";
import { isInList } from "../privacy/scrub/names.ts";

/** Lists the tools by name, because the prefix `mem_` or `mem-` alone would also match a server such as `mem-cache`. */
const OWN_TOOL =
  /^(?:mcp[_:]+)?(?:plugin_mem_)?mem[_:.-]+(?:search|get_observations|timeline|remember|briefing|history|smart_(?:search|outline|unfold))$/;

const OWN_PROGRAM = /(?:^|\/)mem(?:\.exe|@\S+)?$/;
/** The commands that print memories, or are given their text. */
const OWN_VERBS =
  " search show timeline briefing recap export forget remember edit hook rules todos sessions handoff why log" +
  " stats statusline ask topics skill retire ";
/** Commands that add nothing worth keeping to a line that runs `mem`. */
const TRIVIAL = " cd true sleep echo printf ";
/** The commands whose output the pattern below can recognise. */
const RECOGNISED_VERBS = " search show timeline briefing forget remember edit hook ";

/** Matches a search hit or timeline row, a `mem show` record, and closing hints. A briefing is removed by its frame. */
const OWN_OUTPUT =
  /^(?:(?:→ | {2})?#\d+ +\d{4}-\d\d-\d\d .*|#\d+ .*\n {2}From: .*(?:\n+(?: {2}[A-Z][\w ]*:| {4}).*)*\n?|(?:More|Earlier|Later|In full): .*\bmem .*|(?:Saved #|Forgot )\d.*)\n?/gm;

/**
 * `input` is the line without mem's arguments. `own` says that it runs mem, and `other` that it does other work too.
 * `mingled` says that mem's part of the output has no known format, and so cannot be removed from the rest.
 */
function readCommands(line: string): { input: string; own: boolean; other: boolean; mingled: boolean } {
  const { parseShell } = require("../core/shell.ts") as typeof import("../core/shell.ts");
  const script = /^\s*\S*sh +-l?c +(["'])(.*)\1\s*$/s.exec(line)?.[2] ?? line;
  const found = { input: "", own: false, other: false, mingled: false };
  /** The mem command, such as `search`, whose output is flowing through the current pipeline. */
  let verb: string | undefined;
  let copied = 0;
  // A POSIX shell would drop the backslashes of a Windows path.
  for (const { words, wordEnds, end, text, piped, writes } of parseShell(script.replace(/\\(?=mem)/g, "/"))) {
    const [program = "", next = ""] = words;
    if (OWN_PROGRAM.test(program) && isInList(OWN_VERBS, next)) {
      found.own = true;
      const showsSession = next === "show" && !/^#?\d+$/.test(words[2] ?? "0");
      found.mingled ||=
        writes.length === 0 && (!isInList(RECOGNISED_VERBS, next) || showsSession || words.includes("--json"));
      found.input += script.slice(copied, wordEnds[1]);
      [verb, copied] = [next, Math.max(copied, end)];
      continue;
    }
    if (!piped) verb = undefined;
    if (verb) found.mingled ||= !(isInList(" search timeline ", verb) && isInList(" head tail grep ", program));
    else found.other ||= program !== "" && (!isInList(TRIVIAL, program) || writes.length > 0 || text.includes("$"));
  }
  return { ...found, input: found.input + script.slice(copied) };
}

/** The call without mem's arguments and output, or undefined when it did nothing but run mem. */
export function withoutOwnOutput(call: Call, text: string): { call: Call; text: string } | undefined {
  // A cheap check first, so that most hooks never compile the patterns.
  if (!call.tool.includes("mem") && !call.input.includes("mem")) return { call, text };
  if (OWN_TOOL.test(call.tool)) return undefined;
  if (call.action !== "run" || !/\bmem\b/.test(call.input)) return { call, text };
  const { input, own, other, mingled } = readCommands(call.input);
  if (!own) return { call, text };
  if (!other) return undefined;
  return { call: { ...call, input }, text: mingled ? "" : text.replace(/\r\n/g, "\n").replace(OWN_OUTPUT, "") };
}
