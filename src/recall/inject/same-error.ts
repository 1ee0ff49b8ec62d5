/** Whether an error that was recorded before is in a command's output, apart from what differs between runs. */

/** Removed in this order. Other numbers stay: a status, a port or a count may be all that tells two errors apart. */
const VARYING_PARTS: [RegExp, string][] = [
  [/^\S*sh: (?:line \d+: |\d+: )?/gm, ""],
  [/(?<![\w.@~-])(?:[\w.@~-]*[/\\])+/g, ""],
  [/(\.[a-z]+)(?::\d+(?::\d+)?|\(\d+,\d+\))|\b(line|column|pid|goroutine) \d+|^ *\d+:\d+/gm, "$1$2"],
  [/\b\d+(?:\.\d+)? ?(?:[nuµm]?s|secs?|seconds?|m|min)\b|\d{4}[-/]\d\d[-/]\d\dt?|\d\d?:\d\d:\d\d[\d.]*z?/g, ""],
  [/\b(?:0x[\da-f]+|(?=[a-f]*\d)[\da-f]{7,}|\d{5,})\b/g, ""],
  [/[ -/:-@[-`{-~\t\r]+/g, " "],
];

/** Words that any failure has. */
const GENERIC = new Set(
  `error errors err fail fails failed failure failures failing fatal exit exited code status command task script test tests
  issue issues found expect expected received actual got want to be tobe toequal equal equals assert assertion assertionerror
  true false npm make with the in of a an is not was but passed total build value values strictly deeply
  expression evaluated falsy truthy left right`.split(/\s+/),
);
const MIN_DISTINCT_WORDS = 3;

type KnownError = { error: string; command?: string };

function normalise(text: string): string {
  return VARYING_PARTS.reduce((rest, [pattern, kept]) => rest.replace(pattern, kept), text.toLowerCase());
}

function countDistinctWords(line: string): number {
  return line.split(" ").filter((word) => !GENERIC.has(word) && /\D{2}/.test(word)).length;
}

/** The known errors that recur in the output of `command`. Each error is a few lines, the most specific first. */
export function findRecurring<Known extends KnownError>(known: Known[], output: string, command = ""): Known[] {
  const errors = known.map(({ error }) => error).join("\n\0");
  const shown = ` ${normalise(Bun.stripANSI(output)).replace(/\s+/g, " ")} `;
  // A line that was cut short is compared up to its last whole word.
  const all = normalise(errors.replace(/ ?[^\s]{0,60}…$/gm, "")).split("\0");
  return known.filter((each, index) => {
    const lines = (all[index] ?? "").split("\n").map((line) => line.trim());
    const isShown = (line: string): boolean => shown.includes(` ${line} `);
    if (!lines.some((line) => line && isShown(line))) return false;
    const [first = ""] = lines;
    // "Not found" and the like are specific enough when the same command is run again.
    const isRetyped = each.command && `${command} `.startsWith(`${each.command} `);
    if (isRetyped && /not found|missing script|no rule to make/.test(first) && isShown(first)) return true;
    // The other lines must be there too, unless the first is specific enough alone.
    const needed = countDistinctWords(first) >= MIN_DISTINCT_WORDS ? [first] : lines.filter(Boolean);
    return countDistinctWords(needed.join(" ")) >= 2 && needed.every(isShown);
  });
}

const SOURCE_FILE = /[\w-]+\.[a-z]{1,5}(?=:\d|\(\d|", line )/g;

/** True if the error names nothing, as in "mismatched types", and the output points only at other files. */
export function isInOtherFile(error: string, fixedFiles: string[], output: string): boolean {
  const message = (error.split("\n")[0] ?? "").replace(/^.*?(?:error(?:\[\w+\]| \w+)?|exception): /i, "");
  if (/['"`‘]|\w[._:/]\w|[a-z][A-Z]|\d/.test(message) || fixedFiles.length === 0) return false;
  const known = `${error}\n${fixedFiles.join("\n")}`;
  const named = output.match(SOURCE_FILE) ?? [];
  return named.length > 0 && !named.some((file) => known.includes(file));
}

/** A command that only displays files or history. An error in what it prints is not happening now. */
export const DISPLAY_COMMAND =
  /^(?:cd \S+ && )?(?:cat|head|tail|sed|nl|grep|rg|ls|find|git (?:log|show|diff|grep|status))\b[^;&\n]*(?:&1[^;&\n]*)?$/;
