/** What other features use of the model: one-off questions, and finding a login. */
import { expect, test } from "bun:test";
import { chmodSync } from "node:fs";
import { askModel, promptRoom } from "../../../src/observe/model/ask.ts";
import { findLogins } from "../../../src/observe/model/providers/client.ts";
import { chargedToday } from "../../../src/observe/model/usage.ts";
import { loadConfig } from "../../../src/settings/load.ts";
import { openDatabase } from "../../../src/store/database.ts";
import { chatMock } from "../../support/chat-mock.ts";
import { sandbox } from "../../support/sandbox.ts";
import { scratch } from "../../support/scratch.ts";

test("a question gets plain text, is charged, goes to the fallback, and stops at the budget", async () => {
  using db = openDatabase(1000, `${scratch()}/mem.db`);
  using first = chatMock(() => "<think>Hm.</think>In cents.");
  using second = chatMock(() => "In euros.");
  const ask = (env = {}) => {
    const { settings } = loadConfig({ MEM_PROVIDER: "llamacpp", MEM_BASE_URL: first.url, ...env });
    return askModel(db, settings, 1, { system: "Answer.", user: "How are totals kept?" });
  };
  expect([await ask(), chargedToday(db)]).toEqual(["In cents.", 120]);
  expect(first.requests[0].body.response_format).toBeUndefined();
  first.script = () => new Response("No", { status: 401 });
  await expect(ask()).rejects.toThrow("refused the API key");
  await Bun.sleep(2);
  expect(await ask({ MEM_FALLBACK_PROVIDER: "lmstudio", MEM_FALLBACK_BASE_URL: second.url })).toBe("In euros.");
  await expect(ask({ MEM_DAILY_TOKEN_BUDGET: "240" })).rejects.toThrow("dailyTokenBudget");
  await expect(ask({ MEM_PROVIDER: "builtin" })).rejects.toThrow("mem config set provider");
});

test("an answer about a limit is not taken for the provider's own notice of one", async () => {
  using db = openDatabase(1000, `${scratch()}/mem.db`);
  using mock = chatMock(() => "The deploy exceeded the registry's rate limit [#12].");
  const { settings } = loadConfig({ MEM_PROVIDER: "llamacpp", MEM_BASE_URL: mock.url });
  const ask = () => askModel(db, settings, 1, { system: "Answer.", user: "Why did it fail?" });
  expect(await ask()).toEndWith("[#12].");
  mock.script = () => "You have reached your usage limit.";
  await expect(ask()).rejects.toThrow("out of credit");
});

test("a question and its reply together fit a window that the budget has narrowed", async () => {
  using db = openDatabase(1000, `${scratch()}/mem.db`);
  using mock = chatMock(() => "In cents.");
  const env = { MEM_PROVIDER: "openai-compatible", MEM_BASE_URL: mock.url, MEM_DAILY_TOKEN_BUDGET: "6000" };
  const { settings } = loadConfig(env);
  await askModel(db, settings, 1, { system: "Answer.", user: "How are totals kept?" });
  expect(promptRoom(db, settings) / 3 + mock.requests[0].body.max_tokens).toBe(6000);
});

test("a client counts as a login only when it says that it has one", () => {
  const box = sandbox();
  const [yes, no] = [0, 1].map((code) => box.write(`client-${code}`, `#!/bin/sh\nexit ${code}\n`));
  for (const path of [yes, no]) chmodSync(path, 0o755);
  const find = (claudeCodePath, codexPath) => findLogins({ ...loadConfig({}).settings, claudeCodePath, codexPath });
  expect([find(yes, yes), find(no, yes), find("/nowhere/claude", no)]).toEqual([["claude", "codex"], ["codex"], []]);
});
