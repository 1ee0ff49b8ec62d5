import { expect } from "bun:test";
import { testWithBrowser as test } from "../support/browser.ts";
import { sandbox } from "../support/sandbox.ts";
import { browsing, shop } from "./shop.ts";

const view = browsing();

test("a pin and an edit reach the next briefing", async () => {
  const box = await shop();
  const id = box.idOf("fix");
  const facts = () => box.sql("SELECT facts FROM memories WHERE id = ?", id);
  const before = facts();
  await using page = await view(box, `/memory/${id}`);
  await page.button("Pin").click();
  await page.button("Edit").click();
  await page.getByLabel("Title").fill("Prices are added as whole cents");
  await page.button("Save").click();
  await page.panel.getByRole("heading", { name: "Prices are added as whole cents" }).waitFor();
  expect(await box.ok(["briefing"])).toMatch(new RegExp(`## Pinned.*\n- #${id} Prices are added as whole cents`));
  expect(facts()).toEqual(before);

  await page.getByRole("link", { name: "Pinned", exact: true }).click();
  await page.getByRole("heading", { name: "Pinned" }).waitFor();
  await page.card("Prices are added").click();
  await page.button("Unpin").click();
  await page.see("Nothing is pinned");
});

test("a note is scrubbed and saved in the working folder's project; a refused one keeps its text", async () => {
  const box = sandbox();
  const token = ["ghp", "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"].join("_");
  await using page = await view(box);
  await page.button("Add a note").click();
  const note = page.getByLabel("Note", { exact: true });
  await note.fill("<private>all of it</private>");
  await page.button("Save").click();
  await page.see("Nothing is left to remember");
  expect(await note.inputValue()).toBe("<private>all of it</private>");

  await note.fill(`Staging needs the VPN and ${token}`);
  await page.getByRole("dialog").getByLabel("Type").selectOption("decision");
  await page.getByLabel("Pin it").check();
  await page.button("Save").click();
  expect(await page.card("Staging needs the VPN").innerText()).toMatch(/Decision.*Pinned/s);
  expect(await box.ok(["briefing"])).toContain("Staging needs the VPN");
  expect(await box.filesHolding(token)).toEqual([]);
});

test("a passage is corrected by a note that takes its place", async () => {
  const box = await shop();
  const [{ id }] = box.sql("SELECT id FROM memories WHERE type = 'reply' AND text LIKE '%Postgres%'");
  await using page = await view(box, `/memory/${id}`);
  await page.button("Correct").click();
  await page.getByLabel("Note", { exact: true }).fill("Login sessions live in SQLite");
  await page.button("Save").click();
  expect(await page.getByLabel("Supersedes").innerText()).toContain(`#${id}`);
});

test("forgetting first shows what will go, and then leaves no trace", async () => {
  const box = await shop();
  const id = box.idOf("decision");
  const amount = /This would forget (.*)\./.exec(await box.ok(["forget", id, "--dry-run"]))[1];
  await using page = await view(box, `/memory/${id}`);
  await page.button("Forget").click();
  await page.see(`This deletes ${amount}`);
  expect(await page.getByRole("dialog").getByRole("listitem").count()).toBe(Number.parseInt(amount, 10));
  await page.button("Cancel").click();
  expect(await box.filesHolding("hosting plan")).not.toEqual([]);

  await page.button("Forget").click();
  await page.button("Forget for good").click();
  await page.panel.waitFor({ state: "detached" });
  await page.card("Postgres").first().waitFor({ state: "detached" });
  expect(await box.filesHolding("hosting plan")).toEqual([]);
});
