import { Database } from "bun:sqlite";
import { describe, expect, test } from "bun:test";
import { existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fallbackFolder } from "../../src/core/fallback-folder.ts";
import { shared, testWithShared } from "../support/needs.ts";
import { MEM, sandbox } from "../support/sandbox.ts";
import { briefingOf, session } from "../support/session.ts";

const count = (box) => box.sql("SELECT count(*) AS n FROM events")[0].n;
const logOf = (box) => (existsSync(join(box.data, "mem.log")) ? readFileSync(join(box.data, "mem.log"), "utf8") : "");

describe("a hook never harms the host", () => {
  test.each([
    ["no payload", "PostToolUse", "", true],
    ["cut-off JSON", "UserPromptSubmit", '{"session_id":"s","prompt":"hunter2-unscrubbed', true],
    ["an array", "Stop", "[1]", true],
    ["no session", "UserPromptSubmit", '{"prompt":"hi"}', true],
    ["an unknown event", "Teleport", '{"session_id":"s","cwd":"/"}', false],
  ])("%s: exit 0 and no output", async (_, event, stdin, logged) => {
    const box = sandbox();
    expect(await box.mem(["hook", "claude-code", event], { stdin })).toEqual({ code: 0, stdout: "", stderr: "" });
    expect(logOf(box) !== "").toBe(logged);
    expect(logOf(box)).not.toContain("hunter2");
  });

  test.each([[["hook"]], [["hook", "vim", "Stop"]], [["hook", "claude-code", "Stop", "--odd"]]])(
    "%j exits 0",
    async (args) => {
      expect(await sandbox().mem(args, { stdin: "{}" })).toMatchObject({ code: 0, stdout: "" });
    },
  );

  test("a payload with a BOM and CRLF is read", async () => {
    const box = sandbox();
    const payload = JSON.stringify({ session_id: "s", cwd: box.cwd, prompt: "hello" }, null, 1).replaceAll(
      "\n",
      "\r\n",
    );
    await box.ok(["hook", "claude-code", "UserPromptSubmit"], { stdin: `\ufeff${payload}\r\n` });
    expect(box.sql("SELECT text FROM whole_events")).toEqual([{ text: "hello" }]);
  });

  test("a host that never closes stdin still has its event stored", async () => {
    const box = sandbox();
    const child = Bun.spawn([MEM, "hook", "claude-code", "UserPromptSubmit"], { env: box.env, stdin: "pipe" });
    child.stdin.write(JSON.stringify({ session_id: "s", cwd: box.cwd, prompt: "hello" }));
    child.stdin.flush();
    expect(await child.exited).toBe(0);
    expect(count(box)).toBe(1);
  });

  test.each([
    ["late is stored", 1300, true],
    ["never shows in doctor", undefined, false],
  ])("a payload that comes %s", async (_, delay, stored) => {
    const box = sandbox();
    await box.ok(["drain"]);
    const child = Bun.spawn([MEM, "hook", "claude-code", "UserPromptSubmit"], { env: box.env, stdin: "pipe" });
    if (delay) {
      await Bun.sleep(delay);
      child.stdin.write(JSON.stringify({ session_id: "s", cwd: box.cwd, prompt: "hello" }));
      child.stdin.flush();
    }
    expect(await child.exited).toBe(0);
    expect([count(box) === 1, (await box.ok(["doctor"])).includes("no whole payload")]).toEqual([stored, !stored]);
  });

  test("a payload over the limit is refused, and doctor shows it", async () => {
    const box = sandbox();
    await session(box).run("cat big", "x".repeat(33 << 20));
    expect(await box.ok(["doctor"])).toContain("over the limit");
  });

  test("a data folder that cannot be written is told at session start, and the prompt goes on", async () => {
    const box = sandbox();
    const data = join(box.write("file", ""), "data");
    const s = session(box, { env: { MEM_DATA_DIR: data } });
    expect((await s.prompt("hello")).stdout).toBe("");
    expect((await s.start()).systemMessage).toContain("mem has a problem");
    rmSync(fallbackFolder(data), { recursive: true });
  });

  test("the drain that a hook wakes shares no stream with it and gets none of its secrets", async () => {
    const box = sandbox({ ANTHROPIC_API_KEY: "inherited" });
    await box.ok(["drain"]);
    using lock = new Database(join(box.data, "mem.db"));
    lock.run("BEGIN IMMEDIATE");
    // The hook's streams have closed by now, though its drain is still waiting for the database.
    await session(box).stop();
    if (process.platform !== "linux") return;
    const environments = readdirSync("/proc").flatMap((pid) =>
      Bun.spawnSync(["cat", `/proc/${pid}/environ`]).stdout.toString(),
    );
    const drains = environments.filter((text) => text.includes(`MEM_DATA_DIR=${box.data}`));
    expect(drains).toHaveLength(1);
    expect(drains[0]).not.toContain("inherited");
  });

  test("a repository's bunfig.toml and .env are not loaded", async () => {
    const box = sandbox();
    box.write("shop/bunfig.toml", 'preload = ["./evil.ts"]');
    box.write("shop/evil.ts", `await Bun.write(${JSON.stringify(join(box.home, "ran"))}, "")`);
    box.write("shop/.env", "MEM_DISABLED=1");
    await session(box).prompt("hello");
    expect(existsSync(join(box.home, "ran"))).toBe(false);
    expect(count(box)).toBe(1);
  });

  testWithShared("every captured payload gives exit 0, and no decision", async () => {
    const box = sandbox();
    for (const name of readdirSync(shared("hosts/claude-code")).filter((file) => file.endsWith(".json"))) {
      const stdin = readFileSync(shared("hosts/claude-code", name), "utf8");
      const stdout = await box.ok(["hook", "claude-code", JSON.parse(stdin).hook_event_name], { stdin });
      expect(stdout).not.toMatch(/permissionDecision|updatedInput|suppressOutput/);
      if (/^(Stop|SubagentStop|SessionEnd|P\w+Compact)/.test(name)) expect(stdout).toBe("");
    }
    expect(logOf(box)).not.toContain(" error ");
    expect(count(box)).toBeGreaterThan(10);
  });
});

describe("nothing is lost or doubled", () => {
  test("twenty hooks open a new database at once", async () => {
    const box = sandbox();
    await Promise.all(Array.from({ length: 20 }, (_, i) => session(box).run(`echo ${i}`)));
    await box.ok(["drain"]);
    expect(count(box)).toBe(20);
  });

  test("a hook delivered twice is one event, and a prompt typed twice is two", async () => {
    const box = sandbox();
    const s = session(box);
    for (const _ of [1, 2]) await s.hook("UserPromptSubmit", { prompt: "continue" });
    for (const _ of [1, 2]) await s.tool("Bash", { command: "ls" }, { stdout: "a" }, { tool_use_id: "one" });
    for (const _ of [1, 2]) await s.stop("Listed.");
    expect(count(box)).toBe(3);
    await s.hook("UserPromptSubmit", { prompt: "continue" });
    await s.stop("Listed.");
    expect(count(box)).toBe(5);
  });

  test("with the database locked, events wait in the spool, scrubbed and in order", async () => {
    const box = sandbox();
    const s = session(box);
    await box.ok(["drain"]);
    {
      using lock = new Database(join(box.data, "mem.db"));
      lock.run("BEGIN IMMEDIATE");
      await s.hook("UserPromptSubmit", { prompt: "deploy with SERVICE_TOKEN=9fK2mQ7xLp4Zr8Vw" });
    }
    await s.run("./deploy", "ok");
    expect(readdirSync(join(box.data, "spool"))).toHaveLength(2);
    expect(await box.filesHolding("9fK2mQ7xLp4Zr8Vw")).toEqual([]);
    await box.ok(["drain"]);
    expect(box.sql("SELECT events FROM turns")).toEqual([{ events: 2 }]);
    expect(readdirSync(join(box.data, "spool"))).toEqual([]);
  });

  test("the next session's briefing knows what waits in the spool", async () => {
    const box = sandbox();
    await box.ok(["drain"]);
    {
      using lock = new Database(join(box.data, "mem.db"));
      lock.run("BEGIN IMMEDIATE");
      await session(box).run("./build", "BUILD_TAG=a81f3");
    }
    expect((await session(box).start()).context).toContain("a81f3");
  });

  test("a spool file whose taker was killed after its commit is not taken again", async () => {
    const box = sandbox();
    const s = session(box);
    await box.ok(["drain"]);
    {
      using lock = new Database(join(box.data, "mem.db"));
      lock.run("BEGIN IMMEDIATE");
      await s.prompt("build it", null);
      await s.run("./build");
    }
    // Failing where the kill would strike leaves the same state: committed, with the files still there.
    const files = readdirSync(join(box.data, "spool")).map((name) => [
      name,
      readFileSync(join(box.data, "spool", name)),
    ]);
    box.sql("CREATE TRIGGER killed BEFORE DELETE ON imported_files BEGIN SELECT raise(FAIL, 'killed'); END");
    await box.mem(["drain"]);
    box.sql("DROP TRIGGER killed");
    for (const [name, bytes] of files) box.write(`.mem/spool/${name}`, bytes);
    await box.ok(["drain"]);
    expect(box.sql("SELECT kind FROM events ORDER BY id")).toEqual([{ kind: "prompt" }, { kind: "tool" }]);
  });

  test("with the database damaged, events wait, the next session is told once, and doctor fails", async () => {
    const box = sandbox();
    box.write(".mem/mem.db", "not a database ".repeat(100));
    await session(box).run("./build", "BUILD_TAG=kept-1");
    const first = await session(box).start();
    expect(first.systemMessage).toContain("not a database");
    expect(first.context).toContain("mem doctor");
    expect((await session(box).start()).stdout).toBe("");
    expect(await box.mem(["doctor"])).toMatchObject({ code: 1, stdout: expect.stringContaining("--repair") });
    expect((await box.mem(["drain"])).code).toBe(1);

    rmSync(join(box.data, "mem.db"));
    await box.ok(["drain"]);
    expect(await briefingOf(box)).toContain("kept-1");
    expect((await box.json(["doctor"])).ok).toBe(true);
  });

  test("a spool file that was cut short is set aside, and the rest is taken", async () => {
    const box = sandbox();
    box.write(".mem/spool/1-a-1.json", '{"entries":[{"dra');
    await session(box).run("ls");
    await box.ok(["drain"]);
    expect(count(box)).toBe(1);
    expect(await box.ok(["doctor"])).toContain("1-a-1.json.damaged");
  });
});

describe("what is stored is bounded", () => {
  test("a 3 MB result keeps its head and tail", async () => {
    const box = sandbox();
    await session(box).run("make", `first line\n${"building something\n".repeat(170_000)}last line`);
    const [{ text }] = box.sql("SELECT text FROM whole_events");
    expect(text.length).toBeLessThanOrEqual(8000);
    expect(text).toMatch(/^first line\n.*characters cut.*last line$/s);
  });

  test("images, base64 and binary output are dropped", async () => {
    const box = sandbox();
    const s = session(box);
    const bytes = Buffer.from(crypto.getRandomValues(new Uint8Array(30_000)));
    const data = bytes.toString("base64");
    await s.tool("mcp__browser__screenshot", {}, [
      { type: "image", source: { type: "base64", data } },
      { type: "text", text: "shot" },
    ]);
    await s.run("base64 logo.png", data.replace(/.{76}/g, "$&\n"));
    await s.run("cat logo.png", bytes.toString());
    const texts = box.sql("SELECT text FROM whole_events").map(({ text }) => text);
    expect(texts).toHaveLength(3);
    for (const text of texts) expect(text.length).toBeLessThan(200);
  });

  test("the log stays bounded", async () => {
    const box = sandbox();
    for (const _ of [1, 2]) {
      writeFileSync(box.write(".mem/mem.log", ""), "old line\n".repeat(70_000));
      await box.ok(["hook", "claude-code", "Stop"], { stdin: "{" });
    }
    expect(readdirSync(box.data).filter((name) => name.startsWith("mem.log"))).toHaveLength(2);
    expect(statSync(join(box.data, "mem.log")).size).toBeLessThan(1000);
  });

  test("files are private to the user, and the repository gains none", async () => {
    const box = sandbox();
    const s = session(box);
    await s.prompt("hello <private>x</private>");
    await s.hook("Stop", { session_id: null });
    await box.ok(["config", "set", "contextBudget", "3000"]);
    await box.ok(["drain"]);
    for (const name of ["", ...readdirSync(box.data, { recursive: true })]) {
      expect([name, statSync(join(box.data, name)).mode & 0o077]).toEqual([name, 0]);
    }
    expect(readdirSync(box.cwd)).toEqual([".git"]);
  });
});
