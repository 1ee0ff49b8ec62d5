import { expect } from "bun:test";
import { SETTING_GROUPS } from "../../src/settings/all.ts";
import { testWithBrowser as test } from "../support/browser.ts";
import { sandbox } from "../support/sandbox.ts";
import { browsing, shop } from "./shop.ts";

const view = browsing();
const stored = (box) => Bun.file(`${box.data}/settings.json`).json();

test("every declared setting has a control, and is saved as it changes", async () => {
  const box = sandbox();
  await using page = await view(box, "/settings");
  const openGroup = (name) => page.getByRole("link", { name, exact: true }).click();
  for (const [name, group] of Object.entries(SETTING_GROUPS).filter(([, own]) => Object.keys(own).length > 0)) {
    await openGroup(name);
    expect(
      await page.locator(".setting :is(input, select, textarea)").evaluateAll((all) => all.map(({ id }) => id)),
    ).toEqual(Object.keys(group));
  }
  await openGroup("General");
  await page.locator("#logLevel").selectOption("warn");
  await openGroup("Capture");
  await page.locator("#optIn").check();
  await page.locator("#includedProjects").fill("~/{a,b}/*\nshop");
  await page.keyboard.press("Tab");
  await page.see("Saved includedProjects");
  expect(await stored(box)).toEqual({ logLevel: "warn", optIn: true, includedProjects: ["~/{a,b}/*", "shop"] });

  await page.locator("[data-setting=optIn]").getByText("Reset").click();
  await page.locator("#optIn:not(:checked)").waitFor();
  expect(await stored(box)).not.toHaveProperty("optIn");
});

test("a half-typed retention period is never saved, and a bad value is refused with its reason", async () => {
  const box = sandbox();
  await using page = await view(box, "/settings?group=Upkeep");
  await page.clock.install();
  await page.locator("#retentionDays").fill("3");
  await page.clock.runFor(2000);
  await page.locator("#retentionDays").fill("3 months");
  await page.keyboard.press("Enter");
  await page.see("retentionDays must be a whole number");
  expect(await Bun.file(`${box.data}/settings.json`).exists()).toBe(false);
});

test("a provider that the keyboard only passes is never saved", async () => {
  const box = sandbox();
  await using page = await view(box, "/settings?group=Observer");
  const saved = [];
  page.on("request", (request) => request.url().endsWith("saveSetting") && saved.push(request.postDataJSON().value));
  await page.locator("#provider").press("ArrowDown");
  await page.locator("#provider:open").waitFor();
  for (const key of ["ArrowDown", "ArrowDown", "Enter"]) await page.keyboard.press(key);
  await page.see("Saved provider");
  expect(saved).toEqual([await page.locator("#provider option").nth(2).textContent()]);
});

test("the preview is the exact next briefing, with its size and what was dropped", async () => {
  const box = await shop();
  await using page = await view(box, "/settings");
  const preview = page.getByLabel("Next briefing");
  const expectExact = async () => {
    const text = (await box.ok(["briefing"])).trimEnd();
    await preview.getByText(`${Buffer.byteLength(text).toLocaleString("en-US")} bytes`).waitFor();
    expect(await preview.locator("> .briefing").textContent()).toBe(text);
    expect(await page.getByRole("meter").evaluate(({ value, max }) => [value, max])).toEqual([
      Buffer.byteLength(text),
      10_000,
    ]);
    return text;
  };
  const whole = await expectExact();
  await page.see("Nothing was dropped");

  await page.locator("#contextBudget").fill("450");
  await preview.getByText(/dropped to fit$/).click();
  const short = await expectExact();
  for (const line of (await preview.locator("details .briefing").textContent()).split("\n")) {
    expect(whole).toContain(line);
    expect(short).not.toContain(line);
  }
});

test("a key never reaches the page, and a variable that overrides a value is named", async () => {
  const box = sandbox();
  const [saved, exported, typed] = ["saved", "exported", "typed"].map((name) => ["sk", name, "4Xq9z7Lm2"].join("-"));
  await box.ok(["config", "set", "apiKey", saved]);
  const env = { MEM_FALLBACK_API_KEY: exported, MEM_MODEL: "small" };
  await using page = await view(box, "/settings?group=Observer", { env });
  expect(await page.locator("#apiKey").getAttribute("placeholder")).toBe("********");
  expect(await page.locator("[data-setting=model]").innerText()).toContain("MEM_MODEL is set");
  expect(await page.locator("#model").isDisabled()).toBe(true);
  for (const name of ["settings", "checks", "stats"])
    expect(await (await page.viewer.call(name)).text()).not.toContain("4Xq9z7Lm2");

  await page.locator("#apiKey").fill(typed);
  await page.keyboard.press("Enter");
  await page.see("Saved apiKey");
  expect(await page.locator("#apiKey").inputValue()).toBe("");
  await page.keyboard.press("Tab");
  await page.reload();
  expect(await stored(box)).toEqual({ apiKey: typed });
});
