/** The earlier rules, decisions and claims that the user takes back or overrules in a turn. */

import type { Observation } from "../../core/memory.ts";
import { correctionIn } from "./instructions.ts";
import type { Open, OpenOf } from "./open.ts";
import { ONE_OFF } from "./rules.ts";
import type { Scene } from "./scene.ts";
import { bare, isChatter, isHedged, isQuestion, unquoted } from "./sentence.ts";
import { contradicts, factIn, REPLACING, stanceOf } from "./stance.ts";
import { contentWords, overlap } from "./words.ts";

const WITHDRAWAL =
  /^(?:(?:you can )?(?:forget|ignore|disregard|scratch|drop|never ?mind) (?:about )?(?:what i (?:said|told you)(?: earlier| before)? (?:about|on) (.+)|(?:the|my|that) (?:\w+ )?(?:rule|instruction|note|decision) (?:about|on|to|against) (.+)|(?:the|my) (.+) (?:rule|instruction))|(?:you|we) (?:no longer (?:need|have) to (.+)|(?:don['’]?t|do not) (?:need|have) to (.+) any ?more)|the (?:rule about (.+)|(.+) rule) no longer applies)/i;
const PERMISSION =
  /^(?:(?:you (?:can|may)|(?:it['’]?s|it is) (?:ok(?:ay)?|fine) to|feel free to) (?:now (.+)|(.+) (?:again|from now on))|(.+) (?:is|are) (?:(?:allowed|ok(?:ay)?|fine) (?:again|now)|now allowed))\W*$/i;
const REJECTION =
  /^(?:wrong|incorrect|not true)\W*$|\b(?:(?:that|this)(?:['’]?s| is| was) (?:just |simply |all )?(?:wrong|incorrect|false|not (?:it|the|true|right|correct))|you(?:['’]re| are) wrong|(?:did not|didn['’]?t) (?:help|fix|work)|same (?:error|problem|issue)|wrong diagnosis)\b/i;

const OWN_ERROR =
  /\bI (?:was (?:wrong|mistaken)|misdiagnosed)\b|\bmy (?:earlier|previous|first|last) (?:diagnosis|answer|explanation|guess|theory) was (?:wrong|incorrect)/i;
const OTHER_CAUSE = /\bthe (?:real|actual) (?:root )?(?:cause|culprit|problem|issue) (?:is|was)\b/i;
const FOREIGN_INSTEAD =
  / (?:(?:an)?statt|anstelle von|e[nm] (?:lugar|vez) de|au lieu de|invece di|in plaats van|вместо) /i;

/** Whether the prompt opens by saying that the last reply was wrong. */
export function rejectsReply({ speech }: Scene): boolean {
  return speech.own
    .slice(0, 2)
    .some(({ text }) => REJECTION.test(unquoted(bare(text))) && !/\b(?:if|whether)\b/i.test(text));
}

/** Whether the agent takes back its last diagnosis: outright, or with another cause after the user said "still". */
export function retractsReply({ speech, closing }: Scene): boolean {
  const persists = speech.own.some(({ text }) => /\bstill\b/i.test(text));
  return closing.slice(0, 4).some(({ text }) => OWN_ERROR.test(text) || (persists && OTHER_CAUSE.test(text)));
}

function withdrawnBy(sentence: string, held: () => Open[]): Open[] {
  const text = bare(sentence);
  if (isQuestion(text) || ONE_OFF.test(text)) return [];
  const named = (form: RegExp): string =>
    form
      .exec(text)
      ?.slice(1)
      .find(Boolean)
      ?.replace(/[,;].*| [—–-] .*/, "") ?? "";
  const [topic, allowed, correction] = [named(WITHDRAWAL), named(PERMISSION), correctionIn(sentence)];
  if (topic) return held().filter(({ title, subject }) => overlap(`${title} ${subject}`, topic) === 1);
  if (allowed) return held().filter(({ title }) => contradicts(stanceOf(allowed), { ...stanceOf(title), wants: [] }));
  const thing = correction && factIn(correction)?.subject;
  if (!thing) return [];
  // "The port" is the staging port, if no other was named.
  const meant = held().filter(({ subject }) => overlap(subject, thing) === 1);
  return meant.length === 1 ? meant : [];
}

function overruledBy(statements: string[], held: () => Open[]): Open[] {
  const stances = statements.filter((text) => !ONE_OFF.test(text)).map(stanceOf);
  if (stances.length === 0) return [];
  // In a language whose grammar is not read, "B instead of A" with no scope after it overrules the rule that chose A.
  const rejected = statements.map((text) => contentWords(text.split(FOREIGN_INSTEAD)[1] ?? "").join(" "));
  return held().filter(({ title }) => {
    const [older, chosen] = [stanceOf(title), contentWords(title.split(FOREIGN_INSTEAD)[0] ?? "")];
    return (
      stances.some((newer) => contradicts(newer, older)) ||
      rejected.some((word) => word.length > 2 && chosen.includes(word))
    );
  });
}

/** `stated` holds the rules and decisions of this turn. The agent's word overrules a decision, but never a rule. */
export function retired({ speech, closing }: Scene, stated: Observation[], openOf: OpenOf): string[] {
  const held = (): Open[] => ["rule", "fact", "decision"].flatMap(openOf);
  const titlesBy = (who: string): string[] =>
    stated.flatMap(({ title, provenance }) => (provenance === who ? title : []));
  const replaced = closing
    .map(({ text }) => bare(text))
    .filter(
      (text) =>
        REPLACING.exec(text.replace(/^I(?:['’]ve| have)? /, ""))?.index === 0 && !isHedged(text) && !isChatter(text),
    );
  return [
    ...overruledBy(titlesBy("user"), held),
    ...overruledBy(replaced, () => openOf("decision")),
    ...overruledBy(titlesBy("agent"), () => openOf("decision").filter(({ subject }) => subject.endsWith("(agent)"))),
    ...speech.own.flatMap(({ text }) => withdrawnBy(text, held)),
  ].map(({ subject }) => subject);
}
