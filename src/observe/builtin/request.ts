/** What a turn was asked to do, in the user's words where those say it. */

import { clip } from "../../core/text.ts";
import { errorLines } from "./failure.ts";
import { plain, type Sentence } from "./prose.ts";
import type { Scene } from "./scene.ts";
import { bare, direct, finished, joinWithin, statement } from "./sentence.ts";
import { hasSubstance } from "./words.ts";

export const PART_CHARS = 300;

const ASSENT =
  /^(?:y|yes|yeah|yep|yup|sure|ok|okay|alright|please|do (?:it|that|this)|go (?:ahead|on|for it)|sounds good|lgtm|proceed|continue|resume|let['’]?s do (?:it|this|that)|sí|oui|ja|да)\b|^(?:好|可以|继续|はい|네)/i;
const PLEASANTRY =
  /\b(?:thanks?|thank you|thx|great|good|nice|cool|perfect|wow|looks?|works?|hello|hi|hey|yo|bye|yep|yup|go|ahead|continue|resume|proceed|sounds|lgtm|alright|both)\b/gi;
const HOUSEKEEPING =
  /\b(?:commit\w*|push\w*|ship|open|create|make|draft|new|branch|pr|pull request|changes?|tag\w*|proceed|fix|first)\b/gi;
const PROPOSAL =
  /^(?:(?:do you )?want me to|would you like me to|should i|shall i|if you(?: want|['’]d like),? i can(?: also)?|ready to) (.+?)[.?]?$/i;

const ORDER =
  /^(?:let['’]?s |help (?:me )?(?:to )?|go ahead and |(?:i|we) (?:need|want) to |i['’]d like to )?(?:add|write|fix|implement|create|build|make(?! sure)|refactor|update|upgrade|change|remove|delete|rename|move|replace|convert|migrate|port|extract|split|generate|set up|rewrite|draft|optimi[sz]e|speed up|clean up|bump|switch|enable|disable|configure|support|wire|debug|investigate|find|review|translate|summari[sz]e|explain|solve|sort|parse|design|give|show)\b/i;

/** Whether a sentence sets a task. */
export function isOrder(text: string): boolean {
  return ORDER.test(direct(text));
}

/** What the agent offered to do next. */
export function offerIn(closing: Sentence[]): string {
  return (
    closing
      .slice(-3)
      .map(({ text }) => PROPOSAL.exec(bare(text))?.[1])
      .find(Boolean)
      ?.replace(/ \(.*/, "") ?? ""
  );
}

/** Whether a request only asks to commit, push or open a pull request. */
export function isHousekeeping(request: string): boolean {
  return (
    /\b(?:commit|push|ship|PR\b|pull request)/i.test(request) && !hasSubstance(request.replace(HOUSEKEEPING, ""), 2)
  );
}

function asks(sentences: Sentence[]): string[] {
  return sentences.slice(0, 8).flatMap(({ text, depth }, index) => {
    if (depth > 0 && sentences[0]?.depth === 0) return [];
    const order = direct(text.endsWith(":") ? statement(sentences, index) || text : text);
    return hasSubstance(order.replace(PLEASANTRY, ""), 1) ? finished(order) : [];
  });
}

/** A few words such as "fix this" are followed by the title or the error of what was pasted with them. */
function typedRequest({ speech: { own, pasted }, prompt }: Scene): string {
  const said = asks(own);
  if (hasSubstance(said.join(" "), 4) || !prompt) return joinWithin(said, " ", PART_CHARS);
  const heading = /^#{1,3} (.{8,150})/m.exec(prompt.text)?.[1];
  if (heading) return finished(plain(heading).replace(/^plan: /i, ""));
  const error = prompt.text.includes("\n") || own.length === 0 ? errorLines(prompt.text)[0] : undefined;
  return joinWithin(
    [...said, ...(error ? [finished(`Reported: ${clip(error, 160)}`)] : asks(pasted).slice(0, 2))],
    " ",
    PART_CHARS,
  );
}

/** Whether the prompt says yes and little else. */
export function isBareAssent(scene: Scene): boolean {
  return (
    ASSENT.test(scene.prompt?.text.trimStart() ?? "") &&
    !hasSubstance(typedRequest(scene), 2) &&
    !/\b(?:but|no|not)\b|\?/i.test(scene.prompt?.text ?? "")
  );
}

/** A bare "yes, do it" means what the agent had offered, or else what the user had asked before. */
export function requestOf(scene: Scene, previous: Scene): string {
  const request = typedRequest(scene);
  const assents = ASSENT.test(scene.prompt?.text.trimStart() ?? "");
  if (hasSubstance(request, assents ? 3 : 2) || isHousekeeping(request)) return request;
  // With no prompt, it goes on from an unfinished turn, or is the part of a turn that was spent in this repository.
  if (!scene.events.some(({ call }) => call) || (scene.events[0]?.call && previous.closing.length > 0)) return "";
  const offer = assents ? offerIn(previous.closing) : "";
  if (hasSubstance(offer, 3)) return finished(offer);
  return assents || !request ? typedRequest(previous) || request : request;
}
