import { Database } from "bun:sqlite";
import { expect, test } from "bun:test";
import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { folderModel } from "../support/embedding.ts";
import { connect, idsIn } from "../support/mcp.ts";
import { sandbox } from "../support/sandbox.ts";

test("the definitions fit 4,500 characters, and only remember writes", async () => {
  const box = sandbox();
  await using mcp = await connect(box);
  const listed = await mcp.client.listTools();
  expect(JSON.stringify(listed).length).toBeLessThanOrEqual(4500);
  expect(listed.tools.filter(({ annotations }) => !annotations.readOnlyHint).map(({ name }) => name)).toEqual([
    "remember",
  ]);
  expect(mcp.client.getInstructions().length).toBeLessThan(600);
  expect(existsSync(box.data)).toBe(false);

  const peer = {
    search: "query limit offset project platformSource type obs_type dateStart dateEnd orderBy",
    timeline: "anchor query depth_before depth_after project",
    get_observations: "ids orderBy limit project",
    smart_search: "query path max_results file_pattern",
    smart_outline: "file_path",
    smart_unfold: "file_path symbol_name",
  };
  for (const [tool, names] of Object.entries(peer))
    expect(listed.tools.find(({ name }) => name === tool).inputSchema.properties).toContainKeys(names.split(" "));
});

test("it refuses unknown methods, survives a broken line, answers what is pending and exits when stdin closes", async () => {
  const box = sandbox();
  const clientInfo = { name: "test", version: "1" };
  const request = (id, method, params) => JSON.stringify({ jsonrpc: "2.0", id, method, params });
  const lines = [
    request(1, "server/discover", {}),
    request(2, "initialize", { protocolVersion: "2025-11-25", capabilities: {}, clientInfo }),
    '{"text": "<private>hunter2',
    request(3, "tools/call", { name: "remember", arguments: { text: "Deploys need the VPN" } }),
    request(4, "tools/call", { name: "recall" }),
    request(5, "resources/list"),
  ];
  const output = await box.ok(["mcp"], { stdin: `${lines.join("\r\n")}\n` });
  const replies = Object.fromEntries(Bun.JSONL.parse(output).map((reply) => [reply.id, reply]));
  expect([replies[1].error.code, replies[5].error.code]).toEqual([-32601, -32601]);
  expect(replies[2].result.serverInfo.name).toBe("mem");
  expect(replies[3].result.content[0].text).toBe("Saved #1 in shop.");
  expect(replies[4].error.message).toContain("The tools are: search,");
  expect(await box.filesHolding("hunter2")).toEqual([]);
});

test("a store that appears, is forgotten from or is damaged needs no restart, and is not held between calls", async () => {
  const box = sandbox();
  await using mcp = await connect(box);
  expect(await mcp.call("search", { query: "quokka" })).toBe("Nothing has been recorded in shop yet.");
  rmSync(box.data, { recursive: true });
  await box.ok(["remember", "The mascot is a quokka"]);
  await box.ok(["drain"]);
  expect(await mcp.call("search", { query: "quokka" })).toContain("The mascot is a quokka");
  expect(box.sql("PRAGMA wal_checkpoint(TRUNCATE)")[0].busy).toBe(0);

  await box.ok(["forget", "1", "--yes"]);
  expect(await box.filesHolding("quokka")).toEqual([]);
  expect(await mcp.call("search", { query: "mascot" })).toStartWith("Nothing found in shop.");

  for (const side of ["-wal", "-shm"]) rmSync(join(box.data, `mem.db${side}`), { force: true });
  box.write(".mem/mem.db", "not a database".repeat(400));
  expect(await mcp.fail("search", { query: "mascot" })).toMatch(/^search failed: cannot open .*mem\.db/);
});

test("searches in a row see each change to the store, and a store that was replaced", async () => {
  const box = sandbox();
  Object.assign(box.env, folderModel(box));
  await box.ok(["remember", "The automobile is red"]);
  await box.settle();
  await using mcp = await connect(box);
  const cars = async () => {
    const first = await mcp.call("search", { query: "car" });
    const again = await Promise.all([1, 2, 3].map(() => mcp.call("search", { query: "car" })));
    expect(again).toEqual([first, first, first]);
    return idsIn(first).sort();
  };
  expect(await cars()).toEqual([1]);
  await box.ok(["remember", "The vehicle is blue"]);
  await box.ok(["drain"]);
  expect(await cars()).toEqual([1, 2]);
  await box.ok(["forget", 1, "--yes"]);
  expect(await cars()).toEqual([2]);
  expect(await box.filesHolding("is red")).toEqual([]);
  rmSync(box.data, { recursive: true, maxRetries: 5 });
  await box.ok(["remember", "The car is green"]);
  expect(await mcp.call("search", { query: "car" })).toContain("green");
});

test("remember waits for a lock, also after a read that gave up on it", async () => {
  const box = sandbox();
  await box.ok(["remember", "The mascot is a quokka"]);
  await box.settle();
  await using mcp = await connect(box);
  using other = new Database(join(box.data, "mem.db"));
  other.run("BEGIN IMMEDIATE");
  expect(await mcp.call("get_observations", { ids: [1] })).toContain("quokka");
  const released = Bun.sleep(1000).then(() => other.run("ROLLBACK"));
  const [reply] = await Promise.all([mcp.call("remember", { text: "Deploys need the VPN" }), released]);
  expect(reply).toContain("#2");
});
