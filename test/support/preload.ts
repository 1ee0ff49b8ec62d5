import { afterAll } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { removeScratch, scratch } from "./scratch.ts";

await import("../../build/build.ts");

// Code that a test calls in this process must not see the developer's own data either.
for (const name of Object.keys(process.env)) {
  if (/^(MEM_(?!TEST_)|CLAUDE|CODEX_|PI_|XDG_)/.test(name)) delete process.env[name];
}
process.env.HOME = scratch();
process.env.MEM_DATA_DIR = join(process.env.HOME, ".mem");

// Bun resets the timeout for each file, and bunfig.toml has no setting for it.
Bun.plugin({
  name: "a minute for each test",
  setup: (build) =>
    build.onLoad({ filter: /\.test\.ts$/ }, ({ path }) => ({
      contents: `import { setDefaultTimeout as allow } from "bun:test"; allow(60_000); ${readFileSync(path, "utf8")}`,
      loader: "ts",
    })),
});
// Some clients leave tens of thousands of files.
afterAll(removeScratch, 300_000);
