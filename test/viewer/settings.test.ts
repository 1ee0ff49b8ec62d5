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
    expect(await page.locator(".setting [id]").evaluateAll((all) => all.map(({ id }) => id))).toEqual(
      Object.keys(group),
    );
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

test("a budget that is typed with a pause and then refused saves nothing", async () => {
  const box = sandbox();
  await using page = await view(box, "/settings");
  await page.clock.install();
  await page.locator("#contextBudget").fill("2000");
  await page.clock.runFor(5000);
  await page.press("0", "Enter");
  await page.see("from 0 to 10000");
  expect(await page.locator("#contextBudget").inputValue()).toBe("20000");
  expect(await Bun.file(`${box.data}/settings.json`).exists()).toBe(false);
});

test("projects are excluded by a picker, or typed as on the command line with its warnings", async () => {
  const box = sandbox();
  const folders = ["git-sync", "pi-mono"].map((name) => box.repo(name));
  for (const cwd of [...folders, box.cwd]) await box.ok(["remember", "Staging needs the VPN"], { cwd });
  const isOff = async (cwd) => (await box.mem(["remember", "Deploys are on Fridays"], { cwd })).code !== 0;
  await using page = await view(box, "/settings?group=Capture");
  await page.locator("#excludedProjects").fill("gitsync");
  await page.press("Tab");
  await page.getByRole("alert").getByText('Did you mean "git-sync"?').waitFor();

  await page.locator("#excludedProjects").fill("git-sync, pi-mono");
  await page.press("Tab");
  await page.getByRole("alert").waitFor({ state: "detached" });
  expect(await Promise.all([...folders, box.cwd].map(isOff))).toEqual([true, true, false]);

  await page.waitForFunction(() => document.querySelector("#excludedProjects").value.includes("\n"));
  await page.getByLabel("Add to excluded projects").selectOption(box.cwd);
  await page.waitForFunction(() => document.querySelector("#excludedProjects").value.endsWith("shop"));
  expect(await Promise.all([...folders, box.cwd].map(isOff))).toEqual([true, true, true]);
});

test("types are understood as they are shown, and an unknown type or mode is refused with the valid ones", async () => {
  const box = await shop();
  await using page = await view(box, "/settings");
  const enter = async (key, text) => {
    await page.locator(`#${key}`).fill(text);
    await Promise.all([page.waitForResponse(/saveSetting/), page.press("Tab")]);
  };
  await enter("contextObservationTypes", "Bug fix");
  expect(await stored(box)).toEqual({ contextObservationTypes: ["bugfix"] });
  expect(await box.ok(["briefing"])).toContain("AssertionError");
  await page.reload();
  await enter("contextObservationTypes", "bugfix, decision");
  await enter("contextObservationConcepts", "gotchya");
  await page.see(/The valid values are .*gotcha/);

  await page.getByRole("link", { name: "Observer", exact: true }).click();
  await enter("mode", "cod");
  expect(await page.getByRole("alert").innerText()).toMatch(/"cod".*code/s);
  expect(await stored(box)).toEqual({ contextObservationTypes: ["bugfix", "decision"] });
});

test("what is being typed stays when the server stops", async () => {
  await using page = await view(sandbox(), "/settings?group=Capture");
  await page.locator("#excludedProjects").fill("~/clients/*");
  page.viewer.child.kill("SIGINT");
  await page.see("The viewer has stopped");
  await page.press("Tab");
  await page.evaluate(() => dispatchEvent(new Event("focus")));
  await page.locator("[data-setting=excludedProjects]").getByRole("alert").waitFor();
  expect(await page.locator("#excludedProjects").inputValue()).toBe("~/clients/*");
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
    expect(await (await page.viewer.call(name, { days: 30 })).text()).not.toContain("4Xq9z7Lm2");

  await page.locator("#apiKey").fill(typed);
  await page.keyboard.press("Enter");
  await page.see("Saved apiKey");
  expect(await page.locator("#apiKey").inputValue()).toBe("");
  await page.keyboard.press("Tab");
  await page.reload();
  expect(await stored(box)).toEqual({ apiKey: typed });
});
