import { describe, expect, test } from "bun:test";
import { readFileSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { sandbox } from "../support/sandbox.ts";

const fixture = (name) => readFileSync(join(import.meta.dir, "fixtures", name), "utf8");
const many = (count, line) => Array.from({ length: count }, (_, i) => line(i)).join("\n");

function project(files) {
  const box = sandbox();
  for (const [path, text] of Object.entries(files)) box.write(`shop/${path}`, text);
  return box;
}

describe("outline", () => {
  test("a BOM, CRLF, an upper-case extension and a subfolder change nothing", async () => {
    const box = project({ "src/cart.PY": `\ufeff${fixture("cart.py").replaceAll("\n", "\r\n")}` });
    const text = await box.ok(["outline", "cart.PY"], { cwd: join(box.cwd, "src") });
    expect(text).toBe(fixture("cart.py.outline").replace("cart.py", "src/cart.PY"));
  });

  test("symbols on both sides of a syntax error are found", async () => {
    const box = project({ "a.ts": "function before() {}\nfunction broken() { let = = ; }\nfunction after() {}\n" });
    expect(await box.ok(["outline", "a.ts"])).toMatch(/did not parse.*1 function before.*3 function after/s);
  });

  test("an outline that is a little too long loses only its longest signatures", async () => {
    const parameters = (i) => (i % 2 ? "x" : many(12, (n) => `argument${n},`));
    const source = many(120, (i) => `def step${i}(${parameters(i)}):\n    return "${"-".repeat(200)}"`);
    const text = await project({ "steps.py": source }).ok(["outline", "steps.py"]);
    expect(text.length).toBeLessThanOrEqual(source.length * 0.15);
    expect(text).toMatch(/ step118\n\S+ def step119\(x\)\n\d+ signatures left out/);
  });

  test("a Rakefile is Ruby", async () => {
    expect(await project({ Rakefile: "task :seed do\n  run\nend\n" }).ok(["outline", "Rakefile"])).toContain(
      "1-3 task",
    );
  });

  test("a file of bare declarations stays within 15%, and says how to get the rest", async () => {
    const source = many(3000, (i) => `int handle_request_${i}(int socket);`);
    const box = project({ "api.h": source });
    const text = await box.ok(["outline", "api.h"]);
    expect(text.length).toBeLessThanOrEqual(source.length * 0.15);
    const next = /lines set to (\d+)-/.exec(text)[1];
    expect(await box.ok(["outline", "api.h", "--lines", `${next}-`])).toMatch(
      new RegExp(`\n${next} (int )?handle_request_${next - 1}\\b`),
    );
    expect(await box.mem(["outline", "api.h", "--lines", "8-7"])).toMatchObject({ code: 2 });
    expect(await box.ok(["outline", "api.h", "--lines", "7-8"])).toContain("7 int handle_request_6(int socket)");
  });

  test.each([
    ["missing.ts", undefined, "does not exist"],
    ["notes.txt", "text", "Known extensions"],
    ["blob.ts", "a\0b", "not UTF-8 text"],
    ["huge.ts", " ".repeat(2 * 1024 * 1024 + 1), "the limit is 2,097,152"],
    [".env", "A=1", "holds credentials"],
    [".", undefined, "not a file"],
  ])("%s is refused with its cause", async (file, content, cause) => {
    const result = await project(content ? { [file]: content } : {}).mem(["outline", file]);
    expect(result).toMatchObject({ code: 1, stdout: "", stderr: expect.stringContaining(cause) });
  });
});

describe("unfold", () => {
  test("gives the symbol with its comment, under any spelling of its name", async () => {
    const box = project({ "cart.go": fixture("cart.go"), "cart.rs": fixture("cart.rs") });
    expect(await box.ok(["unfold", "cart.go", "Cart"])).toStartWith("cart.go:18-22 struct Cart\n// Cart is a");
    for (const name of ["add", "Cart.add", "Cart::add", "cart#ADD", "add()"])
      expect(await box.ok(["unfold", "cart.rs", name])).toMatch(
        /^cart.rs:21-25 method Cart.add\n +#\[inline].*Ok\(\(\)\)\n +}\n$/s,
      );
  });

  test("gives every overload, and a Markdown section", async () => {
    const box = project({ "Cart.java": fixture("Cart.java"), "cart.md": fixture("cart.md") });
    expect((await box.ok(["unfold", "Cart.java", "add"])).match(/^Cart.java:\S+/gm)).toEqual([
      "Cart.java:13-16",
      "Cart.java:18-20",
    ]);
    expect(await box.ok(["unfold", "cart.md", "limits"])).toEndWith("### Limits\n\nFifty lines.\n");
  });

  test("an unknown name gets the nearest ones", async () => {
    const { stderr, code } = await project({ "cart.ts": fixture("cart.ts") }).mem(["unfold", "cart.ts", "load"]);
    expect([code, stderr]).toEqual([1, expect.stringContaining("It has loadCart")]);
  });

  test("a long symbol is cut at a line, and says where to go on", async () => {
    const box = project({ "a.py": `def long():\n${many(4000, (i) => `    step(${i + 2})`)}\n` });
    const [, last, next] = /step\((\d+)\)\n\[Cut. Read lines (\d+)-4001/.exec(await box.ok(["unfold", "a.py", "long"]));
    expect(Number(next)).toBe(Number(last) + 1);
  });
});

describe("symbols", () => {
  test("ranks the exact name first, whatever its case style, and filters by path", async () => {
    const box = project({
      "a/cart.py": fixture("cart.py"),
      "b/cart.ts": fixture("cart.ts"),
      "a/a.py": "def reload_carts(): pass",
    });
    const rows = async (...args) => (await box.ok(["symbols", ...args])).split("\n").slice(1, -1);
    expect((await rows("load", "cart")).slice(0, 3).map((row) => row.split(":")[0])).toEqual([
      "b/cart.ts",
      "a/cart.py",
      "a/a.py",
    ]);
    expect((await rows("Cart.add", "--path", "b"))[0]).toBe(
      "b/cart.ts:25-34 add(line: T, quantity = 1): this  (in Cart)",
    );
    expect(await rows("MAX_ITEMS", "--file", "*.py")).toEqual(["a/cart.py:4 variable MAX_ITEMS"]);
    expect(await rows("cart", "--limit", "1")).toEqual([
      expect.any(String),
      expect.stringContaining("more. Raise the limit"),
    ]);
    expect(await rows("(a AND [")).not.toEqual([]);
  });

  test("lists the files that git does", async () => {
    const names = [
      "a.ts",
      "dist/a.ts",
      "x.gen.ts",
      "pkg/x.gen.ts",
      "pkg/top.ts",
      "top.ts",
      "pkg/own/a.ts",
      "local.ts",
      "Dist/a.ts",
    ];
    const box = project({
      ...Object.fromEntries(names.map((name) => [name, "function target() {}"])),
      ".gitignore": "\ufeffdist/\r\n*.gen.ts\r\n/top.ts\r\n",
      "pkg/.gitignore": "!x.gen.ts\nown\n",
      ".git/info/exclude": "local.ts\n",
    });
    const found = (await box.ok(["symbols", "target"])).match(/^\S+(?=:1 )/gm);
    expect(found).toEqual(box.git(box.cwd, "ls-files", "-o", "--exclude-standard", "*.ts").split("\n"));
    expect(await box.ok(["symbols", "target", "--path", "pkg"])).toStartWith("2 matches");
  });

  test("follows edits and deletions, and outlives a damaged cache", async () => {
    const box = project({ "a.ts": "function first() {}", "b.ts": "function firstToo() {}" });
    expect(await box.ok(["symbols", "first"])).toStartWith("2 matches");
    box.write("shop/a.ts", "function other() {}");
    rmSync(join(box.cwd, "b.ts"));
    expect(await box.ok(["symbols", "first"])).toStartWith("0 matches");
    box.write((await box.filesHolding(`"files":`))[0], '{"files":[');
    expect(await box.ok(["symbols", "other"])).toStartWith("1 match ");
  });
});

test("paths and links that leave the project are refused by every tool", async () => {
  const box = project({ "a.ts": "function inside() {}" });
  const outside = box.write("shop-other/outside.ts", "function outside() {}");
  symlinkSync(outside, join(box.cwd, "link.ts"));
  symlinkSync(join(box.home, "shop-other"), join(box.cwd, "folder"));
  for (const path of ["../shop-other/outside.ts", outside, "link.ts", "folder/outside.ts", "../../outside.txt"]) {
    for (const args of [
      ["outline", path],
      ["unfold", path, "outside"],
      ["symbols", "outside", "--path", path],
    ])
      expect(await box.mem(args)).toMatchObject({
        code: 1,
        stdout: "",
        stderr: expect.stringContaining("outside the project"),
      });
  }
  expect(await box.ok(["symbols", "outside"])).toStartWith("0 matches");
});

test("private text is neither shown nor cached, and lines keep their numbers", async () => {
  const box = project({ "a.md": "# Plans\n<private>\n## Zanzibar\n</private>\n## Later\n" });
  const shown =
    (await box.ok(["outline", "a.md"])) +
    (await box.ok(["unfold", "a.md", "Plans"])) +
    (await box.ok(["symbols", "plans"]));
  expect(shown).toContain("5 ## Later");
  expect(shown).not.toContain("Zanzibar");
  expect(await box.filesHolding("Zanzibar")).toEqual([]);
});

test.each([
  [
    "A.java",
    "class A {\n  @Override\n  void a() {}\n  // <private>\n  @Override\n  void Zanzibar() {}\n  // </private>\n}\n",
  ],
  ["a.md", "# A\n<private>\n## Zanzibar\n</private>\n### a\n"],
])("a private symbol of %s is not shown through a public line or child", async (file, source) => {
  const box = project({ [file]: source });
  const shown = [await box.ok(["outline", file]), await box.ok(["unfold", file, "a"]), await box.ok(["symbols", "a"])];
  expect(shown.join()).not.toContain("Zanzibar");
  expect((await box.mem(["unfold", file, "zanzibar"])).code).toBe(1);
  expect(await box.filesHolding("Zanzibar")).toEqual([]);
});
