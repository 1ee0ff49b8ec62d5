import { resolve } from "node:path";
import { outline } from "../../code/outline.ts";
import { locate } from "../../core/place.ts";
import { command } from "../context.ts";
import { printExact } from "../terminal.ts";

command("outline <file>", "List a source file's symbols, with signatures and line ranges")
  .option("--lines <range>", "Only the symbols in these lines, such as 120-400 or 120-")
  .example("mem outline src/cart.ts")
  .action(({ lines }, file: string) => outline(locate(process.cwd()).root, resolve(file), { lines }).then(printExact));
