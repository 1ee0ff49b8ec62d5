import { expect, test } from "bun:test";
import { installBox } from "../support/installing.ts";
import { MEM } from "../support/sandbox.ts";

/** Installs at a terminal, giving each answer when its question shows. */
async function installWith(box, answers) {
  let [shown, from] = ["", 0];
  const queue = [["[y/N]", "y"], ...answers];
  const data = (terminal, bytes) => {
    shown += Buffer.from(bytes);
    if (!queue[0] || !shown.includes(queue[0][0], from)) return;
    from = shown.length;
    terminal.write(`${queue.shift()[1]}\r`);
  };
  await Bun.spawn([MEM, "install", "claude-code"], { env: box.env, terminal: { data, cols: 200 } }).exited;
  return shown;
}

test("without a terminal it stays on builtin, and says so", async () => {
  const box = installBox();
  expect(await box.ok(["install", "claude-code", "--yes"])).toContain("Observer: builtin. It uses no model");
  expect(await box.ok(["config", "get", "provider"])).toBe("builtin\n");
});

test("--provider says who pays and what is missing, and a key that is left behind stays with its provider", async () => {
  const box = installBox();
  const install = (provider) => box.ok(["install", "claude-code", "--yes", "--provider", provider]);
  expect(await install("DeepSeek")).toMatch(/Who pays: your DeepSeek API key.*\n.*mem config set apiKey <key>/);
  await box.ok(["config", "set", "apiKey", "first"]);
  expect(await install("nvidia")).toContain("apiKey belongs to deepseek");
});

test("at a terminal it asks, says what each choice means, and does not show the key", async () => {
  const box = installBox();
  const apiKey = ["typed", "unseen"].join("-");
  const shown = await installWith(box, [
    ["Which observer?", "gemeni"],
    ["Which observer?", "6"],
    ["Model [", ""],
    ["API key (not shown)", apiKey],
  ]);
  expect(shown).toMatch(/Who pays +What leaves this machine[\s\S]*provider must be one of/);
  expect(shown).not.toContain(apiKey);
  expect(box.readJson(".mem/settings.json")).toEqual({ provider: "gemini", apiKey });
}, 30_000);

test("Enter chooses builtin", async () => {
  expect(await installWith(installBox(), [["Which observer?", ""]])).toContain("Observer: builtin");
}, 30_000);
