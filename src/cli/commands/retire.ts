import { retire } from "../../curate/acts.ts";
import { cleanTypedText } from "../../curate/edit.ts";
import { closeAsAgent } from "../../curate/remember.ts";
import { requireMemory } from "../../store/memories.ts";
import { actAsUser } from "../acting.ts";
import { command, whoRuns } from "../context.ts";
import { print } from "../terminal.ts";

command("retire <...ids>", "Stop telling memories, rules, proposals or to-dos. Nothing is deleted")
  .option("--reason <text>", "Why it no longer holds")
  .example("mem retire 42")
  .withStore("write", (context, ids: string[]) => {
    const reason = cleanTypedText(context.flags.reason ?? "") || undefined;
    if (whoRuns() === "user") return actAsUser("retire", "Retired", (db, id) => retire(db, id, reason))(context, ids);
    for (const memory of ids.map((id) => requireMemory(context.db, id)))
      print(closeAsAgent(context.db, memory, { reason: reason ?? "retired by an agent" }));
  });
