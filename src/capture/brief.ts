/** Makes the briefing. It first observes the latest undistilled turns, to include what no drain has seen yet. */
import type { Occasion } from "../hosts/host.ts";
import { log } from "../log/log.ts";
import { whyExcluded } from "../privacy/exclusion.ts";
import { type Briefing, composeBriefing } from "../recall/briefing/briefing.ts";
import type { Audience, Purpose } from "../recall/inject/audience.ts";
import { CONTEXT_CEILING_BYTES } from "../settings/all.ts";
import { hasRow, isStoreFailure, write } from "../store/database.ts";
import { listUndistilledTurns, type TurnRow } from "../store/turns.ts";

const TAIL_TURNS = 5;

type Preview = Pick<Audience, "db" | "settings" | "place"> & Partial<Pick<Audience, "project">>;
type Start = Extract<Occasion, { on: "start" | "subagent" }>;

/** Saves the facts of the latest turns. If the store is locked or read-only, the briefing goes without them. */
async function observeTail({ db, project }: Audience): Promise<void> {
  // A turn whose only new events are a session's start or end has no facts, and is no reason to load the observer.
  const sql = "SELECT 1 FROM events WHERE turn_id = ? AND id > ? AND kind NOT IN ('start', 'end')";
  const hasContent = ({ id, distilledTo }: TurnRow): boolean => hasRow(db, sql, id, distilledTo);
  const turns = listUndistilledTurns(db, project.id, TAIL_TURNS).filter(hasContent);
  if (turns.length === 0) return;
  const { saveFactsEarly } = await import("../observe/facts.ts");
  try {
    write(db, () => saveFactsEarly(db, turns));
  } catch (error) {
    log(isStoreFailure(error) ? "debug" : "warn", "briefing", error);
  }
}

function choosePurpose(occasion: Start, { session }: Audience): Purpose {
  if (occasion.on === "subagent") return "rules";
  if (occasion.source === "compact" || occasion.source === "clear") return occasion.source;
  // A resumed conversation still holds its first briefing.
  return occasion.source === "resume" && session?.briefedAt ? "news" : "new";
}

export async function briefFor(occasion: Start, audience: Audience, warning?: string): Promise<Briefing> {
  await observeTail(audience);
  return composeBriefing(audience, choosePurpose(occasion, audience), warning);
}

/** A preview of the next new session's briefing, which is empty where `mem` is off. Nothing is recorded as shown. */
export async function nextBriefing({ db, settings, project, place }: Preview): Promise<Briefing> {
  if (!project || whyExcluded(place, settings)) return { text: "", ids: [], items: [], dropped: [], leftOut: 0 };
  const reader = { host: "", agent: "", shown: new Set<number>(), roomBytes: CONTEXT_CEILING_BYTES };
  return briefFor({ on: "start", source: "startup" }, { db, settings, project, place, ...reader });
}
