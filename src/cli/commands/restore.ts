import { restore } from "../../curate/acts.ts";
import { actAsUser } from "../acting.ts";
import { command } from "../context.ts";

command("restore <...ids>", "Tell retired, finished or superseded memories again")
  .example("mem restore 42")
  .withStore("write", actAsUser("restore", "Restored", restore));
