import { expect, test } from "bun:test";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { sandbox } from "../support/sandbox.ts";
import { session } from "../support/session.ts";

const file = (box) => readFileSync(join(box.data, "settings.json"), "utf8");

test("the file holds only what the user set, under any spelling of the key, and the environment wins", async () => {
  const box = sandbox();
  await box.ok(["drain"]);
  expect(existsSync(join(box.data, "settings.json"))).toBe(false);
  await box.ok(["config", "set", "MEM_CONTEXT_BUDGET", "0"]);
  await box.ok(["config", "set", "context-show-last-summary", "OFF"]);
  await box.ok(["config", "set", "skipTools", ""]);
  expect(JSON.parse(file(box))).toEqual({ contextBudget: 0, contextShowLastSummary: false, skipTools: [] });
  expect(await box.ok(["config", "get", "contextBudget"])).toBe("0\n");
  expect(await box.ok(["config", "get", "contextBudget"], { env: { MEM_CONTEXT_BUDGET: "77" } })).toBe("77\n");
  await box.ok(["config", "unset", "contextBudget"]);
  expect(await box.json(["config"])).toMatchObject({ contextBudget: 4000, contextShowLastSummary: false });
});

test("a file as people save it is read, and keeps its comments", async () => {
  const box = sandbox();
  box.write(
    ".mem/settings.json",
    '\ufeff{\r\n  // mine\r\n\r\n  "logLevel": "DEBUG",\r\n  "MEM_CONTEXT_BUDGET": "1234",\r\n}\r\n',
  );
  expect(await box.json(["config"])).toMatchObject({ contextBudget: 1234, logLevel: "debug" });
  await box.ok(["config", "set", "contextBudget", "99"]);
  expect(file(box)).toContain("// mine");
  expect(await box.json(["config"])).toMatchObject({ contextBudget: 99, logLevel: "debug" });
});

test.each([
  [["set", "contextBudget", "10001"], "from 0 to 10000"],
  [["set", "contextBudget", "-1"], '"-1"'],
  [["set", "contxtBudget", "1"], "Did you mean contextBudget"],
  [["set", "logLevel", "loud"], "debug, info, warn, error"],
  [["set", "contextObservationTypes", "bugfix, milestone"], "bugfix, feature, refactor"],
  [["set", "contextObservationConcepts", "magic"], "how-it-works"],
  [["set", "mode", "law study"], "code--chill"],
  [["set", "logLevel"], "config set KEY VALUE"],
])("config %j is wrong usage", async (args, message) => {
  expect(await sandbox().mem(["config", ...args])).toMatchObject({ code: 2, stderr: expect.stringContaining(message) });
});

test("a mistake in the file is named by doctor, and told once at session start", async () => {
  const box = sandbox();
  box.write(".mem/settings.json", '{"contextBuget": 1}');
  expect(await box.mem(["doctor"])).toMatchObject({ code: 1, stdout: expect.stringContaining('"contextBuget"') });
  expect((await session(box).start()).systemMessage).toContain("contextBuget");
  expect((await session(box).start()).stdout).toBe("");
});

test("a file that does not parse is never overwritten", async () => {
  const box = sandbox();
  box.write(".mem/settings.json", '{"a": ');
  expect((await box.mem(["config", "set", "contextBudget", "1"])).code).toBe(1);
  expect(file(box)).toBe('{"a": ');
});

test("logLevel decides what is logged", async () => {
  const box = sandbox();
  await box.ok(["hook", "claude-code", "Stop"], { env: { MEM_LOG_LEVEL: "error" } });
  expect(existsSync(join(box.data, "mem.log"))).toBe(false);
  await box.ok(["hook", "claude-code", "Stop"]);
  expect(readFileSync(join(box.data, "mem.log"), "utf8")).toContain(" warn ");
});

test.each([
  ["Bug fix", ["bugfix"]],
  ["bugfix, Decisions", ["bugfix", "decision"]],
  ['["to-do"]', ["todo"]],
  ["", []],
])("observation types typed as %j are understood", async (typed, types) => {
  const box = sandbox();
  await box.ok(["remember", "A note"]);
  await box.ok(["config", "set", "contextObservationTypes", typed]);
  expect(JSON.parse(file(box))).toEqual({ contextObservationTypes: types });
});
