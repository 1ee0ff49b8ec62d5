import type { CAC } from "cac";
import { pinAll } from "../pinning.ts";

export default function register(cli: CAC): void {
  cli
    .command("unpin <...ids>", "Let pinned memories age like any other")
    .example("  $ mem unpin 42")
    .action((ids: string[]) => pinAll(ids, false));
}
