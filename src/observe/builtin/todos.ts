/** Open work: the agent's task list, a plan that was cut short, and what someone labelled as left to do. */
import { DONE, type Fields, readFields } from "../../core/facts.ts";
import type { Memory, Observation } from "../../core/memory.ts";
import { clip } from "../../core/text.ts";
import { keyWords, sharedWords } from "../../recall/rule-words.ts";
import { type Block, readBlocks, splitSentences } from "./prose.ts";
import { type Finding, listCalls, type Past, type Scene, type ToolEvent } from "./scene.ts";
import { baseName } from "./steps.ts";
import { makeFact } from "./wording.ts";

const MAX_TODOS = 20;
const TASK_CHARS = 240;
/** Later work is that of a to-do when its description has this share of the to-do's words. */
const FINISHING_SHARE = 0.7;
const UNTICKED_EDITS = 3;
const CONSENT_CHARS = 120;
const WEIGHTS = { user: 0.68, plan: 0.64, list: 0.5, reply: 0.45 };

const OPEN =
  "to-? ?dos?(?: for \\w+)?|next steps?|follow-ups?|remaining (?:work|tasks)|still (?:to do|open)|left to do";
const LABEL = new RegExp(`^(?:${OPEN}): +`, "i");
const HEADING = new RegExp(`^(?:[\\w-]+ ){0,2}(?:${OPEN})\\b.{0,30}$`, "i");
const WORK_LEFT =
  /\b(?:remain(?:s|ing)?|not yet|left to do|still (?:need|open|to do)|next (?:steps?|up)|ha(?:ve|s)(?:n['’]t| not))\b/i;
const NUMBERED_STEP = /(?<=^(?:#+ )?(?:\*\*)?(?:Step )?\d+[.):] ).+/gm;
const BULLET = /(?<=^[-*] ).+/gm;
const LIST_ITEM = /^\[([ ~x])\] (?:(#\w+)|(.+?)(?: \((#\w+)\))?)$/gm;

function makeTodo(task: string, source: keyof typeof WEIGHTS, event: { id: number }, number?: string): Observation {
  const rest = { weight: WEIGHTS[source], provenance: source === "user" ? source : ("agent" as const) };
  return makeFact("todo", { task: clip(task, TASK_CHARS), source, number }, [event], rest);
}

const readTodo = (todo: Memory): Task => readFields(todo, "todo");

/** Sentences with a label such as "TODO:", and the items under a heading such as "Next steps". */
function readLabelled(blocks: Block[]): string[] {
  let headed = false;
  const tasks = blocks.flatMap(({ kind, text }) => {
    if (kind !== "item") headed = HEADING.test(text);
    else if (headed) return text.startsWith("(done)") ? [] : text;
    return splitSentences(text).flatMap((sentence) => (LABEL.test(sentence) ? sentence.replace(LABEL, "") : []));
  });
  return tasks
    .filter((task) => keyWords(task).length >= 2 && !task.endsWith("?"))
    .map((task) => task.replace(/\.$/, ""));
}

type Task = Partial<Fields["todo"]>;

const identify = ({ number, task }: Task): string | undefined => number ?? task;

/**
 * Applies updates to the session's open tasks. A whole new list replaces the last one. Some hosts name a task once, as
 * `item (#3)`, and from then on only as `#3`.
 */
function followList(updates: ToolEvent[], earlier: Task[]): { open: Task[]; ticked: string[] } {
  let open = new Map(earlier.map((task) => [identify(task), task]));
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

/** Steps were proposed, the user answered in a few words, and the work began but was cut short. */
function readPlan({ events, prompt, changes, finished }: Scene, previous: Scene): Observation[] {
  const [first] = changes;
  if (finished || !first) return [];
  const approved = listCalls(events, "plan").findLast(({ call }) => !call.failed)?.call.input;
  const proposed = prompt && previous.changes.length === 0 ? (previous.reply?.text ?? "") : "";
  const isBegun = proposed.includes(baseName(first.file)) && (prompt?.text.length ?? 0) <= CONSENT_CHARS;
  const plan = approved ?? (isBegun || keyWords(prompt?.text ?? "").length <= 3 ? proposed : "");
  const steps = plan.match(NUMBERED_STEP) ?? ((isBegun && plan.match(BULLET)) || []);
  return readBlocks(steps.join("\n\n").replaceAll("**", "")).map(({ text }, index) => {
    const state = changes.some(({ file }) => text.includes(baseName(file))) ? ", begun" : "";
    return makeTodo(`${text} (step ${index + 1} of the agreed plan${state})`, "plan", first);
  });
}

/** `achieved` describes the edits that the turn finished, if any. A task that is still open is stated again, and so goes on. */
export function findTodos(scene: Scene, past: Past, achieved: string[]): Finding[] {
  const { prompt, reply, closing, changes, events } = scene;
  const isOwn = (todo: Memory, source: string): boolean =>
    readTodo(todo).source === source && todo.sessionId === past.sessionId;
  const updates = listCalls(events, "plan").filter(
    ({ agent, call }) => !agent && !call.failed && /^\[.\] /m.test(call.input),
  );
  const last = updates.at(-1);
  const known = last || achieved.length > 0 ? past.facts("todo") : [];
  const earlier = known.filter((todo) => readTodo(todo).source !== "failure");
  const listed = last ? earlier.filter((todo) => isOwn(todo, "list")).reverse() : [];
  const { open, ticked } = followList(updates, listed.map(readTodo));
  // Agents often do the work and never tick it. Only a list that kept up with the edits, or a report of what is left, proves a task open.
  const editsSince = changes.filter(({ id }) => last && id > last.id).length;
  const isBehind = scene.finished && editsSince >= UNTICKED_EDITS && !closing.some(({ text }) => WORK_LEFT.test(text));
  const asked = prompt && changes.length === 0 ? readLabelled(readBlocks(prompt.text).slice(0, 3)) : [];
  const todos = [
    ...asked.flatMap((task) => (prompt ? makeTodo(task, "user", prompt) : [])),
    ...(last
      ? (isBehind ? [] : open).map(({ task = "", number }) => makeTodo(task, "list", last, number))
      : readPlan(scene, past.previous)),
    ...readLabelled(closing).flatMap((task) => (reply ? makeTodo(task, "reply", reply) : [])),
  ];
  const works = [...achieved, ...ticked];
  const done = earlier.filter((todo) =>
    works.some((work) => sharedWords(work, readTodo(todo).task ?? "") >= FINISHING_SHARE),
  );
  // Nothing ticks off prose, so it is only trusted until more work has been finished.
  const isProse = (todo: Memory): boolean =>
    isOwn(todo, "reply") || (readTodo(todo).source === "plan" && todo.branch === past.branch);
  const left = [...listed, ...(achieved.length > 0 ? earlier.filter(isProse) : [])];
  return [
    ...todos.slice(0, MAX_TODOS),
    { ended: left, reason: "the work has moved on" },
    { ended: done, reason: DONE },
  ];
}
