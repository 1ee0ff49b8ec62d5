import { resolve } from "node:path";
import type { CAC } from "cac";
import { searchSymbols } from "../../code/search.ts";
import { locate } from "../../core/place.ts";
import { printExact } from "../terminal.ts";

interface Flags {
  path?: string | number;
  file?: string | number;
  limit?: number;
}

export default function register(cli: CAC): void {
  cli
    .command("symbols <...query>", "Find functions, classes and other symbols in the project's source")
    .option("--path <path>", "Search only this folder or file")
    .option("--file <pattern>", "Only files whose path contains this text or matches this glob")
    .option("--limit <count>", "The most symbols to list (default: 20)")
    .example("  $ mem symbols load cart --file .ts")
    .action(async (query: string[], { path, file, limit }: Flags) => {
      const options = {
        query: query.join(" "),
        path: path === undefined ? undefined : resolve(String(path)),
        filePattern: file?.toString(),
        maxResults: limit,
      };
      printExact(await searchSymbols(locate(process.cwd()).root, options));
    });
}
