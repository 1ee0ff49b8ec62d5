import { join } from "node:path";
import { expandMacros } from "./macros.ts";

export const ROOT = join(import.meta.dir, "..");
export const MAIN = join(ROOT, "src/main.ts");

export interface Options extends Bun.CompileBuildOptions {
  /** Machine code starts sooner than bytecode, but takes seconds to build, and only for the platform that builds it. */
  aot?: boolean;
  plugins?: Bun.BunPlugin[];
}

/** Compiles one entry point to an executable. The product and the benchmark's floor share these options. */
export async function compile(
  entry: string,
  { aot = true, plugins = [], ...target }: Options,
): Promise<Bun.BuildOutput> {
  return Bun.build({
    entrypoints: [entry],
    format: "esm",
    splitting: true,
    bytecode: !aot,
    // Windows has the largest runtime, and with bytecode for every function it would pass the size limit.
    bytecodeDepth: String(target.target).includes("windows") ? 0 : undefined,
    // Each chunk that a hook loads costs it time, so the smallest are merged.
    minChunkSize: 65_536,
    metafile: true,
    minify: { syntax: true, whitespace: true },
    plugins: aot && entry === MAIN ? [...plugins, await expandMacros(join(ROOT, "src"))] : plugins,
    compile: {
      ...target,
      // Bun's types lack these. `trim` drops the parts of the runtime that the program never calls.
      ...{ aot, functionSource: !aot, trim: { locales: ["en"] } },
      // Hooks run inside strangers' repositories, whose bunfig.toml could otherwise run code in our process.
      autoloadBunfig: false,
      autoloadDotenv: false,
    },
  });
}
