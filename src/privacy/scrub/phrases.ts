/** A name and its value with only spaces or words between: flags, declarations and sentences. */
import { findValueAt, JUDGED_CHARS, measureUnquoted, type Name } from "./literals.ts";
import { isInList } from "./names.ts";
import { findMatchesIn, lineBefore, matchAt, type Span } from "./spans.ts";
import { isCode, isPasswordLike, isScrambled, isSecret, looksRandom } from "./values.ts";

const WORDS_AFTER_FLAGS = " - and or to is flag flags option for with in if was the as when ";
/** What comes before the name in a Dockerfile, a shell, `npm config set` or a netrc line. */
const DECLARATION = /(?:\bENV|\bsetx?(?: -\w+)?|setenv|#define|\blogin \S+) $/;
/** Endings of words that describe a password and so are not one: "required", "missing", "invalid", "short". */
const ADJECTIVE_ENDING = /(?:ed|ng|[ai]ble|ect|id|ent|ry|ly|al|ive|ure|en|ort|ak|nk|own|ere)$/;

/** `--password VALUE`, `ENV API_KEY VALUE`, or "the password for staging is VALUE". */
export function findInPhrase(text: string, name: Name): Span[] {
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
/** After one of these words, a value is something that belongs to the secret, or has nothing to do with it. */
const OTHER_THINGS =
  " id hash sha commit fingerprint digest checksum file path name version branch ticket issue pr request trace uuid" +
  " expiry algorithm format prefix user username hashed hashing encrypted signed stored called named length policy rule rules ";

/** Switches often between capitals, small letters and digits, which rules out hashes, ids, names and paths. */
function isGenerated(word: string): boolean {
  const changes = word.match(/[a-z][A-Z\d]|\d[A-Za-z]|[A-Z]\d/g)?.length ?? 0;
  return changes >= word.length / 6 && /^(?=.*[a-z])(?=.*[A-Z])(?=.*\d)[\w+/-]{24,}={0,2}$/.test(word);
}

/** It has both cases, a digit and a symbol, as sign-up forms demand. */
export function meetsPasswordRules(word: string): boolean {
  return /^(?=.*[a-z])(?=.*[A-Z])(?=.*\d).+[!@#$%^&*]/.test(word) && !/%[\dA-F]{2}/.test(word);
}

/** A word that meets the usual rules for a password, anywhere near the word "password" on its line. */
function findNearPassword(text: string, start: number, end: number): Span[] {
  const from = start - lineBefore(text, start).length;
  const line = /^[^\n]*/.exec(text.slice(from, end + 100))?.[0] ?? "";
  if (!/[!@#$%^&*]/.test(line)) return [];
  const word = /(?<=^|[\s"'`:])[\w!@#$%^&*-]{8,64}(?=$|[\s"'`]|[,.](?:\s|$))/dg;
  return findMatchesIn(text, [[from, from + line.length]], word, meetsPasswordRules);
}

/** A value that a few plain words tie to the name from `start` to `end`: "I rotated the token, new one is …". */
function findIntroduced(text: string, start: number, end: number): Span[] {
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
  if (words.some((own) => isInList(OTHER_THINGS, own))) return [];
  const hasLink = /[^,]/.test(punctuation) || isInList(" is was 's it's its to use try now ", words.at(-1) ?? "");
  const stated = hasLink && !between.includes("\n");
  const password = /pass|pw/i.test(text.slice(start, end));
  const fits = password
    ? /\d|[!@#$%^&]/.test(value) && /[A-Z!@#$%^&*]|\d[a-z]+\d/.test(value)
    : value.length >= 16 && looksRandom(value);
  const accepted = (isGenerated(value) && words.length <= 5) || (stated && (fits || isScrambled(value)));
  return accepted ? [[from, from + value.length]] : [];
}

/** The last resort for the name from `start` to `end`, when no syntax joins a value to it. */
export function findInSentence(text: string, start: number, end: number): Span[] {
  const isPassword = /pass|pw|cred/i.test(text.slice(start, end));
  return findIntroduced(text, start, end).concat(isPassword ? findNearPassword(text, start, end) : []);
}
