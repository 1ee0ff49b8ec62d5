import { expect, test } from "bun:test";
import { currentAfter, edit, notesOf, observed, plan, prompt, reply } from "./script.ts";

function survives(older, later, own = 0) {
  const [first] = currentAfter([older]);
  expect(first).toBeString();
  return currentAfter([older, later], own).includes(first);
}

test.each([
  ["We decided on Postgres because we need row locks.", "Let's use SQLite instead of Postgres.", false],
  ["Let's go with Redis for sessions.", "Use Postgres instead of Redis for sessions.", false],
  ["Let's go with Redis for sessions.", "We switched from Redis to Memcached.", false],
  ["Always use axios.", "From now on use ky rather than axios.", false],
  ["Always use npm.", "Never use npm.", false],
  ["Always use pnpm.", "We decided on yarn.", false],
  ["Never use lodash.", "You can use lodash again.", false],
  ["Don't use lodash in the frontend.", "Lodash is fine now.", false],
  ["No emojis in commit messages.", "Forget what I said about emojis.", false],
  ["Always use tabs.", "Ignore my rule about indentation.", false],
  ["Always run the linter before committing.", "You no longer need to run the linter.", false],
  ["Remember that the staging port is 5433.", "Actually the port is 6543.", false],
  ["Our staging host is alpha.test.", "The staging host is beta.test.", false],
  ["We'll use Celery for jobs because we know it.", "Let's drop Celery and switch to Dramatiq for jobs.", false],
  ["Always use black for formatting.", "Always use ruff for formatting.", false],
  ["Always target Java 17.", "We upgraded: always target Java 21.", false],
  ["Verwende immer Tabs statt Leerzeichen.", "Verwende ab jetzt immer Leerzeichen statt Tabs.", false],
  ["Usa siempre pip para instalar.", "A partir de ahora usa siempre uv en lugar de pip.", false],
  ["Usa siempre pip para instalar.", "Usa siempre uv en lugar de pip solo en CI.", true],
  ["Always use black for formatting.", "Always use ruff for linting.", true],
  ["Let's go with Redis for sessions.", "Use Memcached instead of Redis for the cache.", true],
  ["Never use npm.", "Always use npm for publishing.", true],
  ["Always use pnpm.", "Never run npm publish.", true],
  ["Always use lodash.", "Write a parser. Don't use lodash.", true],
  ["Never use lodash.", "You can use lodash again for now.", true],
  ["Never use lodash.", "Can you use lodash again?", true],
  ["Always run the tests.", "You can run the tests again.", true],
  ["Never skip the tests.", "The tests are fine now.", true],
  ["Always use tabs.", "Forget what I said about emojis.", true],
])("%j, then %j: still current %p", (older, newer, stays) => {
  expect(survives([prompt(older)], [prompt(newer)])).toBe(stays);
});

test.each([
  [
    prompt("Let's use diesel for the database layer."),
    "Replaced diesel with sqlx because we need async queries.",
    false,
  ],
  [
    reply("I decided to use moment for dates, because it parses most formats."),
    "I decided to use date-fns for dates instead of moment, because it is smaller.",
    false,
  ],
  [prompt("Let's use diesel for the database layer."), "I could replace diesel with sqlx.", true],
  [prompt("Always use diesel."), "Replaced diesel with sqlx because we need async queries.", true],
])("%j, then the agent says %j: still current %p", (older, said, stays) => {
  expect(survives([older], [prompt("go"), reply(said)])).toBe(stays);
});

test("a rule keeps its exception", () => {
  expect(currentAfter([[prompt("Never use unsafe. Except in ffi.rs.")]])).toEqual([
    "Never use unsafe. Except in ffi.rs.",
  ]);
});

test.each(["Never use make.", "Always use the ? operator instead of unwrap."])("%j is a rule", (rule) => {
  expect(currentAfter([[prompt(rule)], [prompt("Always use just.")]])).toEqual([rule, "Always use just."]);
});

test("a macro's name does not end a rule", () => {
  expect(currentAfter([[prompt("Never use println! in library code.")]])).toEqual([
    "Never use println! in library code.",
  ]);
});

test.each(["That's wrong.", "No, that is not true.", "Wrong!"])("%j retires the answer before it", (text) => {
  const before = [prompt("Where is the retry limit?"), reply("The retry limit is `MAX_TRIES` in src/net.ts.")];
  expect(notesOf([prompt(text)], before).resolved).toEqual([observed("outcome", before)[0].subject]);
  expect(notesOf([prompt("Tell me if that's wrong.")], before).resolved).toEqual([]);
});

const putOff = [prompt("Let's add rate limiting to the login route tomorrow.")];

test.each([
  [[prompt("go"), edit("a.ts"), reply("Added rate limiting to the login route, at five tries a minute.")], false],
  [[prompt("The login route's rate limiting is done.")], false],
  [[prompt("Fix the login route"), edit("a.ts"), reply("Fixed the login route.")], true],
  [[prompt("go"), edit("a.ts"), reply("Fixed a typo. I have not added rate limiting to the login route.")], true],
  [[prompt("Tell me when rate limiting on the login route is done.")], true],
])("a later session closes a to-do only by doing it (%#)", (later, stays) => {
  expect(survives(putOff, later)).toBe(stays);
});

test("a task's number holds only within its session", () => {
  const task = [plan("[ ] Validate emails (#1)")];
  expect(survives(task, [plan("[ ] Style the form (#1)"), plan("[x] #1")])).toBe(true);
  expect(survives(task, [plan("[x] #1")])).toBe(true);
  expect(survives(task, [plan("[x] #1")], 1)).toBe(false);
});
