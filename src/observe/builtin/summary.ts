/** What a session was last working on, how that ended, and what state it left the checkout in. */
import type { Event } from "../../core/event.ts";
import type { Summary } from "../../core/memory.ts";
import { plural } from "../../core/text.ts";
import { subjectWords } from "../../recall/key-words.ts";
import { findRules } from "../rules/forms.ts";
import { readSentences } from "../rules/prompts.ts";
import { countDropped, readCommits } from "./git.ts";
import { joinOpening, readBlocks, readReply, splitSentences } from "./prose.ts";
import { type Change, hasCommitted, listCalls, listChangedFiles, type Scene } from "./scene.ts";
import { doesWork, type Step } from "./steps.ts";
import { listFiles } from "./wording.ts";

const REQUEST_CHARS = 220;
const REPORT_CHARS = 420;
const RECENT_EVENTS = 6;
/** False for a request with few words of its own, such as "yes, fix all", which needs the one before as context. */
const standsAlone = (text: string): boolean => subjectWords(text).size >= 3 && !/^(?:yes|ok)\b/i.test(text);

export const ONLY_CONSENT =
  /^(?:(?:y|yes|ok|okay|sure|sounds good|go|ahead|on|do it|please|pls|continue|proceed)\b\W*)+$/i;

/** One turn's part of its session's summary. Turns that release 0.1.0 distilled have only the five texts. */
export interface TurnSummary extends Summary {
  /** The turn edited, delegated, or ran more than git and reads, as opposed to only talking. */
  worked?: boolean;
  /** No reply or tool call followed the turn's prompt. */
  unanswered?: boolean;
  branch?: string | null;
  /** What the turn did to the checkout, in order. `unknown` is a call that may have committed or pushed. */
  acts?: ({ edited: string[]; reverted: string[] } | "commit" | "push" | "unknown")[];
}

/** The start of the prompt. A plan or an issue that came with few typed words, or none, is named by its title. */
export function readRequest({ prompt, events }: Scene): string {
  const start = prompt?.text.slice(0, 10 * REQUEST_CHARS) ?? "";
  // Rules are cut out, since they are briefed separately and a retired one must not come back inside a request.
  const typed = readBlocks(findRules(readSentences(start)).reduce((rest, { text }) => rest.replace(text, ""), start));
  const given = events.slice(0, 2).find(({ kind }) => kind === "notice");
  const [first, second] = given && !standsAlone(start) ? readBlocks(given.text) : [];
  const title = [first, first?.text.endsWith(":") ? second : undefined].find((block) => block?.kind === "heading");
  return joinOpening(title ? [...typed, { ...title, kind: "paragraph" }] : typed, REQUEST_CHARS);
}

/** Whether a call may have committed without showing it, as a subagent or a skill can, or shows a clean tree. */
function mayCommit({ call, text }: Event): boolean {
  if (call?.action === "run")
    return /\b(?:commit|stash|rebase)\b/.test(call.input) || text.includes("working tree clean");
  return call?.action === "delegate" || (call?.action === "other" && /commit|push/i.test(call.tool + call.input));
}

/** `kept` are the edits that the turn did not discard, and `reverted` the files in which it took back earlier ones. */
export function listCheckoutChanges({ runs, events }: Scene, kept: Change[], reverted: string[]): TurnSummary["acts"] {
  const acts: TurnSummary["acts"] = [];
  let committedAt = -1;
  for (const [at, event] of events.entries()) {
    const run = runs.find((each) => each.at === at);
    const hasResult = run && (run.call.failed !== null || run.text !== "");
    const addsCommit = hasResult && (hasCommitted(run) || readCommits(run).length > 0) && countDropped(run) === 0;
    if (addsCommit || mayCommit(event)) {
      acts.push(addsCommit ? "commit" : "unknown");
      committedAt = at;
    }
    // A push counts even when its outcome is unclear, so that pushed commits are never reported as unpushed.
    if (run?.steps.some(({ name }) => name === "git push" || name === "gh pr")) acts.push("push");
  }
  return [...acts, { edited: listChangedFiles(kept.filter(({ at }) => at > committedAt)), reverted }];
}

/** Quotes only a recent reply, since what an earlier one announced may have been done by now. */
function describeUnfinished({ events }: Scene): string {
  const reply = events.slice(-RECENT_EVENTS).findLast(({ kind, agent }) => kind === "reply" && !agent);
  const said = joinOpening(readReply(reply?.text ?? "", ""), REQUEST_CHARS);
  return `Stopped before finishing.${said && ` The agent last said: ${said}`}`;
}

export function summariseTurn(scene: Scene, request: string, reverted: string[]): TurnSummary {
  const { runs, closing, finished, events } = scene;
  const editsFiles = ({ kind, name }: Step): boolean => kind === "change" && /^(?:sed|perl|mv|patch)$/.test(name);
  const hasRun = runs.some(({ steps }) => steps.some(doesWork) || steps.some(editsFiles));
  const isCutShort = !finished && events.some(({ kind }) => kind === "tool");
  const last = splitSentences(closing.at(-1)?.text ?? "").at(-1) ?? "";
  return {
    request,
    investigated: listFiles([...new Set(listCalls(events, "read").flatMap(({ call }) => call.files))]),
    learned: "",
    completed: isCutShort ? describeUnfinished(scene) : joinOpening(closing, REPORT_CHARS),
    nextSteps: /[?？]$/.test(last) && standsAlone(last) ? `The agent asked: ${last}` : "",
    worked: hasRun || isCutShort || [scene.changes, reverted, listCalls(events, "delegate")].flat().length > 0,
    unanswered: !finished && events.every(({ kind }) => kind !== "tool" && kind !== "reply"),
  };
}

/** What the session itself left uncommitted or unpushed. Someone else may have committed or pushed it since. */
function describeCheckout(turns: TurnSummary[]): string {
  let [files, commits] = [[] as string[], 0];
  for (const act of turns.flatMap(({ acts = [] }) => acts)) {
    if (act === "push") commits = 0;
    else if (act === "unknown") [files, commits] = [[], 0];
    else if (act === "commit") [files, commits] = [[], commits + 1];
    else files = [...new Set([...act.edited, ...files])].filter((file) => !act.reverted.includes(file));
  }
  // Tools keep their own state in hidden folders, which git mostly ignores.
  const shown = files.filter((file) => !/^\.(?!github).*\//.test(file));
  const left = shown.length > 0 ? [`commit its edits to ${listFiles(shown)}`] : [];
  if (commits > 0) left.push(`push its ${plural(commits, "commit")}`);
  return left.length > 0 ? `The session did not ${left.join(", or ")}.` : "";
}

/** False for a greeting or a prompt that got no answer, which must not displace the work before it in a briefing. */
export function hasSubstance({ worked, request, completed }: TurnSummary): boolean {
  return worked || (completed !== "" && standsAlone(request));
}

/** Combines turn summaries, given oldest first. Talk after the last work does not replace the report on that work. */
export function summariseSession(all: TurnSummary[]): Summary {
  const last = all.findLast(({ request, worked }) => request || worked);
  const turns = all.filter(({ branch }) => branch === last?.branch);
  const chosen =
    turns.findLast(({ worked }) => worked) ?? turns.findLast(({ request }) => standsAlone(request)) ?? last;
  // Later turns with no request, as when a subagent reports, belong to the chosen turn's request.
  const next = turns.findIndex(({ request }, index) => request && chosen && index > turns.indexOf(chosen));
  const told = turns.slice(0, next < 0 ? undefined : next);
  const [own = "", ...before] = told.flatMap(({ request }) => request || []).reverse();
  const context = standsAlone(own) ? undefined : (before.find(standsAlone) ?? before[0]);
  const isFinal = last === all.findLast(({ request, completed }) => request || completed);
  const isUnanswered = last?.unanswered && last !== chosen && isFinal && standsAlone(last.request);
  const agentsQuestion = turns.findLast(({ completed }) => completed)?.nextSteps;
  const question = isUnanswered ? `The last request got no answer: "${last.request}"` : agentsQuestion;
  const sequel = ONLY_CONSENT.test(own) ? "" : ` Then: ${own}`;
  return {
    request: context ? `${context.replace(/(?<=[\w)`])$/, ".")}${sequel}` : own,
    investigated: turns.findLast(({ investigated }) => investigated)?.investigated ?? "",
    learned: "",
    completed: told.slice(chosen && told.indexOf(chosen)).findLast(({ completed }) => completed)?.completed ?? "",
    nextSteps: [describeCheckout(turns), question].filter(Boolean).join(" "),
  };
}
