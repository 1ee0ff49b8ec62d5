import { expect, test } from "bun:test";
import { sandbox } from "../../support/sandbox.ts";
import { session } from "../../support/session.ts";

const current = (box, role) =>
  box.sql("SELECT title FROM memories WHERE role = ? AND superseded_at IS NULL", role).map(({ title }) => title);

test("a later session revokes a rule, overrules a decision and finishes a to-do", async () => {
  const box = sandbox();
  await session(box).prompt("Never use lodash. We decided on Postgres. Let's add rate limiting to login tomorrow.");
  await box.ok(["drain"]);
  expect(["rule", "decision", "todo"].map((role) => current(box, role).length)).toEqual([1, 1, 1]);
  const later = session(box);
  await later.prompt("You can use lodash again. Let's use SQLite instead of Postgres.");
  await later.edit("login.ts", "a", "b");
  await later.stop("Added rate limiting to the login route.");
  await box.ok(["drain"]);
  expect(["rule", "decision", "todo"].flatMap((role) => current(box, role))).toEqual([
    "Let's use SQLite instead of Postgres.",
  ]);
});

test("a task is ticked by its number in its own session only, however many turns later", async () => {
  const box = sandbox();
  const [own, other] = [session(box), session(box)];
  await own.prompt("Plan the form");
  await own.tool("TaskCreate", { subject: "Validate emails" }, { task: { id: "1" } });
  for (const [s, left] of [
    [other, 1],
    [own, 0],
  ]) {
    await s.prompt("Explain the cart");
    await s.prompt("Go on");
    await s.tool("TaskUpdate", { taskId: "1", status: "completed" }, {});
    await box.ok(["drain"]);
    expect(current(box, "todo")).toHaveLength(left);
  }
});

test("what only repeated a superseded value or rule is outdated with it", async () => {
  const box = sandbox();
  for (const [port, tool] of [
    [8001, "npm"],
    [9100, "pnpm"],
  ]) {
    const s = session(box);
    await s.prompt("what port is the dev server on");
    await s.run("./scripts/info.sh", `DEV_PORT=${port}`);
    await s.stop(`The dev server listens on port ${port}.`);
    await s.prompt(`Always use ${tool}.`);
    await box.ok(["drain"]);
  }
  const stale = `SELECT kind, title FROM memories WHERE kind != 'summary' AND superseded_at IS NULL
    AND (title || text || facts LIKE '%8001%' OR title || text LIKE '% npm%')`;
  expect(box.sql(stale)).toEqual([]);
  expect((await session(box).prompt("which port does the dev server listen on?")).context).not.toContain("8001");
  expect((await box.json(["search", "dev server port"])).results[0].superseded).toBe(false);
});
