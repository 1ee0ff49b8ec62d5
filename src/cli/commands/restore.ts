import { restore } from "../../curate/acts.ts";
import { actOnEach, requireUser } from "../acting.ts";
import { command } from "../context.ts";

command("restore <...ids>", "Tell retired, finished or superseded memories again")
  .example("  $ mem restore 42")
  .action((ids: string[]) => {
    requireUser("restore");
    return actOnEach(ids, "Restored", (db, { id }) => restore(db, id));
  });
