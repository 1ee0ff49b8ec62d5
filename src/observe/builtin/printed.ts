/** The named values in a command's output. */

const MAX_LINE_CHARS = 170;
const MAX_JSON_CHARS = 1000;
const BRIEF_LINES = 4;

export interface Value {
  name: string;
  value: string;
  /** How it reads in a title. */
  text: string;
  /** `NAME=value` is printed to be used; other forms may be printed in passing. */
  variable: boolean;
}

const ASSIGNMENT = /(?:^| )([A-Z][A-Z0-9_]+|^[a-z][a-z\d_.-]+(?==[^\s"]+$))=("[^"]+"|'[^']+'|(?!=)[^\s"']*[^\s"',;.])/g;
/** Alone on its line, a value runs to the end of it. */
const WHOLE_LINE = /^(?:export |\[[\w -]{1,20}\] )?([A-Z][A-Z0-9_]*(?==[^\s=])|[A-Za-z][\w.]*(?= = ))(= ?| = )([^=]+)$/;
/** "Run with DEBUG=1 to see more" reports nothing. */
const ADVICE = /\b(?:set|setting|use|try|pass|run with|rerun with)\b[^=]{0,30}=/i;
const LABELLED = /^[^\w"]{0,4}"?([A-Za-z][\w -]{1,38}?)"?(?::| =) +"?([^\s"][^"]{0,100}?)"?,?(?: [[(].{0,30})?$/;
const TOLD =
  /^\W{0,4}(?:the |your )?((?:[\w-]+ ){0,3}?[\w-]+) (?:is(?: now)?|(?:set|bumped|changed|updated) to):? (\S*[^\s.!])[.!]?$/i;
const ADDRESS =
  /\b(?:listening|running|serving|started|available|deployed|published|live)\b[^:]{0,30}? (?:on|at|to):? (https?:\/\/\S+|port \d+|[\w.]*:\d{2,5})/i;
export const IDENTIFIER = /^https?:\/\/\S+$|^v?\d+\.\d+\.\d\S*$|^(?=.*\d)(?=.*[a-z])[\w.:/@+-]{6,}$/i;
export const NAMES_A_VALUE =
  /(?:(?:\b|_)(?:id|url|port|version|tag|sha|hash|digest|checksum|region|host|endpoint|bucket|code|number|\w*name|title|label|seed|score|accuracy)|(?<=[a-z])(?:Id|Url))$/i;
const NOISE_NAME =
  /^(?:exit\w*|rc|ret|status|pass|fail|skip|exit code|time|duration|elapsed|took|date|start at|real|user|sys|pid|error|warn\w*|note|hint|info|debug|see|docs?|help|usage|file|rootdir|cachedir|configfile|plugins|remote|expected|received|.*\b(?:more|visit|see|learn|changelog)\b.*)$/i;
export const NOISE_VALUE =
  /[$<{]|redacted|^(?:true|false|null|none|ok|pass(?:ed)?|fail(?:ed|ure)?|success|done|required|missing|invalid|unknown)$|^[\d.]+(?:m?s|[kmg]i?b)$|^\d{4}-\d\d-\d\dT|[(,;]$|\.\w{1,4}:\d+(?::\d+)?$(?<!\.(?:com|net|org|io|dev|\d+):\d+)/i;

/** A figure under any name counts only in an output that is `brief`. */
function valuesInLine(line: string, brief: boolean): Value[] {
  if (line.length > MAX_LINE_CHARS || /^[$>+#]|^\[[^\]]*\] \$ /.test(line)) return [];
  if (line.includes("=") && !ADVICE.test(line)) {
    const [, name = "", sign = "", value = ""] = WHOLE_LINE.exec(line) ?? [];
    // `CC=gcc ./configure` is a command that a script echoed.
    if (/ (?:--?[a-z]|\.\/)/.test(value) && !/^["']/.test(value)) return [];
    if (name)
      return [
        {
          name,
          value: value.replace(/^"(.*)"$/, "$1"),
          text: name + sign + value,
          variable: name === name.toUpperCase(),
        },
      ];
    const assigned = [...line.matchAll(ASSIGNMENT)];
    if (assigned.length > 0)
      return assigned.map(([, key = "", given = ""]) => ({
        name: key,
        value: given,
        text: `${key}=${given}`,
        variable: key === key.toUpperCase(),
      }));
  }
  const labelled = /: | = /.test(line) ? LABELLED.exec(line) : null;
  const [, name, value] = labelled ?? (/ is | to/.test(line) ? TOLD.exec(line) : null) ?? [];
  if (
    name &&
    value &&
    (IDENTIFIER.test(value) || NAMES_A_VALUE.test(name) || (labelled && brief && /^[\d.]+%?$/.test(value)))
  )
    return [{ name, value, text: labelled ? `${name}: ${value}` : line.replace(/^\W+/, ""), variable: false }];
  const address = /:[/\d]|port /i.test(line) && ADDRESS.exec(line)?.[1];
  return address
    ? [{ name: "address", value: address, text: line.replace(/^\[\w+\] |^\W+/, ""), variable: false }]
    : [];
}

/** The members of a small JSON object as lines of their own, however it was laid out. */
function membersOf(json: string): string[] {
  return [...json.matchAll(/"([\w -]{1,38})": ?("[^"]{1,100}"|[\d.]+)/g)].map(([, name, value]) => `${name}: ${value}`);
}

export function valuesIn(lines: string[]): Value[] {
  return lines
    .flatMap((line) => (line.startsWith('{"') && line.length <= MAX_JSON_CHARS ? membersOf(line) : line))
    .flatMap((line) => valuesInLine(line, lines.length <= BRIEF_LINES))
    .filter(({ name, value }) => !NOISE_NAME.test(name) && !NOISE_VALUE.test(value));
}
