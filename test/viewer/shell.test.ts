import { expect } from "bun:test";
import { startViewer, testWithBrowser as test } from "../support/browser.ts";
import { sandbox } from "../support/sandbox.ts";
import { browsing, save, shop } from "./shop.ts";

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
  await using page = await view(box, "/timeline");
  const { press } = page;
  await page.getByRole("article").first().waitFor();
  const [, second, third] = await page.locator(".card .id").allTextContents();
  await press("j", "j", "Enter");
  await page.panel.locator("> header").getByText(second).waitFor();
  await press("j");
  await page.panel.locator("> header").getByText(third).waitFor();
  await page.panel.getByRole("button", { name: "Pin" }).waitFor();
  await press("p");
  await page.see(`Pinned ${third}`);
  await press("Escape");
  expect(await page.locator(".card .id:focus-visible").textContent()).toBe(third);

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
  await press("5");
  await page.see("Saved as you change them");
  await press("/");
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
    ["/", ".memory-line"],
    ["/timeline", "article"],
    ["/?q=cart", "mark"],
    ["/sessions", ".memory-line"],
    ["/sessions?session=aaaaaaaa", ".speech"],
    ["/settings", ".setting"],
    ["/health?days=365", ".checks li"],
    [`/memory/${box.idOf("fix")}`, ".diff"],
  ]) {
    await page.goto(page.viewer.at(path));
    await page.locator(loaded).first().waitFor();
    const widths = await page.locator("html, .panel").evaluateAll((all) => all.map(({ scrollWidth }) => scrollWidth));
    expect([path, Math.max(...widths)]).toEqual([path, 360]);
  }
});

test("in a narrow window the focus stays in the open memory, which hides the rest", async () => {
  const box = await shop();
  await using page = await view(box, `/timeline/memory/${box.idOf("value")}`, {
    viewport: { width: 400, height: 700 },
  });
  await page.region("Origin").waitFor();
  for (let presses = 0; presses < 12; presses++) {
    await page.press("Shift+Tab");
    expect(await page.locator(":is(.sidebar, main) :focus").count()).toBe(0);
  }
  await page.press("Escape");
  await page.locator("main .id:focus").waitFor();
});

test("after J the open memory has the focus, so PageDown scrolls it and Tab reaches its buttons", async () => {
  const box = await shop();
  for (const name of ["First", "Second"]) await save(box, "remember", `${name}\n${"line\n".repeat(200)}`);
  await using page = await view(box, "/timeline");
  await page.card("Second").waitFor();
  await page.press("j", "Enter");
  await page.panel.getByText("Second").first().waitFor();
  await page.press("j");
  await page.panel.getByRole("heading", { name: "First" }).waitFor();
  await page.press("PageDown");
  await page.waitForFunction(() => document.querySelector(".panel").scrollTop > 300);
  expect(await page.evaluate(() => scrollY)).toBe(0);
  await page.press("Tab");
  expect(await page.panel.locator(":focus").innerText()).toBe("Edit");
});

test("a slash after choosing a project starts a search, and keeps the project", async () => {
  const box = await shop();
  await box.ok(["remember", "Posts are stored as Markdown"], { cwd: box.repo("blog") });
  await using page = await view(box);
  await page.getByLabel("Project").focus();
  await page.getByLabel("Project").selectOption("blog");
  await page.keyboard.type("/stored");
  await page.card("Markdown").waitFor();
  expect(await page.getByRole("searchbox").inputValue()).toBe("stored");
  expect(await page.getByLabel("Project").locator("option:checked").textContent()).toBe("blog");
});

test("the addresses of the first release still lead to what they showed", async () => {
  const box = await shop();
  await box.ok(["pin", box.idOf("fix")]);
  await using page = await view(box, "/pinned");
  await page.line("Pinned").getByText("AssertionError").waitFor();
  for (const path of ["/?q=cart", "/?type=bugfix", "/?session=aaaaaaaa", "/?order=oldest"]) {
    await page.goto(page.viewer.at(path));
    await page.card("Verified").waitFor();
  }
  await page.goto(page.viewer.at(`/pinned/memory/${box.idOf("fix")}`));
  await page.region("Evidence").waitFor();
});
