import type { CAC } from "cac";
import { restore } from "../../curate/acts.ts";
import { actOnEach, requireUser } from "../acting.ts";

export default function register(cli: CAC): void {
  cli
    .command("restore <...ids>", "Tell retired, finished or superseded memories again")
    .example("  $ mem restore 42")
    .action((ids: string[]) => {
      requireUser("restore");
      return actOnEach(ids, "Restored", (db, { id }) => restore(db, id));
    });
}
