import { expect, test } from "bun:test";
import fc from "fast-check";
import { observe } from "../../../src/observe/builtin/observe.ts";
import { summarise } from "../../../src/observe/builtin/summary.ts";
import { testWithShared } from "../../support/needs.ts";
import { realSessions } from "../../support/sessions.ts";
import { answer, edit, fail, notesOf, plan, prompt, reply, run } from "./script.ts";

test.each([
  [[]],
  [[prompt("thanks!"), reply("You're welcome!")]],
  [[prompt("ok"), run("ls", "a\nb"), run("git status", "clean"), reply("Done.")]],
  [[{ kind: "notice", text: "<task-notification>Always use yarn.</task-notification>" }]],
])("a turn with nothing worth keeping gives nothing (%#)", (events) => {
  expect(notesOf(events).observations).toEqual([]);
});

function summaryOf(...turns) {
  return summarise(turns.map((events, index) => notesOf(events, turns[index - 1]).summary));
}

const work = [
  prompt("Add a checkout page"),
  plan("[x] Add the page", "[ ] Validate cards"),
  edit("src/pay.ts"),
  reply("Added the checkout page with a card form."),
];

test("a session's summary tells of its last work, past a commit and thanks", () => {
  const opening = [prompt("Explain the cart module"), reply("The cart lives in `src/cart.ts` and keeps totals.")];
  const commit = [
    prompt("commit it"),
    run("git commit -am x", "[main 1a2b3c4] Add checkout"),
    reply("Committed as `1a2b3c4`."),
  ];
  expect(summaryOf(opening, work, commit, [prompt("thanks"), reply("Any time, glad to help.")])).toMatchObject({
    request: "Explain the cart module. Last: Add a checkout page.",
    completed: "Added the checkout page with a card form. Changed: src/pay.ts. Then: Committed as `1a2b3c4`.",
    nextSteps: "Validate cards",
  });
});

test("what was finished since is no next step", () => {
  expect(
    summaryOf(work, [prompt("go on"), edit("src/pay.ts"), plan("[x] Validate cards"), reply("Done.")]).nextSteps,
  ).toBe("");
});

test("a turn that only ticks an item closes it", () => {
  expect(summaryOf([plan("[ ] Validate cards")], [plan("[x] Validate cards")])).toMatchObject({
    completed: "Finished: Validate cards",
    nextSteps: "",
  });
});

test("a session with nothing in it has an empty summary", () => {
  expect(Object.values(summaryOf([prompt("")])).join("")).toBe("");
});

test("a killed session says so", () => {
  expect(summaryOf(work.slice(0, 3)).completed).toBe("Stopped before finishing. Changed: src/pay.ts.");
});

test("the part of a turn that was spent in another repository was not cut short, and asks nothing", () => {
  expect(notesOf([run("ls"), edit("lib.ts")], work)).toMatchObject({
    summary: { request: "", completed: "Changed: lib.ts." },
    observations: [{ title: "Edited lib.ts" }],
  });
});

function expectGrounded(turn) {
  const events = [...turn.previous, ...turn.events];
  const { observations, summary } = observe(turn);
  for (const { role, title, evidence, files, weight, subject, provenance } of observations) {
    expect(title).toMatch(/^[^\n]{1,220}$/);
    expect(weight > 0 && weight <= 1).toBe(true);
    expect(evidence.length).toBeGreaterThan(0);
    expect(events.map(({ id }) => id)).toEqual(expect.arrayContaining(evidence));
    expect(events.flatMap(({ call }) => call?.files ?? [])).toEqual(expect.arrayContaining(files));
    if (role === "commit") expect(events.some(({ call, text }) => call && text.includes(subject.slice(7)))).toBe(true);
    if (role === "rule") expect(provenance).toBe("user");
  }
  for (const part of [...Object.values(summary), ...Object.values(summarise([summary, summary]))])
    expect(part).toMatch(/^[^\n]{0,300}$/);
}

const PIECES = [
  ...[
    "Always use ",
    "We decided on ",
    "The cause is ",
    "TODO: ",
    "Added ",
    "pnpm",
    " because ",
    "npm test",
    "git commit",
  ],
  ...[
    "[main 1a2b3c4] ",
    "TAG=",
    "Error: ",
    "[ ] ",
    "[x] ",
    "```",
    "`",
    "**",
    '"',
    "'",
    "\n",
    "\n- ",
    ". ",
    ":",
    " && ",
  ],
  ...["<<EOF", "$(", "😀", "备份", " ", "long words ".repeat(30)],
];

test("any turn gives bounded notes that name only what is in its events", () => {
  const text = fc
    .array(fc.oneof({ weight: 6, arbitrary: fc.constantFrom(...PIECES) }, fc.string()), {
      size: "medium",
      maxLength: 14,
    })
    .map((parts) => parts.join(""));
  const command = fc.oneof(fc.constantFrom("npm test", "git commit", "./a.sh"), text);
  const event = fc.oneof(
    ...[prompt, reply, plan].map((make) => text.map((said) => make(said))),
    ...[run, fail, answer].map((make) => fc.tuple(command, text).map(([input, output]) => make(input, output))),
    fc
      .tuple(fc.constantFrom("a.ts", "src/b.ts", `${"deep".repeat(90)}.ts`), text)
      .map(([file, lines]) => edit(file, lines)),
  );
  const property = fc.property(fc.array(event, { maxLength: 16 }), fc.nat(6), (script, cut) => {
    const events = script.map((each, index) => ({ ...each, id: index + 1, time: index }));
    expectGrounded({ previous: events.slice(0, cut), events: events.slice(cut) });
  });
  fc.assert(property, { seed: 2, numRuns: 500 });
});

test.each([
  " ",
  "a",
  "a ",
  "A=",
  "`",
  '"',
  "[",
  "(",
  "$(",
  "*",
  "\n",
  "- a:\n",
  "a. ",
  "a/",
  "-a ",
  "1",
  "always ",
  "━",
  ")",
])("a flood of %j does not hang", (piece) => {
  const text = piece.repeat(24_000 / piece.length);
  const events = [
    prompt(text),
    fail(text, text),
    edit("a.ts", text),
    run(text, text),
    fail("make", text),
    run("make", text),
    plan(text),
    reply(text),
  ];
  expect(notesOf(events, events).summary.completed).toContain("a.ts");
});

testWithShared("the notes on real sessions are bounded and grounded", () => {
  for (const { drafts } of realSessions()) {
    const turns = [[]];
    for (const [id, draft] of drafts.entries()) {
      if (draft.kind === "prompt") turns.push([]);
      turns.at(-1).push({ ...draft, id });
    }
    for (const [index, events] of turns.entries()) expectGrounded({ events, previous: turns[index - 1] ?? [] });
  }
});
