import { expect } from "bun:test";
import { testWithBrowser as test } from "../support/browser.ts";
import { sandbox } from "../support/sandbox.ts";
import { session } from "../support/session.ts";
import { transcript } from "../support/transcript.ts";
import { browsing, importLog, shop } from "./shop.ts";

const view = browsing();

test("the timeline goes by project, day and session, and cards show type, facts and files", async () => {
  const box = await shop();
  const blog = box.repo("blog");
  await box.ok(["remember", "Posts are written in Markdown"], { cwd: blog });
  await using page = await view(box);
  const fix = page.card("Verified");
  expect(await fix.innerText()).toMatch(/Bug fix.*AssertionError.*src\/cart\.ts/s);
  expect(await page.locator(".day").allTextContents()).toEqual(["Wednesday Mar 4, 2026", "Monday Mar 2, 2026"]);
  expect(await page.locator(".session .id").allTextContents()).toEqual(["bbbbbbbb", "aaaaaaaa"]);
  expect(await page.card("Markdown").count()).toBe(0);

  await page.getByLabel("Project").selectOption("All projects");
  await page.card("Markdown").waitFor();
  await page.getByRole("link", { name: "bbbbbbbb" }).click();
  await fix.waitFor({ state: "detached" });
  await page.card("Postgres").first().waitFor();

  await using named = await view(box, "/", { args: ["--no-open", "--project", "blog"] });
  await named.card("Markdown").waitFor();
  expect(await named.getByRole("article").count()).toBe(1);
});

test("a card opens to its prompt, commands and diff, at a URL that survives a reload", async () => {
  const box = await shop();
  await using page = await view(box);
  await page.card("Verified").click();
  expect(new URL(page.url()).pathname).toBe(`/memory/${box.idOf("fix")}`);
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
  await page.getByLabel("Supersedes").getByRole("link", { name: "rc-1111" }).click();
  expect(await page.getByLabel("Superseded by").innerText()).toContain("rc-2222");
  expect(await page.panel.locator(".labels").innerText()).toContain(`Superseded by #${box.idOf("value")}`);
});

test("what hooks journal appears before any drain, then as memories with their freshness", async () => {
  const box = sandbox();
  await using page = await view(box);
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
  await using page = await view(box);
  const shown = async () => {
    await page.locator(".list[aria-busy=false]").waitFor();
    return (await page.locator(".card-link").allTextContents()).map((id) => Number(id.slice(1)));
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
  await filter("Since", "3 Mar 2026");
  await page.see("Nothing found");
  await page.getByRole("link", { name: "Clear the filters" }).click();
  expect(await shown()).toEqual(await found("cart"));
});

test("half a word finds the whole one, and a search that fell back on keywords says so", async () => {
  const box = await shop();
  await using page = await view(box);
  for (const typed of ["Postg", "hosti", "AssertionErr"]) {
    await page.getByRole("searchbox").fill(typed);
    await page.locator(".completion").getByText(typed).waitFor();
    await page.locator("mark").getByText(typed).first().waitFor();
  }
  await page.getByRole("searchbox").fill("Postg ");
  await page.see("Nothing found");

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

test("the sidebar leads to recent sessions, and a URL may name its project", async () => {
  const box = await shop();
  await box.ok(["remember", "Posts are written in Markdown"], { cwd: box.repo("blog") });
  await using page = await view(box, "/?project=Blog");
  await page.card("Markdown").waitFor();
  expect(await page.getByLabel("Project").locator("option:checked").textContent()).toBe("blog");
  await page.getByLabel("Project").selectOption("All projects");
  const sessions = page.getByLabel("Recent sessions").getByRole("link");
  await sessions.nth(1).click();
  await page.card("Postgres").first().waitFor({ state: "detached" });
  await page.card("Verified").waitFor();
  expect(await sessions.locator("small").allTextContents()).toEqual(["Mar 4 · shop", "Mar 2 · shop"]);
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
  await using page = await view(box);
  const origins = new Set();
  page.on("request", (request) => origins.add(new URL(request.url()).origin));
  for (const path of ["/", "/pinned", "/settings", `/?q=${encodeURIComponent(html)}`, ...ids]) {
    await page.goto(page.viewer.at(path));
    await (path.includes("memory") ? page.panel : page).getByText("<img src=x onerror=").first().waitFor();
    expect(await page.locator("#app :is(img, script, #made)").count()).toBe(0);
    expect(await page.title()).toEndWith("· mem");
  }
  expect([...origins]).toEqual([page.viewer.origin]);
});

test("scrolling passes every memory once, in a page of bounded size, and comes back", async () => {
  const box = sandbox();
  const log = transcript(box.cwd);
  for (let i = 0; i < 120; i++)
    log
      .prompt(`Deploy build ${i}`)
      .run(`./deploy.sh ${i}`, `TAG_${i}=rc-${i}a`)
      .reply(`Deployed build ${i} to staging.`);
  await importLog(box, log);
  // Many share one moment, as imported memories do.
  box.sql("UPDATE memories SET time = time - time % 100000");
  const all = box
    .sql("SELECT id FROM memories WHERE kind != 'passage' ORDER BY time DESC, id DESC")
    .map(({ id }) => id);
  expect(all.length).toBeGreaterThan(200);
  await using page = await view(box);
  const held = () => page.locator("[data-card]").evaluateAll((cards) => cards.map((card) => Number(card.dataset.card)));
  const scrollUntil = async (edge, id) => {
    const seen = new Set();
    for (let ids = []; !ids.includes(id); ids = await held(), ids.map((each) => seen.add(each))) {
      expect(ids.length).toBeLessThanOrEqual(90);
      await page.evaluate((y) => scrollTo(0, y), edge);
      await page.locator(".list[aria-busy=false]").waitFor();
    }
    return [...seen];
  };
  await page.getByRole("article").first().waitFor();
  expect(await scrollUntil(1e6, all.at(-1))).toEqual(all);
  await page.button("Back to the top").waitFor();
  await scrollUntil(0, all[0]);
  expect(await held()).toEqual(all.slice(0, 90));

  await page.evaluate(() => scrollTo(0, 1500));
  const reading = page.locator(`[data-card="${all[20]}"]`);
  const { y } = await reading.boundingBox();
  await box.ok(["remember", "A note that arrives above the reader"]);
  await page.card("arrives above").waitFor();
  expect(Math.abs((await reading.boundingBox()).y - y)).toBeLessThan(2);
});
