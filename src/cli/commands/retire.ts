import { retire } from "../../curate/acts.ts";
import { cleanTypedText } from "../../curate/edit.ts";
import { closeAsAgent } from "../../curate/remember.ts";
import { openDatabase } from "../../store/database.ts";
import { requireMemory } from "../../store/memories.ts";
import { actOnEach } from "../acting.ts";
import { command } from "../context.ts";
import { speaker } from "../speaker.ts";
import { print } from "../terminal.ts";

command("retire <...ids>", "Stop telling memories, rules, proposals or to-dos. Nothing is deleted")
  .option("--reason <text>", "Why it no longer holds")
  .example("  $ mem retire 42")
  .action((ids: string[], flags: { reason?: string | number }) => {
    const reason = cleanTypedText(String(flags.reason ?? "")) || undefined;
    if (speaker() === "user") return actOnEach(ids, "Retired", (db, { id }) => retire(db, id, reason));
    using db = openDatabase();
    for (const memory of ids.map((id) => requireMemory(db, id)))
      print(closeAsAgent(db, memory, { reason: reason ?? "retired by an agent" }));
  });
