import { expect, test } from "bun:test";
import { chmodSync, existsSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { launchBrowser, openPage, startViewer, testWithBrowser } from "../support/browser.ts";
import { sandbox } from "../support/sandbox.ts";
import { session } from "../support/session.ts";

async function eventually(read) {
  for (;;) {
    const value = await Promise.try(read).catch(() => undefined);
    if (value) return value;
    await Bun.sleep(20);
  }
}

test("the printed URL gives one document, on loopback, under a strict policy", async () => {
  await using viewer = await startViewer(sandbox());
  expect(viewer.url).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/\?key=[0-9a-f]{48}$/);
  const response = await fetch(viewer.url);
  expect(response.status).toBe(200);
  expect(await response.text()).toStartWith("<!doctype html>");
  expect(response.headers.get("Content-Security-Policy")).toStartWith("default-src 'none'; script-src 'sha256-");
  expect(response.headers.get("Content-Security-Policy")).not.toContain("unsafe");
  expect(response.headers.get("Referrer-Policy")).toBe("no-referrer");
  expect(response.headers.get("Cache-Control")).toBe("no-store");
  expect(response.headers.has("Set-Cookie")).toBe(false);
});

test("a request without the secret, or with another Host or Origin, is refused and changes nothing", async () => {
  const box = sandbox();
  await box.ok(["remember", "Staging needs the VPN"]);
  await using viewer = await startViewer(box);
  const { origin, key, url } = viewer;
  const pin = (headers) => viewer.call("change", { name: "pin", ids: [1] }, headers);
  const refused = await Promise.all([
    ...["/", "/memory/1", "/favicon.ico", "/api/feed", "/?key=", `/?key=${key.slice(1)}x`, `/?key=${key}0`].map(
      (path) => fetch(origin + path),
    ),
    fetch(`${origin}/api/change`, { method: "OPTIONS" }),
    fetch(`${origin}/api/change?key=${key}`, { method: "POST", body: '{"name":"pin","ids":[1]}' }),
    fetch(url, { headers: { Host: `shop.example:${new URL(url).port}` } }),
    pin({ "X-Mem-Key": "wrong" }),
    ...["https://shop.example", "http://127.0.0.1:1", "null"].map((other) => pin({ Origin: other })),
  ]);
  expect(refused.map(({ status }) => status)).toEqual(refused.map(() => 403));
  expect(box.sql("SELECT pinned FROM memories")).toEqual([{ pinned: 0 }]);
  expect((await pin({ Origin: origin })).status).toBe(200);
  expect(box.sql("SELECT pinned FROM memories")).toEqual([{ pinned: 1 }]);
});

test("bad input gets an error that names the cause", async () => {
  await using viewer = await startViewer(sandbox());
  for (const [name, input, status, message] of [
    ["constructor", {}, 404, "no call"],
    ["record", { id: "1" }, 400, "id is not valid"],
    ["record", { id: 7 }, 400, "there is no memory #7"],
    ["feed", { limit: 5000 }, 400, "limit is not valid"],
    ["feed", { limit: 5, since: "03/04/2026" }, 400, "day or its month first"],
    ["add", { text: "x".repeat(20_001), pinned: false }, 400, "the limit is 20,000"],
    ["saveSetting", { key: "contextBudgit", value: "1" }, 400, "Did you mean contextBudget"],
  ]) {
    const response = await viewer.call(name, input);
    expect([name, response.status, await response.text()]).toEqual([name, status, expect.stringContaining(message)]);
  }
});

test("Ctrl-C ends it, a port in use is refused, and each run has its own secret", async () => {
  const box = sandbox();
  const first = await startViewer(box);
  const { port } = new URL(first.url);
  expect(await box.mem(["view", "--no-open", "--port", port])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("in use"),
  });
  await first[Symbol.asyncDispose]();
  expect(first.child.exitCode).toBe(0);
  await using second = await startViewer(box, { args: ["--no-open", "--port", port] });
  expect(second.origin).toBe(first.origin);
  expect((await fetch(first.url)).status).toBe(403);
  expect((await box.mem(["view", "--port", "70000"])).code).toBe(2);
  expect((await box.mem(["view", "--project", "nowhere"])).stderr).toContain('there is no project "nowhere"');
});

test("nothing is held between requests, so forgetting from the terminal leaves no trace", async () => {
  const box = sandbox();
  await box.ok(["remember", "The codename is zanzibar"]);
  await using viewer = await startViewer(box);
  expect(await (await viewer.call("feed", { q: "zanzibar", limit: 5 })).text()).toContain("The codename");
  await box.ok(["forget", "1", "--yes"]);
  expect(await box.filesHolding("zanzibar")).toEqual([]);
});

test("the pulse changes with the store, and not with reading it", async () => {
  const box = sandbox();
  const agent = session(box);
  await agent.prompt("Fix the cart. Never push to main.");
  await agent.run("pnpm test", "12 passed");
  await using viewer = await startViewer(box);
  const pulse = async () => (await viewer.call("pulse")).json();
  // The first briefing saves what the open turn has so far.
  await viewer.call("home");
  const before = await pulse();
  for (const name of ["projects", "feed", "arriving", "facets", "sessions", "home", "stats"])
    expect((await viewer.call(name, { limit: 5, days: 30 })).status).toBe(200);
  expect(await pulse()).toBe(before);
  await session(box).prompt("Fix the checkout");
  expect(await pulse()).not.toBe(before);
});

testWithBrowser("the browser is started on a private file, which leads to the page and is removed", async () => {
  const box = sandbox();
  const [opener] = ["xdg-open", "open"].map((name) => {
    const path = box.write(`bin/${name}`, '#!/bin/sh\nprintf %s "$*" > "$HOME/opened"\n');
    chmodSync(path, 0o755);
    return path;
  });
  const viewer = await startViewer(box, { args: [], env: { PATH: dirname(opener) } });
  const path = await eventually(() => Bun.file(`${box.home}/opened`).text());
  try {
    expect(path).not.toContain(viewer.key);
    expect(statSync(path).mode & 0o777).toBe(0o600);
    await using browser = await launchBrowser();
    await (await openPage(browser, `file://${path}`)).getByText("Nothing remembered yet").waitFor();
  } finally {
    await viewer[Symbol.asyncDispose]();
  }
  expect(existsSync(path)).toBe(false);
});

testWithBrowser("a page on another port gets no secret and no answer, even if it has the secret", async () => {
  const box = sandbox();
  await box.ok(["remember", "Staging needs the VPN"]);
  await using viewer = await startViewer(box);
  const heard = [];
  using other = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    fetch(request) {
      heard.push(JSON.stringify(request.headers));
      return new Response("<p>Another page", { headers: { "Content-Type": "text/html" } });
    },
  });
  await using browser = await launchBrowser();
  const page = await openPage(browser, viewer.url);
  await page.evaluate((url) => location.assign(url), other.url.href);
  await page.getByText("Another page").waitFor();
  expect(heard.join()).not.toContain(viewer.key);
  const pin = ({ origin, key }) =>
    fetch(`${origin}/api/change`, {
      method: "POST",
      headers: { "X-Mem-Key": key },
      body: '{"name":"pin","ids":[1]}',
    }).then(
      () => "answered",
      () => "refused",
    );
  expect(await page.evaluate(pin, { origin: viewer.origin, key: viewer.key })).toBe("refused");
  expect(box.sql("SELECT pinned FROM memories")).toEqual([{ pinned: 0 }]);
});

test("a project that is excluded by its label in the viewer is no longer recorded", async () => {
  const box = sandbox();
  await box.ok(["remember", "Staging needs the VPN"]);
  await box.ok(["projects", "rename", "shop", "storefront"]);
  await using viewer = await startViewer(box);
  expect((await viewer.call("saveSetting", { key: "excludedProjects", value: ["storefront"] })).status).toBe(200);
  await session(box).prompt("Why is the total off?");
  expect(box.sql("SELECT text FROM events")).toEqual([]);
});
