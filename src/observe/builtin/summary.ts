/** What a session was last working on, how that ended, and what state it left the checkout in. */
import type { Summary } from "../../core/memory.ts";
import { plural } from "../../core/text.ts";
import { keyWords } from "../../recall/rule-words.ts";
import { findSteps } from "./commits.ts";
import { joinOpening, readBlocks, splitSentences } from "./prose.ts";
import { discards } from "./reverts.ts";
import { type Change, callsOf, changedFiles, type Scene } from "./scene.ts";
import { doesWork } from "./steps.ts";
import { listFiles } from "./wording.ts";

const REQUEST_CHARS = 220;
const REPORT_CHARS = 420;
/** A request with fewer key words, such as "yes, fix all", needs the one before it to be understood. */
const CLEAR_WORDS = 4;
const UNFINISHED = "Stopped before finishing.";

/** One turn's part of its session's summary. Turns that release 0.1.0 distilled have only the five texts. */
export interface TurnSummary extends Summary {
  /** It edited files or ran more than git and reads, as opposed to talking. */
  worked?: boolean;
  branch?: string | null;
  /** What it did to the checkout, in order. */
  acts?: ({ edited: string[] } | { reverted: string[] } | "commit" | "push")[];
}

/** The start of the prompt. A plan or an issue that came with few typed words, or none, is named by its title. */
export function readRequest({ prompt, events }: Scene): string {
  const typed = readBlocks(prompt?.text ?? "");
  const given = events.slice(0, 2).find(({ kind }) => kind === "notice");
  const [first, second] = keyWords(prompt?.text ?? "").length < CLEAR_WORDS && given ? readBlocks(given.text) : [];
  const title = [first, first?.text.endsWith(":") ? second : undefined].find((block) => block?.kind === "heading");
  return joinOpening(title ? [...typed, { ...title, kind: "paragraph" }] : typed, REQUEST_CHARS);
}

export function readReport({ closing }: Scene): string {
  return joinOpening(closing, REPORT_CHARS);
}

function listActs({ runs }: Scene, standing: Change[], reverted: string[]): TurnSummary["acts"] {
  const timed = runs.flatMap((run) =>
    (["commit", "push"] as const).flatMap((act) =>
      findSteps(run, `git ${act}`).length > 0 ? { at: run.at, act } : [],
    ),
  );
  const lastCommit = timed.findLast(({ act }) => act === "commit")?.at ?? -1;
  const edited = changedFiles(standing.filter(({ at }) => at > lastCommit));
  return [
    ...timed.map(({ act }) => act),
    { edited },
    { reverted: reverted.filter((file) => !edited.includes(file) || runs.some((run) => discards(run, file))) },
  ];
}

export function summariseTurn(
  scene: Scene,
  branch: string | null,
  standing: Change[],
  reverted: string[],
): TurnSummary {
  const { runs, closing, finished, events } = scene;
  const worked = scene.changes.length + reverted.length > 0 || runs.some(({ steps }) => steps.some(doesWork));
  const isBegun = events.some(({ kind }) => kind === "tool");
  const last = splitSentences(closing.at(-1)?.text ?? "").at(-1) ?? "";
  return {
    request: readRequest(scene),
    investigated: listFiles([...new Set(callsOf(events, "read").flatMap(({ call }) => call.files))]),
    learned: "",
    completed: finished ? readReport(scene) : isBegun ? UNFINISHED : "",
    nextSteps: /[?？]$/.test(last) && keyWords(last).length > CLEAR_WORDS ? `The agent asked: ${last}` : "",
    worked: worked || (isBegun && !finished),
    branch,
    acts: listActs(scene, standing, reverted),
  };
}

/** Only what the session itself did is known, so that is all that is claimed. */
function describeCheckout(turns: TurnSummary[]): string[] {
  let [files, commits] = [[] as string[], 0];
  for (const act of turns.flatMap(({ acts = [] }) => acts)) {
    if (act === "push") commits = 0;
    else if (act === "commit") [files, commits] = [[], commits + 1];
    else
      files =
        "edited" in act
          ? [...new Set([...act.edited, ...files])]
          : files.filter((file) => !act.reverted.includes(file));
  }
  return [
    files.length > 0 ? `The session did not commit its edits to ${listFiles(files)}.` : "",
    commits > 0 ? `It made ${plural(commits, "commit")} that it did not push.` : "",
  ];
}

/** From its turns' summaries, oldest first. Talk after the last piece of work does not replace the report on it. */
export function summariseSession(all: TurnSummary[]): Summary {
  const turns = all.filter(({ branch }) => branch === all.findLast(({ request, worked }) => request || worked)?.branch);
  const reported =
    turns.findLast(({ worked }) => worked) ??
    turns.findLast(({ request }) => keyWords(request).length >= CLEAR_WORDS) ??
    turns.findLast(({ request }) => request);
  const requests = turns.slice(0, reported ? turns.indexOf(reported) + 1 : 0).flatMap(({ request }) => request || []);
  const own = requests.at(-1) ?? "";
  const isClear = (request: string): boolean =>
    keyWords(request).length >= CLEAR_WORDS && !/^(?:yes|ok|no)\b/i.test(request);
  const context = isClear(own) ? undefined : (requests.findLast(isClear) ?? requests.slice(0, -1).at(-1));
  return {
    request: context ? `${context} Then: ${own}` : own,
    investigated: turns.findLast(({ investigated }) => investigated)?.investigated ?? "",
    learned: "",
    completed: reported?.completed ?? "",
    nextSteps: [...describeCheckout(turns), turns.findLast(({ completed }) => completed)?.nextSteps]
      .filter(Boolean)
      .join(" "),
  };
}
