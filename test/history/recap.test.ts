import { expect, test } from "bun:test";
import { lastWorkday } from "../../src/history/recap.ts";
import { observed } from "../support/chat-mock.ts";
import { sandbox } from "../support/sandbox.ts";
import { session } from "../support/session.ts";

async function work(agent, what, commit) {
  await agent.prompt(`Add ${what}`);
  await agent.edit("src/a.ts", "old()", "fresh()");
  await agent.run(`git commit -am 'Add ${what}'`, `[main ${commit}] Add ${what}`);
  await agent.stop(`Added ${what}, with tests for the empty case.`);
}

test("tells the latest work of every project, and asks no model", async () => {
  using setup = observed();
  const { box, mock } = setup;
  await work(session(box), "a discount field", "4be91c2");
  await work(session(box, { cwd: box.repo("blog") }), "an Atom feed", "77c0de1");
  expect(await box.ok(["recap"])).toMatch(
    /## blog: 1 session in claude-code\s+Done:\n- .*Atom feed[\s\S]*## shop[\s\S]*discount field/,
  );
  expect((await box.json(["recap", "--project", "shop"])).projects).toMatchObject([{ project: "shop", sessions: 1 }]);
  expect(mock.requests).toEqual([]);
});

test("says done, next and blocked in under 150 words a day, and leaves out reverted work", async () => {
  const box = sandbox();
  const agent = session(box);
  for (let part = 0; part < 25; part++)
    await agent.run(
      "git commit -a",
      `[main ${1000000 + part}] Move part ${part} of the cart into its own small module`,
    );
  await agent.prompt("Cache the price lookups");
  await agent.edit("app.py", "def price(item):", "@lru_cache\ndef price(item):");
  await agent.stop("Cached the price lookups with lru_cache.");
  await agent.prompt("Scrap it, that leaks");
  await agent.run("git checkout -- app.py");
  await agent.stop("Reverted.");
  await agent.prompt("Add the coupon codes");
  await agent.tool("TodoWrite", { todos: [{ content: "Validate coupon expiry dates", status: "pending" }] }, {});
  await agent.edit("coupons.py", "pass", "return lookup(code)");
  await agent.fail("pytest", "E   KeyError: 'SPRING' is not a known coupon\n1 failed");
  await agent.stop("The coupon test still fails.");
  const text = await box.ok(["recap"]);
  expect(text).toMatch(/Done \(\d+ of \d+\):.*Next:\n- Validate coupon expiry.*Blocked:\n- `pytest` failed/s);
  expect(text).not.toContain("lru_cache");
  expect(text.split(/\s+/).length).toBeLessThan(150);
});

test("--since bounds it, and a bad date is wrong usage", async () => {
  const box = sandbox();
  await work(session(box), "a discount field", "4be91c2");
  await box.ok(["drain"]);
  box.sql("UPDATE memories SET time = time - 5 * 86400000");
  expect(await box.mem(["recap"])).toMatchObject({
    code: 0,
    stdout: "",
    stderr: expect.stringContaining("Nothing was"),
  });
  expect(await box.ok(["recap", "--since", "7d"])).toContain("discount field");
  expect((await box.mem(["recap", "--since", "soon"])).code).toBe(2);
});

test("the weekend and Monday look back to Friday", () => {
  const from = (day) => new Date(lastWorkday(new Date(2027, 0, day, 9).getTime())).getDate();
  expect([9, 10, 11, 12].map(from)).toEqual([8, 8, 8, 11]);
});
