import { beforeAll, expect, test } from "bun:test";
import { importSessions, replying } from "../support/history.ts";
import { connect, idsIn } from "../support/mcp.ts";
import { sandbox } from "../support/sandbox.ts";
import { session } from "../support/session.ts";

const error = (line, seconds, name = "couponCode") =>
  `src/cart.ts:${line}:5 - error TS2339: Property '${name}' does not exist on type 'Basket'.\nDone in ${seconds}s`;

const box = sandbox();
beforeAll(async () => {
  const file_path = box.write("shop/src/cart.ts", "export const code = basket.coupon;\n");
  box.write("shop/src/prices.ts", "export const cents = 1;\n");
  await importSessions(
    box,
    [
      replying("The staging gateway listens on port 8443, because the proxy holds 443.", "Xylophone is our code name."),
      { time: 1000 },
    ],
    replying(
      ...Array.from(
        { length: 30 },
        (_, index) => `Invoice archive shard ${index} is full. ${"So it goes. ".repeat(index)}`,
      ),
    ),
    (log) =>
      log
        .prompt("Get the build to pass")
        .run("npm run build", `Exit code 1\n${error(12, 1.5)}`, undefined, true)
        .tool("Edit", { file_path, old_string: "basket.couponCode", new_string: "basket.coupon" }, "ok")
        .run("npm run build", "Done in 1.2s")
        .reply("It builds."),
  );
  await using mcp = await connect(box);
  await mcp.call("remember", {
    type: "decision",
    files: "src/prices.ts",
    text: "Prices are whole cents, never floats",
  });
  await box.settle();
});

const read = (s, file, fields = {}) =>
  s.hook("PreToolUse", { tool_name: "Read", tool_input: { file_path: `${box.cwd}/${file}` }, ...fields });

test("a fix that the briefing only named is told at the failure, and a note that it gave is not told again", async () => {
  const s = session(box);
  expect((await s.start()).context).toMatch(/couponCode[\s\S]*whole cents|whole cents[\s\S]*couponCode/);
  expect((await s.fail("npm run build", error(3, 9))).context).toContain("+ basket.coupon");
  expect((await s.fail("npm run build", error(3, 9))).stdout).toBe("");
  expect((await read(s, "src/prices.ts")).stdout).toBe("");
});

/** The switch, the occasion, and what it brings. */
const RECALLS = [
  ["MEM_RECALL_ON_PROMPT", (s) => s.prompt("Which port does the staging gateway listen on?"), "8443"],
  ["MEM_RECALL_ON_FAILURE", (s) => s.fail("npm run build", error(97, 22.04)), "+ basket.coupon"],
  ["MEM_RECALL_ON_READ", (s) => read(s, "src/prices.ts"), "whole cents"],
];

test.each(RECALLS)("%s: framed, once for a context window, and not when switched off", async (name, occasion, fact) => {
  const s = session(box);
  await s.prompt("hello");
  const { context } = await occasion(s);
  expect(context).toMatch(/^\[mem:begin\].*Quoted history[\s\S]*\[mem:end\]$/);
  expect(context).toContain(fact);
  expect((await occasion(s)).stdout).toBe("");
  expect((await occasion(session(box, { env: { [name]: "false" } }))).stdout).toBe("");
  expect((await occasion(session(box, { cwd: box.repo(name) }))).stdout).toBe("");
  const afterCompaction = (await s.start("compact")).context + (await occasion(s)).context;
  expect(afterCompaction).toContain(fact);
});

test("a known error is answered when a pipe hides the exit code", async () => {
  expect((await session(box).run("npm run build 2>&1 | tail -15", error(3, 9))).context).toContain("+ basket.coupon");
});

test.each([
  ["an old log that shows a known error", (s) => s.run("cat build.log | tail", error(3, 9))],
  [
    "a prompt that only an edit's lines match",
    (s) => s.prompt("Where else is basket.couponCode spelled in a diff hunk?"),
  ],
  ["a routine order", (s) => s.prompt("Get the build to pass")],
  ["a prompt that says nothing", (s) => s.prompt("ok, go on")],
  ["one rare word", (s) => s.prompt("Draw a xylophone for the landing page")],
  ["nothing but one rare word", (s) => s.prompt("xylophone")],
  ["another error of the same kind", (s) => s.fail("npm run build", error(12, 1.5, "giftCard"))],
  ["a failure that says nothing", (s) => s.fail("npm run build", "error: build failed")],
  ["a file with no advice", (s) => read(s, "src/other.ts")],
])("%s brings nothing", async (_, occasion) => {
  expect((await occasion(session(box))).stdout).toBe("");
});

test("many strong matches are at most five in 1,500 bytes, and asking again brings no weaker ones", async () => {
  const s = session(box);
  const { context } = await s.prompt("Which invoice archive shard is full?");
  expect(idsIn(context).length).toBeWithin(2, 6);
  expect(Buffer.byteLength(context)).toBeLessThanOrEqual(1500);
  expect((await s.prompt("Which invoice archive shard is full?")).stdout).toBe("");
});

test("a session is not told its own words, and a subagent has a window of its own", async () => {
  const s = session(box);
  await s.prompt("Name the mascot");
  await s.stop("The mascot walrus is called Bartholomew.");
  await box.ok(["drain"]);
  expect((await s.prompt("What is the mascot walrus called?")).stdout).toBe("");
  expect((await session(box).prompt("What is the mascot walrus called?")).context).toContain("Bartholomew");
  await read(s, "src/prices.ts");
  expect((await read(s, "src/prices.ts", { agent_id: "sub" })).context).toContain("whole cents");
});

test("an error that names nothing is the same one only in the same file", async () => {
  const box = sandbox();
  const error = (file) => `error[E0308]: mismatched types\n --> src/${file}:4:9\nerror: could not compile`;
  const first = session(box);
  await first.prompt("build");
  await first.fail("cargo build", error("cart.rs"));
  box.write("shop/src/cart.rs", "let total: i64 = 1;\n");
  await first.edit("src/cart.rs", "let total: u32 = 1;", "let total: i64 = 1;");
  await first.run("cargo build", "Finished dev target(s)");
  await box.ok(["drain"]);
  expect((await session(box).fail("cargo build", error("login.rs"))).context).toBe("");
  expect((await session(box).fail("cargo build", error("cart.rs"))).context).toContain("i64");
});
