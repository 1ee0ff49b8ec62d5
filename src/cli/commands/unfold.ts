import { resolve } from "node:path";
import { unfold } from "../../code/unfold.ts";
import { locate } from "../../core/place.ts";
import { command } from "../context.ts";
import { printExact } from "../terminal.ts";

command("unfold <file> <symbol>", "Print the source of one symbol")
  .example("mem unfold src/cart.ts Cart.add")
  .action((_, file: string, name: string) => unfold(locate(process.cwd()).root, resolve(file), name).then(printExact));
