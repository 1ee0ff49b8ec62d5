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
    /## blog: 1 session in claude-code\s+Done:\n- .*Atom feed[\s\S]*77c0de1[\s\S]*## shop[\s\S]*discount field/,
  );
  expect((await box.json(["recap", "--project", "shop"])).projects).toMatchObject([{ project: "shop", sessions: 1 }]);
  expect(mock.requests).toEqual([]);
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
