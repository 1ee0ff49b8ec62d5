/** What a text is about, as a set of stems, so that two wordings of one thing compare equal. */

const STOP_WORDS = new Set(
  `a about again all also always am an and anything are as at be been being but by can codebase could did do does
  doing don done dont ever every everything for forward from future going had has have here how i if in instead into is
  it its just let lets ll longer make me more must my need needs never no not now of ok okay on only onto or our over
  please prefer project rather re really remember repo repository should so some still stop sure than that the their them
  then there these they thing this those to up us use used uses using ve very want was we were what when whenever where
  which why will with would yeah yes yet you your`.split(/\s+/),
);

/** A run of letters and digits of any script, with the marks that join the parts of a name; or one CJK character. */
const WORD = /[\u3040-\u9fff]|[\w\u00c0-\u1fff\uac00-\ud7af]+(?:[-./][\w]+|\+\+|#)*/g;

const ENDINGS = ["ing", "ed", "es", "e", "s"];

function stem(word: string): string {
  if (word.length < 4 || /[^a-z]/.test(word)) return word;
  const cut = ENDINGS.find(
    (ending) => word.length >= ending.length + 3 && word.endsWith(ending) && !word.endsWith("ss"),
  );
  const root = cut ? word.slice(0, -cut.length) : word;
  const last = root.charAt(root.length - 1);
  return last === root.charAt(root.length - 2) && !"aeiou".includes(last) ? root.slice(0, -1) : root;
}

function carriesMeaning(word: string): boolean {
  return !STOP_WORDS.has(word) && (word.length > 1 || word < "a" || word > "z");
}

/** The words that carry meaning, in lower case and in order. */
export function contentWords(text: string): string[] {
  return (text.toLowerCase().match(WORD) ?? []).filter(carriesMeaning);
}

/** Whether at least that many words carry meaning. */
export function hasSubstance(text: string, words: number): boolean {
  let found = 0;
  WORD.lastIndex = 0;
  for (let match = WORD.exec(text); match; match = WORD.exec(text)) {
    if (carriesMeaning(match[0].toLowerCase()) && ++found >= words) return true;
  }
  return false;
}

export function stemsOf(text: string): Set<string> {
  return new Set(contentWords(text).map(stem));
}

/** The same for texts that differ only in word order, inflection and filler. */
export function topicOf(text: string): string {
  return [...stemsOf(text)].sort().join(" ");
}

/** The share of the words of `part` that `text` has too. */
export function overlap(text: string, part: string): number {
  const wanted = stemsOf(part);
  return wanted.intersection(stemsOf(text)).size / (wanted.size || 1);
}

/** Whether `text` says most of what `part` says. */
export function covers(text: string, part: string): boolean {
  return overlap(text, part) >= 0.7;
}
