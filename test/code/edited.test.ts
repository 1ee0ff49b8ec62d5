import { expect, test } from "bun:test";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { makeEditFinder } from "../../src/code/edited.ts";
import { fingerprintSymbols, makeJudge } from "../../src/code/fingerprint.ts";
import { findLanguage } from "../../src/code/languages.ts";
import { judgeByText, makeProbe, matchesProbe, stripLayout } from "../../src/code/probe.ts";

const FIXTURES = join(import.meta.dir, "fixtures");

const TEXT = `class Cart:
    limit = 50

    def add(self, line):
        check(line)
        return True

    # Empties it.
    def clear(self):
        reset(self)
        return True

def load(path):
    return parse(path)
`;

test.each([
  ["a line", "-x\n+        check(line)", ["Cart.add"]],
  ["part of a line", "-read(\n+parse(", ["load"]],
  ["a repeated line, by its context", "         reset(self)\n-x\n+        return True", ["Cart.clear"]],
  ["a repeated line with no context", "+return True", ["Cart.add", "Cart.clear"]],
  ["a field", "+    limit = 50", ["Cart"]],
  ["a new method with its comment", "+\n+    # Empties it.\n+    def clear(self):", ["Cart.clear"]],
  [
    "the removal of a last statement",
    "         check(line)\n         return True\n-        log()\n \n     # Empties it.",
    ["Cart.add"],
  ],
  [
    "the removal of a function",
    "         reset(self)\n         return True\n-def old():\n-    pass\n def load(path):",
    [],
  ],
  ["lines that were rewritten since", "+        check(line)\n+        return None", ["Cart.add"]],
  [
    "a diff that was cut",
    "+    def add(se\n[… 99 characters cut …]\nth):\n+    return parse(path)",
    ["Cart.add", "Cart.clear", "load"],
  ],
  ["another file's part", "+nothing like it\n*** b.py\n+        check(line)", []],
])("an edit of %s", async (_, diff, expected) => {
  const { symbols } = await fingerprintSymbols("a.py", TEXT);
  expect(makeEditFinder("a.py", TEXT, symbols)(`*** a.py\n${diff}`).map(({ path }) => path)).toEqual(expected);
});

test("a class changes with its fields and not with its methods", async () => {
  const [{ print }] = (await fingerprintSymbols("a.py", TEXT)).symbols;
  const after = (from, to) => makeJudge("a.py", TEXT.replace(from, to))(print);
  expect(await after("check(line)", "verify(line)")).toBe("current");
  expect(await after("    # Empties", "    # New.\n    def size(self): pass\n    # Empties")).toBe("current");
  expect(await after("50", "60")).toBe("changed");
  expect(await after(/50(.*)parse\(path\)/s, "60$1parse(path path)")).toBe("changed");
  expect(await after("check(line)", "check(line line)")).toBe("current");
});

test.each(readdirSync(FIXTURES).filter(findLanguage))(
  "every symbol of %s is known again after a change of layout",
  async (file) => {
    const text = readFileSync(join(FIXTURES, file), "utf8");
    const spread = text.replace(/\n\n/g, "\n\n\n").replace(/^ +/gm, "$&$&");
    const judge = makeJudge(file, spread);
    for (const { path, print } of (await fingerprintSymbols(file, text)).symbols)
      expect([path, await judge(print), judgeByText(print, stripLayout(spread))]).toEqual([path, "current", undefined]);
  },
);

test("a wrapped union stays current, and a string of several lines is compared", async () => {
  const text = "function run(mode: A | B) {\n  return `\n    set x\n    end\n  `;\n}\n";
  const [{ print }] = (await fingerprintSymbols("a.ts", text)).symbols;
  expect(await makeJudge("a.ts", text.replace("A | B", "\n  | A\n  | B,\n"))(print)).toBe("current");
  expect(await makeJudge("a.ts", text.replace("set x", "set x;"))(print)).toBe("changed");
});

test("a probe finds its text on a line of any file", () => {
  const text = fc.string({ unit: fc.constantFrom(..."ab_1 (),;'\"\\\n{}.é😀") });
  fc.assert(
    fc.property(text, text, text, (before, body, after) => {
      fc.pre(stripLayout(body) !== "" && !body.endsWith("\\"));
      expect(matchesProbe(stripLayout(`${before}.\n${body}\n.${after}`), makeProbe(stripLayout(body)))).toBe(true);
    }),
    { seed: 5, numRuns: 1000 },
  );
});
