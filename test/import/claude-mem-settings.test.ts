import { expect, test } from "bun:test";
import { readFileSync, rmSync } from "node:fs";
import { chooseSettingsToCarry } from "../../src/import/claude-mem/settings.ts";
import { loadConfig, settingsPath } from "../../src/settings/load.ts";
import { saveSettings } from "../../src/settings/save.ts";
import { shared, testWithShared } from "../support/needs.ts";
import { sandbox } from "../support/sandbox.ts";

const defaults = () => JSON.parse(readFileSync(shared("peer/claude-mem-13.25.3.settings.json"), "utf8"));
const prefixed = (entries) =>
  Object.fromEntries(Object.entries(entries).map(([name, value]) => [`CLAUDE_MEM_${name}`, value]));

function pasted(entries, change = (text) => text) {
  const box = sandbox();
  box.write(".mem/settings.json", change(JSON.stringify(entries, null, 2)));
  return box;
}

test.each([
  [
    { CONTEXT_OBSERVATIONS: "20", CONTEXT_SHOW_LAST_MESSAGE: "true" },
    { contextObservations: 20, contextShowLastMessage: true },
  ],
  [{ LOG_LEVEL: "SILENT", WORKER_PORT: "37700" }, { logLevel: "error" }],
  [
    { FOLDER_CLAUDEMD_ENABLED: "true", FOLDER_USE_LOCAL_MD: "true", FOLDER_MD_EXCLUDE: '["docs"]' },
    { folderContext: true, folderContextFile: "CLAUDE.local.md", folderContextExclude: ["docs"] },
  ],
  [
    {
      OPENROUTER_MODEL: "theirs",
      GEMINI_MODEL: "flash",
      MODEL: "haiku",
      PROVIDER: "gemini",
      OPENROUTER_BASE_URL: "http://x.test",
    },
    { provider: "gemini", model: "flash", baseUrl: "" },
  ],
  [{ PROVIDER: "gemini", OPENROUTER_API_KEY: "for-another" }, { apiKey: "" }],
])("a pasted snippet works, also with a BOM, CRLF and blank lines: %j", async (entries, expected) => {
  expect(await pasted(prefixed(entries)).json(["config"])).toMatchObject(expected);
  const saved = pasted(prefixed(entries), (text) => `\ufeff\r\n${text.replaceAll("\n", "\r\n\r\n")}`);
  expect(await saved.json(["config"])).toMatchObject(expected);
});

testWithShared("none of claude-mem's real keys is taken for a typing mistake", async () => {
  expect(await pasted(defaults()).mem(["config"])).toMatchObject({ code: 0, stderr: "" });
});

test.each([
  ["CLAUDE_MEM_CONTEXT_OBSERVATONS", "5", "Did you mean contextObservations?"],
  ["CLAUDE_MEM_CONTEXT_OBSERVATIONS", "many", "must be a whole number"],
  ["CLAUDE_MEM_FOLDER_CLAUDEMD_ENABLED", "ture", "must be true or false"],
])("a mistake names its key: %s = %s", async (name, value, advice) => {
  const { code, stderr } = await pasted({ [name]: value }).mem(["config"]);
  expect([code, stderr.includes(name), stderr.includes(advice)]).toEqual([1, true, true]);
});

test("config set takes claude-mem's names, and says when one means nothing here", async () => {
  const box = sandbox();
  await box.ok(["config", "set", "CLAUDE_MEM_FOLDER_CLAUDEMD_ENABLED", "true"]);
  expect(await box.ok(["config", "get", "folderContext"])).toBe("true\n");
  expect((await box.mem(["config", "set", "CLAUDE_MEM_WORKER_PORT", "1"])).stderr).toContain("no meaning in mem");
});

test("a key saved under one provider's name follows the provider", () => {
  saveSettings(prefixed({ GEMINI_API_KEY: "one", OPENROUTER_API_KEY: "two" }));
  const keys = ["gemini", "openrouter", "openai"].map(
    (provider) => loadConfig({ MEM_PROVIDER: provider }).settings.apiKey,
  );
  rmSync(settingsPath());
  expect(keys).toEqual(["one", "two", ""]);
});

testWithShared("the frozen defaults are not carried over", () => {
  const { changes, provider, left, meaningless } = chooseSettingsToCarry(defaults(), loadConfig({}));
  expect([changes, provider, left]).toEqual([{}, undefined, []]);
  expect(meaningless).toContain("WORKER_PORT");
});

test("the import carries what the user changed, keeps mem's own, and turns on no provider unasked", async () => {
  const box = pasted({ contextFullCount: 1, excludedProjects: ["mine"] });
  const changed = prefixed({
    CONTEXT_OBSERVATIONS: "20",
    CONTEXT_SESSION_COUNT: "10",
    CONTEXT_FULL_COUNT: "3",
    CONTEXT_FULL_FIELD: "everything",
    EXCLUDED_PROJECTS: "theirs",
    PROVIDER: "openrouter",
    OPENROUTER_API_KEY: "paid-key",
    TELEGRAM_CHAT_ID: "42",
  });
  const report = await box.ok(["import", box.write("settings.json", JSON.stringify({ env: changed }))]);
  expect(JSON.parse(readFileSync(`${box.data}/settings.json`, "utf8"))).toEqual({
    contextFullCount: 1,
    contextObservations: 20,
    excludedProjects: ["mine", "theirs"],
  });
  for (const part of ["you have set contextFullCount", "must be one of", "TELEGRAM_CHAT_ID", "openrouter stays off"])
    expect(report).toContain(part);
  expect(report).not.toContain("paid-key");
  expect(chooseSettingsToCarry(changed, loadConfig({})).provider.changes).toMatchObject({
    provider: "openrouter",
    CLAUDE_MEM_OPENROUTER_API_KEY: "paid-key",
  });
});
