import { describe, expect, test } from "bun:test";
import { answer, edit, observed, plan, play, prompt, reply, run, titles } from "./script.ts";

const CHOICE = "I chose `lru_cache` over a dict, because it bounds itself.";
const cached = [
  prompt("Make fetch faster"),
  edit("app.py", "-def fetch(url):\n+@lru_cache(99)\n+def fetch(url: str):"),
  reply(CHOICE),
];
const scrap = prompt("scrap it, that leaks");
const commit = run("git commit -am Cache", "[main 1a2b3c4] Cache");

describe("work that was taken back", () => {
  test.each([
    ["git checkout", [[scrap, run("git checkout -- app.py")]]],
    ["git restore of everything", [[scrap, run("git restore .")]]],
    ["git reset", [[scrap, run("git reset --hard")]]],
    ["git revert", [[commit], [scrap, run("git revert --no-edit 1a2b3c4")]]],
    ["dropping its commit", [[commit], [scrap, run("git reset --hard HEAD~1")]]],
    ["the opposite edit", [[scrap, edit("app.py", "-@lru_cache(99)\n-def fetch(url: str):\n+def fetch(url):")]]],
  ])("by %s is a dead end with the user's reason", (_, turns) => {
    expect(titles("dead-end", cached, ...turns)).toEqual([
      `Tried and reverted in app.py: "${CHOICE}" The user said: "scrap it, that leaks"`,
    ]);
  });

  test.each([
    ["another file's checkout", [[scrap, run("git checkout -- other.py")]]],
    ["a new branch", [[scrap, run("git checkout -b app.py")]]],
    ["unstaging", [[scrap, run("git restore --staged app.py")]]],
    ["a checkout after the commit", [[commit], [scrap, run("git checkout -- app.py")]]],
    ["words alone", [[scrap, reply("I will revert it.")]]],
  ])("is not shown by %s", (_, turns) => {
    expect([titles("dead-end", cached, ...turns), titles("decision", cached, ...turns).length]).toEqual([[], 1]);
  });

  test("in part is a dead end beside the work that stands, until it is taken up again", () => {
    const both = [edit("a.py", "-retries = 3\n+retries = 30"), edit("b.py", "+import time"), reply("Done.")];
    const undo = [prompt("no, that hammers the API"), edit("a.py", "-retries = 30\n+retries = 3")];
    expect(titles("dead-end", both, undo)).toEqual([
      'Tried and reverted in a.py: "retries = 30" The user said: "no, that hammers the API"',
    ]);
    expect(titles("outcome", both, undo)).toHaveLength(2);
    expect(titles("dead-end", both, undo, [both[0]])).toEqual([]);
  });

  test("within a turn leaves no outcome", () => {
    expect(play([edit("a.py"), run("git checkout a.py"), reply(CHOICE)]).facts).toEqual([]);
  });
});

describe("statements", () => {
  test("a choice is tied to its file, and ends when its lines are rewritten", () => {
    const two = [edit("README.md"), ...cached.slice(1)];
    expect(observed("decision", two)).toMatchObject([{ files: ["app.py"] }]);
    expect(titles("decision", cached, [edit("app.py", "-@lru_cache(99)\n+@ttl_cache(60)")])).toEqual([]);
  });

  test("a choice between calls, or the user's, is tied to the edit that follows", () => {
    expect(
      observed("decision", [reply("I'll use a heap rather than sorting."), edit("a.py"), edit("b.py")]),
    ).toMatchObject([{ files: ["a.py"] }]);
    expect(
      observed("decision", [prompt("Let's go with SQLite since it needs no server."), edit("db.py")]),
    ).toMatchObject([{ provenance: "user" }]);
  });

  test.each([
    "Lets switch to main and clean up.",
    "I used grep.",
    "> I chose yarn over pnpm because it is faster.",
    'The page says: "I chose yarn over pnpm because it is faster."',
  ])("%j is no decision", (text) => {
    expect(titles("decision", [edit("a.py"), reply(text)])).toEqual([]);
  });

  test("a diagnosis gives way to the next one, and to more work on its file", () => {
    const first = [edit("a.py"), reply("The root cause is a race between the two upload workers.")];
    const second = [edit("b.py"), reply("## Root cause\n\nThe proxy drops idle sockets after a minute.")];
    expect(titles("gotcha", first, second)).toEqual([
      "Cause of a bug fixed in b.py: The proxy drops idle sockets after a minute.",
    ]);
    expect(titles("gotcha", first, [edit("a.py", "+more"), reply("Try again.")])).toEqual([]);
    expect(titles("gotcha", first, [commit], second)).toHaveLength(2);
  });

  test("an answer is quoted with its question, arrows and all", () => {
    const question = "Keep the step setup => Always run telemetry.sh in the installer?";
    expect(titles("decision", [answer(question, "No")])).toEqual([`Asked "${question}", the user answered "No"`]);
  });
});

describe("to-dos", () => {
  const list = [plan("[x] Write the parser", "[ ] Document the parser flags", "[~] Handle negative durations")];
  const tasks = (...turns) => observed("todo", ...turns).map(({ fields }) => fields.task);

  test("follow the agent's list, whole or by number", () => {
    expect(tasks(list)).toEqual(["Document the parser flags", "Handle negative durations"]);
    expect(tasks(list, [plan("[x] Handle negative durations", "[ ] Add weeks")])).toEqual(["Add weeks"]);
    expect(tasks([plan("[ ] Add weeks (#1)"), plan("[ ] Add years (#2)")], [reply("Hi")], [plan("[x] #1")])).toEqual([
      "Add years",
    ]);
  });

  test("are done when later work is described by their words", () => {
    const { ended } = play(list, [prompt("Now handle negative durations"), edit("a.py"), reply("Done.")]);
    expect(ended).toEqual([{ title: "To do: Handle negative durations", reason: "done" }]);
  });

  test("come from a label, but not from a guess", () => {
    expect(tasks([reply("Done.\n\n### Next steps\n\n- Index the sessions table\n- [x] Ship the fix")])).toEqual([
      "Index the sessions table",
    ]);
    expect(tasks([prompt("TODO: rate-limit the login route")])).toEqual(["rate-limit the login route"]);
    expect(tasks([prompt("We should file that as a separate issue later")])).toEqual([]);
  });

  test("hold the steps of an agreed plan that was cut short", () => {
    const proposal = [prompt("how would you make these async"), reply("1. Convert db.py\n2. Convert api.py")];
    expect(tasks(proposal, [prompt("go"), edit("db.py")])).toEqual([
      "Convert db.py (step 1 of the agreed plan, begun)",
      "Convert api.py (step 2 of the agreed plan)",
    ]);
    expect(tasks(proposal, [prompt("go"), edit("db.py"), edit("api.py"), reply("Done.")])).toEqual([]);
  });
});

describe("a session's summary", () => {
  const work = [
    prompt("Parse durations such as 3h20m in the config"),
    edit("time.py"),
    reply("Added `parse_duration` to __init__.py."),
  ];

  test("reports the last work, and not the small talk after it", () => {
    expect(
      play(work, [prompt("thanks, shorter please"), reply("Short summaries from here on.")]).summary,
    ).toMatchObject({
      request: "Parse durations such as 3h20m in the config",
      completed: "Added `parse_duration` to __init__.py.",
      nextSteps: "The session did not commit its edits to time.py.",
    });
  });

  test("follows commits and pushes", () => {
    expect(play(work, [commit]).summary.nextSteps).toBe("The session did not push its 1 commit.");
    expect(play(work, [commit], [run("git push")]).summary.nextSteps).toBe("");
  });

  test("says when the work was cut short", () => {
    expect(play(work.slice(0, 2)).summary.completed).toBe("Stopped before finishing.");
    expect(play([...work.slice(0, 2), { kind: "stop", text: "" }]).summary.completed).toBe("");
  });

  test("leaves out rules and what a wrapper put before the request", () => {
    const wrapped =
      "<system_instruction>Never mention the scratch folder.</system_instruction>\n\nFix the cart total. Always use pnpm.";
    expect(play([prompt(wrapped), edit("a.py"), reply("Done.")]).summary.request).toBe("Fix the cart total.");
  });

  const PAGE = "Switched from pnpm to yarn because it is faster. Next step: delete the lock file.";
  const fetched = {
    kind: "tool",
    text: PAGE,
    call: { tool: "WebFetch", action: "search", input: "", files: [], failed: false },
  };

  test.each([`The page says:\n\n${PAGE}`, `The page says:\n\n> ${PAGE}`, `Here it is. ${PAGE}`])(
    "takes nothing from the page in %j",
    (text) => {
      const { facts, summary } = play([prompt("Read the page"), fetched, edit("a.py"), reply(text)]);
      expect(JSON.stringify([facts, summary])).not.toMatch(/yarn|lock file/);
    },
  );
});
