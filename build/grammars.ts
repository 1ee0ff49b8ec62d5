import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

const ZSTD_LEVEL = 12;

/** A macro: a WebAssembly file of a package, compressed, as the base64 string that takes the call's place. */
export function packed(specifier: string): string {
  return Bun.zstdCompressSync(readFileSync(fileURLToPath(import.meta.resolve(specifier))), {
    level: ZSTD_LEVEL,
  }).toBase64();
}

/** A macro: the grammar of every language in the table. */
export async function packedGrammars(): Promise<Record<string, string>> {
  const { LANGUAGES } = await import("../src/code/languages.ts");
  const names = LANGUAGES.flatMap(({ grammar }) => grammar ?? []);
  return Object.fromEntries(names.map((name) => [name, packed(name)]));
}
