import type { CAC } from "cac";
import { pinAll } from "../pinning.ts";

export default function register(cli: CAC): void {
  cli
    .command("pin <...ids>", "Keep memories at the top of every briefing")
    .example("  $ mem pin 42")
    .action((ids: string[]) => pinAll(ids, true));
}
