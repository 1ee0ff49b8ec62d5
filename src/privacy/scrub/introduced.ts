/** A long random word that a few plain words tie to a secret's name: "here is the key …", "Unseal Key 1: …". */
import { matchAt, type Span } from "./spans.ts";

const REACH_CHARS = 60;
const NAMED =
  /(?<![\w-]|(?:public|pub|host|cache|primary|idempotency|ssh|page|next) )(?:token|key|secret|password)(?: [a-z]{1,12}| \d\d?){0,5}[:,]?\s{1,20}["'`]?$/i;

/** Hashes and ids have one letter case, and names and paths change between cases and digits far less often. */
function isGenerated(word: string): boolean {
  const changes = word.match(/[a-z][A-Z\d]|\d[A-Za-z]|[A-Z]\d/g)?.length ?? 0;
  return changes >= word.length / 6 && /[a-z]/.test(word) && /[A-Z]/.test(word) && /\d/.test(word);
}

/** Both lists of positions are in order. */
export function findIntroduced(text: string, names: number[], longWords: number[]): Span[] {
  const spans: Span[] = [];
  let passed = 0;
  for (const start of longWords) {
    while ((names[passed] ?? start) < start) passed++;
    if (start - (names[passed - 1] ?? -Infinity) > REACH_CHARS) continue;
    const word = matchAt(/[\w+/-]{24,400}={0,2}(?![\w+/-])/y, text, start)?.[0];
    if (word && isGenerated(word) && NAMED.test(text.slice(Math.max(0, start - 2 * REACH_CHARS), start)))
      spans.push([start, start + word.length]);
  }
  return spans;
}
