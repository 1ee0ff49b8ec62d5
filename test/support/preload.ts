import { afterAll, setDefaultTimeout } from "bun:test";
import { join } from "node:path";
import { removeScratch, scratch } from "./scratch.ts";

await import("../../build/build.ts");

// Code that a test calls in this process must not see the developer's own data either.
for (const name of Object.keys(process.env)) {
  if (/^(MEM_(?!TEST_)|CLAUDE|CODEX_|PI_|XDG_)/.test(name)) delete process.env[name];
}
process.env.HOME = scratch();
process.env.MEM_DATA_DIR = join(process.env.HOME, ".mem");

setDefaultTimeout(60_000);
afterAll(removeScratch);
