/** What was asked and how it ended, with the files changed. */

import type { Observation } from "../../core/memory.ts";
import { changeType, commitsOf } from "./commits.ts";
import { fileList, isTestFile, observation } from "./observation.ts";
import type { Sentence } from "./prose.ts";
import { isBareAssent, isHousekeeping, isOrder, PART_CHARS } from "./request.ts";
import type { Scene } from "./scene.ts";
import {
  bare,
  finished,
  fit,
  isChatter,
  isConcrete,
  isDangling,
  joinWithin,
  statement,
  TITLE_CHARS,
  unquoted,
} from "./sentence.ts";
import { baseName, rewrites } from "./shell.ts";
import { hasSubstance, overlap, topicOf } from "./words.ts";

/** Starts the last part of the account of a turn that changed files. */
export const CHANGED = "Changed: ";

const DONE =
  /^(?:\w+ly |also |now )?(?:[a-z]{2,}ed|made|built|wrote|rewrote|set|split|put|took|kept)\b(?! (?:with|by|that|on)\b)|\b(?:now|no longer)\b|\b(?:has|have) been \w+ed\b/i;
const LEADS_WITH_DEED = /^(?:\w+ly )?(?:\w+ed|made|built|wrote|rewrote|split) /i;
/** It says that something was done, but not what, or not to what. */
const VAGUE =
  /^(?:all |both )?(?:the )?(?:[\w-]+ ){0,3}(?:errors?|issues?|problems?|changes?|fixes|code) (?:ha(?:s|ve) been|are|is|were) |^(?:now )?(?:the )?(?:method|function|implementation|code|solution|flow|fix) now\b|^\w+ (?:that|this|it|the following|files?)\b(?! [\w-]+ (?:to|so|in|with)\b)|^now (?:it['’]s|ready|we have)\b| again\.$|^tried\b/i;
/** Tests and documents that came with the change. */
const SUPPORTING = /^\w+ (?:[\w-]+ ){0,3}(?:tests?|regression|coverage|docs|documentation|README)\b/;
/** Advice, guesses and prospects. */
const ASIDE =
  /^(?:if|for your|your|my guess|i bet|tip)\b|\b(?:will (?:now|show)|should now|not (?:yet )?committed|no \w+ needed|(?:is|are|was|were) already|aren['’]t|isn['’]t|weren['’]t)\b/i;
/** True of most finished work, so it does not say which work this was. */
const STATUS =
  /^(?:[\w+`./:()-]+,? ){0,5}(?:tests?|checks?|build|lint|suite|everything|tree|branch)`?(?: \w+){0,2} (?:pass\w*|green|clean|succe\w+|works?)\b|^(?:verified|verification|tested|checked|looked|reviewed|committed|pushed|(?:fixed|done) and \w+ed)\b/i;
const FILLER =
  /^(?:here(?:['’]s| is| are)|(?:i )?(?:apologi[sz]e|sorry|understand|see\b|agree)|you['’]re (?:\w+ )?right|(?:good|great) (?:catch|question|point|idea|call)|now i (?:see|understand|have)|summary of|next steps?:|(?:now |then )?(?:run|rerun|retry|try|compare|test it)\b|files?(?: changed| modified)?:)|\bhere['’]s (?:what|a|the|my|how)\b/i;
const ANNOUNCEMENT = /^(?:what|summary|the fix|(?:\w+ )?changes|(?:i )?(?:\w+ ){1,2}(?:things|fixes))[\w ’']{0,25}: /i;
const FIRST_PERSON =
  /^(?:I|We)(?:['’]ve| have)? (?:successfully |now |also |just )?(?=\w+ed:? |made |built |wrote |\w+ly )|^Successfully /;

interface Statement {
  text: string;
  /** It stands in the reply's own flow, where it speaks of the whole; a list item is one detail. */
  general: boolean;
}

function isVague(text: string): boolean {
  return VAGUE.test(text) && !hasSubstance(text.split(": ", 1)[0] ?? "", 8);
}

/** The statements of a closing reply that say something, in order. */
function statementsOf(closing: Sentence[], most: number): Statement[] {
  const statements: Statement[] = [];
  let listTaken = false;
  for (const [index, sentence] of closing.slice(0, 24).entries()) {
    if (statements.length === most) break;
    if (sentence.depth === 0) listTaken = false;
    if (listTaken || sentence.depth > 1 || isChatter(sentence.text) || FILLER.test(bare(sentence.text))) continue;
    const whole = statement(closing, index, TITLE_CHARS - 40);
    const text = whole.replace(ANNOUNCEMENT, "").replace(FIRST_PERSON, "");
    if (!hasSubstance(text, 2) || statements.at(-1)?.text.includes(text.slice(0, -1))) continue;
    listTaken = sentence.depth === 0 && sentence.text.endsWith(":") && !isVague(text);
    const general =
      sentence.depth === 0 && !ANNOUNCEMENT.test(whole) && hasSubstance(sentence.text, 4) && !isDangling(text);
    statements.push({ text: finished(text), general });
  }
  return statements;
}

/** How well a statement says what was changed, to someone who did not see the turn. From 1 up it can be a title. */
function clarity({ text, general }: Statement): number {
  if (!DONE.test(text) || !hasSubstance(text, 3) || isDangling(text) || ASIDE.test(unquoted(text))) return 0;
  if (isVague(text)) return 0.5;
  if (SUPPORTING.test(text)) return 1 + Number(general) * 0.5;
  return 1 + Number(general) + (isConcrete(text) ? 0.2 : 0) + (LEADS_WITH_DEED.test(text) ? 0.3 : 0);
}

/** The statement that best says what was changed, then those after it. Reports of status go last. */
function changeAccount(statements: Statement[], request: string): Statement[] {
  const { status = [], rest = [] } = Object.groupBy(statements, ({ text }) => (STATUS.test(text) ? "status" : "rest"));
  const scores = rest
    .slice(0, 8)
    .map((each, index) => clarity(each) + overlap(each.text, request) * 0.8 - index * 0.12);
  return [...rest.slice(scores.indexOf(Math.max(...scores))), ...status.map(({ text }) => ({ text, general: false }))];
}

/** The agent's account where it stands alone, else the task that was set. `clear` is whether it is either. */
function changeTitle(
  request: string,
  account: Statement[],
  files: string[],
  cutShort: boolean,
): { title: string; clear: boolean } {
  const [first, second] = account;
  const task = request.split(/(?<=[.?!]) /).find((sentence) => isOrder(sentence) && hasSubstance(sentence, 3));
  const stands =
    first &&
    clarity(first) >= 1 &&
    !STATUS.test(first.text) &&
    (first.general || !task || overlap(first.text, task) > 0.15);
  if (!stands && files.length > 0 && (task || !first)) {
    const edited = `${cutShort ? "Began editing" : "Edited"} ${fileList(files)}`;
    const title = task || request ? `${edited} for: ${finished(bare(task ?? request))}` : edited;
    const detail =
      first && isConcrete(first.text) && !STATUS.test(first.text) && !ASIDE.test(first.text) ? [first.text] : [];
    return { title: joinWithin([title, ...detail], " ", TITLE_CHARS), clear: Boolean(task) && !cutShort };
  }
  if (!first) return { title: "", clear: false };
  const where = files.every((file) => first.text.includes(baseName(file))) ? "" : ` (${fileList(files, 40)})`;
  const more =
    second &&
    first.text.length < 90 &&
    isConcrete(second.text) &&
    !STATUS.test(second.text) &&
    !ASIDE.test(second.text);
  const told = more ? [first.text, second.text] : [first.text];
  return { title: joinWithin(told, " ", TITLE_CHARS - where.length) + where, clear: Boolean(stands) };
}

/** An answer that takes up the words of its question needs no question in front. */
function answerTitle(request: string, told: string[]): string {
  const answer = joinWithin(told.slice(0, 2), " ", TITLE_CHARS);
  if (overlap(answer, request) >= 0.5 && !isDangling(answer)) return answer;
  const asked = `Asked "${fit(request, 90)}": `;
  return asked + joinWithin(told.slice(0, 2), " ", TITLE_CHARS - asked.length);
}

/** From 0 for a tweak to 1 for a few hundred new lines. Tests and documents count for less. */
function sizeOf({ edits }: Scene): number {
  const lines = edits.map(({ call }) => {
    const minor = call.files.every((file) => isTestFile(file) || file.endsWith(".md"));
    return call.input.split("\n+").length * (minor ? 0.25 : 1);
  });
  return Math.min(1, Math.log1p(lines.reduce((sum, count) => sum + count, 0)) / Math.log(300));
}

export interface Ending {
  /** How the turn ended, as one line. */
  text: string;
  /** The work that it completed, as several descriptions: the request, the agent's account, the commits. */
  work: string[];
  observations: Observation[];
}

export function endingOf(scene: Scene, request: string): Ending {
  const { closing, files, events, edits } = scene;
  const subjects = commitsOf(scene).map(({ subject }) => subject);
  const changed = files.length > 0 || scene.runs.some(({ passed, steps }) => passed && steps.some(rewrites));
  const calls = events.filter(({ call }) => call).length;
  const stop = events.findLast(({ kind, agent }) => kind === "stop" && !agent);
  // What is said stays with the prompt, so the part of a turn that was spent in another repository has no ending.
  const opened = events.some(({ kind, agent }) => !agent && kind !== "tool");
  const cutShort = Boolean(stop?.text) || (opened && closing.length === 0 && !stop);
  const statements = cutShort ? [] : statementsOf(closing, changed ? 8 : 3);
  const account = changed ? changeAccount(statements, request) : statements;
  const told = account.map(({ text }) => text);

  const changes = files.length > 0 ? ` ${CHANGED}${fileList(files)}.` : "";
  // A commit's subject was written to sum the work up.
  const unsaid = changed && !account[0]?.general ? subjects : [];
  const committed = unsaid.length > 0 ? [finished(`Committed: ${joinWithin(unsaid, "; ", 170)}`)] : [];
  const halt =
    cutShort && (edits.length > 0 || calls > 1)
      ? [`Stopped before finishing${stop?.text ? ` (${fit(stop.text, 60)})` : ""}.`]
      : [];
  const text = (
    joinWithin([...halt, ...(committed.length > 0 ? committed : told.slice(0, 3))], " ", PART_CHARS - changes.length) +
    changes
  ).trim();
  // A request taken over from the turn before may name work that was put off there.
  const asked = scene.prompt && !isBareAssent(scene) ? request : "";
  const work =
    changed && !cutShort
      ? [
          asked,
          ...told
            .slice(0, 3)
            .filter((each) => DONE.test(each) && !/\b(?:not|still|left|later|yet)\b|n['’]t/.test(each)),
          ...subjects,
        ].filter(Boolean)
      : subjects;

  const answer = told.slice(0, 2).join(" ");
  const answered =
    hasSubstance(request, 2) &&
    !isHousekeeping(request) &&
    subjects.length === 0 &&
    hasSubstance(answer, 4) &&
    (isConcrete(answer) || calls > 2);
  const { title, clear } = changed
    ? changeTitle(request, account, files, cutShort)
    : { title: answered ? answerTitle(request, told) : "", clear: false };
  const first = scene.prompt ?? events[0];
  if (!title || !first) return { text, work, observations: [] };
  const gist = account[0];
  const hints = gist?.general && isConcrete(gist.text) && !ASIDE.test(gist.text) && !isVague(gist.text);
  const worth = clear ? 0.3 + 0.25 * sizeOf(scene) + (gist?.general ? 0.04 : 0) : hints ? 0.3 : 0.24;
  const changeWeight = subjects.length > 0 ? 0.24 : worth;
  const answerWeight = calls === 0 ? 0.18 : /^why (?:does|did|is|are)\b/i.test(request) ? 0.42 : 0.26;
  const outcome = observation({
    role: "outcome",
    type: changed ? changeType(`${told[0] ?? ""} ${request}`) : "discovery",
    title,
    facts: told.slice(0, 6).map((fact) => fit(fact, PART_CHARS)),
    narrative: request && `Asked: ${request}`,
    concepts: [changed ? "what-changed" : "how-it-works"],
    files,
    evidence: [first.id, ...edits.map(({ id }) => id), ...closing.slice(0, 1).map(({ event }) => event)],
    provenance: "agent",
    weight: changed ? changeWeight : answerWeight,
    subject: changed ? undefined : `answer:${topicOf(title).slice(0, 120)}`,
  });
  return { text, work, observations: [outcome] };
}
