/** Open work: the agent's task list, a plan that was cut short, and what someone labelled as left to do. */
import { DONE, type Fields, fieldsOf } from "../../core/facts.ts";
import type { Findings, Memory, Observation } from "../../core/memory.ts";
import { clip } from "../../core/text.ts";
import { keyWords, sharedWords } from "../../recall/rule-words.ts";
import { type Block, readBlocks, splitSentences } from "./prose.ts";
import { callsOf, changedFiles, type Past, type Scene } from "./scene.ts";
import { baseName } from "./steps.ts";
import { makeFact } from "./wording.ts";

const MAX_TODOS = 8;
const TASK_CHARS = 240;
/** Later work is that of a to-do when its description has this share of the to-do's words. */
const FINISHING_SHARE = 0.7;

const LABEL =
  /^(?:to-? ?do(?: for \w+)?|next steps?|remaining(?: work)?|still (?:to do|open)|left to do|follow-ups?): +/i;
const HEADING =
  /^(?:[\w-]+ ){0,2}(?:to-? ?dos?|next steps?|follow-ups?|remaining (?:work|items|tasks)|open items|still (?:to do|open))\b.{0,30}$/i;
const WEIGHTS = { user: 0.68, plan: 0.64, list: 0.5, reply: 0.45, failure: 0.6 };

function makeTodo(fields: Fields["todo"] & { source: keyof typeof WEIGHTS }, event: number): Observation {
  const subject = `todo:${[...new Set(keyWords(fields.task))].sort().join(" ")}`;
  const provenance = fields.source === "user" ? "user" : "agent";
  return makeFact(
    "todo",
    { ...fields, task: clip(fields.task, TASK_CHARS) },
    { evidence: [event], weight: WEIGHTS[fields.source], subject, provenance },
  );
}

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
function followList({ events }: Scene, earlier: Memory[]): Findings {
  const keyOf = ({ number, task }: Partial<Fields["todo"]>): string => number ?? task ?? "";
  const open = new Map<string, Memory | Observation>(earlier.map((todo) => [keyOf(fieldsOf(todo, "todo")), todo]));
  const ticked = new Set<string>();
  for (const { call, id } of callsOf(events, "plan").filter(({ agent, call }) => !agent && !call.failed)) {
    const lines = [...call.input.matchAll(/^\[([ ~x])\] (?:(#\w+)|(.+?)(?: \((#\w+)\))?)$/gm)];
    const keys = lines.map(([, , bare, task, number]) => bare ?? number ?? task ?? "");
    if (lines.some(([, , bare, , number]) => !bare && !number))
      for (const key of open.keys()) if (!keys.includes(key)) open.delete(key);
    for (const [index, [, state, , task, number]] of lines.entries()) {
      const key = keys[index] ?? "";
      if (state === "x") ticked.add(key);
      if (state === "x") open.delete(key);
      else if (task && !open.has(key)) open.set(key, makeTodo({ task, source: "list", number }, id));
    }
  }
  const closed = earlier.filter((todo) => !open.has(keyOf(fieldsOf(todo, "todo"))));
  return {
    observations: [...open.values()].filter((todo): todo is Observation => !("id" in todo)),
    ended: closed.map((todo) => ({
      id: todo.id,
      reason: ticked.has(keyOf(fieldsOf(todo, "todo"))) ? DONE : "dropped from the list",
    })),
  };
}

/** Numbered steps were proposed, the user answered in a few words, and the work began but was cut short. */
function readPlan(scene: Scene, previous: Scene): Observation[] {
  const proposal = callsOf([...previous.events, ...scene.events], "plan").findLast(({ call }) => !call.failed);
  const isAgreed = previous.changes.length === 0 && keyWords(scene.prompt?.text ?? "").length <= 3;
  const text = proposal?.call.input ?? (isAgreed ? previous.reply?.text : "") ?? "";
  if (scene.finished || scene.changes.length === 0) return [];
  const edited = changedFiles(scene.changes).map(baseName);
  const steps = readBlocks((text.match(/^\d+[.)] .+/gm) ?? []).join("\n"));
  return steps.map(({ text: step }, index) => {
    const state = edited.some((name) => step.includes(name)) ? ", begun" : "";
    return makeTodo(
      { task: `${step} (step ${index + 1} of the agreed plan${state})`, source: "plan" },
      scene.changes[0]?.id ?? 0,
    );
  });
}

/** `achieved` describes the work that the turn finished, if any. */
export function findTodos(scene: Scene, past: Past, achieved: string[]): Findings {
  const { prompt, reply, closing } = scene;
  const earlier = past.facts("todo");
  const source = (todo: Memory): string | undefined => fieldsOf(todo, "todo").source;
  const list = followList(
    scene,
    earlier.filter((todo) => source(todo) === "list" && todo.sessionId === past.sessionId),
  );
  const asked = prompt && scene.changes.length === 0 ? readLabelled(readBlocks(prompt.text).slice(0, 3)) : [];
  const observations = [
    ...asked.map((task) => makeTodo({ task, source: "user" }, prompt?.id ?? 0)),
    ...(list.observations.length > 0 ? list.observations : readPlan(scene, past.previous)),
    ...readLabelled(closing).map((task) => makeTodo({ task, source: "reply" }, reply?.id ?? 0)),
  ];
  const ticked = callsOf(scene.events, "plan").flatMap(({ call }) => call.input.match(/(?<=^\[x\] ).+/gm) ?? []);
  const ended = earlier.flatMap((todo) => {
    const task = fieldsOf(todo, "todo").task?.replace(/ \(step .*/, "");
    const isDone =
      task &&
      source(todo) !== "failure" &&
      [...achieved, ...ticked].some((work) => sharedWords(work, task) >= FINISHING_SHARE);
    // Nothing ticks off prose, so it is only trusted until more work has been finished.
    const isOvertaken =
      achieved.length > 0 &&
      (source(todo) === "plan"
        ? todo.branch === past.branch
        : source(todo) === "reply" && todo.sessionId === past.sessionId);
    return isDone || isOvertaken ? { id: todo.id, reason: isDone ? DONE : "the work has moved on" } : [];
  });
  return { observations: observations.slice(0, MAX_TODOS), ended: [...list.ended, ...ended] };
}
