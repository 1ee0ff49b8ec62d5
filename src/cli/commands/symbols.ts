import { resolve } from "node:path";
import { searchSymbols } from "../../code/search.ts";
import { locate } from "../../core/place.ts";
import { lastTyped, type Typed } from "../../core/typed.ts";
import { command } from "../context.ts";
import { printExact } from "../terminal.ts";

command("symbols <...query>", "Find functions, classes and other symbols in the project's source")
  .option("--path <path>", "Search only this folder or file")
  .option("--file <pattern>", "Only files whose path contains this text or matches this glob")
  .option("--limit <count>", "The most symbols to list (default: 20)")
  .example("  $ mem symbols load cart --file .ts")
  .action(async (words: string[], flags: { path?: Typed; file?: Typed; limit?: number }) => {
    const { root } = locate(process.cwd());
    const files = { path: resolve(lastTyped(flags.path) ?? root), filePattern: lastTyped(flags.file) };
    printExact(await searchSymbols(root, { ...files, query: words.join(" "), maxResults: flags.limit }));
  });
