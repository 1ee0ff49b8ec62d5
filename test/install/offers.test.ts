import { expect, test } from "bun:test";
import { chmodSync } from "node:fs";
import { chatMock } from "../support/chat-mock.ts";
import { installBox } from "../support/installing.ts";
import { MEM } from "../support/sandbox.ts";
import { transcript } from "../support/transcript.ts";

const [ENTER, CTRL_C] = ["\r", "\x03"];

/** Installs at a terminal, pressing each answer's keys when its question shows. */
async function installWith(box, answers) {
  let [shown, from] = ["", 0];
  const queue = [["[y/N]", "y\r"], ["at each call?", ENTER], ...answers];
  const data = (terminal, bytes) => {
    shown += Buffer.from(bytes);
    if (!queue[0] || !shown.includes(queue[0][0], from)) return;
    from = shown.length;
    terminal.write(queue.shift()[1]);
  };
  await Bun.spawn([MEM, "install", "claude-code"], { cwd: box.cwd, env: box.env, terminal: { data, cols: 200 } })
    .exited;
  expect(queue).toEqual([]);
  return shown;
}

/** A machine whose `claude` says that it is logged in. */
function loggedIn() {
  const box = installBox();
  chmodSync(box.write(".local/bin/claude", "#!/bin/sh\n"), 0o755);
  box.env.PATH = `${box.home}/.local/bin:${box.env.PATH}`;
  return box;
}

function writeHistory(box) {
  const log = transcript(box.cwd);
  log.prompt("Always use pnpm here. Now build it.").run("./build", "BUILD_TAG=a81f3").reply("It builds.");
  box.write(`.claude/projects/shop/${log.sessionId}.jsonl`, log.text());
}

test("--yes chooses no model and imports nothing, and tells once what a model would add", async () => {
  const box = loggedIn();
  writeHistory(box);
  expect(await box.ok(["install", "claude-code", "--yes"])).toMatch(/A model also finds.*mem import claude-code/s);
  expect(await box.ok(["install", "claude-code", "--yes"])).not.toContain("A model also finds");
  expect(await box.ok(["config", "get", "provider"])).toBe("builtin\n");
  expect(box.sql("SELECT * FROM events")).toEqual([]);
});

test("--provider says who pays and what is missing, and a key that is left behind stays with its provider", async () => {
  const box = installBox();
  const install = (provider) => box.ok(["install", "claude-code", "--yes", "--provider", provider]);
  expect(await install("DeepSeek")).toMatch(/your DeepSeek API key.*mem config set apiKey <key>/s);
  await box.ok(["config", "set", "apiKey", "first"]);
  expect(await install("nvidia")).toContain("apiKey belongs to deepseek");
});

test("Enter accepts a login that was found, after its cost and where digests go", async () => {
  const box = loggedIn();
  expect(await installWith(box, [["Use Claude Code?", ENTER]])).toMatch(/Cost: .*Privacy: .*through Claude Code/s);
  expect(box.readJson(".mem/settings.json")).toEqual({ provider: "claude" });
  expect(box.readJson(".claude/settings.json").permissions.allow).toEqual(["mcp__mem"]);
});

test("Ctrl-C is not Enter", async () => {
  const box = loggedIn();
  await installWith(box, [["Use Claude Code?", CTRL_C]]);
  expect(await box.ok(["config", "get", "provider"])).toBe("builtin\n");
});

test("other providers are one step further, and a key is not shown", async () => {
  const box = loggedIn();
  const apiKey = ["typed", "unseen"].join("-");
  const shown = await installWith(box, [
    ["Use Claude Code?", "n\r"],
    ["for no model", "gemeni\r"],
    ["for no model", "gemini\r"],
    ["Model [", ENTER],
    ["API key (not shown)", `${apiKey}\r`],
  ]);
  expect(shown).toContain("provider must be one of");
  expect(shown).not.toContain(apiKey);
  expect(box.readJson(".mem/settings.json")).toEqual({ provider: "gemini", apiKey });
});

test.each([
  [ENTER, true],
  ["n\r", false],
])("it imports history, refines it after an estimate (%j), and ends with the first briefing", async (answer, sends) => {
  const box = installBox();
  using model = chatMock();
  writeHistory(box);
  const shown = await installWith(box, [
    ["for no model", "openai-compatible\r"],
    ["Its address", `${model.url}\r`],
    ["Model:", ENTER],
    ["API key", ENTER],
    ["Import them?", ENTER],
    ["Send them?", answer],
  ]);
  expect(shown).toMatch(/tokens.*Send them\?.*The next session in shop starts with this:.*Always use pnpm/s);
  expect(model.requests.length > 0).toBe(sends);
});

test('"no" chooses no model, and no briefing is promised for a folder that is gone', async () => {
  const box = installBox();
  box.write(".claude/projects/shop/a.jsonl", transcript("/gone/old").prompt("Always use pnpm here.").text());
  const shown = await installWith(box, [
    ["for no model", "no\r"],
    ["Import them?", ENTER],
  ]);
  expect(shown).toMatch(/No model is used.*Imported 1 event.*After your first session/s);
});

test("install and import take the same names for a host", async () => {
  const box = installBox();
  writeHistory(box);
  expect(await box.ok(["install", "Claude", "--dry-run"])).toContain("Installing for claude-code");
  expect(await box.ok(["import", "Claude"])).toContain("from 1 file");
  expect((await box.mem(["install", "constructor"])).stderr).toContain('unknown host "constructor"');
});
