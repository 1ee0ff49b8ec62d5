/** The user's standing instructions and corrections. */

import type { Observation } from "../../core/memory.ts";
import { observation } from "./observation.ts";
import { type Sentence, sentencesOf } from "./prose.ts";
import { isOrder } from "./request.ts";
import { forceOf, ONE_OFF } from "./rules.ts";
import { answersOf, type Scene } from "./scene.ts";
import { bare, direct, finished, fit, isQuestion, TITLE_CHARS } from "./sentence.ts";
import { factIn, subjectOf } from "./stance.ts";
import { hasSubstance, topicOf } from "./words.ts";

const MAX_CONSTRAINTS = 2;
/** Among more sentences of other kinds than this, a plain order is a step of some procedure. */
const MAX_OTHER_SENTENCES = 5;
const CORRECTION =
  /^(?:(?:no|nope|wait|sorry)\W+)*(?:actually|correction|(?:no|sorry)(?=,))\b|, not \S+$|\b(?:is|are) (?:actually|now) /i;
/** Tools whose names are common words. */
const NAMES_TOOL = /\buse (?:make|just|let|go)\b(?=\W*$| instead)/i;
const CURSE = /\b(?:omf?g|wtf|ffs|fuck(?:ing|in)|damn),? /gi;

/** "Actually the port is 8080", as the fact alone. */
export function correctionIn(text: string): string {
  const fact = bare(text)
    .replace(/^(?:actually|correction:|sorry,) /i, "")
    .replace(/^it(?:['’]s| is)(?: on)? (port|version|branch) /i, "the $1 is ");
  if (!CORRECTION.test(text) || ONE_OFF.test(text) || isQuestion(text)) return "";
  return factIn(fact)?.isSetting || /^we use [\w.+-]+\W?$/i.test(fact) ? fact : "";
}

/** The rule, with the sentence before it when it says only "never do that", and with a reason that follows it. */
function wording(sentences: Sentence[], index: number): string {
  const [before, sentence, after] = [sentences[index - 1], sentences[index], sentences[index + 1]];
  const rule = finished(direct(sentence?.text ?? "").replace(/^remember(?: that| this:|[:,]) /i, ""));
  if ((!hasSubstance(rule, 1) && !NAMES_TOOL.test(rule)) || /\b(?:do|does|doing|like) (?:that|this|it)\b/i.test(rule)) {
    return before && hasSubstance(before.text, 2) ? `${finished(bare(before.text))} ${rule}` : "";
  }
  const explains =
    after &&
    after.line === sentence?.line &&
    /^(?:it|they|because|otherwise|except|unless|but not|that|use .* instead\W*$)\b/i.test(after.text) &&
    !isQuestion(after.text);
  return explains && rule.length + after.text.length < TITLE_CHARS ? `${rule} ${finished(after.text)}` : rule;
}

function said(role: "rule" | "decision", title: string, event: number, subject: string): Observation {
  const weight = role === "rule" ? 0.95 : 0.5;
  return observation({
    role,
    type: "decision",
    title,
    concepts: ["pattern"],
    evidence: [event],
    provenance: "user",
    weight,
    subject,
  });
}

/** Rules, and as `constraints` the plain orders that came with a task or answered a question, and may end with it. */
export function instructions(scene: Scene, previous: Scene): { rules: Observation[]; constraints: Observation[] } {
  const answers = answersOf(scene).flatMap(({ answer, event }) => sentencesOf(answer, event));
  const sentences = [...scene.speech.own, ...answers].map((each) => ({ ...each, text: each.text.replace(CURSE, "") }));
  const forces = sentences.map(forceOf);
  const others = sentences.filter((_, index) => !forces[index]);
  const task = others.find(({ text }) => isOrder(text))?.text;
  const [rules, constraints]: [Observation[], Observation[]] = [[], []];
  for (const [index, { text, event }] of sentences.entries()) {
    const correction = correctionIn(text);
    const title = correction ? finished(correction) : forces[index] && wording(sentences, index);
    if (!title) continue;
    if (forces[index] === "plain") {
      if (others.length > MAX_OTHER_SENTENCES) continue;
      // "B instead of A" is a choice, and so is an answer.
      if (event !== scene.prompt?.id || /^use \S+ (?:instead of|rather than) \S+$/i.test(title)) continue;
      const question = /^use\b/i.test(title) && previous.closing.slice(-2).findLast((each) => isQuestion(each.text));
      const occasion = task ?? (question ? question.text : "");
      if (occasion) {
        const bound = `${title} (said of: ${fit(finished(direct(occasion)), 90)})`;
        constraints.push(said("decision", bound, event, `decision:${topicOf(bound)}`));
        continue;
      }
    }
    rules.push(said("rule", title, event, subjectOf(correction || (hasSubstance(text, 1) ? direct(text) : title))));
  }
  return { rules, constraints: constraints.slice(0, MAX_CONSTRAINTS) };
}
