/** The main paths in stock Firefox. Playwright cannot drive that, so this uses Puppeteer, over WebDriver BiDi. */
import { expect } from "bun:test";
import { launch } from "puppeteer-core";
import { startViewer } from "../support/browser.ts";
import { testWith } from "../support/needs.ts";
import { propose, shop } from "./shop.ts";

const FIREFOX = Bun.which("firefox-esr") ?? Bun.which("firefox");

testWith(FIREFOX, "firefox")(
  "in Firefox: correct the briefing, search, read a memory and a session, check health, change a setting",
  async () => {
    const box = await shop();
    const proposal = await propose(box, "Run the linter first");
    await using viewer = await startViewer(box);
    await using browser = await launch({ browser: "firefox", executablePath: FIREFOX, env: box.env, timeout: 90_000 });
    const page = await browser.newPage();
    await page.setViewport({ width: 1440, height: 900 });
    const faults = [];
    page.on("pageerror", (error) => faults.push(error.message));
    const see = (text, within = "#app") =>
      page.waitForFunction(
        (words, part) => document.querySelector(part)?.textContent.includes(words),
        {},
        text,
        within,
      );
    const click = (selector) => page.locator(selector).click();
    const withControl = async (key) => {
      await page.keyboard.down("Control");
      await page.keyboard.press(key);
      await page.keyboard.up("Control");
    };
    const pressOn = async (id, key) => {
      await (await page.waitForSelector(`main [data-memory="${id}"] .id`)).focus();
      await page.keyboard.press(key);
    };

    await page.goto(viewer.url);
    await pressOn(proposal, "a");
    await see("Run the linter first", '[aria-label^="The user"]');
    await pressOn(box.idOf("fix"), "e");
    await page.waitForSelector("textarea:focus");
    await withControl("a");
    await page.keyboard.type("Add whole cents");
    await withControl("Enter");
    await see("Saved #");
    expect(await box.ok(["briefing"])).toMatch(/Run the linter first.*Add whole cents/s);

    await pressOn(box.idOf("fix"), "s");
    await pressOn(proposal, "s");
    await page.keyboard.press("r");
    await see("Retired 2 memories");
    expect(await box.ok(["briefing"])).not.toMatch(/linter|Add whole cents/);
    await page.keyboard.press("z");
    await see("Restored 2 memories");
    await pressOn(proposal, "x");
    await click("dialog [data-look=danger]:enabled");
    await see(`Forgot #${proposal}`);
    expect(await box.filesHolding("linter first")).toEqual([]);

    await page.keyboard.type("/redis\n");
    await page.waitForSelector(".card .id:focus");
    await page.keyboard.press("Enter");
    await see("Where should login sessions live?", ".panel");
    await page.reload();
    await click('.panel a[href^="/sessions"]');
    await click(".turn summary");
    await see("$ ./deploy.sh staging", ".turn");

    await click('.views a[href^="/health"]');
    await see("checks passed");
    await click('.views a[href^="/settings"]');
    await click("#contextBudget");
    await withControl("a");
    await page.keyboard.type("3000\n");
    await see("Saved contextBudget");
    expect(await Bun.file(`${box.data}/settings.json`).json()).toEqual({ contextBudget: 3000 });
    expect(faults).toEqual([]);
  },
  240_000,
);
