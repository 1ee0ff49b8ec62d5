/** What was learned: the cause of a fault, what was ruled out, warnings, and facts that the user gave. */

import type { Observation } from "../../core/memory.ts";
import { observation } from "./observation.ts";
import type { Sentence } from "./prose.ts";
import { isOrder } from "./request.ts";
import type { Scene } from "./scene.ts";
import {
  bare,
  finished,
  isChatter,
  isConcrete,
  isDangling,
  isHedged,
  joinWithin,
  standalone,
  TITLE_CHARS,
  unquoted,
} from "./sentence.ts";
import { factIn } from "./stance.ts";
import { hasSubstance, overlap, topicOf } from "./words.ts";

const CAUSE =
  /\b(?:the (?:real |actual |underlying |main |core )?(?:issue|problem|bug|cause|culprit|reason)(?: here)? (?:is|was)\b|root cause(?: is| was|:(?! why))|^root cause \(|(?:is|was|were|are) (?:\w+ly |indeed )?caused by|\b(?:error|failure|crash|bug|leak|hang|[45]\d\d)s? (?:came|comes|stem(?:s|med)) from|turn(?:s|ed) out\b|(?:fail(?:s|ed|ing)|br(?:oke|eaks)|crash(?:es|ed)|h[au]ngs?|happen(?:s|ed)|flaky|slow) (?:\w+ ){0,3}because|found the (?:\w+ ){0,2}(?:bug|issue|problem|cause|hang|leak|gap|culprit)[^.:]{0,30}(?::| —) \S)|^(?:found it ?[—:-]|(?:cause|problem|bug):) \S|根本原因|原因[是は]|la causa (?:es|era)|die ursache (?:ist|war)/i;
/** With nothing before it, "it" is what the user asked about. */
const BECAUSE = /^(?:it|this) (?:was )?\w+ because (.+)/i;
const CAUSE_HEADING = /^(?:the )?(?:root cause(?: analysis)?|cause|problem|bug|diagnosis|what (?:was|went) wrong)$/i;
const DEAD_END =
  /\b(?:red herring|dead end|ruled out|(?:did not|didn['’]t) (?:help|fix)|tried (?!to ).{1,120} (?:but|did not|didn['’]t)|made no difference|(?:is|was)(?: not|n['’]t) the (?:cause|problem|issue|culprit))\b/i;
const RETRACTION =
  /\bwas wrong\b|\b(?:works|is) fine\b|\bmy (?:mistake|earlier \w+ was)\b|\bscratch that\b|^actually\b|^wait\b/i;
const WARNING =
  /^(?:(?:one |an? )?(?:important |small |quick )?(?:note|caveat|gotcha|warning|catch|limitation)|important|heads[- ]up|be aware)(?::| —| that) +/i;
const PROJECT_FACT =
  /^(?:fyi\b|note(?: that|:)|we (?:use|deploy|host) |our (?:[\w-]+ ){1,3}(?:is|are|runs?|lives?|uses?) (?:at|on|in|under|called|named)\b)/i;

function finding(title: string, sentence: Sentence, concept: string, weight: number): Observation {
  return observation({
    role: "finding",
    type: "discovery",
    title,
    narrative: title.length > TITLE_CHARS ? title : "",
    concepts: [concept],
    evidence: [sentence.event],
    provenance: "agent",
    weight,
    subject: `finding:${topicOf(title).slice(0, 120)}`,
  });
}

function isAsserted({ text }: Sentence): boolean {
  return !text.startsWith("(") && !isChatter(text) && !isHedged(unquoted(text));
}

/** The sentence at `index` as a statement of cause, or "" if it is none. */
function causeAt(told: Sentence[], index: number): string {
  const sentence = told[index];
  if (!sentence) return "";
  const headed =
    CAUSE_HEADING.test(sentence.under) &&
    sentence.depth === 0 &&
    told.find(({ under }) => under === sentence.under) === sentence;
  if (!(headed || CAUSE.test(sentence.text)) || !isAsserted(sentence) || DEAD_END.test(sentence.text)) return "";
  const because = BECAUSE.exec(sentence.text)?.[1];
  const text = (standalone(told, index) || (because ? `Cause: ${because}` : "")).replace(
    /^(?:(?:now )?i (?:can )?see[ ,:-]+(?:that )?|now )?(?:the (?:real |actual )?(?:issue|problem) (?:is|was)(?: that|:|(?= `))|(?:i )?found the [\w ]{1,40}(?::| —)) /i,
    "Cause: ",
  );
  if (isDangling(text.replace(/^Cause: /, "")) && !isConcrete(text)) return "";
  const next = told[index + 1];
  const more =
    next?.line === sentence.line &&
    next.event === sentence.event &&
    isAsserted(next) &&
    !next.text.endsWith(":") &&
    text.length < TITLE_CHARS / 2;
  const whole = more ? joinWithin([text, finished(next.text)], " ", TITLE_CHARS) : text;
  return hasSubstance(text, 3) && hasSubstance(whole, 4)
    ? `${headed && !/^cause: /i.test(text) && !CAUSE.test(text) ? "Cause: " : ""}${whole}`
    : "";
}

/** A cause that names code outlasts one that lay in the user's set-up of that day. */
function weighCause(title: string): number {
  if (/\b(?:your?|the user['’]s)\b/i.test(title)) return isConcrete(title) ? 0.36 : 0.28;
  return isConcrete(title) ? 0.68 : 0.52;
}

/** The last cause that the agent stated and did not take back. Earlier ones were guesses or steps on the way. */
function conclusion({ told, closing, events }: Scene): Observation[] {
  const inClosing = closing.findIndex((_, index) => causeAt(closing, index));
  const index =
    inClosing >= 0
      ? told.indexOf(closing[inClosing] as Sentence)
      : told.findLastIndex(({ event }, at) => event !== closing[0]?.event && causeAt(told, at));
  const sentence = told[index];
  if (!sentence) return [];
  const title = causeAt(told, index);
  if (inClosing >= 0) return [finding(title, sentence, "problem-solution", weighCause(title))];
  if (told.slice(index + 1).some(({ text }) => RETRACTION.test(text) || DEAD_END.test(text))) return [];
  const at = events.findIndex(({ id }) => id === sentence.event);
  // After the agent's own edits, a cause is most often that of its own slip.
  const slip = events.slice(0, at).some(({ call }) => call?.action === "edit");
  const borneOut =
    events.slice(at).some(({ call }) => call?.action === "edit") ||
    closing.some(({ text }) => overlap(text, title) > 0.4);
  if (!borneOut && closing.length > 0) return [];
  return [finding(title, sentence, "problem-solution", slip || closing.length === 0 ? 0.25 : 0.52)];
}

function deadEnds({ told }: Scene): Observation[] {
  return told.flatMap((sentence, index) => {
    const text = DEAD_END.test(sentence.text) && isAsserted(sentence) ? standalone(told, index) : "";
    return text && hasSubstance(text, 4) ? finding(`Dead end: ${text}`, sentence, "gotcha", 0.42) : [];
  });
}

function warnings({ closing }: Scene): Observation[] {
  return closing.flatMap((sentence) => {
    const text = bare(sentence.text).replace(WARNING, "");
    const holds =
      text !== bare(sentence.text) &&
      isAsserted({ ...sentence, text }) &&
      !isDangling(text) &&
      !/\bmay\b|:$/.test(text) &&
      hasSubstance(text, 5);
    return holds ? finding(finished(text), sentence, "gotcha", 0.4) : [];
  });
}

/** Facts about the project that the user volunteers. */
function stated({ speech }: Scene): Observation[] {
  return speech.own.flatMap((sentence) => {
    const text = bare(sentence.text).replace(/^(?:note(?: that|:)|actually|fyi) /i, "");
    const fact = factIn(text);
    const volunteered = PROJECT_FACT.test(sentence.text) || (fact && /^(?:actually|our)\b/i.test(sentence.text));
    if (!(volunteered || fact?.isSetting) || !isAsserted(sentence) || isOrder(text)) return [];
    if (isDangling(text) || text.endsWith(":") || !hasSubstance(text, fact ? 2 : 3)) return [];
    const made = finding(finished(text), sentence, "how-it-works", 0.6);
    return { ...made, provenance: "user", subject: fact?.subject ?? made.subject };
  });
}

export function findings(scene: Scene): Observation[] {
  return [
    ...stated(scene).slice(0, 3),
    ...conclusion(scene),
    ...deadEnds(scene).slice(-1),
    ...warnings(scene).slice(0, 2),
  ];
}
