import { expect } from "bun:test";
import { testWithBrowser as test } from "../support/browser.ts";
import { sandbox } from "../support/sandbox.ts";
import { session } from "../support/session.ts";
import { transcript } from "../support/transcript.ts";
import { browsing, importLog, propose, save, shop } from "./shop.ts";

const view = browsing();
const listed = (lines) => lines.evaluateAll((all) => all.map((line) => Number(line.dataset.memory)));

test("home is the next briefing line by line, with its size, its exact text and what did not fit", async () => {
  const box = await shop();
  await save(box, "rules", "add", "Never push to main");
  await using page = await view(box);
  await page.region("Traps").getByText("AssertionError").waitFor();
  const briefed = (text) => [...text.matchAll(/^- #(\d+)/gm)].map(([, id]) => Number(id));
  const whole = (await box.ok(["briefing"])).trimEnd();
  expect(await listed(page.line(""))).toEqual(briefed(whole));
  await page.see(`on main will be told, in ${Buffer.byteLength(whole)} of 4,000 bytes`);
  await page.getByText("The exact text").click();
  expect(await page.locator(".home pre").textContent()).toBe(whole);

  await box.ok(["config", "set", "contextBudget", "450"]);
  await page.getByText(/left out to fit/).click();
  await page.locator(".fold [data-memory]").first().waitFor();
  const kept = briefed(await box.ok(["briefing"]));
  expect(new Set(await listed(page.locator(".fold [data-memory]")))).toEqual(
    new Set(briefed(whole)).difference(new Set(kept)),
  );
});

test("the text that is edited in a line is the text that is briefed, and Z takes the edit back", async () => {
  const box = await shop();
  await save(box, "remember", `A long note. ${"It goes on and on. ".repeat(20)}`);
  await save(box, "rules", "add", "Never push to main");
  const before = await box.ok(["briefing"]);
  await using page = await view(box);
  const edits = [
    ["AssertionError", "Text", "Prices are added as whole cents"],
    ["A long note", "Text", `A new start. ${"Then much more. ".repeat(20)}The end.`],
    ["Never push", "Text", `Never push to main${", or to a release branch".repeat(12)}`],
    ["Where should login", "Result", "Logins are in Postgres now"],
  ];
  for (const [old, field, text] of edits) {
    await page.line(old).hover();
    await page.line(old).getByRole("button", { name: "Edit" }).click();
    await page.getByRole("textbox", { name: field }).fill(text);
    await page.press("Control+Enter");
    const id = await page.line(text).getAttribute("data-memory");
    const line = (await box.ok(["briefing"])).split("\n").find((each) => each.startsWith(`- #${id} `));
    if (field === "Text") expect(line).toBe(`- #${id} ${text}`);
    else expect(line).toContain(`Result: ${text} Still open:`);
  }
  for (const [, , text] of edits.toReversed()) {
    await page.press("z");
    await page.line(text).waitFor({ state: "detached" });
  }
  expect(await box.ok(["briefing"])).toBe(before);
});

test("one key accepts a proposal, makes it global or drops it, and the focus moves on to the next", async () => {
  const box = sandbox();
  const ids = [];
  for (const text of ["Use tabs", "Reply in German", "Run the linter first"]) ids.unshift(await propose(box, text));
  await using page = await view(box);
  await page.region("Proposed rules").waitFor();
  expect(await box.ok(["briefing"])).not.toContain("linter");
  for (const [key, report] of [["j"], ["a", `Accepted #${ids[0]}`], ["g", "Now for all projects"], ["r", "Retired"]]) {
    await page.press(key);
    if (report) await page.see(report);
  }
  await page.region("Proposed rules").waitFor({ state: "detached" });
  expect((await box.json(["rules"])).rules).toMatchObject([
    { text: "Run the linter first", status: "active", scope: "project" },
    { text: "Reply in German", status: "active", scope: "user" },
  ]);
  await page.button("Undo").click();
  await page.region("Proposed rules").getByText("Use tabs").waitFor();
});

test("open work of other branches is listed by branch, and D closes it", async () => {
  const box = await shop();
  const log = transcript(box.cwd, { time: Date.parse("2026-03-03T10:00Z") })
    .prompt("Start on the coupon form")
    .tool("TodoWrite", { todos: [{ content: "Validate coupon codes on the server", status: "pending" }] }, "")
    .reply("The form is in place.");
  for (const row of log.rows) row.gitBranch = "coupons";
  await importLog(box, log);
  await using page = await view(box);
  expect(await page.region("Other open work").innerText()).toMatch(
    /coupons.*Validate coupon.*Start on the coupon form/s,
  );
  await page.line("Validate coupon").getByRole("link").focus();
  await page.press("d");
  await page.region("Other open work").waitFor({ state: "detached" });
  expect(await box.ok(["todos"])).not.toContain("Validate coupon");
});

test("twenty memories are retired in three clicks, come back with one, and are forgotten with one confirmation", async () => {
  const box = sandbox();
  await using page = await view(box);
  for (const text of ["Staging needs the VPN", ...Array.from({ length: 20 }, (_, i) => `Junk zanzibar ${i}`)])
    await page.viewer.call("add", { text, pinned: false });
  const junk = page.line("Junk");
  const selectJunk = async () => {
    await junk.nth(19).waitFor();
    await junk.first().getByRole("checkbox").click();
    await junk
      .last()
      .getByRole("checkbox")
      .click({ modifiers: ["Shift"] });
    await page.see("20 selected");
  };
  await selectJunk();
  await page.region("Selection").getByRole("button", { name: "Retire" }).click();
  await page.see("Retired 20 memories");
  expect(await box.ok(["briefing"])).not.toContain("Junk");
  await junk.first().waitFor({ state: "detached" });
  await page.button("Undo").click();

  await selectJunk();
  await page.press("x");
  await page.button("Forget for good").click();
  await page.see("Forgot 20 memories");
  expect(await box.filesHolding("zanzibar")).toEqual([]);
  expect(await box.ok(["briefing"])).toContain("Staging needs the VPN");
});

test("a note is shown as it was typed, once, and in its own direction", async () => {
  const box = sandbox();
  const [code, arabic] = ["Call f(*args, **kwargs) then g(**opts), not **h** or `i`", "استخدم pnpm دائما"];
  const long = `${"A sentence of a long note. ".repeat(15)}The end.`;
  const ids = [];
  for (const text of [code, arabic, long]) ids.push(await save(box, "remember", text));
  await using page = await view(box);
  /** In Arabic the first word is on the right. */
  const startsOnRight = (element) => {
    const node = document.createTreeWalker(element, NodeFilter.SHOW_TEXT).nextNode();
    const [first, last] = [0, node.length - 1].map((at) => {
      const range = new Range();
      range.setStart(node, at);
      range.setEnd(node, at + 1);
      return range.getBoundingClientRect().x;
    });
    return first > last;
  };
  for (const [index, text] of [code, arabic, long].entries()) {
    for (const [path, selector] of [
      ["", `main [data-memory="${ids[index]}"] p`],
      ["/timeline", `main [data-memory="${ids[index]}"] :is(h4, p)`],
      ["/timeline", ".statement :is(h4, p)"],
    ]) {
      await page.goto(page.viewer.at(`${path}/memory/${ids[index]}`));
      expect((await page.locator(selector).textContent()).trim()).toBe(text);
      if (text === arabic) expect(await page.locator(selector).evaluate(startsOnRight)).toBe(true);
    }
  }
});

test("freshness follows a real checkout: unchanged, changed, gone, and on an unmerged branch", async () => {
  const box = sandbox();
  const commit = (message) => [box.git(box.cwd, "add", "-A"), box.git(box.cwd, "commit", "-qm", message)];
  const write = (body) => box.write(`${box.cwd}/cart.ts`, `export function total(price) {\n  ${body}\n}\n`);
  write("return price;");
  commit("Start");
  box.git(box.cwd, "checkout", "-qb", "rounding");
  const agent = session(box);
  await agent.prompt("Round the cart total");
  write("return Math.round(price);");
  await agent.edit("cart.ts", "return price;", "return Math.round(price);");
  commit("Round");
  await agent.stop("The cart total is now rounded to whole cents.");
  await box.settle();
  await using page = await view(box, "/timeline");
  const labelled = async (label) => {
    await page.reload();
    await page.locator(".card[data-kind=observation]").getByText(label).first().waitFor();
  };
  await labelled("Code unchanged");
  box.git(box.cwd, "checkout", "-q", "main");
  await labelled("On branch rounding");
  box.git(box.cwd, "merge", "-q", "rounding");
  await labelled("Code unchanged");
  expect(await page.getByText("On branch").count()).toBe(0);
  write("return price * 2;");
  await labelled("The code has changed since");
  box.git(box.cwd, "rm", "-qf", "cart.ts");
  await labelled("The code is gone or moved");
});

test("a link, Back, another project or another line's editor asks before it drops typed text", async () => {
  await using page = await view(await shop(), "/sessions");
  const edit = async (text) => {
    await page.line(text).hover();
    await page.line(text).getByRole("button", { name: "Edit" }).click();
  };
  await page.getByRole("link", { name: "Home" }).click();
  await edit("AssertionError");
  await page.getByRole("textbox", { name: "Text" }).fill("Half a thought");
  const answers = ["dismiss", "dismiss", "dismiss", "dismiss", "accept"];
  page.on("dialog", (question) => question[answers.shift()]());
  await page.getByRole("link", { name: "Timeline" }).click();
  await page.goBack();
  await page.waitForURL((url) => url.pathname === "/");
  await page.getByLabel("Project").selectOption("all");
  await edit("Where should login");
  expect(await page.getByLabel("Project").inputValue()).not.toBe("all");
  expect(await page.getByRole("textbox", { name: "Text" }).inputValue()).toBe("Half a thought");
  await page.getByRole("link", { name: "Timeline" }).click();
  await page.card("Postgres").first().waitFor();
  expect(answers).toEqual([]);
});
