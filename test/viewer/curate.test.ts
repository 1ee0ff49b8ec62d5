import { expect } from "bun:test";
import { testWithBrowser as test } from "../support/browser.ts";
import { modelNotes, numberOf, observed, openTurn } from "../support/chat-mock.ts";
import { sandbox } from "../support/sandbox.ts";
import { pair, sync } from "../sync/syncing.ts";
import { browsing, save, shop } from "./shop.ts";

const view = browsing();
const field = (page, name) => page.getByRole("dialog").getByRole(name === "Type" ? "combobox" : "textbox", { name });
const inPanel = (page, name) => page.panel.getByRole("button", { name, exact: true }).click();

test("a pin and an edit reach the next briefing", async () => {
  const box = await shop();
  const id = box.idOf("fix");
  const facts = () => box.sql("SELECT facts FROM memories WHERE id = ?", id);
  const before = facts();
  await using page = await view(box, `/memory/${id}`);
  await inPanel(page, "Pin");
  await inPanel(page, "Edit");
  await field(page, "Text").fill("Prices are added as whole cents");
  await page.button("Save").click();
  await page.panel.getByRole("heading", { name: "Prices are added as whole cents" }).waitFor();
  expect(await box.ok(["briefing"])).toContain(`rules and notes\n- #${id} Prices are added as whole cents`);
  expect(facts()).toEqual(before);
  await inPanel(page, "Unpin");
  await page.region("Traps").getByText("Prices are added").waitFor();
});

test("two tabs' edits of different parts merge, and of the same part warn", async () => {
  const box = await shop();
  const id = box.idOf("fix");
  const stored = () => box.sql("SELECT title, type FROM memories WHERE id = ?", id)[0];
  await using first = await view(box, `/memory/${id}`);
  await using second = await view(box, `/memory/${id}`);
  async function editBoth(title, editSecond) {
    for (const page of [first, second]) await inPanel(page, "Edit");
    await field(first, "Text").fill(title);
    await first.button("Save").click();
    await second.panel.getByText(title).first().waitFor();
    await editSecond();
    await second.button("Save").click();
  }
  await editBoth("Add whole cents", () => field(second, "Type").selectOption("decision"));
  await first.panel.locator(".type").getByText("Decision").waitFor();
  expect(stored()).toEqual({ title: "Add whole cents", type: "decision" });

  await editBoth("The first wording", () => field(second, "Text").fill("The second wording"));
  await second.see(/changed elsewhere.*It now reads "The first wording"/);
  expect(stored().title).toBe("The first wording");
  await second.button("Save").click();
  await first.panel.getByRole("heading", { name: "The second wording" }).waitFor();
});

test("a note is scrubbed and saved in the working folder's project; a refused one keeps its text", async () => {
  const box = sandbox();
  const token = ["ghp", "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"].join("_");
  await using page = await view(box);
  await page.button("Add a note").click();
  await field(page, "Note").fill("<private>all of it</private>");
  await page.button("Save").click();
  await page.see("Nothing is left to remember");
  expect(await field(page, "Note").inputValue()).toBe("<private>all of it</private>");

  await field(page, "Note").fill(`Always use the VPN and ${token}`);
  await page.getByLabel("Kind").selectOption("rule");
  await page.getByLabel("Pin it").check();
  await page.button("Save").click();
  await page.see(/Kept rule #1 for shop.*secret/);
  expect(await page.line("Always use the VPN").innerText()).toContain("Pinned");
  expect(await box.ok(["rules"])).toContain("Always use the VPN");
  expect(await box.filesHolding(token)).toEqual([]);
});

test("a note is saved in the project that is shown, also when the URL names it by its folder", async () => {
  const box = await shop();
  const blog = box.repo("blog");
  await box.ok(["remember", "Posts are written in Markdown"], { cwd: blog });
  await using page = await view(box, `/timeline?project=${encodeURIComponent(blog)}`);
  await page.card("Markdown").waitFor();
  await page.button("Add a note").click();
  await field(page, "Note").fill("Drafts are not published");
  await page.button("Save").click();
  await page.getByRole("dialog").waitFor({ state: "detached" });
  const saved = "SELECT p.name FROM memories m JOIN projects p ON p.id = m.project_id WHERE m.text LIKE 'Drafts%'";
  expect(box.sql(saved)).toEqual([{ name: "blog" }]);
  expect(await page.getByLabel("Project").inputValue()).toBe(blog);
});

test("Esc asks before it discards a typed note", async () => {
  await using page = await view(sandbox());
  await page.button("Add a note").click();
  await page.keyboard.type("Half a thought");
  const answers = ["dismiss", "dismiss", "accept"];
  page.on("dialog", (question) => question[answers.shift()]());
  await page.press("Escape", "Escape");
  expect(await field(page, "Note").inputValue()).toBe("Half a thought");
  await page.press("Escape");
  await page.getByRole("dialog").waitFor({ state: "detached" });
  expect(answers).toEqual([]);
});

test("a passage is corrected by a note, and is still corrected after a pin and an unpin", async () => {
  const box = await shop();
  const [{ id }] = box.sql("SELECT id FROM memories WHERE type = 'reply' AND text LIKE '%Postgres%'");
  await using page = await view(box, `/memory/${id}`);
  await inPanel(page, "Edit");
  await field(page, "Note").fill("Login sessions live in SQLite");
  await page.button("Save").click();
  await page.region("Supersedes").waitFor();
  await page.goBack();
  await page.region("Superseded by").waitFor();
  await inPanel(page, "Pin");
  await inPanel(page, "Unpin");
  await page.see(`Unpinned #${id}`);
  await page.reload();
  expect(await page.region("Superseded by").innerText()).toContain("Login sessions live in SQLite");
});

test("forgetting asks first, offers what quotes the memory, and then leaves no trace", async () => {
  const box = await shop();
  await using page = await view(box, `/memory/${box.idOf("decision")}`);
  await inPanel(page, "Forget");
  await page.getByRole("dialog").getByText("hosting plan").first().waitFor();
  await page.button("Cancel").click();
  expect(await box.filesHolding("hosting plan")).not.toEqual([]);

  await inPanel(page, "Forget");
  await page.getByLabel("Also forget these").check();
  await page.button("Forget for good").click();
  await page.panel.waitFor({ state: "detached" });
  expect(await box.filesHolding("hosting plan")).toEqual([]);
});

const FACTS = ["Totals are rounded twice", "Reports need the VPN", "The supplier Zanzibar pays late"];

/** Edits the first of `FACTS`, retires the second and forgets the third, from the home view. */
async function correctFacts(box) {
  await using page = await view(box);
  const pressOn = async (text, key) => {
    await page.line(text).getByRole("link").focus();
    await page.press(key);
  };
  await pressOn(FACTS[0], "e");
  await page.getByRole("textbox", { name: "Text" }).fill("Totals are rounded once, in cents()");
  await page.press("Control+Enter");
  await page.see("Saved #");
  await pressOn(FACTS[1], "r");
  await page.line(FACTS[1]).waitFor({ state: "detached" });
  await pressOn(FACTS[2], "x");
  await page.button("Forget for good").click();
  await page.see("Forgot #");
}

async function expectCorrected(box) {
  const briefing = await box.ok(["briefing"]);
  expect(briefing).toContain("Totals are rounded once, in cents()");
  expect(FACTS.filter((fact) => briefing.includes(fact))).toEqual([]);
  expect(await box.ok(["search", "Zanzibar"])).not.toContain("pays late");
}

test("a model that reports the same facts again undoes no edit, retirement or forgetting", async () => {
  using setup = observed(({ user }) => ({
    observations: FACTS.map((title) => ({ title, evidence: [numberOf(user, "ran:")] })),
  }));
  const { box, mock } = setup;
  const agent = await openTurn(box);
  await box.ok(["drain"]);
  expect(modelNotes(box).map(({ title }) => title)).toEqual(FACTS);
  await correctFacts(box);
  await openTurn(box, "Is the total of the cart right now?", agent);
  await box.settle();
  expect(mock.requests.length).toBeGreaterThan(1);
  await expectCorrected(box);
  expect(await box.filesHolding("Zanzibar")).toEqual([]);
});

test("with sync on, an edit, a retirement and a forgetting reach the other device and stay", async () => {
  const [, laptop, desktop] = await pair();
  for (const fact of FACTS) await save(laptop, "remember", fact);
  await sync(laptop, desktop);
  expect(await desktop.ok(["briefing"])).toContain(FACTS[2]);
  await correctFacts(desktop);
  await sync(desktop, laptop, desktop);
  for (const box of [laptop, desktop]) await expectCorrected(box);
});
