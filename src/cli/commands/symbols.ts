import { resolve } from "node:path";
import { searchSymbols } from "../../code/search.ts";
import { locate } from "../../core/place.ts";
import { command } from "../context.ts";
import { printExact } from "../terminal.ts";

command("symbols <...query>", "Find functions, classes and other symbols in the project's source")
  .overridable("--path <path>", "Search only this folder or file")
  .overridable("--file <pattern>", "Only files whose path contains this text or matches this glob")
  .count("--limit <count>", "The most symbols to list (default: 20)")
  .example("mem symbols load cart --file .ts")
  .action(async ({ path, file: filePattern, limit: maxResults }, words: string[]) => {
    const { root } = locate(process.cwd());
    const query = { query: words.join(" "), path: resolve(path ?? root), filePattern, maxResults };
    printExact(await searchSymbols(root, query));
  });
