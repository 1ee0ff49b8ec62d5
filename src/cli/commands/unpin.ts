import { setPinned } from "../../curate/acts.ts";
import { actOnEach, requireUser } from "../acting.ts";
import { command } from "../context.ts";

command("unpin <...ids>", "Let pinned memories age like any other")
  .example("  $ mem unpin 42")
  .action((ids: string[]) => {
    requireUser("unpin");
    return actOnEach(ids, "Unpinned", (db, { id }) => setPinned(db, id, false));
  });
