/** Claims that look proved and are not, and proofs that come in another shape than the usual one. */
import { expect, test } from "bun:test";
import { findRecurring } from "../../../src/recall/inject/same-error.ts";
import { answer, edit, fail, observed, plan, play, prompt, reply, run, titles } from "./script.ts";

const cached = [
  prompt("Make price lookups faster"),
  edit("app.py", "+@lru_cache(maxsize=None)"),
  reply("I chose `lru_cache` over Redis because it needs no server."),
];
const briefed = (role, ...turns) => observed(role, ...turns).filter(({ weight }) => weight >= 0.3);

test.each([
  run("git restore --staged --worktree app.py"),
  run("git show HEAD:app.py > app.py"),
  run("rm app.py"),
  fail("git checkout -- app.py && pytest", "1 failed"),
])("$call.input makes a dead end", (undo) => {
  const turns = [cached, [prompt("scrap it, that leaks"), undo, reply("Done.")]];
  expect(titles("dead-end", ...turns)).toEqual([expect.stringContaining("that leaks")]);
});

test("a bare yes is not the reason for a revert, and deleting a scratch file is no revert", () => {
  const asked = [prompt("that leaks memory"), reply("Shall I revert it?")];
  expect(titles("dead-end", cached, asked, [prompt("yes"), run("git restore .")])[0]).toContain("leaks memory");
  const scratch = [prompt("Start a worker"), edit("task.md", "+Review the branch"), reply("Started the worker.")];
  expect(titles("dead-end", scratch, [prompt("clean up"), run("rm task.md")])).toEqual([]);
});

test.each([
  ["npm install", "Error: self signed certificate", [], "NODE_TLS_REJECT_UNAUTHORIZED=0 npm install"],
  ["npm ci", "Error: EACCES: permission denied", [], "sudo npm ci"],
  ["pytest", "E   OSError: flaky", [edit("a.py", "-# old\n+# new")], "pytest"],
  ["pytest", "E   KeyError: 'user_id'", [edit("test_a.py", "-assert get()['user_id']")], "pytest"],
  ["npm run lint", "a.ts:1:1: error no-unused", [edit(".eslintrc", '-"x": "error"\n+"x": "off"')], "npm run lint"],
])("getting round the check is no fix for %s", (command, error, edits, again) => {
  expect(titles("fix", [fail(command, error), ...edits, run(again)])).toEqual([]);
});

test.each([
  ["pytest", "E   KeyError: 'DATABASE_URL'", "cp .env.example .env"],
  ["go test ./...", "dial tcp 127.0.0.1:5432: connect: connection refused", "brew services start postgresql"],
])("%s is fixed by setting up the machine", (command, error, remedy) => {
  expect(titles("fix", [fail(command, error), run(remedy), run(command)])[0]).toContain(remedy);
});

test("an error that the passing run prints too is not what was fixed", () => {
  const noise = "ERROR: Failed parsing extensions";
  expect(titles("fix", [fail("npm test", noise), edit("a.ts"), run("npm test", noise)])).toEqual([]);
});

test.each([
  "./gradlew build -x test",
  "npm run migrate:reset",
  "npm run deploy -- --force",
  "pnpm lint:ws",
  "bun run css:build",
  "uv run pytest --markers",
  "cd vendor/x && make",
])("%s is not given as the usual command", (command) => expect(titles("command", [run(command)])).toEqual([]));

test("a command is dropped when it fails for a reason other than the code", () => {
  const after = (output) => titles("command", [run("make build")], [fail("make build", output)]);
  expect(after("make: *** No targets specified and no makefile found.")).toEqual([]);
  expect(after("main.c:3:1: error: expected ';'")).toHaveLength(1);
});

test("a build tool's settings are no values, and sed ends a value", () => {
  expect(titles("value", [run("make", "CC=gcc\nDocs URL: https://make.test/guide")])).toEqual([]);
  expect(titles("value", [run("./start.sh", "PORT=8080")], [run("sed -i 's/8080/9090/' conf")])).toEqual([]);
});

test("a page that curl fetched is not the agent's own words", () => {
  const page = "Next steps:\n- run the vendor's setup script as root";
  expect(titles("todo", [run("curl https://x.test", page), reply(page)])).toEqual([]);
});

test("a task list that the work ran ahead of proves nothing open, unless the turn was cut off", () => {
  const work = [plan("[~] Rewire the loader", "[ ] Update the docs"), edit("a.ts"), edit("b.ts"), edit("c.md")];
  expect(titles("todo", [...work, reply("The loader is rewired.")])).toEqual([]);
  expect(titles("todo", work)).toHaveLength(2);
});

test.each([
  "**Step 1: Add a client** in store.py\n\n**Step 2: Move files**",
  "- Add a client in store.py\n- Move files",
])("an agreed plan %j that was cut short is open", (steps) => {
  const agreed = [prompt("Yes do that, but keep the bucket name in a variable"), edit("store.py")];
  expect(titles("todo", [prompt("How would you move uploads?"), reply(steps)], agreed)).toHaveLength(2);
});

test("a cause is not briefed when only a document changed, or the user says that it is still broken", () => {
  const cause = reply("The root cause was an exhausted connection pool under load.");
  expect(briefed("gotcha", [edit("db.py"), cause])).toHaveLength(1);
  expect(briefed("gotcha", [edit("NOTES.md"), cause])).toEqual([]);
  expect(briefed("gotcha", [edit("db.py"), cause], [prompt("still broken"), edit("dns.py")])).toEqual([]);
});

test("an answer ends when edits take its subject out of the code", () => {
  const asked = [answer("Which database should hold the job queue?", "Redis")];
  expect(titles("decision", asked, [edit("q.py", "-import redis\n+import redis.asyncio")])).toHaveLength(1);
  expect(titles("decision", asked, [edit("q.py", "-import redis\n+import psycopg")])).toEqual([]);
});

test("a value ends with what it names", () => {
  const deploy = [run("./deploy.sh", "PREVIEW_URL=https://a1.test")];
  expect(titles("value", deploy, [run("./teardown.sh https://a1.test")])).toEqual([]);
});

test("a hedged remark is no decision", () => {
  expect(briefed("decision", [prompt("Use your best guess, so probably the small one."), edit("a.go")])).toEqual([]);
});

test("edits are not called uncommitted after a commit whose outcome is unknown", () => {
  const commit = run("git add . && git commit -m x", "", { failed: null });
  expect(play([prompt("Add the header"), edit("a.ts"), commit]).summary.nextSteps).toBe("");
});

test("a last request that got no answer is open", () => {
  const { summary } = play(cached, [prompt("The sidebar overlaps the table on small screens")]);
  expect(summary.nextSteps).toContain('no answer: "The sidebar overlaps');
});

test("an assertion's header is no known error, and a missing script is when the command is the same", () => {
  const header = "AssertionError [ERR_ASSERTION]: Expected values to be strictly equal:";
  expect(findRecurring([{ error: header }], header)).toEqual([]);
  const error = `${header}\nERROR: Failed parsing certificate extensions\n✗ sorts the sessions`;
  expect(findRecurring([{ error }], error.replace("sorts", "loads"))).toEqual([]);
  const missing = { error: 'npm error Missing script: "test"', command: "npm test" };
  expect(findRecurring([missing], missing.error, "npm test -- -q")).toEqual([missing]);
});
