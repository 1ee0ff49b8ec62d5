/** A value that a few plain words tie to a secret's name: "here is the key …", "I rotated the token, new one is …". */
import { listed } from "./names.ts";
import { captured, lineBefore, matchAt, type Span } from "./spans.ts";
import { isCode, isPasswordLike, isScrambled, looksRandom } from "./values.ts";

const HARMLESS_KINDS = /(?:public|pub|publishable|host|cache|primary|idempotency|ssh|page|next|gpg|object) $/i;
/** After one of these words, a value is something that belongs to the secret, or has nothing to do with it. */
const OTHER_THINGS =
  " id hash sha commit fingerprint digest checksum file path name version branch ticket issue pr request trace uuid" +
  " expiry algorithm format prefix user username hashed hashing encrypted signed stored called named length policy rule rules ";

/** Hashes and ids have one letter case, and names and paths change between cases and digits far less often. */
function isGenerated(word: string): boolean {
  const changes = word.match(/[a-z][A-Z\d]|\d[A-Za-z]|[A-Z]\d/g)?.length ?? 0;
  return changes >= word.length / 6 && /^(?=.*[a-z])(?=.*[A-Z])(?=.*\d)[\w+/-]{24,}={0,2}$/.test(word);
}

/** It has both cases, a digit and a symbol, as sign-up forms demand. */
export function meetsRules(word: string): boolean {
  return /^(?=.*[a-z])(?=.*[A-Z])(?=.*\d).+[!@#$%^&*]/.test(word) && !/%[\dA-F]{2}/.test(word);
}

/** A word that meets the usual rules for a password, anywhere near the word "password" on its line. */
export function findNearPassword(text: string, start: number, end: number): Span[] {
  const from = start - lineBefore(text, start).length;
  const line = /^[^\n]*/.exec(text.slice(from, end + 100))?.[0] ?? "";
  if (!/[!@#$%^&*]/.test(line)) return [];
  const words = captured(line, /(?<=^|[\s"'`:])[\w!@#$%^&*-]{8,64}(?=$|[\s"'`]|[,.](?:\s|$))/dg, meetsRules);
  return words.map(([first, last]) => [from + first, from + last]);
}

/** `start` and `end` are those of the name. */
export function findIntroduced(text: string, start: number, end: number): Span[] {
  if (!" ,:'\r\n".includes(text[end] ?? "=") || /(?:-|^pass)$/i.test(text.slice(start, end))) return [];
  if (!/[\d!@#$%^&*]|[a-z][A-Z]/.test(text.slice(end, end + 150))) return [];
  // Up to ten plain words, then one that is not plain.
  const phrase =
    /((?:'s)?(?:[,:;.]?(?: [-—–]| ?\r?\n){0,2} {0,20}(?<=\s)(?:[A-Za-z][a-z']{0,11}|[A-Z]{2,5}|\d\d?)(?=[,:;.]?\s)){0,10})([,:]| [-—–]>?)?\s{1,20}["'`]?([^\s"'`\\]{8,400})/dy;
  const match = matchAt(phrase, text, end);
  const [from = 0] = match?.indices?.[3] ?? [];
  const [, between = "", mark = "", word = ""] = match ?? [];
  const value = word.replace(/[.,;:)]{1,3}$/, "");
  if (!isPasswordLike(value) || isCode(value, "") || HARMLESS_KINDS.test(lineBefore(text, start))) return [];
  const words = between.toLowerCase().match(/[a-z']+/g) ?? [];
  if (words.some((own) => listed(OTHER_THINGS, own))) return [];
  const stated =
    !between.includes("\n") && (/[^,]/.test(mark) || listed(" is was 's it's its to use try now ", words.at(-1) ?? ""));
  const password = /pass|pw/i.test(text.slice(start, end));
  const fits = password
    ? /\d|[!@#$%^&]/.test(value) && /[A-Z!@#$%^&*]|\d[a-z]+\d/.test(value)
    : value.length >= 16 && looksRandom(value);
  const accepted = (isGenerated(value) && words.length <= 5) || (stated && (fits || isScrambled(value)));
  return accepted ? [[from, from + value.length]] : [];
}
