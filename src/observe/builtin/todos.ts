/** Open work: the agent's task list, a plan that was cut short, and what someone labelled as left to do. */
import { DONE } from "../../core/memory.ts";
import { clip } from "../../core/text.ts";
import { keyWords, measureOverlap } from "../../recall/key-words.ts";
import { readCommits } from "./git.ts";
import { type Block, readBlocks, splitSentences } from "./prose.ts";
import { type Change, type Fact, type Ledger, listCalls, type Scene, type ToolEvent } from "./scene.ts";
import { baseName } from "./steps.ts";

const MAX_TODOS = 20;
const TASK_CHARS = 240;
/** A to-do is done when the description of later work has this share of its words. */
const FINISHING_SHARE = 0.7;
const UNTICKED_EDITS = 3;
const CONSENT_CHARS = 120;
const WEIGHTS = { user: 0.68, plan: 0.64, list: 0.5, reply: 0.45 };

const OPEN_WORK =
  "to-? ?dos?(?: for \\w+)?|next steps?|follow-ups?|remaining (?:work|tasks)|still (?:to do|open)|left to do";
const LABEL = new RegExp(`^(?:${OPEN_WORK}): +`, "i");
const HEADING = new RegExp(`^(?:[\\w-]+ ){0,2}(?:${OPEN_WORK})\\b.{0,30}$`, "i");
const WORK_LEFT =
  /\b(?:remain(?:s|ing)?|not yet|left to do|still (?:need|open|to do)|next (?:steps?|up)|ha(?:ve|s)(?:n['’]t| not))\b/i;
const NUMBERED_STEP = /(?<=^(?:#+ )?(?:\*\*)?(?:Step )?\d+[.):] ).+/gm;
const BULLET = /(?<=^[-*] ).+/gm;
const LIST_ITEM = /^\[([ ~x])\] (?:(#\w+)|(.+?)(?: \((#\w+)\))?)$/gm;

type Todo = Fact<"todo">;

/** Sentences with a label such as "TODO:", and the items under a heading such as "Next steps". */
function readLabelled(blocks: Block[]): string[] {
  let isUnderHeading = false;
  const tasks = blocks.flatMap(({ kind, text }) => {
    if (kind !== "item") isUnderHeading = HEADING.test(text);
    else if (isUnderHeading) return text.startsWith("(done)") ? [] : text;
    return splitSentences(text).flatMap((sentence) => (LABEL.test(sentence) ? sentence.replace(LABEL, "") : []));
  });
  return tasks.flatMap((task) => (keyWords(task).length >= 2 && !task.endsWith("?") ? task.replace(/\.$/, "") : []));
}

/**
 * Applies updates to the session's open tasks. A whole new list replaces the last one. Some hosts name a task once, as
 * `item (#3)`, and from then on only as `#3`.
 */
function followList(updates: ToolEvent[], earlier: Todo[]): { open: Todo["fields"][]; ticked: string[] } {
  let open = new Map(earlier.map(({ fields }) => [fields.number ?? fields.task, fields]));
  const ticked: string[] = [];
  for (const { call } of updates) {
    const items = [...call.input.matchAll(LIST_ITEM)];
    if (items.some(([, , bare, , number]) => !bare && !number)) open = new Map();
    for (const [, state, bare, task = open.get(bare)?.task, number = bare] of items) {
      if (state !== "x" && task) open.set(number ?? task, { task, number });
      if (state === "x" && task) ticked.push(task);
      if (state === "x") open.delete(number ?? task);
    }
  }
  return { open: [...open.values()], ticked };
}

/** The steps of a plan that the user approved, or agreed to in a few words, when the work on it was cut short. */
function readPlan({ events, prompt, changes }: Scene, previous: Scene, firstFile: string): string[] {
  const approved = listCalls(events, "plan").findLast(({ call }) => !call.failed)?.call.input;
  const proposed = prompt && previous.changes.length === 0 ? (previous.reply?.text ?? "") : "";
  const isBegun = proposed.includes(baseName(firstFile)) && (prompt?.text.length ?? 0) <= CONSENT_CHARS;
  const plan = approved ?? (isBegun || keyWords(prompt?.text ?? "").length <= 3 ? proposed : "");
  const steps = plan.match(NUMBERED_STEP) ?? ((isBegun && plan.match(BULLET)) || []);
  return readBlocks(steps.join("\n\n").replaceAll("**", "")).map(({ text }, index) => {
    const state = changes.some(({ file }) => text.includes(baseName(file))) ? ", begun" : "";
    return `${text} (step ${index + 1} of the agreed plan${state})`;
  });
}

/** An update of the task list ends all of its to-dos, and then adds again those that are still open. */
export function recordTodos(scene: Scene, ledger: Ledger, kept: Change[], request: string): void {
  const { prompt, reply, closing, changes, runs, finished } = scene;
  let count = 0;
  function add(task: string, source: keyof typeof WEIGHTS, event: { id: number }, number?: string): void {
    const details = { weight: WEIGHTS[source], provenance: source === "user" ? source : ("agent" as const) };
    if (count++ < MAX_TODOS) ledger.add("todo", { task: clip(task, TASK_CHARS), source, number }, [event], details);
  }
  const plans = listCalls(scene.events, "plan");
  const updates = plans.filter(({ agent, call }) => !agent && !call.failed && /^\[.\] /m.test(call.input));
  const last = updates.at(-1);
  const hasEdited = kept.length > 0 || runs.some(({ passed }) => passed.some(({ kind }) => kind === "format"));
  const finishedWork = finished && hasEdited ? [request, ...runs.flatMap(readCommits).map((each) => each.message)] : [];
  const earlier = last || finishedWork.length > 0 ? ledger.facts("todo") : [];
  const listOwn = (source: string): Todo[] =>
    earlier.filter(({ fields, sessionId }) => fields.source === source && sessionId === ledger.sessionId);
  const listed = last ? listOwn("list").reverse() : [];
  const { open, ticked } = followList(updates, listed);

  if (prompt && changes.length === 0)
    for (const task of readLabelled(readBlocks(prompt.text).slice(0, 3))) add(task, "user", prompt);
  if (last) {
    // Agents often forget to tick off work. After several edits, the list counts only if the reply says work is left.
    const isBehind = finished && changes.filter(({ id }) => id > last.id).length >= UNTICKED_EDITS;
    if (!isBehind || closing.some(({ text }) => WORK_LEFT.test(text)))
      for (const { task = "", number } of open) add(task, "list", last, number);
  } else if (!finished && changes[0]) {
    for (const task of readPlan(scene, ledger.previous(), changes[0].file)) add(task, "plan", changes[0]);
  }
  if (reply) for (const task of readLabelled(closing)) add(task, "reply", reply);

  // Nothing ticks off a to-do that came from prose, so it is retired as soon as more work is finished.
  const planned = earlier.filter(({ fields, branch }) => fields.source === "plan" && branch === ledger.branch);
  ledger.end(finishedWork.length > 0 ? [...listed, ...listOwn("reply"), ...planned] : listed, "the work has moved on");
  const isDone = ({ fields: { source, task = "" } }: Todo): boolean =>
    source !== "failure" && [...finishedWork, ...ticked].some((work) => measureOverlap(work, task) >= FINISHING_SHARE);
  ledger.end(earlier.filter(isDone), DONE);
}
