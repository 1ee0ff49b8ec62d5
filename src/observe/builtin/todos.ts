/** What is left to do: open items of the agent's to-do list, and work that someone put off in so many words. */

import type { Event } from "../../core/event.ts";
import type { Observation, Provenance } from "../../core/memory.ts";
import { observation } from "./observation.ts";
import type { OpenOf } from "./open.ts";
import { plain, type Sentence } from "./prose.ts";
import { callsOf, type Scene } from "./scene.ts";
import { bare, isDangling, isHedged, isQuestion, standalone, unquoted } from "./sentence.ts";
import { covers, hasSubstance, topicOf } from "./words.ts";

const MAX_TODOS = 6;
const TITLE = "To do: ";

export interface Todo {
  text: string;
  subject: string;
  event: number;
  provenance: Provenance;
  weight: number;
}

const LABEL =
  /^(?:to-? ?do(?: for \w+(?: \w+)?)?|next steps?|next up|remaining(?: work)?|still (?:to do|open)|left to do|follow-ups?)(?::| is to| —) +|^remind me to /i;
const OPEN_HEADING =
  /^(?:what['’]?s |what is |suggested |recommended )?(?:to-? ?dos?|next steps?|remaining(?! (?:files|errors|issues|failures))|still (?:to do|open|needed|missing)|left(?: to do)?$|follow-ups?$|not (?:yet )?done|outstanding|open items)/i;
const NEED = /^(?:we |i |you )?(?:will |['’]ll )?still (?:needs?|have) to /i;
const PUT_OFF_BY_USER =
  /\b(?:we|i|let['’]?s|need to|should|leave)\b.{0,80}\b(?:later|tomorrow|next (?:session|week)|in a (?:follow-up|separate|later|future) (?:pr|commit|change))\W?$|^(?:tomorrow|next (?:session|time)|later),? (?:we\b|i(?:['’]ll| will| want| need)|let['’]?s)/i;
const PUT_OFF_BY_AGENT =
  /\bstill needs? (?:to be |an? )?\w|\b(?:is|are)(?: not|n['’]t) (?:yet )?(?:implemented|wired up|handled|done|migrated) yet|\bnot yet (?:implemented|wired|handled|done)|\b(?:left|deferred)\b.{0,80}\b(?:follow-up|later|separate PR)|\bremains? to be\b|\bha(?:ve|s)(?: not|n['’]t) (?:yet )?(?:implemented|added|written|updated|migrated)\b/i;

const REPORTED_DONE =
  /^(?!.*\b(?:when|once|after|until|not)\b).*\b(?:(?:is|are) (?:already |now |all )?(?:done|finished|no longer needed)|(?:i|we)(?:['’]ve| have)? already \w+ed)\b/i;
const INCIDENTAL =
  /\b(?:later|tomorrow|next (?:session|week|time)|in a \S+ (?:pr|commit|change)|eventually|leave|left|add|implement|write|create|for)\b/gi;

/** Steps of every task, which say nothing about this one. */
const CHORE =
  /^(?:run|verify|final)\b(?:,? (?:all|the|and|full|unit|tests?|suite|lint\w*|build|fmt|typecheck|checks?|verification))+$/i;

function todoSubject(text: string): string {
  return `todo:${topicOf(text)}`;
}

interface Item extends Todo {
  done: boolean;
}

/** The task of that number from earlier in the session. */
function numbered(number: string, openOf: OpenOf): Pick<Todo, "text" | "subject"> {
  const task = openOf("todo").find(({ own, subject }) => own && subject.endsWith(` ${number}`));
  return { text: task?.title.slice(TITLE.length) ?? "", subject: task?.subject ?? `todo:${number}` };
}

/**
 * Each item of the to-do list with its last state, by subject. A whole new list drops the items that it leaves out.
 * Some hosts name a task once, as `item (#3)`, and from then on only as `#3`, which holds only within its session.
 */
function listed(events: Event[], openOf: OpenOf): Item[] {
  const items = new Map<string, Item>();
  for (const { call, id } of callsOf(events, "plan").filter(({ agent }) => !agent)) {
    const lines = [...call.input.matchAll(/^\[([ ~x])\] (.{1,400})/gm)];
    if (lines.length > 1)
      for (const item of items.values()) if (!item.done) Object.assign(item, { done: true, event: id });
    for (const [, state, line = ""] of lines) {
      const [, name, number] = /^(?:(.+) \()?(#\w+)\)?$/.exec(line) ?? [undefined, line];
      const key = number ?? todoSubject(line);
      const { text, subject } = name
        ? { text: plain(name), subject: [todoSubject(name), number].filter(Boolean).join(" ") }
        : (items.get(key) ?? numbered(key, openOf));
      if (!CHORE.test(text))
        items.set(key, { text, subject, event: id, provenance: "agent", weight: 0.5, done: state === "x" });
    }
  }
  return [...items.values()].filter(({ text, done }) => text || done);
}

function spoken(sentences: Sentence[], provenance: Provenance, putOff: (text: string) => boolean): Todo[] {
  return sentences.flatMap(({ text: whole, event, under, depth, line }, index) => {
    const text = bare(whole);
    const headed = depth === 1 && sentences[index - 1]?.line !== line && OPEN_HEADING.test(under);
    if (!(headed || LABEL.test(text) || (putOff(text) && putOff(unquoted(text)))) || isQuestion(text)) return [];
    const item = standalone(sentences, index).replace(LABEL, "").replace(NEED, "").replace(/\.$/, "");
    if (!hasSubstance(item, 2) || isDangling(item) || /^(?:none|nothing|if)\b/i.test(item)) return [];
    return { text: item, subject: todoSubject(item), event, provenance, weight: provenance === "user" ? 0.75 : 0.28 };
  });
}

/** A scene is read twice: as its own turn, and as the one before the next. */
const SPOKEN = new WeakMap<Scene, Todo[]>();

function spokenIn({ speech, closing, edits }: Scene): Todo[] {
  // "We still need to port X" asks for that work now, unless the turn then does none.
  const putOff = (text: string): boolean =>
    (text.length < 120 && PUT_OFF_BY_USER.test(text)) || (edits.length === 0 && NEED.test(text));
  return [
    ...spoken(speech.own, "user", putOff),
    ...spoken(closing, "agent", (text) => NEED.test(text) || PUT_OFF_BY_AGENT.test(text)),
  ];
}

/** What the user says is done or no longer wanted. */
function reportedDone({ speech }: Scene): string[] {
  return speech.own.flatMap(({ text }) =>
    REPORTED_DONE.test(text) && !isQuestion(text) && !isHedged(text) ? text : [],
  );
}

/** Whether the work is that of the item, whose words for when and by whom it is to be done do not count. */
function finishes(work: string, item: string): boolean {
  return covers(work, item.replace(INCIDENTAL, ""));
}

/**
 * What this turn leaves open, what stays open from the turn before, the subjects of what is finished, and the
 * items that it ticked off.
 * `work` holds the descriptions of the work that the turn completed.
 */
export function todosOf(
  scene: Scene,
  previous: Scene,
  work: string[],
  openOf: OpenOf,
): { open: Todo[]; carried: Todo[]; finished: string[]; ticked: string[] } {
  const items = listed([...previous.events, ...scene.events], openOf);
  const isOwn = ({ event }: Todo): boolean => scene.events.some(({ id }) => id === event);
  const said = SPOKEN.getOrInsertComputed(scene, spokenIn);
  const open = [...said, ...items.filter((item) => !item.done && isOwn(item))]
    .sort((a, b) => b.weight - a.weight)
    .slice(0, MAX_TODOS)
    .filter(
      (todo, index, all) =>
        !all.slice(0, index).some((other) => other.event !== todo.event && covers(other.text, todo.text)),
    );
  const done = items.filter((item) => item.done && isOwn(item));
  // The agent's new account of what is left replaces its last one.
  const restated = said.filter(({ provenance }) => provenance === "agent").length > 1;
  const achieved = [...work, ...done.map((item) => item.text), ...reportedDone(scene)];
  const isDone = (text: string): boolean => achieved.some((each) => finishes(each, text));
  const isSettled = ({ text, provenance }: Todo): boolean => (restated && provenance === "agent") || isDone(text);
  const older = achieved.length > 0 ? openOf("todo").filter(({ title }) => isDone(title.slice(TITLE.length))) : [];
  const earlier = [
    ...SPOKEN.getOrInsertComputed(previous, spokenIn),
    ...items.filter((item) => !item.done && !isOwn(item)),
  ];
  const stillOpen = new Set(open.map(({ subject }) => subject));

  const finished = [...done, ...earlier.filter(isSettled), ...older].map(({ subject }) => subject);
  return {
    open,
    ticked: done.map(({ text }) => text || "a task"),
    carried: earlier.filter((todo) => !isSettled(todo) && !stillOpen.has(todo.subject)),
    finished: [...finished, ...work.map(todoSubject)].filter((subject) => !stillOpen.has(subject)),
  };
}

export function todo({ text, subject, event, provenance, weight }: Todo): Observation {
  return observation({
    role: "todo",
    fields: { task: text },
    type: "change",
    title: TITLE + text,
    evidence: [event],
    provenance,
    weight,
    subject,
  });
}
