/** Words as search sees them. The index, the query and the embedding model all split text here. */

/** Scripts that put no spaces between words, or join endings to them: Thai, kana, Han and Hangul. */
export const UNSPACED =
  "\\u0e01-\\u0e4e\\u3041-\\u30fa\\u30fc-\\u30ff\\u3400-\\u9fff\\uac00-\\ud7a3\\u{20000}-\\u{2ffff}";
const HAS_UNSPACED = new RegExp(`[${UNSPACED}]`, "u");
const SCRIPT_RUNS = new RegExp(`[${UNSPACED}]+|[^${UNSPACED}]+`, "gu");
const NOT_ASCII = /[^\0-~]/;

const STOP_WORDS = new Set(
  `a about after again all also am an and any are aren as at be because been before being both but by can could couldn d
  did didn do does doesn doing don during each for from had has have having he her here hers him his how i if in into is
  isn it its just let ll m me more most much my no nor not now of off ok okay on once one only or other our out over please
  re s same she should so some such t than that the their them then there these they this those through to too up us ve very
  was wasn we were what when where whether which while who whom whose why will with won would yes you your`.split(
    /\s+/,
  ),
);

/** Whether an English word, in lower case, says nothing about a text's subject. */
export function isStopWord(word: string): boolean {
  return STOP_WORDS.has(word);
}

export function isUnspaced(word: string): boolean {
  return HAS_UNSPACED.test(word);
}

/** Runs of letters and digits, as they are spelled. A change of script ends a word. */
export function splitWords(text: string): string[] {
  // Compiling Unicode classes costs a cold process more than the rest of reading a query.
  if (!NOT_ASCII.test(text)) return text.match(/[A-Za-z0-9]+/g) ?? [];
  const words = text.normalize("NFKC").match(/[\p{L}\p{N}](?:(?!\ufe0f)[\p{L}\p{N}\p{Mn}\p{Mc}])*/gu) ?? [];
  return isUnspaced(words.join("")) ? words.flatMap((word) => word.match(SCRIPT_RUNS) ?? []) : words;
}

/** In lower case, without Latin or Greek accents, and with `ё` as `е` and `ß` as `ss`. */
export function fold(word: string): string {
  const lower = word.toLowerCase();
  if (!NOT_ASCII.test(lower) || !/[\xc0-\u0451\u1e00-\u1fff]/.test(lower)) return lower;
  const plain = lower.normalize("NFD").replace(/(?<=[a-zα-ωе])[\u0300-\u036f]+/g, "");
  return plain.normalize().replaceAll("ß", "ss").replaceAll("ς", "σ");
}

const isLower = (code: number): boolean => code >= 97 && code <= 122;
const isCapital = (code: number): boolean => code >= 65 && code <= 90;

/** Whether a character is an ASCII letter in lower case, or a digit. */
export function isPlain(code: number): boolean {
  return isLower(code) || (code >= 48 && code <= 57);
}

/** Whether a new part of a camelCase identifier starts at `at`. */
export function startsCamelPart(text: string, at: number): boolean {
  if (!isCapital(text.charCodeAt(at))) return false;
  const before = text.charCodeAt(at - 1);
  return isPlain(before) || (isCapital(before) && isLower(text.charCodeAt(at + 1)) && isLower(text.charCodeAt(at + 2)));
}

/** `parseHTTPHeader` gives `parse`, `HTTP` and `Header`. A word that is not camelCase stays whole. */
export function splitIdentifier(word: string): string[] {
  const parts: string[] = [];
  for (let from = 0, at = 1; at <= word.length; at++) {
    if (at < word.length && !startsCamelPart(word, at)) continue;
    parts.push(word.slice(from, at));
    from = at;
  }
  return parts;
}

/** The camelCase words. All stored text comes through here, and a loop is several times faster than a regex. */
function findIdentifiers(text: string): Set<string> {
  const inWord = (at: number): boolean => isPlain(text.charCodeAt(at)) || isCapital(text.charCodeAt(at));
  const identifiers = new Set<string>();
  for (let at = 1; at < text.length; at++) {
    if (!isCapital(text.charCodeAt(at)) || !startsCamelPart(text, at)) continue;
    let from = at;
    while (inWord(from - 1)) from--;
    while (inWord(at)) at++;
    identifiers.add(text.slice(from, at));
  }
  return identifiers;
}

/** Overlapping pairs of characters, which find a word of any length in text that has no spaces. */
export function toBigrams(run: string): string[] {
  const characters = [...run];
  return characters.slice(1).map((character, index) => characters[index] + character);
}

/** Names such as C# and C++, whose symbols the tokenizer would drop. */
export const SYMBOL_NAME = /\b(?:[cf]#|[cg]\+\+)/gi;

/** `C#` is indexed as `csharp`. */
export const spellOut = (name: string): string => name.toLowerCase().replace("#", "sharp").replace("++", "plusplus");

/** Normalised forms that the index's tokenizer would not make by itself: `csharp` for `C#`, `strasse` for `Straße`. */
export function listAlternateSpellings(text: string): string[] {
  const unfolded = /[ßẞёЁ\u0370-\u03ff\u1f00-\u1fff]/;
  const names = text.includes("#") || text.includes("++") ? (text.match(SYMBOL_NAME) ?? []) : [];
  const words = unfolded.test(text) ? splitWords(text).filter((word) => unfolded.test(word)) : [];
  return [...names.map(spellOut), ...words.map(fold)];
}

/** Search words that the tokenizer would not find in the text itself. They are stored beside it and indexed. */
export function extraTerms(text: string): string {
  const terms = [...findIdentifiers(text)].filter((word) => word.length <= 60).flatMap(splitIdentifier);
  // A run's last character starts no pair, so it is added alone. A prefix query can then find any single character.
  if (/[\u0e01-\u0e4e\u1100-\u11ff\u3041-\ud7a3\ud840-\ud87f\uff10-\uffdc]/.test(text))
    for (const word of splitWords(text))
      terms.push(isUnspaced(word) ? [...toBigrams(word), [...word].at(-1)].join(" ") : word);
  return [...new Set([...terms, ...listAlternateSpellings(text)])].join(" ");
}
