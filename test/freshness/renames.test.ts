import { expect, test } from "bun:test";
import { mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { sandbox } from "../support/sandbox.ts";
import { session } from "../support/session.ts";

const TOTAL = "export function total(lines) {\n  return lines.length * handlingFee();\n}\n";
const TAX = "export function tax(sum) {\n  return sum * 0.19;\n}\n";

async function edited() {
  const box = sandbox();
  const git = (...args) => box.git(box.cwd, ...args);
  const agent = session(box);
  await agent.prompt("Count the handling fee in the total");
  box.write("shop/cart.ts", `${TOTAL}\n${TAX}`);
  await agent.edit("cart.ts", "  return 0;", "  return lines.length * handlingFee();");
  await box.ok(["drain"]);
  git("add", ".");
  git("commit", "-qm", "Count the fee");
  mkdirSync(join(box.cwd, "lib"));
  async function freshness() {
    await box.ok(["drain"]);
    const [{ id }] = box.sql("SELECT id FROM memories WHERE type = 'edit'");
    return (await box.json(["show", id])).records[0].freshness;
  }
  return { box, git, freshness };
}

test("freshness follows a staged rename, a chain of committed ones, and a change after them", async () => {
  const { box, git, freshness } = await edited();
  git("mv", "cart.ts", "lib/cart.ts");
  expect(await freshness()).toBe("current");
  git("commit", "-qm", "Move");
  git("mv", "lib/cart.ts", "lib/bäg 1.ts");
  git("commit", "-qm", "Rename");
  expect(await freshness()).toBe("current");
  box.write("shop/lib/bäg 1.ts", `${TOTAL.replace("length", "size")}\n${TAX}`);
  expect(await freshness()).toBe("changed");
  rmSync(join(box.cwd, "lib/bäg 1.ts"));
  expect(await freshness()).toBe("gone");
});

test("a branch without the rename is judged by the old name", async () => {
  const { git, freshness } = await edited();
  git("switch", "-qc", "tidy");
  git("mv", "cart.ts", "lib/cart.ts");
  git("commit", "-qm", "Move");
  expect(await freshness()).toBe("current");
  git("switch", "-q", "main");
  expect(await freshness()).toBe("current");
});

test("a symbol is followed into another file, but a namesake is not taken for it", async () => {
  const moved = await edited();
  moved.box.write("shop/cart.ts", TAX);
  moved.box.write("shop/lib/total.ts", `// Totals.\n${TOTAL}`);
  expect(await moved.freshness()).toBe("current");
  moved.box.write("shop/lib/total.ts", TOTAL.replace("length", "size"));
  expect(await moved.freshness()).toBe("changed");

  const { box, freshness } = await edited();
  box.write("shop/cart.ts", TAX);
  box.write("shop/lib/stats.ts", "export function total(rows) {\n  return rows.sum();\n}\n");
  expect(await freshness()).toBe("gone");
});
