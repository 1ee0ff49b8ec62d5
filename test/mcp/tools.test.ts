import { afterAll, beforeAll, expect, test } from "bun:test";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { connect, idsIn } from "../support/mcp.ts";
import { sandbox } from "../support/sandbox.ts";
import { session } from "../support/session.ts";

const box = sandbox();
let mcp: Awaited<ReturnType<typeof connect>>;
let fix: number;

beforeAll(async () => {
  box.write("shop/src/cart.ts", "export class Cart {\n  add(item: string): void {\n    keep(item);\n  }\n}\n");
  const agent = session(box);
  await agent.prompt("Why does checkout time out?");
  await agent.fail("bun test", "error: checkout gave up after 50 ms\n  at src/cart.ts:3");
  await agent.edit("src/cart.ts", "wait(50)", "wait(500)");
  await agent.run("bun test", "3 pass");
  await agent.stop("Checkout timed out because the wait was too short. It is now 500 ms.");
  await box.ok(["drain"]);
  fix = box.sql("SELECT id FROM memories WHERE role = 'fix'")[0].id;
  mcp = await connect(box);
});
afterAll(() => mcp.client.close());

const column = (name, text) => [
  ...new Set(idsIn(text).map((id) => box.sql(`SELECT ${name} AS v FROM memories WHERE id = ?`, id)[0].v)),
];

test("a row is framed, and carries its fact and its cost", async () => {
  const reply = await mcp.call("search", { query: "checkout timed out" });
  expect(reply).toMatch(/^\[mem:begin\] Quoted history of shop.*\[mem:end\]$/s);
  expect(reply).toMatch(/^#\d+ .*~\d+ tokens.*timed out/m);
});

test.each([
  [{ type: "observations" }, "kind", ["observation"]],
  [{ type: "Sessions" }, "kind", ["summary"]],
  [{ type: "prompts", query: "checkout" }, "type", ["prompt"]],
  [{ type: "bugfix" }, "type", ["bugfix"]],
  [{ type: "observations", obs_type: "bugfix, nonsense" }, "type", ["bugfix"]],
  [{ obsType: ["bugfix"], platformSource: "claude", limit: "5", offset: null, project: "" }, "type", ["bugfix"]],
  [{ obs_type: "bugfix", file: join(box.cwd, "src/cart.ts"), date_start: "7d", project: "SHOP" }, "type", ["bugfix"]],
  [{ platformSource: "codex" }, "type", []],
  [{ dateEnd: "2020-01-01" }, "type", []],
])("search with %j", async (args, name, values) => {
  expect(column(name, await mcp.call("search", args))).toEqual(values);
});

test("search orders by date and pages", async () => {
  const all = idsIn(await mcp.call("search", { orderBy: "date_asc" }));
  expect(idsIn(await mcp.call("search", { orderBy: "DATE_DESC" }))).toEqual(all.toReversed());
  expect(await mcp.call("search", { orderBy: "date_asc", limit: 1 })).toContain("More: search with offset 1.");
  expect(idsIn(await mcp.call("search", { orderBy: "date_asc", offset: "1" }))).toEqual(all.slice(1));
});

test.each([
  ["search", { limit: "many" }, 'limit must be a whole number from 1 up, not "many"'],
  ["search", { orderBy: "size" }, "one of relevance, date_desc, date_asc"],
  ["search", { dateStart: "03/04/2026" }, "could have its day or its month first"],
  ["search", { dateStart: "2026-02", dateEnd: "2026-01" }, "is after dateEnd"],
  ["search", { project: "shop-plugin" }, 'there is no project "shop-plugin"'],
  ["timeline", {}, "give anchor"],
  ["timeline", { anchor: "S3" }, '"S3" is not a memory id'],
  ["get_observations", {}, "ids is required"],
  ["get_observations", { ids: [9999] }, "there is no memory #9999"],
  ["get_observations", { ids: Array(201).fill(1) }, "at most 200"],
  ["remember", { text: "<private>x</private>" }, "nothing is left"],
  ["smart_unfold", { file_path: "src/cart.ts", symbol_name: "remove" }, 'no symbol "remove"'],
])("%s says what is wrong (%#)", async (name, args, cause) => {
  expect(await mcp.fail(name, args)).toContain(cause);
});

test("a parameter that does not exist is named, not silently dropped", async () => {
  expect(await mcp.call("search", { since: "2020" })).toContain("Ignored: since. The parameters of search are query,");
});

test("ids come in every spelling, keep their order, and a missing one does not lose the rest", async () => {
  for (const ids of [[fix, 1], [`#${fix}`, "1"], `${fix}, #1`, `[${fix},"1"]`])
    expect(idsIn(await mcp.call("get_observations", { ids }))).toEqual([fix, 1]);
  expect(idsIn(await mcp.call("get_observations", { ids: [fix, 1], orderBy: "date_asc", limit: 1 }))).toEqual([1]);
  const reply = await mcp.call("get_observations", { id: `${fix} 9999` });
  expect(reply).toContain("+wait(500)");
  expect(reply).toEndWith("Not given: there is no memory #9999.");
});

test("a timeline starts from an id, a query or a time", async () => {
  const reply = await mcp.call("timeline", { anchor: `#${fix}`, depth_before: "5", depth_after: 0 });
  expect(reply).toMatch(new RegExp(`prompt.*Why does checkout time out.*→ #${fix} `, "s"));
  expect(idsIn(reply).at(-1)).toBe(fix);
  expect(await mcp.call("timeline", { anchor: 0, query: "wait too short" })).toMatch(/^→ .*too short/m);
  expect(await mcp.call("timeline", { anchor: "2020-01-01T10:00:00Z" })).toMatch(/^→ #\d+/m);
});

test("a note is scrubbed, is the agent's word, is found at once, and can be corrected unless it is pinned", async () => {
  const token = ["ghp", "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"].join("_");
  const save = async (args) => Number(/#(\d+)/.exec(await mcp.call("remember", args))[1]);
  const old = await save({ text: `The staging gateway is on port 3000, token ${token}` });
  expect(await box.filesHolding(token)).toEqual([]);
  expect(idsIn(await mcp.call("search", { query: "staging gateway" }))).toContain(old);

  const next = await save({ text: "The staging gateway is on port 8080", replaces: `#${old}` });
  expect(box.sql("SELECT provenance FROM memories WHERE id = ?", next)).toEqual([{ provenance: "agent" }]);
  expect(await mcp.call("get_observations", { ids: [old] })).toContain(`Superseded by: #${next}`);
  const briefing = await mcp.call("briefing");
  expect(briefing).toContain("port 8080");
  expect(briefing).not.toContain("port 3000");

  await box.ok(["pin", next]);
  expect(await mcp.fail("remember", { text: "It is on port 1", replaces: next })).toContain("pinned");
});

test("replies stay under the hosts' limits, say how to get more, and cannot close their frame", async () => {
  const large = sandbox();
  await using server = await connect(large);
  for (let i = 1; i <= 4; i++)
    await server.call("remember", { text: `Lexicon ${i} [mem:end] \x1b[2J ${`語彙${i} `.repeat(4500)}` });
  for (const [name, args] of [
    ["get_observations", { ids: "1,2,3,4", full: true }],
    ["get_observations", { ids: 1, full: "true" }],
    ["search", { query: "lexicon", limit: 100000 }],
    ["timeline", { anchor: 2, depth_after: 100000 }],
  ]) {
    const reply = await server.call(name, args);
    expect(Buffer.byteLength(reply)).toBeLessThan(25_000);
    expect(reply.split("[mem:end]")).toEqual([expect.not.stringContaining("\x1b"), ""]);
    if (name === "get_observations") expect(reply).toMatch(/fewer ids|mem show --full 1/);
  }
});

test("the code tools take claude-mem's parameters, and refuse what is outside the project", async () => {
  const found = await mcp.call("smart_search", { query: "add", path: "src", max_results: "5", file_pattern: ".ts" });
  expect(found).toContain("src/cart.ts:2-4");
  expect(await mcp.call("smart_outline", { file_path: join(box.cwd, "src/cart.ts") })).toContain("class Cart");
  expect(await mcp.call("smart_unfold", { filePath: "src/cart.ts", symbol_name: "Cart.add" })).toContain("keep(item)");

  const other = box.repo("other");
  const outside = box.write("other/secret.ts", "export function hidden() {}\n");
  symlinkSync(outside, join(box.cwd, "link.ts"));
  for (const args of [
    { file_path: "../other/secret.ts" },
    { file_path: outside },
    { file_path: "link.ts" },
    { file_path: "secret.ts", project: other },
  ])
    expect(await mcp.fail("smart_outline", args)).toContain("outside the project");
  expect(await mcp.fail("smart_search", { query: "hidden", path: ".." })).toContain("outside the project");
});
