import { expect, test } from "bun:test";
import { answer, edit, notesOf, observed, plan, prompt, reply, run, titles } from "./script.ts";

test.each([
  [prompt("We decided on Postgres because we need row locks."), "We decided on Postgres because we need row locks."],
  [
    prompt("ok, let's go with Redis for sessions. It has expiry built in."),
    "Let's go with Redis for sessions. It has expiry built in.",
  ],
  [prompt("Decision: keep the monolith."), "Decision: keep the monolith."],
  [prompt("We moved from Moment to date-fns."), "We moved from Moment to date-fns."],
  [prompt("We're using SQLite because there is no server."), "We're using SQLite because there is no server."],
  [
    reply("I chose **polling** over sockets because the proxy drops idle connections."),
    "I chose polling over sockets because the proxy drops idle connections.",
  ],
  [
    reply("I'll use a mutex rather than a channel, since only one writer exists."),
    "I'll use a mutex rather than a channel, since only one writer exists.",
  ],
  [answer("Which queue?", "SQS (Recommended)"), "Which queue? The user chose: SQS."],
  [prompt("Have we decided on Postgres?"), undefined],
  [prompt("We haven't decided on a database."), undefined],
  [prompt("yes, let's go with A"), undefined],
  [prompt("Let's go with option 2."), undefined],
  [prompt("Use Zod instead of Joi."), "Use Zod instead of Joi."],
  [reply("If we decided on Postgres, the schema would change."), undefined],
])("the decision in %j", (event, title) => {
  expect(titles("decision", [event])).toEqual(title ? [title] : []);
});

test("a reply that repeats the user's decision adds nothing", () => {
  const events = [
    prompt("We decided on Postgres because we need row locks."),
    reply("Noted: we chose Postgres because of row locks."),
  ];
  expect(notesOf(events).observations).toMatchObject([{ role: "decision", provenance: "user" }]);
});

const guess = reply("The problem is that the search index is broken on the server.");
const conclusion = "The root cause was our parser dropping the last line of `results.csv`.";

test.each([
  ["the conclusion, not the guess", [guess, run("ls"), reply(conclusion)], [conclusion]],
  ["nothing of a guess taken back", [guess, run("ls"), reply("I was wrong about that.")], []],
  [
    "nothing of a guess that a closing account overrules",
    [guess, run("ls"), reply("Search works fine; my own parser was wrong.")],
    [],
  ],
  ["nothing of a hedge", [reply("The problem is probably the stale cache in `db.ts`.")], []],
  [
    "a dead end as one",
    [reply("Raising the pool size to 50 did not help the timeouts.")],
    ["Dead end: Raising the pool size to 50 did not help the timeouts."],
  ],
  [
    "what a pronoun stands for",
    [reply("Uploads over 1 MB return 413. This happens because nginx caps the body.")],
    ["Uploads over 1 MB return 413. This happens because nginx caps the body."],
  ],
  [
    "a cause under its heading",
    [reply("## Root cause\n\n`flush()` runs before the stream is closed.")],
    ["Cause: `flush()` runs before the stream is closed."],
  ],
  ["one finding of forty reports", Array(40).fill({ kind: "report", text: conclusion, agent: "a" }), [conclusion]],
])("findings keep %s", (_, events, expected) => {
  expect(titles("finding", events)).toEqual(expected);
});

test("a fact that the user volunteers is kept, but not as a rule", () => {
  expect(notesOf([prompt("Note that the tests need REDIS_URL set.")]).observations).toMatchObject([
    { role: "finding", provenance: "user", title: "The tests need REDIS_URL set." },
  ]);
});

test("advice becomes a decision once the user agrees", () => {
  const advice = [reply("I recommend Redis because we need atomic counters. Shall I set it up?")];
  expect(titles("decision", advice)).toEqual([]);
  expect(titles("decision", [prompt("ok, but why?")], advice)).toEqual([]);
  expect(titles("decision", [prompt("yes")], advice)).toEqual([
    "The user agreed to the advice: Redis because we need atomic counters.",
  ]);
});

test("a diagnosis that the user rejects is retired", () => {
  const [{ subject }] = observed("finding", [guess]);
  expect(notesOf([prompt("No, that's not it.")], [guess]).resolved).toEqual([subject]);
  expect(notesOf([prompt("Thanks.")], [guess]).resolved).toEqual([]);
});

test.each([
  [[plan("[x] Add the form", "[~] Validate emails", "[ ] Run tests and lint")], ["Validate emails"]],
  [[plan("[ ] Add the form (#1)"), plan("[ ] Validate emails (#2)"), plan("[x] #1")], ["Validate emails"]],
  [[prompt("TODO: rate-limit the login route")], ["rate-limit the login route"]],
  [[prompt("We still need to migrate the billing tables.")], ["migrate the billing tables"]],
  [[prompt("We still need to migrate the billing tables."), edit("db.sql")], []],
  [[prompt("Let's add retries tomorrow.")], ["Let's add retries tomorrow"]],
  [
    [reply("Done.\n\n**Next steps:**\n1. Backfill old rows\n2. Drop the `legacy` column")],
    ["Backfill old rows", "Drop the `legacy` column"],
  ],
  [[reply("I still need to read the config."), run("cat config")], []],
])("to-dos (%#)", (events, expected) => {
  expect(titles("todo", events)).toEqual(expected.map((item) => `To do: ${item}`));
});

test.each([
  ["ticked in a later turn", [plan("[ ] Validate emails")], [plan("[x] Validate emails")], false],
  ["ticked by number in the next turn", [plan("[ ] Validate emails (#2)")], [plan("[x] #2")], true],
  ["left out of a new list", [plan("[ ] Validate emails")], [plan("[ ] Add a form", "[ ] Style it")], true],
  [
    "asked for in a later session",
    [prompt("TODO: validate emails")],
    [prompt("Validate the emails"), edit("a.ts"), reply("Done.")],
    false,
  ],
  [
    "done in other words",
    [prompt("TODO: validate emails")],
    [prompt("go on"), edit("a.ts"), reply("The form now validates every email.")],
    true,
  ],
])("a to-do is finished when %s", (_, first, later, adjacent) => {
  expect(notesOf(later, adjacent ? first : []).resolved).toContain(observed("todo", first)[0].subject);
});

test.each([
  [
    [
      prompt("Can you add dark mode?"),
      edit("src/theme.ts"),
      reply("Perfect! 🎉\n\nI've added a **dark theme** that follows the system setting. Want me to commit?"),
    ],
    "Added a dark theme that follows the system setting. (src/theme.ts)",
  ],
  [
    [prompt("Can you add dark mode?"), edit("src/theme.ts"), reply("Done. All tests pass.")],
    "Edited src/theme.ts for: Add dark mode.",
  ],
  [
    [prompt("Add dark mode"), edit("src/theme.ts"), reply("Now let me run the tests:")],
    "Began editing src/theme.ts for: Add dark mode.",
  ],
  [
    [prompt("Where is the retry limit?"), reply("The retry limit is `MAX_TRIES` in src/net.ts.")],
    "The retry limit is `MAX_TRIES` in src/net.ts.",
  ],
])("the outcome (%#)", (events, title) => {
  expect(titles("outcome", events)).toEqual([title]);
});

test("going on with a task does not finish what was put off beside it", () => {
  const before = [prompt("Fix the cart total. TODO: validate emails")];
  expect(notesOf([prompt("go on"), edit("a.ts"), reply("Fixed the cart total.")], before).summary.nextSteps).toBe(
    "validate emails",
  );
});

test("a bare yes asks for what was offered", () => {
  const before = [prompt("Why is it slow?"), reply("Want me to add an index on `orders.user_id`?")];
  expect(notesOf([prompt("yes, do it"), edit("db.sql")], before).summary.request).toBe(
    "Add an index on `orders.user_id`.",
  );
});
