import { keyWords } from "./rule-words.ts";

/** Words of every session's routine, which name no subject. */
const ROUTINE = new Set(
  keyWords(`commit push pull request pr merge branch create update change add run check test fix review plan implement
  issue close comment read see go ahead next current new ready done work nice good thanks sure think continue ask answer`),
);

/** The key words that say what a text is about. "Commit and push, thanks" has none. */
export function subjectWords(text: string): Set<string> {
  return new Set(keyWords(text)).difference(ROUTINE);
}
