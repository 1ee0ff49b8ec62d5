import { describe, expect, test } from "bun:test";
import { rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { importRealSessions } from "../bench/stores.ts";
import { testWithShared } from "../support/needs.ts";
import { sandbox } from "../support/sandbox.ts";
import { briefingOf, session } from "../support/session.ts";
import { transcript } from "../support/transcript.ts";

const texts = (box) => box.sql("SELECT text FROM whole_events ORDER BY time").map(({ text }) => text);
const build = (cwd, options) =>
  transcript(cwd, options).prompt("build it").run("./build", "BUILD_TAG=a81f3").reply("Built.");

describe("mem import", () => {
  test("takes only what is new when a transcript grows, and memories outlive the file", async () => {
    const box = sandbox();
    const log = build(box.cwd);
    const path = box.write("t.jsonl", log.text());
    expect(await box.ok(["import", path])).toContain("Imported 3 events");
    expect(await box.ok(["import", path])).toContain("Imported 0 events");
    box.write(path, log.prompt("build it").reply("Built.").text());
    expect(await box.ok(["import", path])).toContain("Imported 2 events");
    rmSync(path);
    expect(await briefingOf(box)).toContain("BUILD_TAG=a81f3");
  });

  test.each([
    [true, true],
    [false, false],
    [true, false],
    [false, true],
  ])(
    "does not double what hooks captured (turn ids in hooks: %p, in the transcript: %p)",
    async (inHooks, promptIds) => {
      const box = sandbox();
      const log = transcript(box.cwd, { promptIds });
      const s = session(box, { id: log.sessionId });
      for (const turn of ["a", "b"].map((letter) => letter.repeat(36))) {
        log.prompt("again", turn).run("ls", "x", `call-${turn}`).reply("Done.");
        await s.prompt("again", inHooks ? turn : null);
        await s.tool("Bash", { command: "ls" }, { stdout: "x" }, { tool_use_id: `call-${turn}` });
        await s.stop("Done.");
      }
      expect(await box.ok(["import", box.write("t.jsonl", log.text())])).toContain("Imported 0 events");
      expect(texts(box)).toHaveLength(6);
    },
  );

  test("a fork's copy of its parent is not doubled", async () => {
    const box = sandbox();
    const parent = build(box.cwd);
    const fork = transcript(box.cwd, { time: Date.parse("2026-03-02") })
      .prompt("now the fork")
      .reply("Forked.");
    fork.rows.unshift(...parent.rows.map((row) => ({ ...row, sessionId: fork.sessionId })));
    await box.ok(["import", box.write("a.jsonl", parent.text()), box.write("b.jsonl", fork.text())]);
    expect(texts(box)).toEqual(["build it", "BUILD_TAG=a81f3", "Built.", "now the fork", "Forked."]);
  });

  test("a BOM, CRLF and blank lines change nothing, and bad lines are counted", async () => {
    const box = sandbox();
    const lines = build(box.cwd).text().split("\n");
    const path = box.write("t.jsonl", `\ufeff${[lines[0], '{"cut', "42", ...lines.slice(1)].join("\r\n\r\n")}`);
    expect(await box.ok(["import", path])).toMatch(/Imported 3 events.*malformed line: 2/);
  });

  test("finds nested transcripts in the host's usual place, and carries on past one that has vanished", async () => {
    const box = sandbox();
    box.write(".claude/projects/p/s/subagents/agent-1.jsonl", build(box.cwd).text());
    symlinkSync("/nowhere", join(box.home, ".claude/projects/p/gone.jsonl"));
    const result = await box.mem(["import", "claude-code"]);
    expect(result).toMatchObject({ code: 0, stderr: expect.stringContaining("gone.jsonl") });
    expect(texts(box)).toContain("BUILD_TAG=a81f3");
  });

  test.each([
    ["a missing path", () => "nope.jsonl", "nope.jsonl"],
    ["another kind of file", (box) => box.write("notes.txt", "hello"), "notes.txt"],
  ])("%s is an error that names it", async (_, make, message) => {
    const box = sandbox();
    expect(await box.mem(["import", make(box)])).toMatchObject({ code: 1, stderr: expect.stringContaining(message) });
  });

  test("passes the same gate as hooks", async () => {
    const box = sandbox({ MEM_EXCLUDED_PROJECTS: "secret" });
    const off = build(box.cwd);
    await box.ok(["drain"]);
    await session(box, { id: off.sessionId, env: { MEM_DISABLED: "1" } }).start();
    box.write("all/off.jsonl", off.text());
    box.write("all/excluded.jsonl", build(box.repo("secret")).text());
    box.write(
      "all/private.jsonl",
      transcript(box.cwd).prompt("hi <private>Initech</private>").reply("Hi Initech").text(),
    );
    expect(await box.ok(["import", join(box.home, "all")])).toMatch(/excluded: 3/);
    expect(texts(box)).toEqual(["hi"]);
  });

  test("--project files history under a repository first seen later, with paths relative to it", async () => {
    const box = sandbox();
    await box.ok(["import", box.write("t.jsonl", build("/gone/old-name").text()), "--project", "API"]);
    expect(await briefingOf(box)).toBe("");
    expect(await briefingOf(box, { cwd: box.repo("work/api") })).toContain("a81f3");
    expect(await briefingOf(box, { cwd: box.repo("other/api") })).toBe("");
  });

  test("history whose folder is gone does not attach by its name alone", async () => {
    const box = sandbox();
    await box.ok(["import", box.write("t.jsonl", build("/gone/shop").text())]);
    expect(await briefingOf(box)).toBe("");
    await box.ok(["projects", "merge", "/gone/shop"]);
    expect(await briefingOf(box)).toContain("a81f3");
  });

  testWithShared("all 27 real sessions import, drain and give briefings", async () => {
    const box = sandbox();
    const roots = await importRealSessions(box);
    expect(box.sql("SELECT count(*) AS n FROM sessions")).toEqual([{ n: 27 }]);
    expect(box.sql("SELECT id FROM turns WHERE pending > 0")).toEqual([]);
    expect(box.sql("SELECT count(*) AS n FROM events WHERE kind = 'tool'")[0].n).toBeGreaterThan(3000);
    for (const cwd of Object.values(roots)) {
      const text = await briefingOf(box, { cwd });
      expect(Buffer.byteLength(text)).toBeWithin(300, 4001);
    }
  });
});

describe("the drain reads the session's own transcript", () => {
  test.each([[true], [false]])("for mid-turn replies of journaled turns only (turn ids: %p)", async (promptIds) => {
    const box = sandbox();
    const log = transcript(box.cwd, { promptIds, time: Date.now() - 5000 })
      .prompt("before mem was installed")
      .reply("Old reply.");
    const s = session(box, { id: log.sessionId, transcript: join(box.home, "t.jsonl") });
    async function turn(prompt, midTurn) {
      const id = crypto.randomUUID();
      await s.prompt(prompt, promptIds ? id : null);
      box.write("t.jsonl", log.prompt(prompt, id).reply(midTurn).reply("Done.").text());
      await s.stop("Done.");
      await box.ok(["drain"]);
    }
    await turn("pick a store", "Going with SQLite.");
    await turn("for <private>Initech</private>", "Initech it is.");
    await turn("and a queue", "Going with a table.");
    const replies = box.sql("SELECT text FROM whole_events WHERE kind = 'reply' ORDER BY text").map(({ text }) => text);
    expect(replies).toEqual(["Done.", "Done.", "Going with SQLite.", "Going with a table."]);
  });
});

test("a damaged database in a folder is reported, and does not keep the other files out", async () => {
  const box = sandbox();
  box.write("history/t.jsonl", transcript(box.cwd).prompt("Raise the limit").text());
  box.write("history/cut.db", `SQLite format 3\0${"x".repeat(500)}`);
  expect(await box.mem(["import", `${box.home}/history`])).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("1 event from 1 file"),
    stderr: expect.stringContaining("cut.db cannot be read"),
  });
});
