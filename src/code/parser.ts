/** tree-sitter itself. The runtime and each grammar are unpacked from the executable when first needed. */
import { Language, type Node, Parser } from "web-tree-sitter";
import { packed, packedGrammars } from "../../build/grammars.ts" with { type: "macro" };
import { errorMessage, MemError } from "../core/errors.ts";

const unpack = (text: string): Uint8Array => Bun.zstdDecompressSync(Uint8Array.fromBase64(text));

let runtime: Promise<void> | undefined;
const parsers = new Map<string, Promise<Parser>>();

function instantiateWasm(imports: WebAssembly.Imports, done: (instance: object, module: object) => void): void {
  const module = new WebAssembly.Module(unpack(packed("web-tree-sitter/tree-sitter.wasm")) as BufferSource);
  const instance = new WebAssembly.Instance(module, imports);
  const calloc = instance.exports.calloc as (count: number, bytes: number) => number;
  // Lua's scanner reads memory that it never initialised, and would misread strings in every file after the first.
  // Grammars link against this object, so they get a `malloc` that clears.
  Object.assign(imports.env ?? {}, { malloc: (bytes: number) => calloc(1, bytes) });
  done(instance, module);
}

async function load(grammar: string): Promise<Parser> {
  runtime ??= Parser.init({ instantiateWasm, printErr() {} });
  await runtime;
  const grammars = await packedGrammars();
  return new Parser().setLanguage(await Language.load(unpack(grammars[grammar] ?? "")));
}

/** Parses `text` and hands the tree to `use`, after which it is freed. */
export async function withTree<T>(grammar: string, text: string, limitMs: number, use: (root: Node) => T): Promise<T> {
  const parser = await parsers.getOrInsertComputed(grammar, load);
  const deadline = performance.now() + limitMs;
  try {
    const tree = parser.parse(text, null, { progressCallback: () => performance.now() > deadline });
    if (!tree) throw new Error(`it took over ${limitMs / 1000} s`);
    using _free = { [Symbol.dispose]: () => tree.delete() };
    return use(tree.rootNode);
  } catch (cause) {
    parser.reset();
    throw new MemError(`the parser gave up on this file (${errorMessage(cause)}); read it directly`, { cause });
  }
}
