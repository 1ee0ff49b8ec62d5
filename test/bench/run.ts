/** `bun run bench [name…]` runs every file here that has a default export, or the named ones, and prints Markdown. */
import { readdirSync } from "node:fs";
import { cpus } from "node:os";
import { removeScratch } from "../support/scratch.ts";

await import("../../build/build.ts");

const wanted = process.argv.slice(2);
const names = readdirSync(import.meta.dir)
  .filter((file) => file.endsWith(".ts") && file !== "run.ts" && !file.includes(".test."))
  .map((file) => file.slice(0, -3))
  .sort();
const unknown = wanted.filter((name) => !names.includes(name));
if (unknown.length > 0) throw new Error(`no benchmark ${unknown.join(", ")}; the files are ${names.join(", ")}`);

console.log(`Bun ${Bun.version}, ${process.platform} ${process.arch}, ${cpus().length} cores of ${cpus()[0]?.model}`);
try {
  for (const name of wanted.length > 0 ? wanted : names) {
    const bench = (await import(`./${name}.ts`)).default;
    if (bench) console.log(`\n## ${name}\n\n${await bench()}`);
  }
} finally {
  removeScratch();
}
