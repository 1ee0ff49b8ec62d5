import { chromium } from "playwright-core";
import { testWith } from "./needs.ts";
import { MEM } from "./sandbox.ts";

const CHROMIUM = ["chromium", "chromium-browser", "google-chrome"].map((name) => Bun.which(name)).find(Boolean);
const WAIT_MS = 30_000;

/** On a busy machine, starting Chromium alone can outlast the runner's usual limit. */
export const testWithBrowser = (name, body) => testWith(CHROMIUM, "chromium")(name, body, 4 * WAIT_MS);

export function launchBrowser() {
  return chromium.launch({ executablePath: CHROMIUM, args: ["--disable-gpu", "--disable-quic"] });
}

/** Runs `mem view` in a sandbox until it is disposed of. */
export async function startViewer(box, { args = ["--no-open"], cwd = box.cwd, env = {} } = {}) {
  const child = Bun.spawn([MEM, "view", ...args], {
    cwd,
    env: { ...box.env, ...env },
    stdin: "ignore",
    stderr: "pipe",
  });
  const { value } = await child.stdout.getReader().read();
  if (!value) throw new Error(`mem view printed nothing: ${await child.stderr.text()}`);
  const url = new TextDecoder().decode(value).split("\n")[0];
  const { origin, searchParams } = new URL(url);
  const key = searchParams.get("key");
  return {
    child,
    url,
    origin,
    key,
    /** The URL of a view, such as `/settings?group=Observer`. */
    at: (path) => `${origin}${path}${path.includes("?") ? "&" : "?"}key=${key}`,
    /** One of the page's calls, made without a browser. */
    call: (name, input = {}, headers = {}) =>
      fetch(`${origin}/api/${name}`, {
        method: "POST",
        headers: { "X-Mem-Key": key, ...headers },
        body: JSON.stringify(input),
      }),
    async [Symbol.asyncDispose]() {
      child.kill("SIGINT");
      await child.exited;
    },
  };
}

/** A page in a fresh profile. `faults` collects its uncaught errors and what its policy refused. */
export async function openPage(browser, url, options = {}) {
  const defaults = {
    viewport: { width: 1440, height: 900 },
    locale: "en-US",
    timezoneId: "UTC",
    reducedMotion: "reduce",
  };
  const page = await browser.newPage({ ...defaults, ...options });
  page.setDefaultTimeout(WAIT_MS);
  page.faults = [];
  page.on("pageerror", (error) => page.faults.push(error.message));
  page.on("console", (message) => /Content Security|Trusted/.test(message.text()) && page.faults.push(message.text()));
  if (url) await page.goto(url);
  return page;
}
