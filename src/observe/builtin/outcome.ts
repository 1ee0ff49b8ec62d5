/** What was asked and how it ended, with the files changed. */

import type { Observation } from "../../core/memory.ts";
import { changeType, commitsOf } from "./commits.ts";
import { fileList, observation } from "./observation.ts";
import type { Sentence } from "./prose.ts";
import { isBareAssent, isHousekeeping, PART_CHARS } from "./request.ts";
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
} from "./sentence.ts";
import { baseName, rewrites } from "./shell.ts";
import { hasSubstance, overlap } from "./words.ts";

/** Starts the last part of the account of a turn that changed files. */
export const CHANGED = "Changed: ";

const DONE =
  /^(?:\w+ly |also |now )?(?:[a-z]{2,}ed|made|built|wrote|rewrote|set|split|put|took|kept)\b(?! (?:with|by|that|on)\b)|\b(?:now|no longer)\b|\b(?:has|have) been \w+ed\b/i;
/** True of most finished work, so it does not say which work this was. */
const STATUS =
  /^(?:[\w+`./:()-]+,? ){0,5}(?:tests?|checks?|build|lint|suite|everything|tree|branch)`?(?: \w+){0,2} (?:pass\w*|green|clean|succe\w+|works?)\b|^(?:verified|tested|checked|looked|reviewed|committed|pushed|(?:fixed|done) and \w+ed)\b/i;
const FILLER =
  /^(?:here(?:['’]s| is| are)|(?:i )?(?:apologi[sz]e|sorry|understand|see\b|agree)|you['’]re (?:\w+ )?right|(?:good|great) (?:catch|question|point|idea|call)|now i (?:see|understand|have)|summary of|(?:now |then )?(?:run|rerun|try|compare|test it)\b|files?(?: changed| modified)?:)|\bhere['’]s (?:what|a|the|my|how)\b/i;
const ANNOUNCEMENT = /^(?:what|summary|the fix|(?:\w+ )?changes|(?:i )?(?:\w+ ){1,2}(?:things|fixes))[\w ’']{0,25}: /i;
const FIRST_PERSON =
  /^(?:I|We)(?:['’]ve| have)? (?:successfully |now |also |just )?(?=\w+ed:? |made |built |wrote |\w+ly )|^Successfully /;

interface Statement {
  text: string;
  /** It stands in the reply's own flow, where it speaks of the whole; a list item is one detail. */
  general: boolean;
}

/** The statements of a closing reply that say something, in order. */
function statementsOf(closing: Sentence[]): Statement[] {
  const statements: Statement[] = [];
  let listTaken = false;
  for (const [index, sentence] of closing.slice(0, 24).entries()) {
    if (sentence.depth === 0) listTaken = false;
    if (listTaken || sentence.depth > 1 || isChatter(sentence.text) || FILLER.test(bare(sentence.text))) continue;
    const whole = statement(closing, index, TITLE_CHARS - 40);
    const text = whole.replace(ANNOUNCEMENT, "").replace(FIRST_PERSON, "");
    if (!hasSubstance(text, 2)) continue;
    listTaken = sentence.depth === 0 && sentence.text.endsWith(":");
    const general =
      sentence.depth === 0 && !ANNOUNCEMENT.test(whole) && hasSubstance(sentence.text, 4) && !isDangling(text);
    statements.push({ text: finished(text), general });
  }
  return statements;
}

/** The statement that best says what was changed, then those after it. Reports of status go last. */
function changeAccount(statements: Statement[], request: string): Statement[] {
  const { status = [], rest = [] } = Object.groupBy(statements, ({ text }) => (STATUS.test(text) ? "status" : "rest"));
  const isDone = ({ text }: Statement): boolean => DONE.test(text) && hasSubstance(text, 3) && !isDangling(text);
  const scores = rest
    .slice(0, 6)
    .map((each, index) => (isDone(each) ? 1 + Number(each.general) : 0) + overlap(each.text, request) - index * 0.12);
  const account = rest
    .slice(scores.indexOf(Math.max(...scores)))
    .map((each, index) => ({ ...each, general: each.general && index === 0 && isDone(each) }));
  return [...account, ...status.map(({ text }) => ({ text, general: false }))];
}

function paired(request: string, told: string[], maxChars: number): string {
  const asked = fit(request, Math.max(maxChars * 0.45, maxChars - (told[0]?.length ?? 0) - 3));
  return `${asked} → ${joinWithin(told.slice(0, 2), " ", maxChars - asked.length - 3)}`;
}

/** The agent's account where it stands alone, and otherwise after the request that it answers. */
function changeTitle(request: string, account: Statement[], files: string[], cutShort: boolean): string {
  const told = account.map(({ text }) => text);
  const [headline = ""] = told;
  const named = files.every((file) => headline.includes(baseName(file)));
  const where = named ? "" : ` (${fileList(files, 40)})`;
  const room = TITLE_CHARS - where.length;
  if (!headline) {
    const edited = `${cutShort ? "Began editing" : "Edited"} ${fileList(files)}`;
    return files.length === 0 ? "" : request ? `${edited} for: ${request}` : edited;
  }
  if (request && !account[0]?.general) return paired(request, told, room) + where;
  return joinWithin(told.slice(0, headline.length < 90 ? 2 : 1), " ", room) + where;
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
  const cutShort = Boolean(stop?.text) || (closing.length === 0 && !stop);
  const statements = cutShort ? [] : statementsOf(closing);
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
    joinWithin([...halt, ...committed, ...told.slice(0, 3)], " ", PART_CHARS - changes.length) + changes
  ).trim();
  // A request taken over from the turn before may name work that was put off there.
  const asked = scene.prompt && !isBareAssent(scene) ? request : "";
  const work = changed && !cutShort ? [asked, told[0] ?? "", ...subjects].filter(Boolean) : subjects;

  const answer = told.slice(0, 2).join(" ");
  const answered =
    hasSubstance(request, 2) &&
    !isHousekeeping(request) &&
    subjects.length === 0 &&
    hasSubstance(answer, 4) &&
    (isConcrete(answer) || calls > 2);
  const title = changed
    ? changeTitle(request, account, files, cutShort)
    : answered
      ? paired(request, told, TITLE_CHARS)
      : "";
  const first = scene.prompt ?? events[0];
  if (!title || !first) return { text, work, observations: [] };
  const changeWeight =
    told.length === 0 || subjects.length > 0
      ? 0.24
      : 0.4 + 0.03 * Math.min(files.length, 5) + (account[0]?.general ? 0.06 : 0);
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
  });
  return { text, work, observations: [outcome] };
}
