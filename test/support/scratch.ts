import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

let parent: string | undefined;

/** A new empty folder, removed when the run ends. */
export function scratch() {
  parent ??= realpathSync(mkdtempSync(join(tmpdir(), "mem-test-")));
  return mkdtempSync(join(parent, "s"));
}

export function removeScratch() {
  if (parent) rmSync(parent, { recursive: true, force: true, maxRetries: 5 });
}
