/** What was asked and how it ended, with the files changed. */

import type { Observation } from "../../core/memory.ts";
import { changeType, commitsOf } from "./commits.ts";
import { fileList, observation } from "./observation.ts";
import type { Sentence } from "./prose.ts";
import { PART_CHARS } from "./request.ts";
import type { Scene } from "./scene.ts";
import {
  bare,
  finished,
  fit,
  hasSubstance,
  isChatter,
  isConcrete,
  isDangling,
  joinWithin,
  statement,
  TITLE_CHARS,
} from "./sentence.ts";
import { baseName } from "./shell.ts";

const DONE =
  /^(?:(?:i|we)(?:['’]ve| have)? )?(?:\w+ly |also |now )?(?:[a-z]{2,}ed|made|built|wrote|rewrote|set|split|put|took|kept)\b(?! (?:with|by|that|the (?:issue|problem))\b)|\b(?:now|no longer)\b|\b(?:has|have) been \w+ed\b/i;
const VERDICT =
  /^(?:all |both |the |full )?(?:\d+ )?(?:[\w+`./-]+,? ){0,4}(?:tests?|checks?|build|lint|suite|everything)(?: \w+){0,2} (?:pass\w*|green|clean|succe\w+|works?)\b|^(?:verified|tested|checked|looked|reviewed)\b/i;
const FILLER =
  /^(?:here(?:['’]s| is| are)|(?:i )?(?:apologi[sz]e|sorry|understand|see\b|agree)|you['’]re (?:\w+ )?right|(?:good|great) (?:catch|question|point|idea|call)|now i (?:see|understand|have))/i;
const ANNOUNCEMENT =
  /^(?:(?:what|summary|changes|the changes|key changes|\w+ (?:changes|things|fixes))[\w ’']{0,25}: )/i;

/** The statements of a closing reply that say something, the one that best sums it up first. */
function account(closing: Sentence[], changed: boolean): string[] {
  const statements = closing.slice(0, 30).flatMap((sentence, index) => {
    const listed =
      sentence.depth > 0 &&
      closing
        .slice(0, index)
        .some(({ text }) => text === `${sentence.under}:` && !FILLER.test(text) && !isChatter(text));
    if (listed || sentence.depth > 1 || isChatter(sentence.text) || FILLER.test(bare(sentence.text))) return [];
    const text = statement(closing, index, TITLE_CHARS - 40)
      .replace(ANNOUNCEMENT, "")
      .replace(/^I(?:['’]ve| have)? (?:successfully |now |also )?(?=\w+ed |made |built |wrote )|^Successfully /, "");
    return hasSubstance(text, 2) ? finished(text) : [];
  });
  const isHeadline = (text: string): boolean => hasSubstance(text, 3) && !isDangling(text) && !VERDICT.test(text);
  const done = changed ? statements.slice(0, 5).findIndex((text) => isHeadline(text) && DONE.test(text)) : 0;
  return statements.slice(done >= 0 ? done : Math.max(0, statements.findIndex(isHeadline)));
}

export interface Ending {
  /** How the turn ended, as one line. */
  text: string;
  /** The work that it completed, as several descriptions: the request, the agent's account, the commits. */
  work: string[];
  observations: Observation[];
}

/** Ends the account of a turn that changed files. */
export const CHANGED = " Changed: ";

export function endingOf(scene: Scene, request: string): Ending {
  const { closing, files, events, prompt } = scene;
  const subjects = commitsOf(scene).map(({ subject }) => subject);
  const changed =
    files.length > 0 ||
    scene.runs.some(
      ({ failed, steps }) =>
        !failed && steps.some(({ kind, words }) => kind === "change" && /^(?:mv|sed|git mv)\b/.test(words.join(" "))),
    );
  const said = account(closing, changed);
  const stop = events.findLast(({ kind, agent }) => kind === "stop" && !agent);
  const cutShort = stop?.text
    ? true
    : closing.length === 0
      ? !stop
      : said.length === 0 && closing.at(-1)?.text.endsWith(":") === true;
  const told = said.length > 0 ? said : subjects.map(finished);
  const changes = files.length > 0 ? `${CHANGED}${fileList(files)}` : "";
  const lead = cutShort ? [`Stopped before finishing${stop?.text ? ` (${fit(stop.text, 60)})` : ""}.`, ...told] : told;
  const text = (joinWithin(lead.slice(0, 3), " ", PART_CHARS - changes.length) + changes).trim();
  const work = changed && !cutShort ? [request, ...said.slice(0, 1), ...subjects].filter(Boolean) : subjects;

  const looked = events.some(({ call }) => call);
  const answered =
    !cutShort &&
    hasSubstance(request, 2) &&
    hasSubstance(said.slice(0, 2).join(" "), 5) &&
    (looked || isConcrete(said[0] ?? ""));
  const first = prompt ?? events[0];
  if (!first || !(changed || (answered && subjects.length === 0))) return { text, work, observations: [] };
  const title = changed ? workTitle(request, told, files, cutShort) : paired(request, said, TITLE_CHARS);
  const outcome = observation({
    role: "outcome",
    type: changed ? changeType(`${told[0] ?? ""} ${request}`) : "discovery",
    title,
    facts: said.slice(0, 6).map((fact) => fit(fact, PART_CHARS)),
    narrative: request && `Asked: ${request}`,
    concepts: [changed ? "what-changed" : "how-it-works"],
    files,
    evidence: [first.id, ...scene.edits.map(({ id }) => id), ...closing.slice(0, 1).map(({ event }) => event)],
    provenance: "agent",
    weight: !changed
      ? looked
        ? 0.32
        : 0.22
      : told.length === 0
        ? 0.28
        : 0.42 + 0.03 * Math.min(files.length, 5) + (isConcrete(told[0] ?? "") ? 0.03 : 0),
  });
  return { text, work, observations: title ? [outcome] : [] };
}

function paired(request: string, told: string[], maxChars: number): string {
  const asked = fit(request, Math.max(80, maxChars - (told[0]?.length ?? 0) - 40));
  return `${asked} → ${joinWithin(told.slice(0, 2), " ", maxChars - asked.length - 3)}`;
}

/** The agent's account where it stands alone, and otherwise after the request that it answers. */
function workTitle(request: string, told: string[], files: string[], cutShort: boolean): string {
  const [headline = ""] = told;
  const unnamed = files.length > 0 && !files.every((file) => headline.includes(baseName(file)));
  const where = unnamed ? ` (${fileList(files, 45)})` : "";
  const room = TITLE_CHARS - where.length;
  if (!headline)
    return request
      ? `${cutShort ? "Left unfinished" : "Done"}: ${fit(request, room - 17)}${where}`
      : where && `Edited ${fileList(files)}`;
  if (request && (isDangling(headline) || !hasSubstance(headline, 4) || VERDICT.test(headline)))
    return paired(request, told, room) + where;
  return joinWithin(told.slice(0, headline.length < 90 ? 2 : 1), " ", room) + where;
}
