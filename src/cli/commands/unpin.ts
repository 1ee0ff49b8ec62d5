import { setPinned } from "../../curate/acts.ts";
import { actAsUser } from "../acting.ts";
import { command } from "../context.ts";

const unpin = actAsUser("unpin", "Unpinned", (db, id) => setPinned(db, id, false));

command("unpin <...ids>", "Let pinned memories age like any other").example("mem unpin 42").withStore("write", unpin);
