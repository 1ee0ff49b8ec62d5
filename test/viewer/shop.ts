import { afterAll, expect } from "bun:test";
import { launchBrowser, openPage, startViewer } from "../support/browser.ts";
import { sandbox } from "../support/sandbox.ts";
import { transcript } from "../support/transcript.ts";

export async function importLog(box, log, cwd = box.cwd) {
  await box.ok(["import", box.write(`${log.sessionId}.jsonl`, log.text())], { cwd });
}

/** A project with two sessions on two days: a fix, a decision, and a value that the second session changed. */
export async function shop() {
  const box = sandbox();
  const edit = { file_path: `${box.cwd}/src/cart.ts`, old_string: "sum + price", new_string: "sum + cents(price)" };
  await importLog(
    box,
    transcript(box.cwd, { sessionId: "aaaaaaaa-1", time: Date.parse("2026-03-02T10:00Z") })
      .prompt("The cart total is off by a cent. Fix it.")
      .run("pnpm test", "Exit code 1\nAssertionError: expected 59.969 to be 59.97", undefined, true)
      .tool("Edit", edit, "")
      .run("pnpm test", "12 passed")
      .run("./deploy.sh staging", "BUILD_TAG=rc-1111")
      .reply("Fixed the cart total by adding whole cents.\n\nNext step: add an index on sessions.expires_at."),
  );
  await importLog(
    box,
    transcript(box.cwd, { sessionId: "bbbbbbbb-2", time: Date.parse("2026-03-04T10:00Z") })
      .prompt("Where should login sessions live?")
      .tool(
        "Edit",
        { file_path: `${box.cwd}/src/login.ts`, old_string: "new Memory()", new_string: "new Postgres()" },
        "",
      )
      .run("./deploy.sh staging", "BUILD_TAG=rc-2222")
      .reply("I chose Postgres over Redis for login sessions, because the hosting plan has no Redis."),
  );
  const idOf = (role) => box.sql("SELECT id FROM memories WHERE role = ? ORDER BY time DESC", role)[0].id;
  return { ...box, idOf };
}

/** Saves a note or a rule, and returns its id. */
export const save = async (box, ...args) => Number(/#(\d+)/.exec(await box.ok(args))[1]);

/** A rule that waits for the user, as when an agent reports one without their words. */
export async function propose(box, text) {
  const id = await save(box, "rules", "add", text);
  box.sql("UPDATE memories SET proposed = 1 WHERE id = ?", id);
  return id;
}

/** For one test file: a way to open a sandbox's viewer. A page that throws or breaks its policy fails its test. */
export function browsing() {
  let browser: ReturnType<typeof launchBrowser> | undefined;
  afterAll(async () => (await browser)?.close());
  return async function view(box, path = "/", { args, cwd, env, ...options } = {}) {
    // The runner kills every child process when a test times out, which must not fail the tests after it.
    if (!(await browser)?.isConnected()) browser = launchBrowser();
    const viewer = await startViewer(box, { args, cwd, env });
    const page = await openPage(await browser, viewer.at(path), options).catch((error) => {
      viewer.child.kill();
      throw error;
    });
    return Object.assign(page, {
      viewer,
      see: (text) => page.getByText(text).first().waitFor(),
      card: (text) => page.getByRole("article").filter({ hasText: text }),
      button: (name) => page.getByRole("button", { name, exact: true }),
      line: (text) => page.locator("main [data-memory]").filter({ hasText: text }),
      region: (name) => page.getByRole("region", { name, exact: true }),
      /** Waits until the view shows the answer to what was last asked. */
      settled: () => page.locator("main [aria-busy=false]").waitFor(),
      async press(...keys) {
        for (const key of keys) await page.keyboard.press(key);
      },
      panel: page.getByRole("complementary"),
      async [Symbol.asyncDispose]() {
        await page.close();
        await viewer[Symbol.asyncDispose]();
        expect(page.faults).toEqual([]);
      },
    });
  };
}
