import { join } from "node:path";

export const ROOT = join(import.meta.dir, "..");

/** Compiles one entry point to an executable. The product and the benchmark's floor share these options. */
export async function compile(entry: string, target: Bun.CompileBuildOptions): Promise<void> {
  await Bun.build({
    entrypoints: [entry],
    format: "esm",
    splitting: true,
    bytecode: true,
    minify: { syntax: true, whitespace: true },
    // Hooks run inside strangers' repositories, whose bunfig.toml could otherwise run code in our process.
    compile: { ...target, autoloadBunfig: false, autoloadDotenv: false },
  });
}
