/** What a session was last working on, how that ended, and what state it left the checkout in. */
import type { Event } from "../../core/event.ts";
import type { Summary } from "../../core/memory.ts";
import { plural } from "../../core/text.ts";
import { subjectWords } from "../../recall/rule-words.ts";
import { findRules } from "../rules/forms.ts";
import { typedSentences } from "../rules/sentences.ts";
import { countDropped, readCommits } from "./commits.ts";
import { joinOpening, readBlocks, readReply, splitSentences } from "./prose.ts";
import { type Change, changedFiles, findSteps, listCalls, type Scene } from "./scene.ts";
import { doesWork } from "./steps.ts";
import { listFiles } from "./wording.ts";

const REQUEST_CHARS = 220;
const REPORT_CHARS = 420;
const RECENT_EVENTS = 6;
/** A request with few words of its own, such as "yes, fix all", needs the one before it to be understood. */
const isClear = (text: string): boolean => subjectWords(text).size >= 3 && !/^(?:yes|ok)\b/i.test(text);

export const ONLY_CONSENT =
  /^(?:(?:y|yes|ok|okay|sure|sounds good|go|ahead|on|do it|please|pls|continue|proceed)\b\W*)+$/i;

/** One turn's part of its session's summary. Turns that release 0.1.0 distilled have only the five texts. */
export interface TurnSummary extends Summary {
  /** It edited, delegated, or ran more than git and reads, as opposed to talking. */
  worked?: boolean;
  /** Its prompt was the last that was heard of it. */
  unanswered?: boolean;
  branch?: string | null;
  /** What it did to the checkout, in order. `unknown` may have committed or pushed. */
  acts?: ({ edited: string[]; reverted: string[] } | "commit" | "push" | "unknown")[];
}

/** The start of the prompt. A plan or an issue that came with few typed words, or none, is named by its title. */
export function readRequest({ prompt, events }: Scene): string {
  const start = prompt?.text.slice(0, 10 * REQUEST_CHARS) ?? "";
  // Rules are briefed apart, and must not come back through a request once they are retired.
  const typed = readBlocks(findRules(typedSentences(start)).reduce((rest, { text }) => rest.replace(text, ""), start));
  const given = events.slice(0, 2).find(({ kind }) => kind === "notice");
  const [first, second] = given && !isClear(start) ? readBlocks(given.text) : [];
  const title = [first, first?.text.endsWith(":") ? second : undefined].find((block) => block?.kind === "heading");
  return joinOpening(title ? [...typed, { ...title, kind: "paragraph" }] : typed, REQUEST_CHARS);
}

/** A subagent, a skill, or a command with no known outcome may commit unseen. A clean tree shows that someone has. */
function mayCommit({ call, text }: Event): boolean {
  if (call?.action === "run")
    return /\b(?:commit|stash|rebase)\b/.test(call.input) || text.includes("working tree clean");
  return call?.action === "delegate" || (call?.action === "other" && /commit|push/i.test(call.tool + call.input));
}

function listActs({ runs, events }: Scene, changes: Change[], reverted: string[]): TurnSummary["acts"] {
  const acts = events.flatMap((event, at) => {
    const run = runs.find((each) => each.at === at);
    const isAnswered = run && (run.call.failed !== null || run.text !== "");
    const commits = isAnswered && findSteps(run, "git commit").length + readCommits(run).length > 0;
    const isCounted = commits && countDropped(run) === 0;
    // A push counts even when its outcome is unclear, so that none is ever wrongly called missing.
    const pushes = run?.steps.some(({ name }) => name === "git push" || name === "gh pr");
    const own = [isCounted ? "commit" : mayCommit(event) && "unknown", pushes && "push"] as const;
    return own.flatMap((act) => (act ? { act, at } : []));
  });
  const settledAt = acts.findLast(({ act }) => act !== "push")?.at ?? -1;
  return [
    ...acts.map(({ act }) => act),
    { edited: changedFiles(changes.filter(({ at }) => at > settledAt)), reverted },
  ];
}

/** What the agent said long before it was cut off may have been done since. */
function describeCut({ events }: Scene): string {
  const reply = events.slice(-RECENT_EVENTS).findLast(({ kind, agent }) => kind === "reply" && !agent);
  const said = joinOpening(readReply(reply?.text ?? "", ""), REQUEST_CHARS);
  return `Stopped before finishing.${said && ` The agent last said: ${said}`}`;
}

/** `changes` are the turn's edits that stand, and `reverted` the files in which it took back earlier ones. */
export function summariseTurn(
  scene: Scene,
  request: string,
  branch: string | null,
  changes: Change[],
  reverted: string[],
): TurnSummary {
  const { runs, closing, finished, events } = scene;
  const acted =
    runs.some(({ steps }) =>
      steps.some((step) => doesWork(step) || (step.kind === "change" && /^(?:sed|perl|mv|patch)$/.test(step.name))),
    ) || listCalls(events, "delegate").length > 0;
  const isCutShort = !finished && events.some(({ kind }) => kind === "tool");
  const last = splitSentences(closing.at(-1)?.text ?? "").at(-1) ?? "";
  return {
    request,
    investigated: listFiles([...new Set(listCalls(events, "read").flatMap(({ call }) => call.files))]),
    learned: "",
    completed: isCutShort ? describeCut(scene) : joinOpening(closing, REPORT_CHARS),
    nextSteps: /[?？]$/.test(last) && isClear(last) ? `The agent asked: ${last}` : "",
    worked: acted || isCutShort || scene.changes.length + reverted.length > 0,
    unanswered: !finished && events.every(({ kind }) => kind !== "tool" && kind !== "reply"),
    branch,
    acts: listActs(scene, changes, reverted),
  };
}

/** Only what the session itself did is known, so that is all that is claimed. */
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
  const left = [
    shown.length > 0 && `commit its edits to ${listFiles(shown)}`,
    commits > 0 && `push its ${plural(commits, "commit")}`,
  ];
  return left.some(Boolean) ? `The session did not ${left.filter(Boolean).join(", or ")}.` : "";
}

/** A greeting, or a prompt that got no answer, does not displace the work before it. */
export function hasSubstance({ worked, request, completed }: TurnSummary): boolean {
  return worked || (completed !== "" && isClear(request));
}

/** From its turns' summaries, oldest first. Talk after the last piece of work does not replace the report on it. */
export function summariseSession(all: TurnSummary[]): Summary {
  const last = all.findLast(({ request, worked }) => request || worked);
  const turns = all.filter(({ branch }) => branch === last?.branch);
  const chosen = turns.findLast(({ worked }) => worked) ?? turns.findLast(({ request }) => isClear(request)) ?? last;
  // Turns that the host opened after it, as when a subagent reports, go on with the same request.
  const next = turns.findIndex(({ request }, index) => request && chosen && index > turns.indexOf(chosen));
  const told = turns.slice(0, next < 0 ? undefined : next);
  const [own = "", ...before] = told.flatMap(({ request }) => request || []).reverse();
  const context = isClear(own) ? undefined : (before.find(isClear) ?? before[0]);
  const isLeft =
    last !== chosen &&
    last?.unanswered &&
    last === all.findLast(({ request, completed }) => request || completed) &&
    isClear(last.request);
  const question = isLeft
    ? `The last request got no answer: "${last.request}"`
    : turns.findLast(({ completed }) => completed)?.nextSteps;
  const sequel = ONLY_CONSENT.test(own) ? "" : ` Then: ${own}`;
  return {
    request: context ? `${context.replace(/(?<=[\w)`])$/, ".")}${sequel}` : own,
    investigated: turns.findLast(({ investigated }) => investigated)?.investigated ?? "",
    learned: "",
    completed: told.slice(chosen && told.indexOf(chosen)).findLast(({ completed }) => completed)?.completed ?? "",
    nextSteps: [describeCheckout(turns), question].filter(Boolean).join(" "),
  };
}
