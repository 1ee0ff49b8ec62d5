import type { CAC } from "cac";
import { statusline } from "../statusline.ts";

export default function register(cli: CAC): void {
  cli
    .command("statusline", "Print one line for a host's status bar: what was recalled, rules and to-dos")
    .example("  $ mem statusline")
    .action(statusline);
}
