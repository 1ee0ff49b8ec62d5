/** What the viewer costs with 1,000 and with 100,000 memories, in real Chromium, and how large its page gets. */
import { launchBrowser, openPage, startViewer } from "../support/browser.ts";
import { markdownTable, quantile } from "./measure.ts";
import { STORE_MEMORIES, storeSandbox } from "./stores.ts";

const SIZES = [1000, STORE_MEMORIES.usual];
const RUNS = 7;
const TARGET = 2;
const SCROLLED_CARDS = 1500;
const QUERIES = [
  "test",
  "push fails",
  "why is the pack sent in batches",
  "go mod tidy",
  '"no such file"',
  "error handling in the session",
  "transcri",
  "zanzibar",
];

/** Runs in the page. Resolves to its clock once `selector` matches and the frame that shows it has been drawn. */
function drawn(selector) {
  return new Promise((resolve) => {
    const look = () => {
      if (!document.querySelector(selector)) return;
      observer.disconnect();
      requestAnimationFrame(() => setTimeout(() => resolve(performance.now())));
    };
    const observer = new MutationObserver(look);
    observer.observe(document, { subtree: true, childList: true, attributes: true });
  });
}

/** From the start of the navigation to drawn cards. */
async function firstScreen({ page, viewer }, project) {
  await page.goto(viewer.at(`/?project=${project}`));
  return page.evaluate(() => window.firstScreen);
}

/** From the input event to drawn results. */
async function searchFor({ page }, query) {
  return page.evaluate(async (text) => {
    const box = document.querySelector("[type=search]");
    const type = async (value, selector) => {
      const [done, start] = [window.drawn(selector), performance.now()];
      box.value = value;
      box.dispatchEvent(new Event("input"));
      return (await done) - start;
    };
    const ms = await type(text, `.list[data-query="${CSS.escape(text)}"], .empty`);
    await type("", '.list[data-dated="true"]');
    return ms;
  }, query);
}

/** The server's part alone, which the browser's work would otherwise hide. */
async function answerTime({ viewer }, calls, input) {
  const start = performance.now();
  for (const name of calls) {
    const response = await viewer.call(name, { ...input, limit: 30 });
    const body = await response.text();
    if (!response.ok) throw new Error(body);
  }
  return performance.now() - start;
}

async function scrolling({ page, viewer }) {
  await page.goto(viewer.url);
  const session = await page.context().newCDPSession(page);
  const [seen, rows] = [new Set(), []];
  for (const mark of [100, SCROLLED_CARDS / 3, SCROLLED_CARDS]) {
    while (seen.size < mark) {
      const last = await page.locator("[data-card]").last().getAttribute("data-card");
      await page.evaluate(() => scrollTo(0, document.body.scrollHeight));
      await page.locator(`[data-card="${last}"] ~ [data-card]`).first().waitFor();
      const ids = await page.evaluate(() => [...document.querySelectorAll("[data-card]")].map((c) => c.dataset.card));
      for (const id of ids) seen.add(id);
    }
    await session.send("HeapProfiler.collectGarbage");
    const { usedSize } = await session.send("Runtime.getHeapUsage");
    const [cards, elements] = await page.evaluate(() =>
      ["[data-card]", "*"].map((selector) => document.querySelectorAll(selector).length),
    );
    rows.push([seen.size, cards, elements, (usedSize / 1e6).toFixed(1)]);
  }
  return markdownTable(["Cards scrolled past", "Cards in the page", "Elements", "Script heap MB"], rows);
}

const FIRST_CALLS = ["pulse", "projects", "sessions", "arriving", "facets", "feed"];

/** A case costs the mean of its inputs' medians. */
const CASES = [
  ["First screen", ["shop"], firstScreen],
  ["First screen, all projects", ["all"], firstScreen],
  ["Search, all projects", QUERIES, searchFor, "all"],
  ["Search", QUERIES, searchFor, "shop"],
  ["Server alone: first screen", ["shop"], (store, project) => answerTime(store, FIRST_CALLS, { project })],
  ["Server alone: search", QUERIES, (store, q) => answerTime(store, ["feed"], { q })],
];

async function compare(stores, [name, inputs, time, project]) {
  const samples = stores.map(() => inputs.map(() => []));
  if (project) for (const store of stores) await firstScreen(store, project);
  for (let run = 0; run <= RUNS; run++) {
    for (const [i, input] of inputs.entries()) {
      for (const [s, store] of stores.entries()) {
        const ms = await time(store, input);
        if (run > 0) samples[s][i].push(ms);
      }
    }
  }
  const medians = samples.map((own) => own.map((times) => quantile(times, 0.5)));
  const [small, large] = medians.map((own) => own.reduce((sum, ms) => sum + ms) / own.length);
  const worst = Math.max(...medians[1].map((ms, i) => ms / medians[0][i]));
  const ratio = large / small;
  const verdict = name.startsWith("Server") ? "" : `${TARGET}x, ${ratio <= TARGET ? "met" : "missed"}`;
  return [name, small.toFixed(1), large.toFixed(1), `${ratio.toFixed(2)}x`, `${worst.toFixed(2)}x`, verdict];
}

export default async function bench() {
  await using open = new AsyncDisposableStack();
  const browser = open.use(await launchBrowser());
  const stores = [];
  for (const size of SIZES) {
    const viewer = open.use(await startViewer(await storeSandbox(size)));
    const page = await openPage(browser);
    await page.addInitScript(`window.drawn = ${drawn}; window.firstScreen = drawn("[data-card]")`);
    stores.push({ viewer, page });
  }
  const rows = [];
  for (const each of CASES) rows.push(await compare(stores, each));
  const sizes = SIZES.map((size) => `${size.toLocaleString("en-US")} memories, ms`);
  return `${markdownTable(["Viewer", ...sizes, "Ratio", "Worst input", "Target"], rows)}\n\n${await scrolling(stores[1])}`;
}
