import { expect, test } from "bun:test";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { connect, idsIn } from "../support/mcp.ts";
import { sandbox } from "../support/sandbox.ts";

/** `shop` holds #1 and `bank` holds #2. */
async function twoProjects() {
  const box = sandbox();
  const bank = box.repo("bank", "https://example.com/acme/bank.git");
  box.write("bank/ledger.ts", "export function balance() {}\n");
  await box.ok(["remember", "The port of the storefront is 3000"]);
  await box.ok(["remember", "The port of the ledger is 5432"], { cwd: bank });
  const set = (settings) => box.write(".mem/settings.json", JSON.stringify(settings));
  return { box, bank, set };
}

const found = async (mcp, project) => idsIn(await mcp.call("search", { query: "port", project })).sort();

test("the project is the host's variable or its roots, before the working folder", async () => {
  const { box, bank } = await twoProjects();
  await using named = await connect(box, { env: { CLAUDE_PROJECT_DIR: bank } });
  expect(await found(named)).toEqual([2]);

  let roots = [bank, box.cwd];
  await using rooted = await connect(box, { roots: () => roots });
  expect(await found(rooted)).toEqual([1]);
  roots = [bank];
  await rooted.client.sendRootsListChanged();
  expect(await found(rooted)).toEqual([2]);

  await using broken = await connect(box, { roots: () => JSON.parse("") });
  expect(await found(broken)).toEqual([1]);
});

test("an argument chooses a known project, and never makes one", async () => {
  const { box, bank } = await twoProjects();
  await using mcp = await connect(box);
  for (const project of ["Bank", "example.com/acme/bank", bank, "../bank", "~/bank"])
    expect(await found(mcp, project)).toEqual([2]);
  expect(await found(mcp, "*")).toEqual([1, 2]);
  expect(await mcp.fail("remember", { text: "x", project: "shop-plugin" })).toContain(
    "Projects with memories: bank, shop.",
  );
  expect(await mcp.fail("remember", { text: "x", replaces: 2 })).toContain("#2 is in bank, not in shop");
  expect(await mcp.fail("get_observations", { ids: [2], project: "shop" })).toContain("#2 is in bank");
  expect(box.sql("SELECT name FROM projects ORDER BY id")).toEqual([{ name: "shop" }, { name: "bank" }]);
});

test("a server that was started outside any project asks for a folder, and works with one", async () => {
  const { box, bank, set } = await twoProjects();
  set({ optIn: true, includedProjects: ["bank", "new"] });
  await using mcp = await connect(box, { cwd: box.home });
  for (const [name, args] of [
    ["search", {}],
    ["briefing", {}],
    ["remember", { text: "x" }],
    ["smart_search", { query: "x" }],
  ])
    expect(await mcp.fail(name, args)).toEndWith("full path of the project's folder. Projects with memories: bank.");
  expect(await mcp.call("briefing", { project: bank })).toContain("5432");
  expect(await mcp.call("remember", { text: "It is new", project: box.repo("new") })).toBe("Saved #3 in new.");
  expect(await mcp.call("smart_outline", { file_path: join(bank, "ledger.ts") })).toContain("balance");
  expect(await mcp.call("smart_search", { query: "balance", project: "bank" })).toContain("ledger.ts:1");
  set({});
  const loose = box.write("notes/plan.md", "# Plan\n");
  expect(await mcp.fail("smart_outline", { file_path: loose })).toContain("neither a git repository nor");
});

const SWITCHES = {
  "its name": ({ set }) => set({ excludedProjects: ["bank"] }),
  "its remote, with its folder gone": ({ set, bank }) => {
    set({ excludedProjects: ["example.com/acme/*"] });
    rmSync(bank, { recursive: true });
  },
  optIn: ({ set }) => set({ optIn: true, includedProjects: ["shop"] }),
  ".mem-off": ({ box }) => box.write("bank/.mem-off", ""),
};

test.each(Object.keys(SWITCHES))("a project turned off by %s is out of reach from then on", async (name) => {
  const made = await twoProjects();
  await using mcp = await connect(made.box);
  await using inside = await connect(made.box, { cwd: made.bank });
  expect(await mcp.call("get_observations", { ids: [2] })).toContain("5432");
  SWITCHES[name](made);
  for (const [tool, args] of [
    ["search", { project: "bank" }],
    ["briefing", { project: "bank" }],
    ["remember", { text: "x", project: "bank" }],
    ["remember", { text: "x", replaces: 2 }],
    ["timeline", { anchor: 2 }],
    ["get_observations", { ids: [2] }],
  ])
    expect(await mcp.fail(tool, args)).toContain("mem is off");
  expect(await mcp.call("get_observations", { ids: [1, 2] })).not.toContain("5432");
  expect(idsIn(await mcp.call("search", { project: "*", limit: 1 }))).toEqual([1]);
  if (name.includes("gone")) return;
  expect(await inside.fail("search", { project: "shop" })).toContain("mem is off in bank");
  expect(await inside.fail("smart_outline", { file_path: "ledger.ts" })).toContain("mem is off in bank");
});

test("the disabled setting, settings that cannot be read, and an off switch in a folder beneath", async () => {
  const { box, set } = await twoProjects();
  await using mcp = await connect(box);
  set({ disabled: true });
  expect(await mcp.fail("search", { project: "*" })).toContain("the disabled setting is on");
  box.write(".mem/settings.json", '{"excludedProjects": [');
  expect(await mcp.fail("search", {})).toContain("settings.json cannot be read");
  set({});
  expect(await found(mcp)).toEqual([1]);
  box.write("shop/hr/.mem-off", "");
  expect(await mcp.fail("smart_outline", { file_path: box.write("shop/hr/pay.md", "# Pay\n") })).toContain(
    ".mem-off exists",
  );
});
