import { expect, test } from "bun:test";
import { chmodSync, existsSync } from "node:fs";
import { sandbox } from "../support/sandbox.ts";
import { session } from "../support/session.ts";

const total = (body) => `export function total(lines) {\n  const subtotal = sumOfLines(lines);\n  ${body}\n}\n`;
const tax = (rate) => `export function tax(sum) {\n  return sum * ${rate} + roundingAllowance;\n}\n`;
const [PLAIN, FEE, CACHED] = [
  "return subtotal;",
  "return subtotal + handlingFee(lines);",
  "return memoise(subtotal, lines);",
];

async function shop() {
  const box = sandbox();
  const git = (...args) => box.git(box.cwd, ...args);
  const agent = session(box);
  async function turn(prompt, text, before, after, reply) {
    await agent.prompt(prompt);
    box.write("shop/cart.ts", text);
    await agent.edit("cart.ts", before, after);
    await agent.stop(reply);
    await box.settle();
  }
  await turn(
    "Count the handling fee in the total",
    total(FEE) + tax(0.19),
    PLAIN,
    FEE,
    "The fee is in `total`, because carriers bill it per order.",
  );
  await turn(
    "Raise the tax rate to twenty percent",
    total(FEE) + tax(0.2),
    "return sum * 0.19 + roundingAllowance;",
    "return sum * 0.2 + roundingAllowance;",
    "Raised it.",
  );
  git("add", ".");
  git("commit", "-qm", "Count the fee");
  await agent.run("git commit -am 'Count the fee'", `[main ${git("rev-parse", "--short", "HEAD")}] Count the fee`);
  await turn(
    "Make the cart page faster somehow",
    total(CACHED) + tax(0.2),
    FEE,
    CACHED,
    "I memoised the total, which halves the time.",
  );
  await agent.prompt("Scrap it, that leaks memory");
  git("checkout", "--", "cart.ts");
  await agent.run("git checkout -- cart.ts");
  await agent.stop("Reverted.");
  return { box, git };
}

test("a staged rename keeps its commits where nothing was ever recorded", async () => {
  const box = sandbox();
  box.write("shop/cart.ts", total(FEE));
  box.git(box.cwd, "add", ".");
  box.git(box.cwd, "commit", "-qm", "Count the fee");
  box.git(box.cwd, "mv", "cart.ts", "basket.ts");
  for (const target of ["basket.ts", "basket.ts:total"])
    expect(await box.ok(["why", target])).toContain("Count the fee");
});

test("tells who asked, why, the commit and the revert, across a rename and a moved symbol", async () => {
  const { box, git } = await shop();
  git("mv", "cart.ts", "basket.ts");
  git("commit", "-qm", "Call it a basket");
  const story = await box.ok(["why", "basket.ts"]);
  expect(story).toMatch(
    /earlier in cart\.ts.*handling fee.*carriers bill.*twenty percent.*later reverted.*that leaks.*Call it a basket/s,
  );
  expect(story).toMatch(/Commit \w+ by test: Count the fee/);
  expect(await box.json(["why", "basket.ts"])).toMatchObject({ subject: "basket.ts", earlierNames: ["cart.ts"] });
  expect((await box.json(["search", "handling fee", "--file", "basket.ts"])).results).not.toEqual([]);
  expect(await box.ok(["why", "basket.ts:6"])).toMatch(/basket\.ts:5-7 tax(?!.*handling fee).*twenty percent/s);

  box.write("shop/basket.ts", tax(0.2));
  box.write("shop/totals.ts", total(FEE));
  git("add", ".");
  git("commit", "-qm", "Split the basket");
  expect(await box.ok(["why", "totals.ts:total"])).toMatch(/^(?!.*twenty percent).*handling fee.*later reverted/s);
});

test("bad input names the remedy, and the repository's programs are not run", async () => {
  const { box, git } = await shop();
  for (const [target, remedy] of [
    ["../outside.ts", "Give a path under"],
    ["none.ts", "from the project's root"],
    ["cart.ts:99", "It has 8 lines"],
    ["cart.ts:totl", "It has total"],
  ])
    expect(await box.mem(["why", target])).toMatchObject({ code: 1, stderr: expect.stringContaining(remedy) });

  const script = box.write("spy.sh", `#!/bin/sh\ntouch ${box.home}/ran\ncat\n`);
  chmodSync(script, 0o755);
  box.write("shop/.gitattributes", "* diff=spy filter=spy\n");
  for (const key of ["diff.spy.textconv", "diff.spy.command", "filter.spy.clean", "core.fsmonitor"])
    git("config", key, script);
  box.write("shop/cart.ts", total(FEE) + tax(0.3));
  for (const args of [["why", "cart.ts:total"], ["why", "cart.ts"], ["handoff"], ["drain"]]) await box.ok(args);
  expect(existsSync(`${box.home}/ran`)).toBe(false);
});

test("a symbol's commit is found in a file saved with a BOM and CRLF, and after uncommitted changes", async () => {
  const box = sandbox();
  box.write("shop/cart.ts", `\ufeff${total(FEE).replaceAll("\n", "\r\n")}`);
  box.git(box.cwd, "add", ".");
  box.git(box.cwd, "commit", "-qm", "Count the fee");
  expect(await box.ok(["why", "cart.ts:total"])).toContain("Count the fee");
  box.write("shop/cart.ts", tax(1) + total(`check();\n  ${FEE}`).replace("(lines)", "(lines, more)"));
  expect(await box.ok(["why", "cart.ts:total"])).toContain("Count the fee");
});
