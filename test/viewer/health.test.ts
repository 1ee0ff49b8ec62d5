import { expect } from "bun:test";
import { testWithBrowser as test } from "../support/browser.ts";
import { sandbox } from "../support/sandbox.ts";
import { session } from "../support/session.ts";
import { browsing, shop } from "./shop.ts";

const view = browsing();

test("health shows the doctor's checks, the backlog, and days that end today", async () => {
  const box = await shop();
  const today = new Date().toISOString().slice(0, 10);
  box.sql("INSERT INTO usage VALUES (NULL, ?, 1, 'openai', 'small', 1200, 300, 1500)", today);
  await using page = await view(box, "/health");
  const bars = (name) => page.getByRole("figure", { name }).getByRole("img").getAttribute("aria-label");
  expect(await bars("Activity")).toBe("None");
  expect(await bars("Observer")).toBe(`${today}: 1,500 tokens`);
  await page.see("the last on Mar 4, 2026");
  await page.getByRole("link", { name: "90 days" }).click();
  await page.locator(".bars").first().locator("> div").nth(89).waitFor({ state: "attached" });

  await page.getByText("checks passed").click();
  await page.locator(".checks [data-tone=ok]").first().waitFor();
  const shown = (await page.locator(".checks li > strong").allTextContents()).map((name) => name.toLowerCase());
  const { checks } = JSON.parse((await box.mem(["doctor", "--json"])).stdout);
  expect(shown.sort()).toEqual(checks.map(({ name }) => name.toLowerCase()).sort());

  await session(box).prompt("Fix the checkout");
  await page.button("Distil now").click();
  await page.see("No event is waiting");
  expect(await bars("Activity")).toBe(`${today}: 1 event`);
  expect((await box.json(["stats"])).pending).toBe(0);
});

test("health counts what agents were told and used, as mem stats and mem log do", async () => {
  const box = await shop();
  const agent = session(box);
  await agent.start();
  await agent.prompt("Is it green?");
  await agent.run("pnpm test", "12 passed");
  await box.settle();
  const { told, used } = (await box.json(["stats"])).benefit;
  expect(used).toBeGreaterThan(0);
  await using page = await view(box, "/health");
  const total = async (name) => Number(await page.region(name).locator("strong").innerText());
  expect([await total("Told"), await total("Used")]).toEqual([told, used]);
  await page.getByText("Told at session start").click();
  await page.line("Tests run with").getByText("Used").waitFor();
});

test("health and home say that the selected project is excluded, whatever folder the server is in", async () => {
  const box = await shop();
  await box.ok(["remember", "Posts are written in Markdown"], { cwd: box.repo("blog") });
  await box.ok(["config", "set", "excludedProjects", "blog"]);
  await using page = await view(box, "/health");
  await page.see("for shop");
  expect(await page.region("Checks").innerText()).not.toContain("mem is off");
  await page.getByLabel("Project").selectOption("blog");
  await page.see("mem is off in blog");
  await page.see("attention for blog");
  await page.getByRole("link", { name: "Home" }).click();
  await page.see("is off here");
  expect(await page.line("").count()).toBe(0);
});

test("a damaged database is said to be so, and the doctor says what to do", async () => {
  const box = sandbox();
  box.write(".mem/mem.db", "not a database ".repeat(500));
  await using page = await view(box);
  expect(await page.getByRole("alert").innerText()).toContain("not a database");
  await page.getByRole("link", { name: "Health" }).click();
  expect(await page.locator(".checks li[data-tone=fail]").first().innerText()).toContain("mem doctor --repair");
});
