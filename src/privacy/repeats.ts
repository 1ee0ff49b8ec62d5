/** An agent repeats what it has seen without the tags or the name that marked it. So a session learns those words. */

import { isStopWord, UNSPACED } from "../core/terms.ts";
import { withoutPrivateSpans } from "./scrub/private.ts";
import { REDACTED } from "./scrub/spans.ts";
import { joined, type Secrecy } from "./secrecy.ts";

const LETTER = `[[\\p{L}\\p{N}]--[${UNSPACED}]]`;
/** A number in groups, or a word of three characters or more. */
const WORD = new RegExp(`\\b\\d{1,3}(?:,\\d{3})+\\b|${LETTER}[${LETTER}_.+\\-]{1,200}${LETTER}`, "gv");
const UNSPACED_RUN = new RegExp(`[${UNSPACED}]{2,}`, "gu");
/** Capitalised words in a row, or one inside a sentence. */
const NAME = /\p{Lu}\p{Ll}{1,40}(?: \p{Lu}\p{Ll}{1,40})+|(?<=[\p{Ll},:] )\p{Lu}\p{Ll}{2,40}/gu;
/** A line of a credential file whose name says that its value is no key. */
const DESCRIPTIVE = /(?:SHA|COMMIT|VERSION|BUCKET|INSTANCE|HOST|REGION|NAME)(?:_ID)?=.*/g;
const SECRET_CHARS = 6;
/** Each is looked for in the whole text. */
const TAKEN_WORDS = 500;
const KEY_CHARS = 16;

const wordsOf = (text: string): string[] => text.match(WORD) ?? [];
const hashOf = (word: string): number => Bun.hash.xxHash32(word.toLowerCase().replace(/(?<=\d)[,_](?=\d)/g, ""));

/** Each stretch of so many characters. They stand in for words in a script that has no spaces. */
function stretchesOf(text: string, length: number): string[] {
  return (text.match(UNSPACED_RUN) ?? []).flatMap((run) =>
    [...run].flatMap((_, at, characters) =>
      at + length <= characters.length ? characters.slice(at, at + length).join("") : [],
    ),
  );
}

/** Not a plain word, which the session may well use for something else. */
function isTelling(word: string): boolean {
  return word.length >= 12 || (word.length >= 4 && /[\p{N}_.+-]|\p{Ll}\p{Lu}/u.test(word));
}

/** As no name, path or version is. */
function looksRandom(word: string, minChars: number): boolean {
  return word.length >= minChars && /\d[a-z]/i.test(word) && /[a-z]\d/i.test(word) && !word.includes(".");
}

function hiddenWords(raw: string, publicPart: string): string[] {
  const known = new Set(wordsOf(publicPart.toLowerCase()));
  return wordsOf(raw).filter((word) => !known.has(word.toLowerCase()) && !/^private$/i.test(word));
}

/** Of a text's private spans, names and telling words are redacted for the session, and the others for the turn. */
export function learnPrivate(secrecy: Secrecy, raw: string): void {
  const publicPart = withoutPrivateSpans(raw);
  const hidden = hiddenWords(raw, publicPart).filter((word) => !isStopWord(word.toLowerCase()));
  const names = new Set(raw.match(NAME)?.join(" ").split(" "));
  const stretches = (length: number): Set<string> =>
    new Set(stretchesOf(raw, length)).difference(new Set(stretchesOf(publicPart, length)));
  const telling = hidden.filter((word) => names.has(word) || isTelling(word));
  secrecy.words = joined(secrecy.words, [...telling, ...stretches(3)].map(hashOf));
  secrecy.turnWords = joined(secrecy.turnWords, [...hidden, ...stretches(2)].map(hashOf));
}

/** Learns what the scrubber took out of a text. Of a credential file, whatever looks like a key counts too. */
export function learnSecrets(secrecy: Secrecy, raw: string, scrubbed: string, credentials = false): void {
  if (!credentials && (raw === scrubbed || !scrubbed.includes(REDACTED))) return;
  const visible = withoutPrivateSpans(raw);
  const lines = scrubbed.split("\n");
  const keptLines = new Set(lines);
  const changed = visible.split("\n").filter((line) => !keptLines.has(line));
  // A secret that the text also holds without its name is the very repeat to catch.
  const named = lines.filter((line) => line.includes(REDACTED));
  const taken = [...new Set(hiddenWords(changed.join("\n"), named.join("\n")))]
    .filter((word) => word.length >= SECRET_CHARS)
    .slice(0, TAKEN_WORDS);
  const secrets = taken.filter(
    (word) => isTelling(word) && (looksRandom(word, SECRET_CHARS) || !scrubbed.includes(word)),
  );
  const keys = wordsOf(credentials ? scrubbed.replace(DESCRIPTIVE, "") : "").filter((word) =>
    looksRandom(word, KEY_CHARS),
  );
  secrecy.words = joined(secrecy.words, [...secrets, ...keys].map(hashOf));
}

/** For text that was given as a secret: learns its random words, or its only word if that has letters and digits. */
export function learnOffered(secrecy: Secrecy, text: string): void {
  const words = wordsOf(text);
  const isSecret = (word: string): boolean =>
    words.length === 1
      ? word.length >= SECRET_CHARS && /\p{L}\d|\d\p{L}/u.test(word)
      : looksRandom(word, SECRET_CHARS + 2);
  const isCommit = (word: string): boolean => /^[\da-f]{7,12}$/.test(word);
  secrecy.words = joined(secrecy.words, words.filter((word) => isSecret(word) && !isCommit(word)).map(hashOf));
}

function redactStretches(run: string, hashes: Set<number>): string {
  const kept = [...run];
  for (const length of [2, 3]) {
    for (const [at, stretch] of stretchesOf(run, length).entries())
      if (hashes.has(hashOf(stretch))) kept.fill("\0", at, at + length);
  }
  return kept.join("").replace(/\0+/g, REDACTED);
}

export function redactRepeats({ words = [], turnWords = [] }: Secrecy, text: string): string {
  if (words.length + turnWords.length === 0) return text;
  const hashes = new Set([...words, ...turnWords]);
  return text
    .replace(WORD, (word) => (hashes.has(hashOf(word)) ? REDACTED : word))
    .replace(UNSPACED_RUN, (run) => redactStretches(run, hashes));
}
