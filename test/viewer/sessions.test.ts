import { expect } from "bun:test";
import { testWithBrowser as test } from "../support/browser.ts";
import { sandbox } from "../support/sandbox.ts";
import { session } from "../support/session.ts";
import { transcript } from "../support/transcript.ts";
import { browsing, importLog, shop } from "./shop.ts";

const view = browsing();

test("a session reads as a conversation, with folded calls, its memories, its resume command and handoff", async () => {
  const box = await shop();
  await using page = await view(box, "/sessions?project=Shop", { permissions: ["clipboard-read", "clipboard-write"] });
  await page.getByRole("link", { name: "The cart total is off" }).click();
  expect(await page.locator(".turn").innerText()).toMatch(/off by a cent.*4 calls: 3 run, 1 edit\s+Fixed the cart/s);
  expect(await page.region("Told and remembered").innerText()).toContain("fixed by editing src/cart.ts");
  await page.getByText("4 calls").click();
  await page.getByText("$ pnpm test (failed)").click();
  await page.locator(".turn").getByText("expected 59.969 to be 59.97").waitFor();

  const copied = async (name) => {
    await page.button(`Copy the ${name}`).click();
    await page.see(`Copied the ${name}`);
    return page.evaluate(() => navigator.clipboard.readText());
  };
  expect(await copied("resume command")).toBe("claude --resume aaaaaaaa-1");
  await page.getByText("Handoff").click();
  expect(await copied("handoff")).toBe((await box.ok(["handoff", "aaaaaaaa"])).trimEnd());
});

test("what a session was told is beside its turn, and a reply's Markdown loads nothing", async () => {
  const box = await shop();
  const agent = session(box);
  await agent.start();
  await agent.prompt("List the prices, **please**");
  await agent.stop(
    "| Item | Price |\n|---|---|\n| Tea | 3 |\n\n![a chart](/chart.png) [run](javascript:void) [docs](https://shop.example/docs)",
  );
  await using page = await view(box, `/sessions?session=${agent.id}`);
  await page.getByText("Told at session start").click();
  await page.line("AssertionError").waitFor();
  await page.getByRole("cell", { name: "Tea" }).waitFor();
  await page.locator(".speech").getByText("List the prices, **please**").waitFor();
  expect(await page.locator(".speech :is(img, [href])").allTextContents()).toEqual(["docs"]);
});

test("a session that changed branch has each piece of work under its own", async () => {
  const box = sandbox();
  const log = transcript(box.cwd);
  for (const [branch, hash, message] of [
    ["fix/rounding", "4be91c2", "Round the total"],
    ["main", "77aa0d1", "Update the changelog"],
  ]) {
    const from = log.rows.length;
    log.prompt(message).run(`git commit -am '${message}'`, `[${branch} ${hash}] ${message}`).reply("Committed.");
    for (const row of log.rows.slice(from)) row.gitBranch = branch;
  }
  await importLog(box, log);
  await using page = await view(box, `/?session=${log.sessionId}`);
  await page.card("4be91c2").first().waitFor();
  const rows = await page.locator(".divider .branch, .card[data-kind=observation] h4").allTextContents();
  expect(rows.map((row) => row.trim())).toEqual([
    "main",
    "Committed 77aa0d1: Update the changelog",
    "fix/rounding",
    "Committed 4be91c2: Round the total",
  ]);
  await page.getByRole("link", { name: "Read the session" }).first().click();
  await page.locator(".turn").first().waitFor();
  expect(await page.locator(".conversation > article").allInnerTexts()).toEqual([
    expect.stringMatching(/fix\/rounding.*Committed 4be91c2/s),
    expect.stringMatching(/main.*Committed 77aa0d1/s),
  ]);
});

test("evidence from several days has its dates, and each turn's own prompt", async () => {
  const box = sandbox();
  for (const [day, prompt] of [
    ["02", "Check the cart"],
    ["09", "Check the login form"],
  ]) {
    const log = transcript(box.cwd, { time: Date.parse(`2026-03-${day}T10:00Z`) });
    await importLog(box, log.prompt(prompt).run("pnpm test", "12 passed").reply("All is green."));
  }
  const [{ id }] = box.sql("SELECT id FROM memories WHERE role = 'command'");
  await using page = await view(box, `/memory/${id}`);
  expect(await page.region("Evidence").innerText()).toMatch(
    /Mar 2, 2026.*Check the cart.*pnpm test.*Mar 9, 2026.*Check the login form.*pnpm test/s,
  );
});
