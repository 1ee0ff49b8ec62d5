import { setPinned } from "../../curate/acts.ts";
import { actOnEach, requireUser } from "../acting.ts";
import { command } from "../context.ts";

command("pin <...ids>", "Keep memories at the top of every briefing")
  .example("  $ mem pin 42")
  .action((ids: string[]) => {
    requireUser("pin");
    return actOnEach(ids, "Pinned", (db, { id }) => setPinned(db, id, true));
  });
