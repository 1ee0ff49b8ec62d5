/** Open work: the agent's task list, a plan that was cut short, and what someone labelled as left to do. */
import { DONE, type Fields, fieldsOf } from "../../core/facts.ts";
import type { Memory, Observation } from "../../core/memory.ts";
import { clip } from "../../core/text.ts";
import { keyWords, sharedWords } from "../../recall/rule-words.ts";
import { type Block, readBlocks, splitSentences } from "./prose.ts";
import { callsOf, type Finding, type Past, type Scene } from "./scene.ts";
import { baseName } from "./steps.ts";
import { makeFact } from "./wording.ts";

const MAX_TODOS = 8;
const TASK_CHARS = 240;
/** Later work is that of a to-do when its description has this share of the to-do's words. */
const FINISHING_SHARE = 0.7;
/** An agent that has finished this many turns of edits without touching its list has stopped keeping it. */
const ABANDONED_TURNS = 3;
const WEIGHTS = { user: 0.68, plan: 0.64, list: 0.5, reply: 0.45 };

const OPEN =
  "to-? ?dos?(?: for \\w+)?|next steps?|follow-ups?|remaining (?:work|tasks)|still (?:to do|open)|left to do";
const LABEL = new RegExp(`^(?:${OPEN}): +`, "i");
const HEADING = new RegExp(`^(?:[\\w-]+ ){0,2}(?:${OPEN})\\b.{0,30}$`, "i");
const LIST_ITEM = /^\[([ ~x])\] (?:(#\w+)|(.+?)(?: \((#\w+)\))?)$/gm;

function makeTodo(task: string, source: keyof typeof WEIGHTS, event: { id: number }, number?: string): Observation {
  const rest = { weight: WEIGHTS[source], provenance: source === "user" ? source : ("agent" as const) };
  return makeFact("todo", { task: clip(task, TASK_CHARS), source, number }, [event], rest);
}

const readTodo = (todo: Memory | Observation): Partial<Fields["todo"]> => fieldsOf(todo, "todo");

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

/**
 * Applies the turn's updates to the session's list. A whole new list replaces the last one. Some hosts name a task
 * once, as `item (#3)`, and from then on only as `#3`.
 */
function followList({ events }: Scene, earlier: Memory[]): { open: (Memory | Observation)[]; ticked: string[] } {
  let open: (Memory | Observation)[] = earlier;
  const ticked: string[] = [];
  const identify = (todo: Memory | Observation): string | undefined => readTodo(todo).number ?? readTodo(todo).task;
  for (const event of callsOf(events, "plan").filter(({ agent, call }) => !agent && !call.failed)) {
    const items = [...event.call.input.matchAll(LIST_ITEM)].map(([, state, bare, task = "", number = bare]) => {
      return { done: state === "x", task, number, key: number ?? clip(task, TASK_CHARS) };
    });
    if (items.some(({ number }) => !number))
      open = open.filter((todo) => items.some(({ key }) => key === identify(todo)));
    for (const { done, task, number, key } of items) {
      const known = open.find((todo) => identify(todo) === key);
      if (done) ticked.push(task || (known && readTodo(known).task) || "");
      if (done) open = open.filter((todo) => todo !== known);
      else if (task && !known) open = [...open, makeTodo(task, "list", event, number)];
    }
  }
  return { open, ticked };
}

/** Numbered steps were proposed, the user answered in a few words, and the work began but was cut short. */
function readPlan({ events, prompt, changes, finished }: Scene, previous: Scene): Observation[] {
  const [first] = changes;
  if (finished || !first) return [];
  const approved = callsOf(events, "plan").findLast(({ call }) => !call.failed)?.call.input;
  const isAgreed = prompt && previous.changes.length === 0 && keyWords(prompt.text).length <= 3;
  const plan = approved ?? (isAgreed ? previous.reply?.text : undefined);
  return readBlocks(plan?.match(/^\d+[.)] .+/gm)?.join("\n") ?? "").map(({ text }, index) => {
    const state = changes.some(({ file }) => text.includes(baseName(file))) ? ", begun" : "";
    return makeTodo(`${text} (step ${index + 1} of the agreed plan${state})`, "plan", first);
  });
}

/** `achieved` describes the edits that the turn finished, if any. */
export function findTodos(scene: Scene, past: Past, achieved: string[]): Finding[] {
  const { prompt, reply, closing, changes, events } = scene;
  const earlier = past.facts("todo").filter((todo) => readTodo(todo).source !== "failure");
  const listed = earlier.filter((todo) => readTodo(todo).source === "list" && todo.sessionId === past.sessionId);
  const { open, ticked } = followList(scene, listed);
  const added = open.filter((todo): todo is Observation => !("id" in todo));
  const asked = prompt && changes.length === 0 ? readLabelled(readBlocks(prompt.text).slice(0, 3)) : [];
  const todos = [
    ...asked.flatMap((task) => (prompt ? makeTodo(task, "user", prompt) : [])),
    ...(open.length > 0 ? added : readPlan(scene, past.previous)),
    ...readLabelled(closing).flatMap((task) => (reply ? makeTodo(task, "reply", reply) : [])),
  ];
  const done = earlier.filter((todo) => {
    const { task = "", source } = readTodo(todo);
    const isKept = source === "list" && open.includes(todo) && callsOf(events, "plan").length > 0;
    return !isKept && [...achieved, ...ticked].some((work) => sharedWords(work, task) >= FINISHING_SHARE);
  });
  // Nothing ticks off prose, so it is only trusted until more work has been finished.
  const isOvertaken = (todo: Memory): boolean => {
    const { source } = readTodo(todo);
    if (source === "plan") return todo.branch === past.branch;
    if (todo.sessionId !== past.sessionId || source === "user" || callsOf(events, "plan").length > 0) return false;
    return source === "reply" || past.facts("outcome").filter(({ time }) => time > todo.time).length >= ABANDONED_TURNS;
  };
  const left = [
    ...listed.filter((todo) => !open.includes(todo)),
    ...(achieved.length > 0 ? earlier.filter(isOvertaken) : []),
  ];
  return [
    ...todos.slice(0, MAX_TODOS),
    { ended: left, reason: "the work has moved on" },
    { ended: done, reason: DONE },
  ];
}
