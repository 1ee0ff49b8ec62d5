/** Writes a turn in a line or two. */
import { observe } from "../../../src/observe/builtin/observe.ts";
import { readScene } from "../../../src/observe/builtin/scene.ts";
import { summariseSession } from "../../../src/observe/builtin/summary.ts";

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

/** Observes a session's turns in order. Returns the facts that hold at the end, those that ended, and the summary. */
export function play(...turns) {
  const session = { facts: [], ended: [], summaries: [] };
  let [previous, clock] = [readScene([], "/shop"), 0];
  for (const [turnId, turn] of turns.entries()) {
    const scene = readScene(
      turn.map((event) => ({ ...event, id: ++clock, time: clock })),
      "/shop",
    );
    const facts = (role) => session.facts.filter((fact) => fact.role === role).reverse();
    const { observations, ended, summary } = observe(scene, {
      previous: () => previous,
      sessionId: 1,
      branch: "main",
      facts,
    });
    const isReplaced = ({ subject }) => subject && observations.some((fact) => fact.subject === subject);
    const stored = (fact) => ({ ...fact, id: ++clock, time: fact.evidence[0], turnId, sessionId: 1, branch: "main" });
    session.facts = [
      ...session.facts.filter((fact) => !ended.has(fact) && !isReplaced(fact)),
      ...observations.map(stored),
    ];
    session.ended.push(...[...ended].map(([{ title }, reason]) => ({ title, reason })));
    session.summaries.push(summary);
    previous = scene;
  }
  return { ...session, summary: summariseSession(session.summaries) };
}

export const observed = (role, ...turns) => play(...turns).facts.filter((each) => each.role === role);
export const titles = (role, ...turns) => observed(role, ...turns).map(({ title }) => title);
