/** What a turn was asked to do, in the user's words where those say it. */

import { clip } from "../../core/text.ts";
import { errorLines } from "./failure.ts";
import type { Sentence } from "./prose.ts";
import type { Scene } from "./scene.ts";
import { bare, finished, hasSubstance, isQuestion, joinWithin, statement } from "./sentence.ts";

export const PART_CHARS = 300;

const ASSENT =
  /^(?:y|yes|yeah|yep|yup|sure|ok|okay|alright|please|do (?:it|that|this)|go (?:ahead|on|for it)|sounds good|lgtm|proceed|continue|resume|let['’]?s do (?:it|this|that)|sí|oui|ja|да)\b|^(?:好|可以|继续|はい|네)/i;
const PLEASANTRY =
  /\b(?:thanks?|thank you|thx|great|good|nice|cool|perfect|wow|looks?|works?|hello|hi|hey|yo|bye|yep|yup|go|ahead|continue|resume|proceed|sounds|lgtm|alright|both)\b/gi;
const POLITE = /^(?:(?:can|could|would) you (?:please )?|i(?:['’]d| would) like (?:you )?to |i (?:want|need) you to )/i;
const PROPOSAL =
  /^(?:(?:do you )?want me to|would you like me to|should i|shall i|if you(?: want|['’]d like),? i can(?: also)?|ready to) (.+?)[.?]?$/i;

/** What the agent offered to do next. */
export function offerIn(closing: Sentence[]): string {
  return (
    closing
      .slice(-3)
      .map(({ text }) => PROPOSAL.exec(bare(text))?.[1])
      .find(Boolean) ?? ""
  );
}

function typedRequest({ speech: { own, pasted }, prompt }: Scene): string {
  const parts = (sentences: Sentence[]): string[] =>
    sentences.slice(0, 8).flatMap(({ text, depth }, index) => {
      const whole = depth > 0 && sentences[0]?.depth === 0 ? "" : statement(sentences, index) || bare(text);
      if (!hasSubstance(whole.replace(PLEASANTRY, ""), 1)) return [];
      return POLITE.test(whole) ? finished(whole.replace(POLITE, "").replace(/\?$/, "")) : whole;
    });
  const said = parts(own);
  if (hasSubstance(said.join(" "), 4) || !prompt) return joinWithin(said, " ", PART_CHARS);
  const heading = /^#{1,3} (.{8,150})/m.exec(prompt.text)?.[1];
  const error = prompt.text.includes("\n") || own.length === 0 ? errorLines(prompt.text)[0] : undefined;
  const about = heading ? [finished(heading)] : error ? [`Reported: ${clip(error, 160)}`] : parts(pasted).slice(0, 2);
  return joinWithin([...said, ...about], " ", PART_CHARS);
}

/** A bare "yes, do it" means what the agent had offered, or else what the user had asked before. */
export function requestOf(scene: Scene, previous: Scene): string {
  const request = typedRequest(scene);
  if (hasSubstance(request, 3) || (isQuestion(request) && hasSubstance(request, 1))) return request;
  const worked = scene.events.some(({ call }) => call);
  const assents = ASSENT.test(scene.prompt?.text.trimStart() ?? "");
  if (!worked || (hasSubstance(request, 2) && !assents)) return request;
  const offer = assents && !request ? offerIn(previous.closing) : "";
  if (hasSubstance(offer, 3)) return finished(offer);
  const before = typedRequest(previous);
  return request && before ? joinWithin([request, `Before that: ${before}`], " ", PART_CHARS) : request || before;
}
