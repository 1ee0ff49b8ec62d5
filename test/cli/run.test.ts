import { expect, test } from "bun:test";
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../../build/compile.ts";
import { MEM, sandbox } from "../support/sandbox.ts";
import { session } from "../support/session.ts";

const COMMANDS = readdirSync(join(ROOT, "src/cli/commands")).map((file) => file.replace(".ts", ""));

test("every command is listed, and has help with an example", async () => {
  const box = sandbox();
  const list = await box.ok(["--help"]);
  for (const name of COMMANDS) {
    expect(list).toMatch(new RegExp(`^ +${name}\\b`, "m"));
    expect(await box.ok([name, "--help"])).toMatch(new RegExp(`Examples:.*mem ${name}`, "s"));
  }
  expect(existsSync(box.data)).toBe(false);
});

test.each([
  [["serach"], "serach"],
  [["search", "x", "--colour"], "--colour"],
  [["pin"], "pin"],
])("%j is wrong usage", async (args, named) => {
  expect(await sandbox().mem(args)).toMatchObject({ code: 2, stdout: "", stderr: expect.stringContaining(named) });
});

test("words reach a command as they were typed", async () => {
  const box = sandbox();
  await box.ok(["remember", "--pin", "007", "1e3", "--", "--force"]);
  expect((await box.json(["search", "--all-projects", "007"])).results).toMatchObject([{ title: "007 1e3 --force" }]);
});

test("a bare mem says what to do first, and later how the project stands", async () => {
  const box = sandbox();
  expect(await box.ok([])).toMatch(/shop: nothing remembered yet.*mem install/s);
  const s = session(box);
  await s.prompt("Rename the cart module");
  await s.edit("src/cart.ts", "a", "b");
  await box.ok(["drain"]);
  expect(await box.ok([])).toMatch(/shop: \d+ memories.*Rename the cart module.*mem search/s);
});

async function onTerminal(box, args, env = {}) {
  let output = "";
  const terminal = { cols: 50, rows: 40, data: (_, bytes) => (output += Buffer.from(bytes).toString()) };
  await Bun.spawn([MEM, ...args], { cwd: box.cwd, env: { ...box.env, TERM: "xterm", ...env }, terminal }).exited;
  await Bun.sleep(50);
  return output;
}

test("on a terminal, tables fit the width and colour obeys NO_COLOR", async () => {
  const box = sandbox();
  const coloured = await onTerminal(box, ["config"]);
  expect(coloured).toContain("\x1b[");
  expect(Math.max(...coloured.split("\r\n").map((line) => Bun.stringWidth(line)))).toBe(50);
  expect(await onTerminal(box, ["config"], { NO_COLOR: "1" })).not.toContain("\x1b[");
  expect(await box.ok(["config"])).not.toContain("\x1b[");
});

test("the demo shows a briefing and a search, and touches none of the user's data", async () => {
  const box = sandbox();
  const [, briefing, search] = (await box.ok(["demo"])).split(/^[23]\. /m);
  expect(briefing).toMatch(/Always use pnpm.*BUILD_TAG=rc-7f3a91/s);
  expect(briefing).not.toMatch(/Globex|not-a-real-token/);
  expect(search).toContain("hosting plan has no Redis");
  expect(existsSync(box.data)).toBe(false);
});
