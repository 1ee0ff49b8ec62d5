/**
 * Runs tests on the SQLite library that MEM_TEST_SQLITE names: the code that they import, and an executable built for it.
 *   MEM_TEST_SQLITE=/path/libsqlite3.so bun test --preload ./test/platforms/apple-preload.ts test/store
 */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { compile, MAIN } from "../../build/compile.ts";
import { scratch } from "../support/scratch.ts";

const standIn = join(import.meta.dir, "apple-sqlite.ts");

const plugin = {
  name: "Apple's SQLite",
  setup: (build) =>
    build.onLoad({ filter: /\/(src\/.*|test\/support\/sandbox|apple-sqlite)\.ts$/ }, ({ path }) => ({
      contents: readFileSync(path, "utf8")
        .replace('"bun:sqlite"', JSON.stringify(standIn))
        // A drain is started with few variables, so the path is built in.
        .replace("process.env.MEM_TEST_SQLITE", JSON.stringify(process.env.MEM_TEST_SQLITE)),
      loader: "ts",
    })),
};

process.env.MEM_TEST_EXECUTABLE = join(scratch(), "mem");
await compile(MAIN, { outfile: process.env.MEM_TEST_EXECUTABLE, aot: false, plugins: [plugin] });
Bun.plugin(plugin);
