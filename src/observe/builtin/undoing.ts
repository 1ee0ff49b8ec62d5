/** Work that git took back, which is then neither done nor a remedy. */

import { commitsOf } from "./commits.ts";
import { code } from "./observation.ts";
import type { Run, Scene } from "./scene.ts";
import { direct } from "./sentence.ts";
import { baseName, type Step, typed } from "./shell.ts";

const DISCARDS_ALL = /^git (?:reset --hard|stash(?: push| -u)?$|(?:checkout|restore) (?:HEAD )?(?:-- )?\.$)/;
const DISCARDS_NAMED = /^git (?:checkout (?!-[bB])|restore (?!--staged))/;
const UNDO =
  /^(?:undo|revert|roll ?back|discard) (?:that|this|it|everything|(?:all |the |your |last )+(?:changes?|commit|edits?))\W*$/i;

/** Whether a step throws away the uncommitted changes of a file. */
export function discards({ words }: Step, file: string): boolean {
  const line = words.join(" ");
  return (
    DISCARDS_ALL.test(line) ||
    (DISCARDS_NAMED.test(line) && words.slice(2).some((word) => baseName(word) === baseName(file)))
  );
}

export function passedSteps(runs: Run[]): Step[] {
  return runs.flatMap(({ passed, steps }) => (passed ? steps : []));
}

/** When the user asked to take back the turn before and git did: how to say so, and the subjects of its commits. */
export function undone(scene: Scene, previous: Scene): { text: string; subjects: string[] } | undefined {
  if (!scene.speech.own.some(({ text }) => UNDO.test(direct(text)))) return undefined;
  const step = passedSteps(scene.runs).find(
    (each) =>
      /^git (?:reset|revert)\b/.test(each.words.join(" ")) || previous.files.some((file) => discards(each, file)),
  );
  if (!step) return undefined;
  const subjects = commitsOf(previous)
    .slice(-1)
    .map(({ id }) => `commit:${id}`);
  return { text: `That was undone at the user's request, with ${code(typed(step), 70)}.`, subjects };
}
