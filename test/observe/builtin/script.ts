/** Writes a turn in a line or two. */
import { observe } from "../../../src/observe/builtin/observe.ts";

const tool = (action, input, text = "", rest = {}) => ({
  kind: "tool",
  text,
  call: { tool: action, action, input, files: [], failed: false, ...rest },
});

export const prompt = (text) => ({ kind: "prompt", text });
export const reply = (text) => ({ kind: "reply", text });
export const run = (command, output = "", rest = {}) => tool("run", command, output, rest);
export const fail = (command, output) => run(command, output, { failed: true, exitCode: 1 });
export const edit = (file, lines = "-old\n+new") => tool("edit", `*** ${file}\n${lines}`, "", { files: [file] });
export const plan = (...items) => tool("plan", items.join("\n"));
export const answer = (question, choice) => tool("ask", question, `${question} => ${choice}`);

/** Ids count from 1 in the turn, and from 1001 in the turn before it. */
export function notesOf(events, previous = [], openOf = undefined) {
  const numbered = (list, first) => list.map((event, index) => ({ ...event, id: first + index, time: index }));
  return observe({ events: numbered(events, 1), previous: numbered(previous, 1001) }, openOf);
}

export const observed = (role, events, previous = []) =>
  notesOf(events, previous).observations.filter((each) => each.role === role);

export const titles = (role, events, previous = []) => observed(role, events, previous).map(({ title }) => title);

/** The titles that are current after these turns, each in a session of its own unless `own` is 1. */
export function currentAfter(turns, own = 0) {
  let held = [];
  for (const events of turns) {
    const openOf = (kind) =>
      held.filter(({ subject }) => subject?.startsWith(`${kind}:`)).map((each) => ({ ...each, own }));
    const { observations, resolved } = notesOf(events, [], openOf);
    const ended = [...resolved, ...observations.flatMap(({ subject }) => subject ?? [])];
    held = [...held.filter(({ subject }) => !ended.includes(subject)), ...observations];
  }
  return held.map(({ title }) => title);
}
