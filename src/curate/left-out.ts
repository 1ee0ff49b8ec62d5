import { nextBriefing } from "../capture/brief.ts";
import type { Memory } from "../core/memory.ts";
import type { Place } from "../core/place.ts";
import { plural } from "../core/text.ts";
import { projectById } from "../projects/projects.ts";
import { loadConfig } from "../settings/load.ts";
import type { Db } from "../store/database.ts";

/** A warning for whoever saved or pinned this memory, when its project's briefing cannot hold all the user's own items. */
export async function warnOfLeftOut(db: Db, memory: Memory, place: Place): Promise<string | undefined> {
  const { leftOut } = await nextBriefing(db, loadConfig().settings, projectById(db, memory.projectId), place);
  if (leftOut === 0) return undefined;
  const count = plural(leftOut, "pin, rule or note does", "pins, rules or notes do");
  return `${count} not fit in the briefing. Retire some (\`mem briefing --all\` lists them), or raise contextBudget.`;
}
