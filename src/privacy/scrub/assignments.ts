/** Finds the value that belongs to a suspicious name, in whatever syntax joins the two. */
import { findValueAt, JUDGED_CHARS, type Name } from "./literals.ts";
import { isInList } from "./names.ts";
import { findInPhrase } from "./phrases.ts";
import { findMatchesIn, lineBefore, matchAt, type Span, splitLines } from "./spans.ts";
import { isPlaceholder, isSecret } from "./values.ts";

/** What closes a name (a quote, a bracket, Markdown's stars), then an operator. */
const ASSIGNMENT =
  /[\\"'`\]*]{0,10}[ \t]{0,40}(?::=|=>|<-|[?|]*=(?![=~])|:(?!:))(?:\*\* )?[ \t]*(?:\r?\n[ \t]*(?="[^"\n]+"(?!:)))?/y;
/** A type between the name and a quoted value, as in TypeScript, Python, Rust and Go. */
const TYPED_ASSIGNMENT = /(?:: ?[\w&'<>[\] |]{1,30}| string )= ?(?=["'`])/y;
/** A `value` field after a `name` field, as in Kubernetes, XML and JSON lists. */
const VALUE_FIELD = /(?:[\s\\"',+-]|\\n){1,99}value[\\"' ]{0,9}[:=] ?/iy;
/** A value in the next element or after the attribute, as in a property list and Android's resources. */
const NEXT_ELEMENT = /<\/key>\s{0,80}<(?:string|data)(?=>)|["'](?: [\w:]{1,30}="\w{0,30}"){0,3}(?=>)/y;
/** A Terraform variable, up to its default. */
const DEFAULT_FIELD = /" \{[^{}]{0,300}?\bdefault *= */y;
/** An argument or a fallback: `setPassword("…")`, `setenv("NAME", "…")`, `env.NAME || "…"`, a form's `.fill("…")`. */
const ARGUMENT = /(?:\(|["'] ?, ?|["')\]]{1,4}\.(?:fill|type|send_?[kK]eys)\(|["'\])]{0,2} (?:\|\||\?\?) )(?=["'`])/y;

/** For syntax that prose and code also use: after it, plain words do not count as a secret. */
function lowerSuspicion(name: Name): Name {
  return name.suspicion === "sure" ? { ...name, suspicion: "likely" } : name;
}

/** The secrets in a header, without the scheme of an `Authorization` or the names in a `Cookie`. */
function findInHeader(text: string, at: number, cookie: boolean): Span[] | undefined {
  const pattern = cookie
    ? /(?:\[?\\*["'`])?((?:[\w.-]{1,100}=(?:"[\w+/=.:-]*"|[^\s;"'`\\]*)(?:; ?)?){1,200})/dy
    : /(?:\[?f?\\*["'`])?(?:Bearer|Basic|Token|Bot|ApiKey|Key|Negotiate|NTLM|SSWS) ([^\s"'`\\,;)]+)/diy;
  const span = matchAt(pattern, text, at)?.indices?.[1];
  if (!span) return undefined;
  if (!cookie)
    return isPlaceholder(text.slice(...span)) || isInList(" token auth header ", text.slice(...span)) ? [] : [span];
  const pair = /(?:^|; ?)(?!(?:path|domain|expires|max-age|samesite)=)[\w.-]+=([^;\s]+)/dgi;
  return findMatchesIn(text, [span], pair, (value) => !isPlaceholder(value));
}

function findInElement(text: string, at: number, name: Name): Span[] {
  const groups = matchAt(/>\s{0,80}<!\[CDATA\[([^<]*)\]\]>|>([^<]*)<\//dy, text, at)?.indices;
  const span = groups?.[1] ?? groups?.[2];
  const value = span ? text.slice(...span).trim() : "";
  return span && isSecret(value.slice(0, JUDGED_CHARS), name.suspicion) ? splitLines(text, span) : [];
}

/** `token%3DVALUE`: a parameter of a URL that is encoded inside another URL. */
function findEncoded(text: string, name: Name): Span[] {
  const span = matchAt(/%3D((?:[\w.~-]|%(?!26)){1,4000})/diy, text, name.end)?.indices?.[1];
  return span && isSecret(text.slice(...span).slice(0, JUDGED_CHARS), name.suspicion) ? [span] : [];
}

function findAfterColon(text: string, at: number, name: Name): Span[] {
  const before = text[name.start - 1] ?? " ";
  if (before === "{" && text[at] === "-") return findValueAt(text, at + 1, name, "shell");
  // More often `secrets.go:12:`, a URL or an ARN than an assignment.
  if (":/".includes(before) || /^\d+[:-]|^[/?]/.test(text.slice(at, at + 9))) return [];
  return findValueAt(text, at, `"'`.includes(text[at] ?? "") ? name : lowerSuspicion(name));
}

function findAssigned(text: string, operator: string, name: Name): Span[] {
  // These assign no secret: an empty variable, most arrow functions, and "PASS:" or "checks pass:" from a test run.
  if (operator === "= ") return [];
  if (operator.includes("=>") && !`"'`.includes(text[name.end + operator.length] ?? " "))
    return findValueAt(text, name.end + operator.length, { ...name, suspicion: "possible" });
  if (operator[0] === ":" && (name.text === "PASS" || text.startsWith("s pass", name.start - 2))) return [];
  const at = name.end + operator.length;
  const lower = name.text.toLowerCase();
  const cookie = lower.endsWith("cookie");
  const spans = cookie || lower.endsWith("authorization") ? findInHeader(text, at, cookie) : undefined;
  if (spans) return spans;
  if (operator === ":") return findAfterColon(text, at, name);
  return findValueAt(text, at, name, operator === "=" ? "shell" : "field");
}

/** A variable that has a line to itself, as in `.env`, ends with the line whatever symbols its value has. */
function findLineValue(text: string, { text: name, start, end, suspicion }: Name): Span | undefined {
  if (text[end] !== "=" || suspicion === "possible" || name !== name.toUpperCase()) return undefined;
  const restOfLine = /(?!["'`]|\$[{(].*[})]\S*(?:\s|$)|\$\w+(?:\s|$))\S{8,160}(?=$|[\r\n]| +#)/y;
  const value = matchAt(restOfLine, text, end + 1)?.[0];
  const alone = value && !/\\n|[([]["']/.test(value) && /^(?:[\s\d→+-]*|export |set )$/.test(lineBefore(text, start));
  return alone && isSecret(value, "likely") ? [end + 1, end + 1 + value.length] : undefined;
}

export function findValue(text: string, name: Name): Span[] {
  const { start, end } = name;
  const wholeLine = findLineValue(text, name);
  if (wholeLine) return [wholeLine];
  if (text[end] === "(" && !/(?:^|\.)(?:set|with)/i.test(name.text)) return [];
  if (text[end] === ">") return text[start - 1] === "<" ? findInElement(text, end, name) : [];
  if (text[end] === "%") return findEncoded(text, name);
  // The checks of `ahead` spare a hook from compiling patterns that cannot match.
  const ahead = text.slice(end, end + 110);
  if (ahead.includes("</") && matchAt(NEXT_ELEMENT, text, end))
    return findInElement(text, NEXT_ELEMENT.lastIndex, ahead[0] === "<" ? name : lowerSuspicion(name));
  if (text.startsWith('variable "', start - 10) && matchAt(DEFAULT_FIELD, text, end))
    return findValueAt(text, DEFAULT_FIELD.lastIndex, name);
  const quotes = ahead.includes('"') || ahead.includes("'") || ahead.includes("`");
  const operator =
    (quotes && ahead.includes("=") && matchAt(TYPED_ASSIGNMENT, text, end)) || matchAt(ASSIGNMENT, text, end);
  if (operator) return findAssigned(text, operator[0], name);
  if (ahead.includes("alue") && matchAt(VALUE_FIELD, text, end)) return findValueAt(text, VALUE_FIELD.lastIndex, name);
  const isFallbackOrFlag = ahead[0] === " " || name.text[0] === "-";
  if (quotes && matchAt(ARGUMENT, text, end))
    return findValueAt(text, ARGUMENT.lastIndex, isFallbackOrFlag ? name : lowerSuspicion(name));
  return text[end] === " " || text[end] === "\t" ? findInPhrase(text, name) : [];
}
