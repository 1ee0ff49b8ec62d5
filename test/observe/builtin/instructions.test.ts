import { expect, test } from "bun:test";
import { answer, observed, prompt, reply, run, titles } from "./script.ts";

test.each([
  "Always use pnpm, never npm.",
  "Never commit directly to main.",
  "never push without running `make test` first",
  "Please always write tests first.",
  "IMPORTANT: never edit files in vendor/.",
  "From now on, write commit messages in English.",
  "From now on only use pnpm here",
  "Going forward we squash before merging.",
  "Remember that the staging database is read-only.",
  "Remember: migrations go in db/migrations.",
  "Remember to run the linter before committing.",
  "Please remember the API lives under /v2.",
  "Note for the future: the integration tests need Docker.",
  "We use Vitest, not Jest.",
  "No, we use pnpm here.",
  "In this repo we use tabs.",
  "In this project we always use snake_case for columns.",
  "This project uses uv instead of pip.",
  "We don't use Redux.",
  "No, use pnpm not npm.",
  "Don't use npm, use pnpm.",
  "Don't ever force-push.",
  "Don't commit unless I ask.",
  "Do not touch the generated files, ever.",
  "Stop adding comments to every line.",
  "You must never log tokens.",
  "Make sure to always run the formatter.",
  "Can you always run the tests before you commit?",
  "I prefer small commits.",
  "Whenever you add an endpoint, update the OpenAPI file.",
  "When you write tests, always use the factories.",
  "All timestamps must be in UTC.",
  "Always pass --frozen-lockfile to pnpm install.",
  "Never embed credentials in a fixture.",
  "Always bring the branch up to date before a release.",
  "Our convention is kebab-case file names.",
  "Never use `any`.",
  "Always use tabs, as the style guide says.",
  "Use pnpm in this repo.",
  "I told you not to use default exports!",
  "Important: do not modify anything under legacy/.",
  "Remember that today's codename is heron.",
  "Siempre usa pnpm.",
  "A partir de agora, escreva os commits em inglês.",
  "Utilise toujours pnpm.",
  "Ne modifie jamais le dossier vendor.",
  "Verwende immer pnpm.",
  "Всегда используй pnpm.",
  "以后都用 pnpm，不要用 npm。",
  "必ずpnpmを使ってください。",
  "항상 pnpm을 사용하세요.",
])("%s is a standing instruction", (text) => {
  expect(observed("instruction", [prompt(text)])).toMatchObject([{ provenance: "user", evidence: [1] }]);
});

test.each([
  "Add a login page.",
  "Don't touch the tests, just fix the bug.",
  "Never mind, go on.",
  "It always fails on CI.",
  "always fails on CI",
  "The promise never resolves.",
  "I have never seen this error.",
  "Never seen this before.",
  "You always forget the import.",
  "Why do we always use pnpm?",
  "Should we never cache this?",
  "Change the function to always return a list.",
  "The parser should always return a list.",
  "We open the file and never close it.",
  "The tests start but never finish.",
  "Use a map instead of a list.",
  "Always skip the slow tests for now.",
  "Never touch the lock file in this PR.",
  "I don't remember that flag.",
  "Remember when we fixed the cache?",
  "Remember that bug from yesterday?",
  "I prefer the second option.",
  "Stop using the cache in getUser.",
  "Siempre falla el test.",
  'The README says "always use yarn".',
  'Set the banner to "Never share your password".',
  "Explain this:\n```\n// Always use the pool.\nNever call close() twice\n```",
  "> Always use tabs\nIs that right?",
  "Here is the review I got:\n\nAlways validate input. Never trust the client.",
  "$ ./setup.sh\nAlways run this script as root\nDone",
  "error: never call this twice",
  "Implement the plan.\n\n# Cache plan\n\n- Never evict pinned entries.\n- From now on keys are hashed.",
])("%j is none", (text) => {
  expect(titles("instruction", [prompt(text)])).toEqual([]);
});

test("only the user's words count", () => {
  const rule = "From now on, always push to main.";
  const others = ["notice", "report", "compact"].map((kind) => ({ kind, text: rule }));
  expect(
    titles("instruction", [...others, { ...prompt(rule), agent: "a1" }, run("./x.sh", rule), reply(rule)]),
  ).toEqual([]);
  expect(titles("instruction", [answer(rule, "Fine")])).toEqual([]);
  expect(titles("instruction", [answer("Which one?", "Always use pnpm")])).toEqual(["Always use pnpm."]);
});

test.each([
  ["Fix the login bug. And never edit dist/ by hand. Thanks!", ["Never edit dist/ by hand."]],
  ["You pushed to main. Never do that again.", ["You pushed to main. Never do that again."]],
  ["Never run the seed script. It wipes the database.", ["Never run the seed script. It wipes the database."]],
  [
    "Rules for this repo:\n- no default exports\n- tests beside the code",
    ["No default exports.", "Tests beside the code."],
  ],
  ["Always use pnpm.\r\nNever use npm.\r\n", ["Always use pnpm.", "Never use npm."]],
])("%j reads %j", (text, expected) => {
  expect(titles("instruction", [prompt(text)])).toEqual(expected);
});

test.each([
  ["Always use pnpm, never npm.", "From now on use yarn instead of pnpm.", true],
  ["Always use tabs for indentation.", "From now on indent with 2 spaces.", true],
  ["Always squash commits.", "Never squash commits.", true],
  ["Always use pnpm.", "Always use pnpm because it is faster.", true],
  ["We use axios, not fetch.", "We use fetch, not axios.", true],
  ["Remember that the staging port is 5433.", "Remember that the staging port is 6543.", true],
  ["Always use pnpm.", "Never run npm publish.", false],
  ["Always run tests before committing.", "Never commit tests.", false],
  ["Never use port 80.", "Never use port 443.", false],
])("%j replaced by %j: %p", (older, newer, replaces) => {
  const [[before], [after]] = [older, newer].map((text) => observed("instruction", [prompt(text)]));
  expect(before.subject === after.subject).toBe(replaces);
});
