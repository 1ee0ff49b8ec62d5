import { expect, test } from "bun:test";
import { sandbox } from "../support/sandbox.ts";
import { briefingOf, session } from "../support/session.ts";

test("an empty store counts zeros", async () => {
  const zeros = { events: 0, pending: 0, memories: 0, modelCalls: 0, inputTokens: 0, outputTokens: 0 };
  expect(await sandbox().json(["stats"])).toMatchObject({ ...zeros, days: [], projects: [] });
});

test("counts every project unless one is named, with what is pending and what was injected", async () => {
  const box = sandbox();
  const [shop, blog] = [session(box), session(box, { cwd: box.repo("blog") })];
  await shop.prompt("Which port does the server use?");
  await shop.run("./ports", "PORT=4100");
  await blog.prompt("Add a feed");
  expect(await box.json(["stats"])).toMatchObject({ events: 3, pending: 3, memories: 0 });
  expect(await box.json(["stats", "--project", "blog"])).toMatchObject({ events: 1, projects: [{ project: "blog" }] });

  await box.ok(["drain"]);
  const briefing = await briefingOf(box);
  const stats = await box.json(["stats"]);
  expect(stats).toMatchObject({ pending: 0, memories: box.sql("SELECT id FROM memories").length });
  expect(stats.days).toMatchObject([{ project: "shop", injectedTokens: Math.ceil(Buffer.byteLength(briefing) / 4) }]);
  expect(await box.ok(["stats"])).toContain("3 events (0 pending)");
});

test("events in the spool are pending", async () => {
  const box = sandbox();
  box.write(".mem/settings.json", "{ broken");
  await session(box).prompt("Add a cart");
  expect(await box.json(["stats"])).toMatchObject({ events: 0, pending: 1 });
});
