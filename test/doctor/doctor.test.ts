import { expect, test } from "bun:test";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { sandbox } from "../support/sandbox.ts";
import { session } from "../support/session.ts";

async function check(box, name) {
  const { checks } = JSON.parse((await box.mem(["doctor", "--json"])).stdout);
  return checks.find((each) => each.name.includes(name));
}

test("a new store passes, in the documented shape", async () => {
  const report = await sandbox().json(["doctor"]);
  expect(report).toMatchObject({ ok: true, context: { bytes: 0, limit: 10_000 } });
  expect(report.checks.map(({ name }) => name)).toContainValues([
    "database",
    "briefing",
    "backlog",
    "errors",
    "scrubber",
    "settings",
  ]);
  for (const each of report.checks) expect(Object.keys(each).sort()).toEqual(["detail", "name", "status"]);
});

test("hooks are reported as registered, as firing, and as broken", async () => {
  const box = sandbox();
  await box.ok(["install", "claude-code", "--yes"]);
  const before = await check(box, "claude-code");
  await session(box).start();
  expect(await check(box, "claude-code")).toMatchObject({
    status: "ok",
    detail: expect.not.stringContaining(before.detail),
  });
  rmSync(join(box.home, ".local/bin/mem"));
  expect(await check(box, "executable")).toMatchObject({
    status: "fail",
    detail: expect.stringContaining("mem install"),
  });
});

test("an old backlog is a warning with its age", async () => {
  const box = sandbox();
  await session(box).run("ls");
  box.sql("UPDATE turns SET last_at = last_at - 3 * 3600000");
  expect(await check(box, "backlog")).toMatchObject({
    status: "warn",
    detail: expect.stringMatching(/1 event.*3 h.*mem drain/),
  });
});

test("what a hook swallowed is shown", async () => {
  const box = sandbox();
  await box.ok(["hook", "claude-code", "Stop"], { stdin: '{"cut' });
  expect(await check(box, "errors")).toMatchObject({
    status: "warn",
    detail: expect.stringContaining("not a JSON object"),
  });
});

test("pins that do not fit the briefing are a warning", async () => {
  const box = sandbox();
  for (const subject of ["Deploys", "Backups", "Reports"])
    await box.ok(["remember", "--pin", `${subject} need the VPN, ${"and a good deal of patience, ".repeat(10)}`]);
  expect((await check(box, "briefing")).status).toBe("ok");
  await box.ok(["config", "set", "contextBudget", "700"]);
  expect(await check(box, "briefing")).toMatchObject({ status: "warn", detail: expect.stringContaining("your pins") });
});

test("--project examines another project, and says when that is excluded", async () => {
  const box = sandbox();
  await box.ok(["remember", "Deploys need the VPN"], { cwd: box.repo("api") });
  expect((await box.json(["doctor", "--project", "api"])).context.bytes).toBeGreaterThan(0);
  await box.ok(["config", "set", "excludedProjects", "api"]);
  expect(await box.ok(["doctor", "--project", "api"])).toContain("mem is off in api: excludedProjects names it");
});

test("a store that cannot be opened is blamed on the disk only when the disk failed", async () => {
  const box = sandbox();
  await box.ok(["projects"]);
  box.sql("PRAGMA user_version = 999");
  expect((await check(box, "database")).detail).not.toContain("disk");
});
