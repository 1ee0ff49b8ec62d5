/** Redacts a secret that is repeated without its name, or private text without its tags, by the session's hashes. */
import { type Draft, readAnswers } from "../core/event.ts";
import { isStopWord, UNSPACED } from "../core/terms.ts";
import { type Marks, union } from "./marks.ts";
import { describesValue } from "./scrub/names.ts";
import { hasPrivateSpan, withoutPrivateSpans } from "./scrub/private.ts";
import type { Scrubbed } from "./scrub/scrub.ts";
import { isAlphanumeric, lineBefore, REDACTED, redact, type Span } from "./scrub/spans.ts";
import { isPasswordLike, looksRandom } from "./scrub/values.ts";

const LETTER = `[[\\p{L}\\p{N}]--[${UNSPACED}]]`;
/** A number in groups, or a word of three characters or more. A string, since Unicode classes are slow to compile. */
const WORD = `\\b\\d{1,3}(?:,\\d{3})+\\b|${LETTER}[${LETTER}_.+\\-]{1,200}${LETTER}`;
/** Text in a script that has no spaces between words, such as Chinese. */
const UNSPACED_RUN = `[${UNSPACED}]{2,}`;
const MIN_SECRET_CHARS = 6;
/** Only this much of a secret is hashed, which bounds how many lengths are tried at each place in a text. */
const HASHED_CHARS = 24;
const SECRETS_PER_TEXT = 500;

const findWords = (text: string): string[] => text.match(new RegExp(WORD, "gv")) ?? [];
const hashWord = (word: string): number => Bun.hash.xxHash32(word.toLowerCase().replace(/(?<=\d)[,_](?=\d)/g, ""));
const hashSecret = (value: string): string =>
  `${value.length}:${Bun.hash.xxHash32(value.slice(0, HASHED_CHARS))}${/\s/.test(value) ? ":1" : ""}`;

/** Every sequence of `length` characters in unspaced text, where these stand in for words. */
function findNgrams(text: string, length: number): string[] {
  return (text.match(new RegExp(UNSPACED_RUN, "gu")) ?? []).flatMap((run) =>
    [...run].flatMap((_, at, all) => (at + length <= all.length ? all.slice(at, at + length).join("") : [])),
  );
}

/** Whether a word is long, or has a digit, symbol or inner capital. A plain word may recur with another meaning. */
function isDistinctive(word: string): boolean {
  return word.length >= 12 || (word.length >= 4 && /[\p{N}_.+-]|\p{Ll}\p{Lu}/u.test(word));
}

/** Of a text's private spans, names and distinctive words are redacted for the session, and the others for the turn. */
function learnPrivate(marks: Marks, raw: string): void {
  const visible = withoutPrivateSpans(raw);
  const known = new Set(findWords(`${visible.toLowerCase()} private`));
  const hidden = findWords(raw).filter((word) => !known.has(word.toLowerCase()) && !isStopWord(word.toLowerCase()));
  // Capitalised words in a row, or one that does not start a sentence.
  const name = /\p{Lu}\p{Ll}{1,40}(?: \p{Lu}\p{Ll}{1,40})+|(?<=[\p{Ll},:] (?:<private>)?)\p{Lu}\p{Ll}{2,40}/gu;
  const names = new Set(raw.match(name)?.join(" ").split(" "));
  const hiddenNgrams = (length: number): Set<string> =>
    new Set(findNgrams(raw, length)).difference(new Set(findNgrams(visible, length)));
  const lasting = hidden.filter((word) => names.has(word) || isDistinctive(word));
  marks.words = union(marks.words, [...lasting, ...hiddenNgrams(3)].map(hashWord));
  marks.turnWords = union(marks.turnWords, [...hidden, ...hiddenNgrams(2)].map(hashWord));
}

export function notePrivateText({ kind, text, call, joinsTurn }: Draft, marks: Marks): void {
  if (kind === "prompt" && !joinsTurn) Object.assign(marks, { hush: undefined, turnWords: undefined });
  const seen = call?.unkept?.content ?? text;
  // Outside a prompt both tags are needed, or a mere mention of one would make the rest of the output private.
  if (!hasPrivateSpan(seen) || (kind !== "prompt" && !(/<private>/i.test(seen) && /<\/private>/i.test(seen)))) return;
  learnPrivate(marks, seen);
  if (kind !== "prompt") return;
  marks.hush = withoutPrivateSpans(text).trim() ? (marks.hush ?? "replies") : "turn";
  marks.tainted = true;
}

function addSecrets(marks: Marks, values: string[]): void {
  const fitting = values.filter(({ length }) => length >= MIN_SECRET_CHARS);
  marks.secrets = union(marks.secrets, fitting.map(hashSecret));
}

/** Learns what the scrubber replaced. A value made of words counts only after a secret's name, as it may be a name. */
export function learnSecrets(marks: Marks, raw: string, { text, secrets }: Scrubbed): void {
  if (secrets.length === 0) return;
  const isNamedSecret = (value: string): boolean =>
    isDistinctive(value) &&
    !text.includes(value) &&
    /(?:pass[a-z]*|pwd?|token|secret|key)(?:\W+| is )$|:\/\/[^/]*:$/i.test(lineBefore(raw, raw.indexOf(value)));
  const values = [...new Set(secrets)].slice(0, SECRETS_PER_TEXT);
  const learned = values.filter((value) => isPasswordLike(value) || isNamedSecret(value));
  addSecrets(marks, learned);
}

/** Learns from a credential file, or text given as a secret: its only word, or the random ones among several. */
export function learnBareSecrets(marks: Marks, text: string): void {
  const lines = text.split("\n").filter((line) => !describesValue(/^\W*(?:export )?([\w.-]*)/.exec(line)?.[1] ?? ""));
  const words = lines.join(" ").match(/\S+/g) ?? [];
  const values = words.map((word) => word.replace(/^[\w.-]+=(?=[^=])/, "").replace(/^(["'`])(.*)\1[,.]?$/, "$2"));
  const parts = values.flatMap((value) => [value, ...value.split(/[^\w+-]/)]);
  const isCommit = (value: string): boolean => /^[\da-f]{7,12}$/.test(value);
  const likely = words.length === 1 ? [...values, ...parts.filter(looksRandom)] : parts.filter(looksRandom);
  addSecrets(marks, likely.filter((value) => isPasswordLike(value) && !isCommit(value)).slice(0, SECRETS_PER_TEXT));
}

/** A secret may hold any symbol or a space, so this tries each substring of a known length that does not split a word. */
function redactSecrets(secrets: string[], text: string): string {
  const pairs = secrets.map((secret) => secret.split(":").map(Number) as [length: number, hash: number, space?: 1]);
  // Secrets that start alike share a hash. The longest is used, so that no secret's tail is left unredacted.
  const lengths = new Map(pairs.sort(([a], [b]) => a - b).map(([length, hash]) => [hash, length]));
  const hashedLengths = new Set(pairs.map(([length]) => Math.min(length, HASHED_CHARS)));
  const withSpaces = new Set(pairs.flatMap(([, hash, space]) => (space ? hash : [])));
  return text.replace(withSpaces.size > 0 ? /\S.{5,}/g : /\S{6,}/g, (part) => {
    const isEdge = (at: number): boolean =>
      !isAlphanumeric(part.charCodeAt(at - 1)) || !isAlphanumeric(part.charCodeAt(at));
    const spans: Span[] = [];
    for (let start = 0; start + MIN_SECRET_CHARS <= part.length; start++) {
      // A value may be joined to its flag or to an escape, as in `-pVALUE` and `\nVALUE`.
      if (!isEdge(start) && part[start - 2] !== "-" && part[start - 2] !== "\\") continue;
      for (const hashed of hashedLengths) {
        if (start + hashed > part.length || (hashed < HASHED_CHARS && !isEdge(start + hashed))) continue;
        const hash = Bun.hash.xxHash32(part.slice(start, start + hashed));
        const length = lengths.get(hash);
        // A secret that is one word ends with that word, even where it was cut short.
        if (length)
          spans.push([start, start + part.slice(start, start + length).search(withSpaces.has(hash) ? /$/ : /\s|$/)]);
      }
    }
    return redact(part, spans);
  });
}

function redactNgrams(run: string, hashes: Set<number>): string {
  const kept = [...run];
  for (const length of [2, 3]) {
    for (const [at, ngram] of findNgrams(run, length).entries())
      if (hashes.has(hashWord(ngram))) kept.fill("\0", at, at + length);
  }
  return kept.join("").replace(/\0+/g, REDACTED);
}

export function redactRepeats({ words = [], turnWords = [], secrets, expired, tainted }: Marks, raw: string): string {
  const text = secrets?.length ? redactSecrets(secrets, raw) : raw;
  // The private words' hashes are gone and were not learned again, so any word that could be one is redacted.
  const hashesLost = expired && tainted;
  if (words.length + turnWords.length === 0 && !hashesLost) return text;
  const hashes = new Set([...words, ...turnWords]);
  const mayBePrivate = (word: string): boolean =>
    isDistinctive(word) || (word[0] !== word[0]?.toLowerCase() && !isStopWord(word.toLowerCase()));
  const isPrivate = (word: string): boolean => (hashesLost && mayBePrivate(word)) || hashes.has(hashWord(word));
  return text
    .replace(new RegExp(WORD, "gv"), (word) => (isPrivate(word) ? REDACTED : word))
    .replace(new RegExp(UNSPACED_RUN, "gu"), (run) => (hashesLost ? REDACTED : redactNgrams(run, hashes)));
}

/** A request for a secret's value, as opposed to a question about its name or how it is hashed. */
const ASKS_SECRET =
  /\b(?:give|send|provide|paste|share|enter|tell|need|what(?:['’]s| is)) (?:(?!name\b|which\b|how\b|to\b)[\w`-]+ ){0,4}(?:pass(?:word|phrase|code)|(?:api|secret|access|licen[cs]e) key|token|secret)(?=[.?:,]|$| (?:for|of|to|so|and|here|please)\b)/i;
/** A request for a secret must be this near the end of a reply, and the answer to it must be no longer. */
const REQUEST_CHARS = 300;

/** The lines that an edit added in place of a line that was only a known secret or private word. */
function findReplacements(diff: string, marks: Marks): string {
  const lines = (marks.words || marks.secrets) && diff.length <= 4 * REQUEST_CHARS ? diff.split("\n") : [];
  const isSecret = (line = ""): boolean =>
    line[0] === "-" && redactRepeats(marks, line).replace(/["'`]/g, "") === `-${REDACTED}`;
  return lines.flatMap((line, at) => (line[0] === "+" && isSecret(lines[at - 1]) ? line.slice(1) : [])).join("\n");
}

/** The part of an event where a secret is expected: an answer, a secret's replacement, or a password field's input. */
function findUnnamedSecret({ kind, text, call }: Draft, marks: Marks): string {
  if (kind === "prompt") return marks.asked && text.length <= REQUEST_CHARS ? text : "";
  if (call?.action === "edit") return findReplacements(call.input, marks);
  if (call?.action === "ask")
    return readAnswers({ call, text })
      .flatMap(({ question, answer }) => (ASKS_SECRET.test(question) ? answer : []))
      .join("\n");
  const isField = call?.action === "other" && call.input.length <= 4 * REQUEST_CHARS && /password/i.test(call.input);
  return isField ? (call.input.match(/(?<="(?:text|value)":")[^"]*/g)?.join("\n") ?? "") : "";
}

/** Learns a secret with no name beside it: one that was asked for, typed into a field, or put in place of another. */
export function learnUnnamedSecret(draft: Draft, marks: Marks): void {
  const unnamed = findUnnamedSecret(draft, marks);
  if (unnamed) learnBareSecrets(marks, unnamed);
  if (draft.kind !== "prompt" && draft.kind !== "reply") return;
  const ending = draft.kind === "reply" ? draft.text.slice(-REQUEST_CHARS) : "";
  marks.asked = (ending && ASKS_SECRET.test(ending)) || undefined;
}
