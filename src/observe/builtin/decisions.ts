/** Choices that were made, by the user or the agent, with their reasons. */

import type { Observation, Provenance } from "../../core/memory.ts";
import { observation } from "./observation.ts";
import { plain, type Sentence } from "./prose.ts";
import { isBareAssent } from "./request.ts";
import { answersOf, type Scene } from "./scene.ts";
import {
  bare,
  finished,
  fit,
  isChatter,
  isHedged,
  isQuestion,
  joinWithin,
  standalone,
  TITLE_CHARS,
  unquoted,
} from "./sentence.ts";
import { hasSubstance, topicOf } from "./words.ts";

const MAX_DECISIONS = 3;

const SETTLED =
  /\b(?:we|i)(?:['’]ve| have)? (?:\w+ly )?(?:decided|chose|chosen|picked|opted|settled on|agreed (?:on|to)|went with)\b|^(?:(?:design |final |the )?decision(?::| is)|(?:decided|chose|opted|went with|going with)\b)|\bwe(?:['’]re| are) (?:going|sticking) with\b|decidimos|avons décidé|haben uns für|мы решили|我们决定|に決めました|ことにしました|기로 (?:했|결정)/i;
const USER_CHOICE =
  /\b(?:let['’]?s|we(?:['’]ll| will| should)) (?:just )?(?:go with|stick (?:to|with)|use|switch to|standardi[sz]e on)\b|\bwe(?:['’]ve| have|['’]re| are)? (?:switch|mov|migrat|renam)(?:ed|ing) .{0,60}\b(?:to|from)\b|^go with\b|^(?:use|switch to) (?!an? |the )\S+ (?:for [\w ]{1,30})?(?:instead of|rather than) \S+(?: for [\w .]{1,30})?$|^(?:let['’]?s )?(?:(?:switch|migrate) from \S+ to|(?:drop|ditch) \S+ and (?:switch|move) to) \S+|^(?:don['’]?t|do not) use .{1,80}[;—] |\bchange (?:of|in) plans?\b|\bi changed my mind\b|\bmust (?:never|always)\b|\bwe (?:should|must)(?: not|n['’]t)\b(?! (?:be \w+ing|have|get|see))/i;
const USER_PREFERENCE = /^(?:use|keep|we use|we(?:['’]re| are) using|i want|i['’]d (?:rather|prefer)|don['’]?t use)\b/i;
const AGENT_CHOICE =
  /^(?:i(?:['’]ve| have)? )?(?:\w+ly )?(?:used|kept|left|skipped|avoided|switched|dropped|replaced|migrated|did not|didn['’]t)\b|^(?:i['’]ll|we['’]ll) (?:use|go with)\b|^using\b/i;
const REASON =
  /\b(?:because|since|so that|to avoid|to keep|to prevent|due to|otherwise|as it|deliberately|intentionally|on purpose)\b|porque|parce que|\bweil\b|потому что|因为/i;
const RECOMMENDATION = /^(?:i(?:['’]d| would)? (?:recommend|suggest|go with)|(?:my )?recommendation(?: is|:)) (.+)/i;
/** "Option B" means nothing without the list that it was picked from. */
const POINTS_BACK =
  /\b(?:with|to|use|on) (?:option \w|#?\d|the (?:first|second|third|last) (?:one|option))\b\W?(?: please\W?)?$/i;
const EXPLAINS = /^(?:because|(?:the )?reason|why:|that way|this (?:way|avoids|keeps|lets)|it |we need)/i;

function decision(title: string, event: number, provenance: Provenance, weight: number): Observation {
  const reasoned = REASON.test(title);
  return observation({
    role: "decision",
    type: "decision",
    title,
    narrative: title.length > TITLE_CHARS ? title : "",
    concepts: reasoned ? ["why-it-exists", "trade-off"] : ["trade-off"],
    evidence: [event],
    provenance,
    weight: weight + (reasoned ? 0.1 : 0),
    subject: `decision:${topicOf(title).slice(0, 120)} (${provenance})`,
  });
}

/** `weigh` gives 0 for a sentence that states no choice. */
function stated(sentences: Sentence[], provenance: Provenance, weigh: (text: string) => number): Observation[] {
  return sentences.flatMap((sentence, index) => {
    const weight = isQuestion(sentence.text) ? 0 : weigh(unquoted(bare(sentence.text)));
    const text = weight ? standalone(sentences, index) : "";
    if (!text || !hasSubstance(text, provenance === "user" ? 2 : 3) || POINTS_BACK.test(text)) return [];
    const next = sentences[index + 1];
    const reason =
      next?.line === sentence.line &&
      next.event === sentence.event &&
      EXPLAINS.test(next.text) &&
      !isChatter(next.text);
    return decision(
      reason ? joinWithin([text, finished(next.text)], " ", TITLE_CHARS) : text,
      sentence.event,
      provenance,
      weight,
    );
  });
}

function weighUser(text: string): number {
  if (/\b(?:if|maybe|whether|wonder|not sure|can you|could you)\b/i.test(text) && !SETTLED.test(text.slice(0, 20)))
    return 0;
  if (SETTLED.test(text)) return 0.75;
  return USER_CHOICE.test(text) || (USER_PREFERENCE.test(text) && REASON.test(text)) ? 0.52 : 0;
}

function weighAgent(text: string): number {
  if (SETTLED.test(text)) return isHedged(text.split(REASON)[0] ?? "") ? 0 : 0.56;
  return AGENT_CHOICE.test(text) && REASON.test(text) && !/\b(?:it|that|this|them) because\b/.test(text) ? 0.46 : 0;
}

/** What the agent had recommended, when the user says yes to it. */
function accepted(scene: Scene, previous: Scene): Observation[] {
  if (!scene.prompt || !isBareAssent(scene)) return [];
  const advice = previous.closing.map(({ text }) => RECOMMENDATION.exec(bare(text))?.[1]).find(Boolean) ?? "";
  return hasSubstance(advice, 3) && !advice.endsWith(":")
    ? [decision(`The user agreed to the advice: ${advice}`, scene.prompt.id, "agent", 0.48)]
    : [];
}

export function decisions(scene: Scene, previous: Scene): Observation[] {
  const answered = answersOf(scene).flatMap(({ question, answer, event }) => {
    if (answer.includes("?")) return [];
    const choice = finished(fit(plain(answer).replace(/ \(recommended\)/i, ""), TITLE_CHARS / 2));
    const title = `${fit(plain(question), TITLE_CHARS - choice.length - 17)} The user chose: ${choice}`;
    // A plain yes or no is most often a permission, which is spent once used.
    return decision(title, event, "user", /^(?:yes|no)\b/i.test(answer) ? 0.18 : 0.5);
  });
  return [
    ...stated(scene.speech.own, "user", weighUser).slice(0, MAX_DECISIONS),
    ...answered,
    ...accepted(scene, previous),
    ...stated(scene.told, "agent", weighAgent).slice(-MAX_DECISIONS),
  ];
}
