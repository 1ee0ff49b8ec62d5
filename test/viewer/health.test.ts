import { expect } from "bun:test";
import { testWithBrowser as test } from "../support/browser.ts";
import { sandbox } from "../support/sandbox.ts";
import { session } from "../support/session.ts";
import { browsing, shop } from "./shop.ts";

const view = browsing();

test("health shows the doctor's checks, the backlog, and activity and tokens by day", async () => {
  const box = await shop();
  box.sql("INSERT INTO usage VALUES (NULL, '2026-03-03', 1, 'openai', 'small', 1200, 300, 1500)");
  box.sql("INSERT INTO injected VALUES ('2026-03-04', 1, 250)");
  await using page = await view(box, "/health");
  const bars = (name) => page.getByRole("figure", { name }).getByRole("img").getAttribute("aria-label");
  expect(await bars("Activity")).toBe("Mar 2: 6 events; Mar 4: 3 events");
  expect(await bars("Observer tokens")).toBe("Mar 3: 1,500 tokens");
  expect(await bars("Injected tokens")).toBe("Mar 4: 250 tokens");
  await page.getByRole("link", { name: "90 days" }).click();
  expect(await page.locator(".bars").first().locator("> div").count()).toBe(90);

  await page.locator(".checks li").first().waitFor();
  const shown = (await page.locator(".checks li > strong").allTextContents()).map((name) => name.toLowerCase());
  const { checks } = JSON.parse((await box.mem(["doctor", "--json"])).stdout);
  expect(shown.sort()).toEqual(checks.map(({ name }) => name.toLowerCase()).sort());

  await session(box).prompt("Fix the checkout");
  await page.button("Distil now").click();
  await page.see("No event is waiting");
  expect((await box.json(["stats"])).pending).toBe(0);
});

test("a damaged database is said to be so, and the doctor says what to do", async () => {
  const box = sandbox();
  box.write(".mem/mem.db", "not a database ".repeat(500));
  await using page = await view(box);
  expect(await page.getByRole("alert").innerText()).toContain("not a database");
  await page.getByRole("link", { name: "Health" }).click();
  expect(await page.locator(".checks [data-tone=fail]").first().innerText()).toContain("mem doctor --repair");
});
