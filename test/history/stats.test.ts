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

test("counts what was told, then opened or used, and the errors that recur", async () => {
  const box = sandbox();
  const error = "ModuleNotFoundError: No module named 'yaml' was found\n1 error";
  async function meet(agent) {
    const { context } = await agent.start();
    await agent.prompt("Run the tests");
    await agent.fail("pytest -q", error);
    await agent.run("pip install pyyaml", "Successfully installed pyyaml");
    await agent.run("pytest -q", "4 passed");
    await agent.stop("The tests pass.");
    await box.settle();
    return context;
  }
  await meet(session(box));
  const [, id] = /#(\d+).*pyyaml/.exec(await meet(session(box)));
  await box.ok(["show", id]);
  expect((await box.json(["stats"])).benefit).toMatchObject({ opened: 0, fixesRecalled: 1, fixesApplied: 1 });
  await box.ok(["show", id], { env: { CLAUDECODE: "1" } });
  expect(await box.ok(["log"])).toMatch(
    new RegExp(`told at session start.*\\n  #${id} \\(opened, its error came back, used\\)`, "s"),
  );
  expect(await box.ok(["stats"])).toMatch(/keep recurring:\n- 2 sessions of shop.*No module named 'yaml'/);
  await box.ok(["forget", id, "--yes"]);
  expect(await box.ok(["log"])).not.toContain("pyyaml");
});

test("the status line counts what holds here, and never fails", async () => {
  const box = sandbox();
  expect(await box.ok(["statusline"])).toBe("mem: on\n");
  await box.ok(["rules", "add", "Use pnpm, not npm"]);
  const agent = session(box);
  await agent.start();
  const stdin = JSON.stringify({ session_id: agent.id, cwd: box.cwd });
  expect(await box.ok(["statusline"], { stdin, cwd: box.home })).toBe("mem: 1 recalled · 1 rule\n");
  expect(await box.ok(["statusline"], { stdin: "{ broken", env: { MEM_DISABLED: "1" } })).toBe("mem: off\n");
  await box.settle();
  box.write(".mem/mem.db", "not a database, though long enough to be read as one");
  expect(await box.ok(["statusline"])).toBe("mem: problem, run mem doctor\n");
});
