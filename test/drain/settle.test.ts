import { expect, test } from "bun:test";
import { sandbox } from "../support/sandbox.ts";
import { session } from "../support/session.ts";

const current = (box, role) =>
  box.sql("SELECT title FROM memories WHERE role = ? AND superseded_at IS NULL", role).map(({ title }) => title);

test("a later session revokes a rule, overrules a decision and finishes a to-do", async () => {
  const box = sandbox();
  await session(box).prompt("Never use lodash. We decided on Postgres. Let's add rate limiting to login tomorrow.");
  await box.ok(["drain"]);
  expect(["instruction", "decision", "todo"].map((role) => current(box, role).length)).toEqual([1, 1, 1]);
  const later = session(box);
  await later.prompt("You can use lodash again. Let's use SQLite instead of Postgres.");
  await later.edit("login.ts", "a", "b");
  await later.stop("Added rate limiting to the login route.");
  await box.ok(["drain"]);
  expect(["instruction", "decision", "todo"].flatMap((role) => current(box, role))).toEqual([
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
