/**
 * Finds hints and long words in one pass over a text. It uses lookup tables, because a pattern with this many
 * alternatives takes longer to compile than a hook's text takes to scan, and then runs at a third of the speed.
 */

/** Every provider's token starts with this many token characters in a row, which is rare in ordinary text. */
const LONG_WORD_CHARS = 16;
const TOKEN_CHARACTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_.~+/-";

export interface Scan {
  /** Where each long run of token characters starts. */
  longWords: number[];
  /** The hints that occur, in order. */
  hits: { hint: string; index: number }[];
}

/** A hash of the last three characters that ignores letter case. */
function rollHash(hash: number, code: number): number {
  return ((hash << 5) ^ (code & 31)) & 32767;
}

/** Compares the last character first, which rules out most places without making a string. */
function hasHintAt(text: string, index: number, hint: string): boolean {
  const differs = (text.charCodeAt(index + hint.length - 1) ^ hint.charCodeAt(hint.length - 1)) & 31;
  return !differs && (text.startsWith(hint, index) || text.slice(index, index + hint.length).toLowerCase() === hint);
}

/** Hints must be in lower case, with at least three characters. They are found in either case. */
export function createScanner(hints: string[]): (text: string) => Scan {
  const inToken = new Uint8Array(128);
  for (let at = 0; at < TOKEN_CHARACTERS.length; at++) inToken[TOKEN_CHARACTERS.charCodeAt(at)] = 1;
  const groupByHash = new Uint8Array(32768);
  const groups: string[][] = [[]];
  for (const hint of hints) {
    const hash = rollHash(rollHash(rollHash(0, hint.charCodeAt(0)), hint.charCodeAt(1)), hint.charCodeAt(2));
    groupByHash[hash] ||= groups.push([]) - 1;
    groups[groupByHash[hash] as number]?.push(hint);
  }

  return (text) => {
    const found: Scan = { longWords: [], hits: [] };
    const length = text.length;
    let hash = 0;
    let run = 0;
    for (let at = 0; at < length; at++) {
      const code = text.charCodeAt(at);
      // `rollHash`, written out because a call is slow until the engine has warmed up.
      hash = ((hash << 5) ^ (code & 31)) & 32767;
      // Counts token characters in a row. The mask is all ones or zero, which avoids a branch.
      run = code < 128 ? (run + 1) & -(inToken[code] as number) : 0;
      if (run === LONG_WORD_CHARS) found.longWords.push(at + 1 - run);
      if (groupByHash[hash] === 0) continue;
      for (const hint of groups[groupByHash[hash] as number] as string[])
        if (hasHintAt(text, at - 2, hint)) found.hits.push({ hint, index: at - 2 });
    }
    return found;
  };
}
