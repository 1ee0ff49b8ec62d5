import { describe, expect, test } from "bun:test";
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { sandbox } from "../support/sandbox.ts";
import { session } from "../support/session.ts";

const TOTAL = "export function total(lines) {\n  return (lines.length + 1) * price('a b', 2);\n}\n";
const TAX = "export function tax(sum) {\n  return sum * 0.19;\n}\n";
const CHANGED = "the code has changed since";

/** A project in which one turn has edited `total`. No Stop is sent, so no drain runs until the test asks for one. */
async function edited({
  file = "cart.ts",
  text = `${TOTAL}\n${TAX}`,
  line = "  return (lines.length + 1) * price('a b', 2);",
} = {}) {
  const box = sandbox();
  const agent = session(box);
  const save = (content) => box.write(`shop/${file}`, content);
  await agent.prompt("Count the handling fee in the total");
  save(text);
  await agent.edit(file, "  return 0;", line);
  const drain = () => box.ok(["drain"]);
  const hits = async (...query) => (await box.json(["search", ...query])).results;
  async function freshness() {
    await drain();
    const states = (await hits("return", "handling"))
      .filter((hit) => hit.files.includes(file))
      .map((hit) => hit.freshness);
    expect(new Set(states).size).toBe(1);
    return states[0];
  }
  return { box, agent, save, drain, hits, freshness };
}

describe("a cited function", () => {
  test.each([
    ["is untouched", `${TOTAL}\n${TAX}`, "current"],
    ["moves", `${TAX}\n\n// Totals.\n${TOTAL}`, "current"],
    ["has its neighbour changed", `${TOTAL}\n${TAX.replace("0.19", "0.2")}`, "current"],
    ["is saved with a BOM and CRLF", `\ufeff${TOTAL}\n${TAX}`.replaceAll("\n", "\r\n"), "current"],
    [
      "is reformatted",
      'export function total(\n\tlines,\n)\n{\n\treturn (\n(lines.length+1)\n*price("a b",2,)\n)\n}',
      "current",
    ],
    ["changes", TOTAL.replace("+ 1", "+ 2"), "changed"],
    ["loses parentheses that matter", TOTAL.replace("(lines.length + 1)", "lines.length + 1"), "changed"],
    ["changes inside a string", TOTAL.replace("a b", "a, b"), "changed"],
    ["is deleted", TAX, "gone"],
    ["is commented out", `/*\n${TOTAL}*/\n${TAX}`, "gone"],
  ])("that %s", async (_, text, expected) => {
    const { save, drain, freshness } = await edited();
    await drain();
    save(text);
    expect(await freshness()).toBe(expected);
  });

  test("is gone with its file, and current again when that comes back", async () => {
    const { box, save, drain, freshness } = await edited();
    await drain();
    rmSync(join(box.cwd, "cart.ts"));
    expect(await freshness()).toBe("gone");
    save(TOTAL);
    expect(await freshness()).toBe("current");
  });

  test("is as the turn left it, although the file changed before the drain", async () => {
    const { save, freshness } = await edited();
    save(TOTAL.replace("+ 1", "+ 2"));
    expect(await freshness()).toBe("changed");
    save(TOTAL);
    expect(await freshness()).toBe("current");
  });

  test("takes in what the turn's own commands did to it, unless they swapped the file", async () => {
    for (const [command, expected] of [
      ["sed -i s/1/2/ cart.ts", "current"],
      ["git stash", "changed"],
    ]) {
      const { agent, save, drain, freshness } = await edited();
      await drain();
      save(TOTAL.replace("+ 1", "+ 2"));
      await agent.run(command);
      expect(await freshness()).toBe(expected);
    }
  });

  test("in Python changes with its indentation", async () => {
    const text = "def total(lines):\n    for line in lines:\n        add(line)\n    return done()\n";
    const { save, drain, freshness } = await edited({ file: "cart.py", text, line: "    return done()" });
    await drain();
    save(text.replaceAll("    ", "\t"));
    expect(await freshness()).toBe("current");
    save(text.replace("    return", "        return"));
    expect(await freshness()).toBe("changed");
  });

  test("is named by a reply, but a prompt that does not name it claims nothing", async () => {
    const { agent, save, drain, hits } = await edited();
    await agent.stop("Zebra: `total` now adds one.");
    await drain();
    save(TAX);
    await drain();
    expect((await hits("Zebra")).find((hit) => hit.kind === "passage").freshness).toBe("gone");
    expect((await hits("Zebra", "--kind", "summary"))[0].freshness).toBe("gone");
    await agent.prompt("Unrelated question about llamas");
    await drain();
    expect((await hits("llamas")).filter((hit) => hit.kind === "passage").map((hit) => hit.freshness)).not.toContain(
      "gone",
    );
  });
});

test("a search parses a changed file itself, with no drain", async () => {
  const { save, drain, hits } = await edited();
  await drain();
  save(`${TAX}${TOTAL}`);
  expect((await hits("price")).find((hit) => hit.kind === "passage").freshness).toBe("current");
});

test("a file with no grammar is cited whole", async () => {
  const { save, freshness } = await edited({ file: "run.sh", text: "fee() {\n  return 1\n}\n", line: "  return 1" });
  expect(await freshness()).toBe("current");
  save("fee() {\n  return 1\n}\nfee\n");
  expect(await freshness()).toBe("changed");
});

test("an edit of a file that cannot be seen claims nothing", async () => {
  const box = sandbox();
  const agent = session(box);
  await agent.prompt("Count the fee");
  await agent.edit("cart.ts", "return 0", "return fee");
  await box.ok(["drain"]);
  expect(new Set((await box.json(["search", "fee"])).results.map((hit) => hit.freshness))).toEqual(new Set([null]));
});

test.each([
  ["changed", TOTAL.replace("+ 1", "+ 2"), CHANGED],
  ["deleted", TAX, "the code is gone"],
  ["moved", `${TAX}${TOTAL}`, undefined],
])("a function that is %s is judged without a drain or a parser, as in a hook", async (_, text, label) => {
  const { box, save, drain } = await edited();
  await drain();
  save(text);
  const [{ id }] = box.sql("SELECT id FROM memories WHERE type = 'edit'");
  expect(/the code (has changed since|is gone)/.exec(await box.ok(["show", id]))?.[0]).toBe(label);
});

test("a snapshot holds no secret or private word, and nothing of the file outlives the drain", async () => {
  const secret = ["ghp", "Zx9".repeat(12)].join("_");
  const text = `const token = "${secret}";\n${TOTAL}function untouchedNeighbour() {}\n`;
  const { box, agent, save, freshness } = await edited({ text });
  expect(box.sql("SELECT text FROM snapshots")[0].text).toContain("untouchedNeighbour");
  await agent.prompt("Call it <private>Operation-7Larks</private> in the notes");
  box.write("shop/notes.md", "# Operation-7Larks\n\nSoon.\n");
  await agent.edit("notes.md", "Later.", "Soon.");
  for (const hidden of [secret, "7Larks"]) expect(await box.filesHolding(hidden)).toEqual([]);
  save(`${readFileSync(join(box.cwd, "cart.ts"), "utf8")}// more\n`);
  expect(await freshness()).toBe("current");
  await box.ok(["symbols", "token", "--file", ".ts"]);
  for (const hidden of [secret, "7Larks"]) expect(await box.filesHolding(hidden)).toEqual([]);
  expect(box.sql("SELECT * FROM snapshots")).toEqual([]);
  expect(JSON.stringify(box.sql("SELECT * FROM citations"))).not.toContain("total");
});

test("forgetting a session takes its citations along", async () => {
  const { box, agent, drain } = await edited();
  await drain();
  expect(box.sql("SELECT * FROM citations")).toHaveLength(1);
  await box.ok(["forget", "--session", agent.id, "--yes"]);
  expect(box.sql("SELECT id FROM citations UNION ALL SELECT citation_id FROM verdicts")).toEqual([]);
});
