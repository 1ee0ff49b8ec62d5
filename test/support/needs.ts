import { test } from "bun:test";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../../build/compile.ts";

/** Outside data sets and captured payloads, which live beside the checkout. */
export const shared = (...parts) => join(ROOT, "../shared", ...parts);

/** `test`, or a skipped test whose name says what is missing. `.ci/run` fails on any skip. */
export function testWith(present, missing) {
  return present ? test : (name, body) => test.skip(`${name} (skipped: needs ${missing})`, body);
}

export const testWithShared = testWith(existsSync(shared("data")), "../shared");
