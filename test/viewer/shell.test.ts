import { expect } from "bun:test";
import { startViewer, testWithBrowser as test } from "../support/browser.ts";
import { sandbox } from "../support/sandbox.ts";
import { browsing, shop } from "./shop.ts";

const view = browsing();

test("without the secret there is no page, and a stopped viewer says so", async () => {
  await using page = await view(sandbox());
  await page.see("Nothing remembered yet");
  expect((await page.goto(page.viewer.origin)).status()).toBe(403);
  await page.see("Open the whole address");
  await page.goto(page.viewer.url);
  await page.see("mem import claude-code");
  page.viewer.child.kill("SIGINT");
  await page.see("The viewer has stopped");
});

test("the keyboard alone reads, pins, searches and adds", async () => {
  const box = await shop();
  await using page = await view(box);
  const press = async (...keys) => {
    for (const key of keys) await page.keyboard.press(key);
  };
  await page.getByRole("article").first().waitFor();
  const [, second, third] = await page.locator(".card-link").allTextContents();
  await press("j", "j", "Enter");
  await page.panel.locator("> header").getByText(second).waitFor();
  await press("j");
  await page.panel.locator("> header").getByText(third).waitFor();
  await press("p");
  await page.see(`Pinned ${third}`);
  await press("Escape");
  expect(await page.locator(".card-link:focus-visible").textContent()).toBe(third);

  await press("n");
  await page.getByRole("dialog").waitFor();
  await page.keyboard.type("Next, pin 1 task");
  await press("Control+Enter");
  await page.card("Next, pin 1 task").waitFor();
  await page.getByRole("dialog").waitFor({ state: "detached" });

  await press("?");
  await page.getByRole("dialog", { name: "Keyboard shortcuts" }).waitFor();
  await press("Escape");
  await page.getByRole("dialog").waitFor({ state: "detached" });
  await press("3");
  await page.see("Next briefing");
  await press("/");
  await page.locator("[type=search]:focus").waitFor();
  await page.keyboard.type("postgres");
  await page.locator("mark").first().waitFor();
});

test("the theme follows the system until it is switched, and the choice outlasts the run", async () => {
  await using page = await view(sandbox(), "/", { colorScheme: "dark" });
  const isDark = () =>
    page.locator("html").evaluate((root) => getComputedStyle(root).backgroundColor.match(/\d+/)[0] < 128);
  expect(await isDark()).toBe(true);
  await page.button("Switch theme").click();
  await using next = await startViewer(sandbox());
  await page.goto(next.url);
  await page.see("Nothing remembered yet");
  expect(await isDark()).toBe(false);
});

test("every view fits a narrow window", async () => {
  const box = await shop();
  await box.ok(["remember", "unbroken".repeat(60)]);
  await using page = await view(box, "/", { viewport: { width: 360, height: 700 } });
  for (const [path, loaded] of [
    ["/", "article"],
    ["/?q=cart", "mark"],
    ["/pinned", "article"],
    ["/settings", ".briefing"],
    ["/health?days=365", ".checks li"],
    [`/memory/${box.idOf("fix")}`, ".diff"],
  ]) {
    await page.goto(page.viewer.at(path));
    await page.locator(loaded).first().waitFor();
    const widths = await page.locator("html, .panel").evaluateAll((all) => all.map(({ scrollWidth }) => scrollWidth));
    expect([path, Math.max(...widths)]).toEqual([path, 360]);
  }
});
