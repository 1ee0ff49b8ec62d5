/** Whether an error that was recorded before is in a command's output, apart from what differs between runs. */

/** In order. Other numbers stay, since a status, a port or a count can be all that tells two errors apart. */
const CHANGING: [RegExp, string][] = [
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
  true false npm make with the in of a an is not was but passed total build`.split(/\s+/),
);
const TELLING_WORDS = 3;

function settled(text: string): string {
  return CHANGING.reduce((rest, [pattern, kept]) => rest.replace(pattern, kept), text.toLowerCase());
}

function distinctWords(line: string): number {
  return line.split(" ").filter((word) => !GENERIC.has(word) && /\D{2}/.test(word)).length;
}

/**
 * The places in `errors` of those that `output` shows again. An error is a few lines, most telling first: its first
 * distinctive line must be there, and the others too unless that one says enough alone.
 */
export function recurring(errors: string[], output: string): number[] {
  const shown = ` ${settled(Bun.stripANSI(output)).replace(/\s+/g, " ")} `;
  // A line that was cut short is compared up to its last whole word.
  const all = settled(errors.join("\n\0").replace(/ ?[^\s]{0,60}…$/gm, "")).split("\0");
  return all.flatMap((error, index) => {
    const lines = error.split("\n").map((line) => line.trim());
    const isShown = (line: string): boolean => shown.includes(` ${line} `);
    if (!lines.some((line) => line && isShown(line))) return [];
    const distinctive = lines.filter(distinctWords);
    const [first = ""] = distinctive;
    const needed = distinctWords(first) >= TELLING_WORDS ? [first] : lines.filter(Boolean);
    return distinctWords(needed.join(" ")) >= 2 && needed.every(isShown) ? index : [];
  });
}

const SOURCE_FILE = /[\w-]+\.[a-z]{1,5}(?=:\d|\(\d|", line )/g;

/** A message that names nothing, such as "mismatched types", is the same error only in the same file. */
export function isElsewhere(error: string, fixedFiles: string[], output: string): boolean {
  const message = (error.split("\n")[0] ?? "").replace(/^.*?(?:error(?:\[\w+\]| \w+)?|exception): /i, "");
  if (/['"`‘]|\w[._:/]\w|[a-z][A-Z]|\d/.test(message) || fixedFiles.length === 0) return false;
  const known = `${error}\n${fixedFiles.join("\n")}`;
  const named = output.match(SOURCE_FILE) ?? [];
  return named.length > 0 && !named.some((file) => known.includes(file));
}
