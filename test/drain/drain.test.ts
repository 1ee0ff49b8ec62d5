import { expect, test } from "bun:test";
import { sandbox } from "../support/sandbox.ts";
import { briefingOf, session } from "../support/session.ts";
import { transcript } from "../support/transcript.ts";

const observations = (box, where = "1") =>
  box.sql(`SELECT * FROM memories WHERE kind = 'observation' AND ${where} ORDER BY id`);

test("the end of a turn is distilled with no command from the user, also when eight sessions stop at once", async () => {
  const box = sandbox();
  const sessions = Array.from({ length: 8 }, () => session(box));
  for (const [i, s] of sessions.entries()) await s.run("./build", `TAG_${i}=v${i}a81f`);
  await Promise.all(sessions.map((s) => s.stop()));
  while (box.sql("SELECT id FROM turns WHERE pending > 0").length > 0) await Bun.sleep(20);
  expect(observations(box, "role = 'value'")).toHaveLength(8);
});

test("a late event reopens its turn, whose memories keep their ids", async () => {
  const box = sandbox();
  const s = session(box);
  await s.prompt("Fix the cart total. Always use pnpm.");
  await s.edit("src/cart.ts", "a - b", "a + b");
  await s.stop("Fixed the cart total, which subtracted.");
  await box.ok(["drain"]);
  const before = box.sql("SELECT id, gid FROM memories ORDER BY id");
  await s.edit("src/tax.ts", "a", "b");
  await box.ok(["drain"]);
  expect(box.sql("SELECT id, gid FROM memories ORDER BY id").slice(0, before.length)).toEqual(before);
  expect(observations(box, "role = 'outcome'")).toMatchObject([{ files: expect.stringContaining("src/tax.ts") }]);
});

test("one finding reported by many subagents is one memory", async () => {
  const box = sandbox();
  const s = session(box);
  await s.prompt("investigate");
  const finding = "The root cause is that the cache key omits the tenant id.";
  for (let i = 0; i < 12; i++)
    await s.hook("SubagentStop", { agent_id: `a${i}`, agent_type: "general", last_assistant_message: finding });
  await box.ok(["drain"]);
  expect((await box.json(["search", "tenant"])).results.filter(({ kind }) => kind === "passage")).toHaveLength(1);
  expect(observations(box, "title LIKE '%tenant%'").length).toBeLessThanOrEqual(1);
});

test("a newer value supersedes the older, in whatever order they arrive, and a repeat merges", async () => {
  const box = sandbox();
  const printed = (day, port) =>
    transcript(box.cwd, { time: Date.parse(day) })
      .prompt("start")
      .run("./serve", `PORT=${port}`)
      .text();
  for (const [day, port] of [
    ["2026-03-01", 3000],
    ["2026-05-01", 8080],
    ["2026-04-01", 4000],
    ["2026-06-01", 8080],
  ]) {
    await box.ok(["import", box.write(`${day}.jsonl`, printed(day, port))]);
  }
  const [first, last, middle, ...more] = observations(box, "role = 'value'");
  expect([first.superseded_by, middle.superseded_by, last.superseded_by, more]).toEqual([middle.id, last.id, null, []]);
  expect((await briefingOf(box)).match(/PORT=\d+/g)).not.toContainAnyValues(["PORT=3000", "PORT=4000"]);
});

test("a finished to-do is no longer briefed", async () => {
  const box = sandbox();
  const s = session(box);
  for (const status of ["pending", "completed"]) {
    await s.prompt("go on");
    await s.tool("TodoWrite", { todos: [{ content: "Add an index on expires_at", status }] }, {});
    await s.stop();
    await box.ok(["drain"]);
    expect(/(To do|Still open).*expires_at/.test(await briefingOf(box))).toBe(status === "pending");
  }
});

test("a turn that always fails is set aside, the rest move on, and a later drain retries it", async () => {
  const box = sandbox();
  await session(box).run("./build", "TAG_A=a81f3");
  await session(box).run("./build", "TAG_B=b77c1");
  const [{ call }] = box.sql("SELECT call FROM events WHERE id = 1");
  box.sql(`UPDATE events SET call = '{"action":"run"}' WHERE id = 1`);
  expect(await box.mem(["drain"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("1 turn could not be distilled"),
  });
  expect(await briefingOf(box)).toContain("b77c1");
  expect((await box.mem(["doctor"])).code).toBe(1);
  box.sql("UPDATE events SET call = ? WHERE id = 1", call);
  await box.ok(["drain"]);
  expect(await briefingOf(box)).toContain("a81f3");
});

test("a very long turn continues in parts", async () => {
  const box = sandbox();
  const log = transcript(box.cwd).prompt("run them all");
  for (let i = 0; i < 450; i++) log.run(`step ${i}`, "ok");
  await box.ok(["import", box.write("t.jsonl", log.reply("All done.").text())]);
  expect(box.sql("SELECT events FROM turns").map(({ events }) => events)).toEqual([200, 200, 52]);
});

test("retention empties old events and keeps their memories; by default nothing goes", async () => {
  const box = sandbox();
  const path = box.write("t.jsonl", transcript(box.cwd).prompt("build").run("./build", "BUILD_TAG=a81f3").text());
  await box.ok(["import", path]);
  const held = () => box.sql("SELECT id FROM whole_events WHERE text != ''").length;
  await box.ok(["drain"]);
  expect(held()).toBe(2);
  await box.ok(["drain"], { env: { MEM_RETENTION_DAYS: "30" } });
  expect(held()).toBe(0);
  expect(await briefingOf(box)).toContain("a81f3");
});
