import type { CAC } from "cac";
import { setPinned } from "../../curate/acts.ts";
import { actOnEach, requireUser } from "../acting.ts";

export default function register(cli: CAC): void {
  cli
    .command("pin <...ids>", "Keep memories at the top of every briefing")
    .example("  $ mem pin 42")
    .action((ids: string[]) => {
      requireUser("pin");
      return actOnEach(ids, "Pinned", (db, { id }) => setPinned(db, id, true));
    });
}
