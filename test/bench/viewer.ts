/** What the viewer costs with 1,000 and with 100,000 memories, in real Chromium. */
import { launchBrowser, openPage, startViewer } from "../support/browser.ts";
import { markdownTable, quantile } from "./measure.ts";
import { STORE_MEMORIES, storeSandbox } from "./stores.ts";

const SIZES = [1000, STORE_MEMORIES.usual];
const RUNS = 7;
const TARGETS = { "First screen": 1.2, Timeline: 1.2, Search: 2 };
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

/** From the start of the navigation to drawn memories. */
async function firstScreen({ page, viewer }, path) {
  await page.goto(viewer.at(path));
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
    await type("", '.list[data-query=""]');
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

const FIRST_CALLS = ["pulse", "projects", "home"];

/** A case costs the mean of its inputs' medians. */
const CASES = [
  ["First screen", ["/"], firstScreen],
  ["Timeline", ["/timeline"], firstScreen],
  ["Timeline, all projects", ["/timeline?project=all"], firstScreen],
  ["Search, all projects", QUERIES, searchFor, "all"],
  ["Search", QUERIES, searchFor, "shop"],
  ["Server alone: first screen", ["shop"], (store, project) => answerTime(store, FIRST_CALLS, { project })],
  ["Server alone: search", QUERIES, (store, q) => answerTime(store, ["feed"], { q })],
];

async function compare(stores, [name, inputs, time, project]) {
  const samples = stores.map(() => inputs.map(() => []));
  if (project) for (const store of stores) await firstScreen(store, `/timeline?project=${project}`);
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
  const target = TARGETS[name.split(",")[0]];
  const verdict = target ? `${target}x, ${ratio <= target ? "met" : "missed"}` : "";
  return [name, small.toFixed(1), large.toFixed(1), `${ratio.toFixed(2)}x`, `${worst.toFixed(2)}x`, verdict];
}

export default async function bench() {
  await using open = new AsyncDisposableStack();
  const browser = open.use(await launchBrowser());
  const stores = [];
  for (const size of SIZES) {
    const viewer = open.use(await startViewer(await storeSandbox(size)));
    const page = await openPage(browser);
    await page.addInitScript(`window.drawn = ${drawn}; window.firstScreen = drawn("[data-memory]")`);
    stores.push({ viewer, page });
  }
  const rows = [];
  for (const each of CASES) rows.push(await compare(stores, each));
  const sizes = SIZES.map((size) => `${size.toLocaleString("en-US")} memories, ms`);
  return markdownTable(["Viewer", ...sizes, "Ratio", "Worst input", "Target"], rows);
}
