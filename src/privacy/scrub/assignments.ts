/** Finds the value that belongs to a suspicious name, whether syntax or the words of a sentence join the two. */
import { findValueAt, JUDGED_CHARS, measureUnquoted, type Name } from "./literals.ts";
import { isInList } from "./names.ts";
import { findMatchesIn, lineBefore, matchAt, type Span, splitLines } from "./spans.ts";
import {
  isCode,
  isPasswordLike,
  isPlaceholder,
  isScrambled,
  isSecret,
  looksRandom,
  meetsPasswordRules,
} from "./values.ts";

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
  const at = name.end + operator.length;
  // These assign no secret: an empty variable, most arrow functions, and "PASS:" or "checks pass:" from a test run.
  if (operator === "= ") return [];
  if (operator.includes("=>") && !`"'`.includes(text[at] ?? " "))
    return findValueAt(text, at, { ...name, suspicion: "possible" });
  if (operator[0] === ":" && (name.text === "PASS" || text.startsWith("s pass", name.start - 2))) return [];
  const lower = name.text.toLowerCase();
  const cookie = lower.endsWith("cookie");
  const spans = cookie || lower.endsWith("authorization") ? findInHeader(text, at, cookie) : undefined;
  if (spans) return spans;
  if (operator === ":") return findAfterColon(text, at, name);
  return findValueAt(text, at, name, operator === "=" ? "shell" : "field");
}

/** An upper-case variable alone on its line, as in `.env`. Its value runs to the line's end, symbols included. */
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
  // Testing `ahead` first spares a hook from compiling patterns that cannot match.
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

const WORDS_AFTER_FLAGS = " - and or to is flag flags option for with in if was the as when ";
/** What comes before the name in a Dockerfile, a shell, `npm config set` or a netrc line. */
const DECLARATION = /(?:\bENV|\bsetx?(?: -\w+)?|setenv|#define|\blogin \S+) $/;
/** Endings of words that describe a password and so are not one: "required", "missing", "invalid", "short". */
const ADJECTIVE_ENDING = /(?:ed|ng|[ai]ble|ect|id|ent|ry|ly|al|ive|ure|en|ort|ak|nk|own|ere)$/;

/** `--password VALUE`, `ENV API_KEY VALUE`, or "the password for staging is VALUE". */
function findInPhrase(text: string, name: Name): Span[] {
  if (name.text[0] === "-") {
    const next = matchAt(/[a-z]{1,8}\b|-/y, text, name.end + 1)?.[0] ?? "";
    return isInList(WORDS_AFTER_FLAGS, next) ? [] : findValueAt(text, name.end + 1, name, "shell");
  }
  if (name.suspicion === "possible") return [];
  const phrase =
    /[ \t](?:\| |(?:is \w{1,12} )?for \S{1,40}: |(?:(?:for|of|on) (?:\S{1,40} ){1,4}?)?(is|was|are|to)(?: now| set to)?:? )?(["'`]?)((?:[^\s"'`\\]|\\(?![\\nr"])){0,160})/y;
  const [whole = "", verb, quote = "", word = ""] = matchAt(phrase, text, name.end) ?? [];
  const start = name.end + whole.length - word.length;
  const sure = name.suspicion === "sure";
  const stated = sure && verb !== undefined;
  const declared = sure && DECLARATION.test(lineBefore(text, name.start));
  // SQL has `PASSWORD 'value'`.
  const literal = declared || (quote && (name.text === "PASSWORD" || (stated && verb !== "to")));
  const isPassphrase = stated && /phrase|mnemonic/i.test(name.text);
  const words = isPassphrase && matchAt(/[a-z]{3,}(?: [a-z]{3,}){3,23}(?=$|[\r\n])/y, text, start)?.[0];
  if (words && !/\b(?:the|and|not|for|your|when|with|only|but|that)\b/.test(words))
    return [[start, start + words.length]];
  if (literal) return findValueAt(text, start - quote.length, name, "shell");

  const value = word.replace(/[.,;:)]{1,3}$/, "");
  const password = (name.text.toLowerCase().includes("pass") && sure) || (/^pwd?$/i.test(name.text) && !!verb);
  const isMixed = /\d|[A-Za-z][!@#$%^&*]/.test(value) || looksRandom(value);
  const looksSecret = isMixed && isSecret(value, stated || password ? "likely" : "possible") && !isCode(value, "");
  const lastWord = password && verb === "is" && "\r\n".includes(text[start + word.length] ?? "\n");
  if (!looksSecret && !(lastWord && /^[A-Za-z]{6,}$/.test(value) && !ADJECTIVE_ENDING.test(value))) return [];
  return [[start, start + (word.length < JUDGED_CHARS ? value.length : measureUnquoted(text.slice(start)))]];
}

const HARMLESS_KINDS = /(?:public|pub|publishable|host|cache|primary|idempotency|ssh|page|next|gpg|object) $/i;
/** After one of these words comes something other than the secret, as in "the token's hash is …". */
const NOT_BEFORE_SECRETS =
  " id hash sha commit fingerprint digest checksum file path name version branch ticket issue pr request trace uuid" +
  " expiry algorithm format prefix user username hashed hashing encrypted signed stored called named length policy rule rules ";

/** Whether a word often switches between cases and digits, which rules out hashes, ids, names and paths. */
function isGenerated(word: string): boolean {
  const changes = word.match(/[a-z][A-Z\d]|\d[A-Za-z]|[A-Z]\d/g)?.length ?? 0;
  return changes >= word.length / 6 && /^(?=.*[a-z])(?=.*[A-Z])(?=.*\d)[\w+/-]{24,}={0,2}$/.test(word);
}

/** A word that meets the usual rules for a password, anywhere near the word "password" on its line. */
function findNearPassword(text: string, start: number, end: number): Span[] {
  const from = start - lineBefore(text, start).length;
  const line = /^[^\n]*/.exec(text.slice(from, end + 100))?.[0] ?? "";
  if (!/[!@#$%^&*]/.test(line)) return [];
  const word = /(?<=^|[\s"'`:])[\w!@#$%^&*-]{8,64}(?=$|[\s"'`]|[,.](?:\s|$))/dg;
  return findMatchesIn(text, [[from, from + line.length]], word, meetsPasswordRules);
}

/** A value that follows the name at `start` to `end` after a few plain words: "I rotated the token, new one is …". */
function findAfterPlainWords(text: string, start: number, end: number): Span[] {
  if (!" ,:'\r\n".includes(text[end] ?? "=") || /(?:-|^pass)$/i.test(text.slice(start, end))) return [];
  if (!/[\d!@#$%^&*]|[a-z][A-Z]/.test(text.slice(end, end + 150))) return [];
  // Up to ten plain words, then one that is not plain.
  const phrase =
    /((?:'s)?(?:[,:;.]?(?: [-—–]| ?\r?\n){0,2} {0,20}(?<=\s)(?:[A-Za-z][a-z']{0,11}|[A-Z]{2,5}|\d\d?)(?=[,:;.]?\s)){0,10})([,:]| [-—–]>?)?\s{1,20}["'`]?([^\s"'`\\]{8,400})/dy;
  const match = matchAt(phrase, text, end);
  const [from = 0] = match?.indices?.[3] ?? [];
  const [, between = "", punctuation = "", word = ""] = match ?? [];
  const value = word.replace(/[.,;:)]{1,3}$/, "");
  if (!isPasswordLike(value) || isCode(value, "") || HARMLESS_KINDS.test(lineBefore(text, start))) return [];
  const words = between.toLowerCase().match(/[a-z']+/g) ?? [];
  if (words.some((own) => isInList(NOT_BEFORE_SECRETS, own))) return [];
  const hasLink = /[^,]/.test(punctuation) || isInList(" is was 's it's its to use try now ", words.at(-1) ?? "");
  const stated = hasLink && !between.includes("\n");
  const password = /pass|pw/i.test(text.slice(start, end));
  const fits = password
    ? /\d|[!@#$%^&]/.test(value) && /[A-Z!@#$%^&*]|\d[a-z]+\d/.test(value)
    : value.length >= 16 && looksRandom(value);
  const accepted = (isGenerated(value) && words.length <= 5) || (stated && (fits || isScrambled(value)));
  return accepted ? [[from, from + value.length]] : [];
}

/** Looks for the secret in the prose around the name at `start` to `end`, when no syntax assigns it a value. */
export function findInSentence(text: string, start: number, end: number): Span[] {
  const isPassword = /pass|pw|cred/i.test(text.slice(start, end));
  return findAfterPlainWords(text, start, end).concat(isPassword ? findNearPassword(text, start, end) : []);
}
