import { setPinned } from "../../curate/acts.ts";
import { actAsUser } from "../acting.ts";
import { command } from "../context.ts";

const pin = actAsUser("pin", "Pinned", (db, id) => setPinned(db, id, true));

command("pin <...ids>", "Keep memories at the top of every briefing").example("mem pin 42").withStore("write", pin);
