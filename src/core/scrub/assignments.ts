/** Finds the value that belongs to a suspicious name, in whatever syntax joins the two. */
import { listed, type Suspicion } from "./names.ts";
import { captured, isAlphanumeric, linesOf, matchAt, type Span, within } from "./spans.ts";
import { isCode, isPlaceholder, isSecret, isWords } from "./values.ts";

/** A value is judged by its start, which keeps the time linear when one line holds many names. */
const JUDGED_CHARS = 160;

export interface Name {
  text: string;
  start: number;
  end: number;
  suspicion: Suspicion;
}

function lineBefore(text: string, index: number): string {
  const before = text.slice(Math.max(0, index - JUDGED_CHARS), index);
  return before.slice(before.lastIndexOf("\n") + 1);
}

function closingQuote(text: string, from: number, quote: string): number {
  const mark = quote.at(-1) as string;
  const depth = quote.indexOf(mark);
  for (let at = text.indexOf(mark, from); at >= 0; at = text.indexOf(mark, at + 1)) {
    let slashes = 0;
    while (text[at - 1 - slashes] === "\\") slashes++;
    if (slashes % (2 * depth + 2) !== depth || !text.startsWith(quote, at - depth)) continue;
    // YAML and SQL escape a quote by doubling it.
    if (quote !== "'" || text[at + 1] !== "'") return at - depth;
    at++;
  }
  return -1;
}

function quoted(text: string, at: number, quote: string, name: Name): Span[] {
  const start = at + quote.length;
  const head = text.slice(start, start + JUDGED_CHARS);
  const length = closingQuote(head, 0, quote);
  // In `print("password: ", x)` the quote closes a string.
  const closes = !isAlphanumeric(head.charCodeAt(0)) && lineBefore(text, at).split(quote).length % 2 === 0;
  const value = head.slice(0, length < 0 ? undefined : length).trim();
  if (closes || !isSecret(value.split("\n")[0] as string, name.suspicion)) return [];
  const end = closingQuote(text, start, quote);
  return linesOf(text, [start, end < 0 ? lineEnd(text, start) : end]);
}

function lineEnd(text: string, from: number): number {
  return from + (matchAt(/[^\r\n]*/y, text, from)?.[0].length ?? 0);
}

/** A password may hold any punctuation, so only what plainly starts something else ends it. */
function bareLength(rest: string): number {
  const stop = rest.search(
    /\s|\\[nr]|\\{0,7}["'`](?![A-Za-z\d])|&&|[&;,][\w ]{1,30}=|<\/|[,;)\]}]{1,4}(?:[\s"'`\\]|$)/,
  );
  return stop < 0 ? rest.length : stop;
}

function bare(text: string, start: number, name: Name, syntax: "shell" | "field"): Span[] {
  const head = text.slice(start, start + JUDGED_CHARS);
  const length = bareLength(head);
  const value = head.slice(0, length);
  if (!isSecret(value, name.suspicion)) return [];
  const next = head.slice(length);
  const variable =
    syntax === "shell" &&
    (name.text === name.text.toUpperCase() || name.text[0] === "-" || "?&;".includes(text[name.start - 1] ?? " "));
  if (!variable && isCode(value, next)) return [];
  if (syntax === "field" && /^ [^\s#]/.test(next)) {
    // More words follow: a passphrase if the field has the line to itself, else a sentence.
    const field = name.suspicion === "sure" && /^[\s\d+→-]*$/.test(lineBefore(text, name.start));
    const phrase = field ? /^[^\r\n#=(){}|,;`]*(?=$|[\r\n]| #)/.exec(head)?.[0] : undefined;
    if (phrase && isSecret(phrase, "sure") && !/^[A-Z].*\.$/.test(phrase)) return [[start, start + phrase.length]];
    if (isWords(value)) return [];
  }
  return [[start, start + (length < JUDGED_CHARS ? length : bareLength(text.slice(start)))]];
}

/** A YAML block scalar: the lines that are indented further than its name. */
function block(text: string, from: number, name: Name): Span[] {
  const indent = lineBefore(text, name.start).length;
  const spans: Span[] = [];
  const line = /\r?\n((?:[+-]| *\d+[\t→])?[ \t]*)([^\r\n]*)/y;
  for (let found = matchAt(line, text, from); found; found = line.exec(text)) {
    const [, margin = "", content = ""] = found;
    if (!content) continue;
    if (
      margin.length <= indent ||
      (spans.length === 0 && name.suspicion === "possible" && !isSecret(content.slice(0, JUDGED_CHARS), "possible"))
    )
      break;
    spans.push([line.lastIndex - content.length, line.lastIndex]);
  }
  return spans;
}

function valueAt(text: string, at: number, name: Name, syntax: "shell" | "field"): Span[] {
  const opener = matchAt(/[bru]?("""|'''|\\{0,7}["'`])|[|>][+\d-]{0,2}(?=\r?\n)/y, text, at);
  if (!opener) return bare(text, at, name, syntax);
  const [whole, quote] = opener;
  if (quote) return quoted(text, at + whole.length - quote.length, quote, name);
  return block(text, at + whole.length, name);
}

/** `Authorization` keeps its scheme, and `Cookie` the names of its cookies. */
function header(text: string, at: number, cookie: boolean): Span[] | undefined {
  const pattern = cookie
    ? /(?:\[?\\*["'`])?([\w.-]{1,100}=(?:[^\r\n"'`\\]|"(?=\w)){1,8000})/dy
    : /(?:\[?f?\\*["'`])?(?:Bearer|Basic|Token|Bot|ApiKey|Key|Negotiate|NTLM|SSWS) ([^\s"'`\\,;)]+)/diy;
  const span = matchAt(pattern, text, at)?.indices?.[1];
  if (!span) return undefined;
  if (!cookie)
    return isPlaceholder(text.slice(...span)) || listed(" token auth header ", text.slice(...span)) ? [] : [span];
  const pair = /(?:^|; ?)(?!(?:path|domain|expires|max-age|samesite)=)[\w.-]+=([^;\s]+)/dgi;
  return within(text, [span], (part) => captured(part, pair, (value) => !isPlaceholder(value)));
}

function afterSpace(text: string, name: Name): Span[] {
  const { start, end, suspicion } = name;
  if (text[start] === "-") {
    if (text[end + 1] === "-") return [];
    const word = matchAt(/ ([a-z]{1,8})\b|/y, text, end)?.[1] ?? "";
    const prose = listed(" and or to is flag flags option for with in if was the as when ", word);
    return prose ? [] : valueAt(text, end + 1, name, "shell");
  }
  if (suspicion === "possible" && name.text.toLowerCase() !== "credentials") return [];
  const link = matchAt(/ (?:(?:(?:for|of|on) (?:\S{1,40} ){1,4}?)?(is|was|are|to)(?: now| set to)?:? )?/y, text, end);
  const at = end + (link?.[0].length ?? 0);
  const quote = text[at] === '"' || text[at] === "'" || text[at] === "`";
  const word = matchAt(/["'`]?([^\s"'`]{0,160})/y, text, at)?.[1] ?? "";
  const stated = suspicion === "sure" && link?.[1] !== undefined;
  // `ENV API_KEY value`, `PASSWORD 'value'` in SQL, and `npm config set _authToken value`.
  const declared =
    suspicion === "sure" &&
    (quote
      ? name.text === "PASSWORD"
      : /(?:\bENV|\bsetx?(?: -\w+)?|setenv|\blogin \S+) $/.test(lineBefore(text, start)));
  if (declared || (stated && quote && link?.[1] !== "to")) return valueAt(text, at, name, "shell");
  const value = word.replace(/[.,;:)]{1,3}$/, "");
  const last =
    stated &&
    link?.[1] === "is" &&
    /pass/i.test(name.text) &&
    /^[a-z]{6,}$/.test(value) &&
    !/(?:ed|ing|[ai]ble|ect|id|ent|ng|ry|ly|al|ive)$/.test(value) &&
    lineEnd(text.slice(at, at + 200), 0) <= word.length;
  const odd =
    /\d|[A-Za-z][!@#$%^&*]/.test(value) &&
    isSecret(value, stated || /^password/i.test(name.text) ? "likely" : "possible") &&
    !isCode(value, "");
  const from = at + (quote ? 1 : 0);
  if (!odd && !last) return [];
  return [[from, from + (word.length < JUDGED_CHARS ? value.length : bareLength(text.slice(from)))]];
}

/** What may stand between a name and its value, after any closing quote or bracket. */
const ASSIGNS =
  /\\*["'`]?\]?\*{0,2}[ \t]{0,40}(?:: ?&?[\w'<>[\] ]{1,20}= ?(?=["'`])|(?:str|string) = |:=|=>(?= ?["'])|[?|]{1,2}=|=(?![=>~])|:(?!:))(?:\*\* )?[ \t]{0,40}/y;
const PAIRS =
  /\\*["']?,?(?:\s|\\n){1,60}[+-]? {0,60}\\*["']?(?:value|default)\\*["']? ?[:=] ?|["'] ?, ?(?=["'])| (?:\|\||\?\?) (?=["'`])/iy;

export function findValue(text: string, name: Name): Span[] {
  const { start, end } = name;
  if (name.text === "PASS" && text[end] === ":") return [];
  if (text[end] === ">") return text[start - 1] === "<" ? element(text, name) : [];
  const joint = matchAt(ASSIGNS, text, end)?.[0];
  if (joint) {
    const at = end + joint.length;
    const lower = name.text.toLowerCase();
    const cookie = lower.endsWith("cookie");
    const spans = cookie || lower.endsWith("authorization") ? header(text, at, cookie) : undefined;
    if (spans) return spans;
    if (joint !== ":") return joint === "= " ? [] : valueAt(text, at, name, joint === "=" ? "shell" : "field");
    if (text[start - 1] === "{" && text[at] === "-") return valueAt(text, at + 1, name, "shell");
    // With no space after the colon, this is more often `secrets.go:12:`, a URL or an ARN.
    return /^\d+[:-]|^[/?]/.test(text.slice(at, at + 9)) || ":/".includes(text[start - 1] ?? " ")
      ? []
      : valueAt(
          text,
          at,
          {
            ...name,
            suspicion: name.suspicion === "sure" && !`"'`.includes(text[at] ?? "") ? "likely" : name.suspicion,
          },
          "field",
        );
  }
  const pair = matchAt(PAIRS, text, end)?.[0];
  if (!pair) return text[end] === " " ? afterSpace(text, name) : [];
  // A list of names looks like a call with a name and a value.
  const listing = /^["'] ?, ?$/.test(pair) && name.suspicion === "sure";
  return valueAt(text, end + pair.length, listing ? { ...name, suspicion: "likely" } : name, "field");
}

function element(text: string, name: Name): Span[] {
  const span = matchAt(/>\s{0,80}(?:<!\[CDATA\[)?([^<\r\n]+?)(?:\]\]>)?\s{0,80}<\//dy, text, name.end)?.indices?.[1];
  return span && isSecret(text.slice(...span).slice(0, JUDGED_CHARS), name.suspicion) ? [span] : [];
}
