import { expect } from "bun:test";
import { testWithBrowser as test } from "../support/browser.ts";
import { sandbox } from "../support/sandbox.ts";
import { session } from "../support/session.ts";
import { transcript } from "../support/transcript.ts";
import { browsing, importLog, save, shop } from "./shop.ts";

const view = browsing();

test("the timeline goes by project, day and session, and cards show type, facts and files", async () => {
  const box = await shop();
  const blog = box.repo("blog");
  await box.ok(["remember", "Posts are written in Markdown"], { cwd: blog });
  await using page = await view(box, "/timeline");
  const fix = page.card("Verified");
  expect(await fix.innerText()).toMatch(/Bug fix.*AssertionError.*src\/cart\.ts/s);
  expect(await page.locator(".day").allTextContents()).toEqual(["Wednesday Mar 4, 2026", "Monday Mar 2, 2026"]);
  expect(await page.card("Markdown").count()).toBe(0);

  await page.getByLabel("Project").selectOption("All projects");
  await page.card("Markdown").waitFor();
  await page.getByRole("link", { name: "Read the session" }).first().click();
  await page.getByRole("heading", { name: "Where should login sessions live?" }).waitFor();

  await using named = await view(box, "/timeline", { args: ["--no-open", "--project", "blog"] });
  await named.card("Markdown").waitFor();
  expect(await named.getByRole("article").count()).toBe(1);
});

test("a card opens to its prompt, commands and diff, at a URL that survives a reload", async () => {
  const box = await shop();
  await using page = await view(box, "/timeline");
  await page.card("Verified").getByRole("heading").click();
  expect(new URL(page.url()).pathname).toBe(`/timeline/memory/${box.idOf("fix")}`);
  await page.reload();
  const evidence = page.getByLabel("Evidence");
  expect(await evidence.innerText()).toMatch(/off by a cent.*pnpm test.*AssertionError.*src\/cart\.ts.*12 passed/s);
  expect(await evidence.locator("[data-line=removed]").innerText()).toBe("sum + price");
  expect(await evidence.locator("[data-line=added]").innerText()).toBe("sum + cents(price)");
  await page.goBack();
  await page.panel.waitFor({ state: "detached" });

  await page.goto(page.viewer.at("/memory/9999"));
  await page.see("There is no memory #9999");
});

test("a memory leads to what it superseded, and back", async () => {
  const box = await shop();
  await using page = await view(box, `/memory/${box.idOf("value")}`);
  await page.getByLabel("Supersedes").getByText("rc-1111").click();
  expect(await page.getByLabel("Superseded by").innerText()).toContain("rc-2222");
  expect(await page.panel.locator(".labels").innerText()).toContain(`Superseded by #${box.idOf("value")}`);
});

test("what hooks journal appears before any drain, then as memories with their freshness", async () => {
  const box = sandbox();
  await using page = await view(box, "/timeline");
  await page.see("mem install");
  const agent = session(box);
  await agent.prompt("Round the cart total");
  box.write(`${box.cwd}/cart.ts`, "export function total(price) {\n  return Math.round(price);\n}\n");
  await agent.edit("cart.ts", "return price;", "return Math.round(price);");
  const arriving = page.getByLabel("In progress");
  await arriving.getByText("cart.ts").waitFor();
  expect(await arriving.innerText()).toContain("Round the cart total");
  expect(box.sql("SELECT id FROM memories")).toEqual([]);

  await agent.stop("The cart total is now rounded to whole cents.");
  await arriving.waitFor({ state: "detached" });
  await page.card("Code unchanged").first().waitFor();
  box.write(`${box.cwd}/cart.ts`, "export function total(price) {\n  return price * 2;\n}\n");
  await page.reload();
  await page.card("The code has changed since").first().waitFor();
});

test("search follows the typing, marks its matches, and takes the command line's filters", async () => {
  const box = await shop();
  await using page = await view(box, "/timeline");
  const shown = async () => {
    await page.locator(".list[aria-busy=false]").waitFor();
    return (await page.locator(".card .id").allTextContents()).map((id) => Number(id.slice(1)));
  };
  const found = async (...args) => (await box.json(["search", ...args, "--limit", 30])).results.map(({ id }) => id);
  await page.getByRole("searchbox").pressSequentially("redis");
  expect(await shown()).toEqual(await found("redis"));
  expect(await page.locator("mark").allTextContents()).toContain("Redis");

  await page.button("Decision").click();
  await page.reload();
  expect(await page.getByRole("searchbox").inputValue()).toBe("redis");
  expect(await shown()).toEqual(await found("redis", "--type", "decision"));

  await page.goto(page.viewer.at("/?q=cart"));
  await page.button("Filters").click();
  const filter = async (name, value) => {
    await page.getByLabel(name, { exact: true }).fill(value);
    await page.keyboard.press("Enter");
  };
  await filter("File", "src/*.ts");
  expect(await shown()).toEqual(await found("cart", "--file", "src/*.ts"));
  await filter("Since", "soon");
  await page.see('"soon" is not a date');
  await filter("Until", "2026-01-01");
  await filter("Since", "2026-02-01");
  await page.see("Since 2026-02-01 is after until 2026-01-01");
  await filter("Until", "");
  await filter("Since", "5 Mar 2026");
  await page.see("Nothing found");
  await page.getByRole("link", { name: "Clear the filters" }).click();
  expect(await shown()).toEqual(await found("cart"));
});

test("half a word finds the whole one, and a search that fell back on keywords says so", async () => {
  const box = await shop();
  await using page = await view(box, "/timeline");
  for (const typed of ["Postg", "hosti"]) {
    await page.getByRole("searchbox").fill(typed);
    await page.locator(".corrected").getByText(typed).waitFor();
    await page.locator("mark").getByText(typed).first().waitFor();
  }

  let working = true;
  using endpoint = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    async fetch(request) {
      const data = [(await request.json()).input].flat().map((_, index) => ({ index, embedding: Array(32).fill(1) }));
      return working ? Response.json({ data }) : new Response("no such key", { status: 401 });
    },
  });
  const settings = { embedding: "endpoint", embeddingBaseUrl: endpoint.url.href, embeddingModel: "small" };
  box.write(".mem/settings.json", JSON.stringify(settings));
  await box.ok(["drain"]);
  working = false;
  await page.getByRole("searchbox").fill("postgres");
  await page.see("Searched by keywords alone");
  await page.card("Postgres").first().waitFor();
});

test("stored HTML is shown as text in every view, and the page asks no other origin for anything", async () => {
  const html = `<img src=x onerror="document.title='ran'"><script>document.title='ran'</script><b id=made>`;
  const box = sandbox();
  const log = transcript(box.cwd)
    .prompt(`Explain ${html}`)
    .run(`echo ${html}`, html)
    .reply(`It is \`${html}\` **${html}**`);
  await importLog(box, log);
  await box.ok(["remember", html]);
  const ids = box.sql("SELECT max(id) AS id FROM memories GROUP BY type").map(({ id }) => `/memory/${id}`);
  await using page = await view(box, "/timeline");
  const origins = new Set();
  page.on("request", (request) => origins.add(new URL(request.url()).origin));
  for (const path of [
    "/",
    "/timeline",
    "/sessions",
    `/sessions?session=${log.sessionId}`,
    `/?q=${encodeURIComponent(html)}`,
    ...ids,
  ]) {
    await page.goto(page.viewer.at(path));
    await (path.includes("memory") ? page.panel : page).getByText("<img src=x onerror=").first().waitFor();
    expect(await page.locator("#app :is(img, script, #made)").count()).toBe(0);
    expect(await page.title()).toEndWith("· mem");
  }
  expect([...origins]).toEqual([page.viewer.origin]);
});

/** A project with this many commits, each a card. */
async function longHistory(count) {
  const box = sandbox();
  const log = transcript(box.cwd);
  for (let i = 0; i < count; i++) {
    if (i % 20 === 0) log.prompt(`Commit batch ${i}`);
    log.run(`git commit -am 'Step ${i}'`, `[main a${100000 + i}] Step ${i}`);
    if (i % 4 === 3) log.reply("Committed.").prompt(`Go on from step ${i}`);
  }
  await importLog(box, log);
  const ids = box
    .sql("SELECT id FROM memories WHERE kind != 'passage' ORDER BY time DESC, id DESC")
    .map(({ id }) => id);
  expect(ids.length).toBeGreaterThanOrEqual(count);
  return [box, ids];
}

const held = (page) => page.locator(".card").evaluateAll((cards) => cards.map((card) => Number(card.dataset.memory)));

test("End goes to the end of a page of 500, and the next page has the rest", async () => {
  const [box, ids] = await longHistory(520);
  await using page = await view(box, "/timeline");
  await page.settled();
  await page.press("End");
  await page.waitForFunction(() => document.querySelector(".more a")?.getBoundingClientRect().bottom < innerHeight);
  expect(await held(page)).toEqual(ids.slice(0, 500));
  await page.getByRole("link", { name: "Next page" }).click();
  await page.locator(`[data-memory="${ids.at(-1)}"]`).waitFor();
  expect(await held(page)).toEqual(ids.slice(500));
});

test("card 175 stays in its place after a link and Back, a reload, and a new memory above it", async () => {
  const [box, ids] = await longHistory(200);
  await using page = await view(box, "/timeline");
  const card = page.locator(`[data-memory="${ids[174]}"]`);
  await page.settled();
  while ((await card.count()) === 0) await page.mouse.wheel(0, 5000);
  await card.scrollIntoViewIfNeeded();
  const { y } = await card.boundingBox();
  const staysPut = () =>
    page.waitForFunction(
      ([id, top]) => Math.abs(document.querySelector(`[data-memory="${id}"]`)?.getBoundingClientRect().top - top) < 2,
      [ids[174], y],
    );
  await page.getByRole("link", { name: "Sessions" }).click();
  await page.getByRole("heading", { name: "Sessions" }).waitFor();
  await page.goBack();
  await staysPut();
  await page.reload();
  await staysPut();

  await page.press("Shift");
  await box.ok(["remember", "A note that arrives above the reader"]);
  await page.card("arrives above").waitFor();
  await staysPut();
});

test("half a word is finished in lower case, even when the project mostly writes it in capitals", async () => {
  const box = sandbox();
  for (const note of ["Packs are sent in one batch", "BATCH_SIZE is 50", "Set BATCH to 1", "Call it with h set"])
    await save(box, "remember", note);
  await using page = await view(box);
  await page.getByRole("searchbox").pressSequentially("batc");
  await page.locator(".list[data-query=batc]").waitFor();
  expect(await page.locator(".corrected").innerText()).toBe("Showing results for batch");
  expect(await page.locator("mark").allTextContents()).toContain("batch");
  expect(await page.card("with h set").count()).toBe(0);
});

test("a query that is pasted and entered at once gives the focus to its first result", async () => {
  await using page = await view(await shop());
  await page.settled();
  await page.route("**/api/feed", (route) => Bun.sleep(200).then(() => route.continue()));
  await page.press("/");
  await page.keyboard.insertText("redis");
  await page.press("Enter");
  await page.locator(".list[data-query=redis] .card:first-child .id:focus").waitFor();
});

test("a typed filter, a chip, a card's file and another project all add up", async () => {
  await using page = await view(await shop(), "/timeline");
  const params = () => Object.fromEntries([...new URL(page.url()).searchParams].slice(1));
  await page.button("Filters").click();
  await page.getByLabel("File", { exact: true }).pressSequentially("cart.ts");
  await page.button("Bug fix").click({ delay: 100 });
  expect(params()).toEqual({ file: "cart.ts", type: "bugfix" });
  await page.card("Verified").getByRole("link", { name: "src/cart.ts" }).click();
  await page.getByLabel("Project").selectOption("All projects");
  expect(params()).toEqual({ file: "src/cart.ts", type: "bugfix", project: "all" });
  await page.button("Filters").click();
  await page.button("file: src/cart.ts").click();
  expect(params()).toEqual({ type: "bugfix", project: "all" });
});

test("a card's text can be selected, and its addresses are links", async () => {
  const box = sandbox();
  await save(box, "remember", "Runbook at https://wiki.example/deploy?step=2, under Staging");
  await using page = await view(box, "/timeline");
  const { x, y } = await page.card("Runbook").getByRole("heading").boundingBox();
  await page.mouse.move(x + 1, y + 10);
  await page.mouse.down();
  await page.mouse.move(x + 70, y + 10);
  await page.mouse.up();
  expect(await page.evaluate(() => String(getSelection()))).toStartWith("Runbook");
  expect(await page.panel.count()).toBe(0);
  const link = page.getByRole("link", { name: "wiki.example" });
  expect(await link.evaluate(({ href, rel }) => [href, rel])).toEqual([
    "https://wiki.example/deploy?step=2",
    "noreferrer",
  ]);
});

test("day headings and date filters agree when the browser is in another time zone", async () => {
  await using page = await view(await shop(), "/?since=2026-03-02&until=2026-03-02", {
    timezoneId: "Pacific/Kiritimati",
  });
  await page.card("Verified").waitFor();
  expect(await page.locator(".day").allTextContents()).toEqual(["Monday Mar 2, 2026"]);
});
