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

function stem(word: string): string {
  if (word.length < 4 || /[^a-z]/.test(word)) return word;
  return word.replace(/(?<=...)(?:ing|ed|es|e|(?<!s)s)$/, "").replace(/([^aeiou])\1$/, "$1");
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
