/** The words by which two rules or requests are compared, in any language. */
import { fold, isStopWord, isUnspaced, splitWords, toBigrams } from "../core/terms.ts";
import { oneLine } from "../core/text.ts";

/** Most languages inflect the end of a word, so words are compared by this many first characters. */
const STEM_CHARS = 5;
/** Words that mark a sentence as a rule, and say nothing about its subject. */
const RULE_WORDS = /^(?:always|never|ever|use|using|must|dont|pls|lets|need|want|make|sure|ensure|remember|forward)$/;
const NEGATION = /\b(?:never|don['’]?t|do not)\b/g;
const FILLER = /\b(?:always|use|please|the|from now on|going forward)\b/g;

/** The words that carry a text's meaning, in order. Scripts without spaces give pairs of characters. */
export function keyWords(text: string): string[] {
  return splitWords(text).flatMap((typed) => {
    const word = fold(typed);
    if (isUnspaced(word)) return toBigrams(word);
    if (isStopWord(word) || RULE_WORDS.test(word)) return [];
    return word
      .replace(/(?<=[a-z]{3})(?:ing|ed|es|e|s)$/, "")
      .replace(/([a-z])\1$/, "$1")
      .slice(0, STEM_CHARS);
  });
}

/** The share of `part`'s key words that `text` has too. */
export function measureOverlap(text: string, part: string): number {
  const wanted = new Set(keyWords(part));
  return wanted.intersection(new Set(keyWords(text))).size / (wanted.size || 1);
}

/** Two rules with the same key are merged, so it ignores only case, punctuation and filler words. */
export function ruleKey(text: string): string {
  const words = text.normalize("NFKC").toLowerCase().replace(NEGATION, "not").replace(FILLER, " ");
  return oneLine(words.replace(/[.,;:!?。]+(?=\s|$)|[`*"“”]|^\s*[-•] /g, " "));
}

/** Words that turn up in most sessions, and so do not tell what a text is about. */
const ROUTINE = new Set(
  keyWords(`commit push pull request pr merge branch create update change add run check test fix review plan implement
  issue close comment read see go ahead next current new ready done work nice good thanks sure think continue ask answer`),
);

/** The key words that say what a text is about. "Commit and push, thanks" has none. */
export function subjectWords(text: string): Set<string> {
  return new Set(keyWords(text)).difference(ROUTINE);
}
