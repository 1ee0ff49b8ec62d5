/** The briefing, with the journal's tail observed on the spot, so that it knows what no drain has seen yet. */

import type { Memory } from "../core/memory.ts";
import type { Place } from "../core/place.ts";
import type { Occasion } from "../hosts/host.ts";
import type { Project } from "../projects/projects.ts";
import { type Briefing, briefing } from "../recall/briefing/briefing.ts";
import type { Purpose } from "../recall/briefing/choose.ts";
import type { Audience } from "../recall/inject/audience.ts";
import type { Settings } from "../settings/all.ts";
import { CONTEXT_CEILING_BYTES } from "../settings/briefing.ts";
import type { Db } from "../store/database.ts";
import { journalTail } from "../store/turns.ts";

const TAIL_TURNS = 4;

async function tailOf({ db, project }: Audience): Promise<Memory[]> {
  const turns = journalTail(db, project.id, TAIL_TURNS);
  return turns.length > 0 ? (await import("../observe/preview.ts")).previewTurns(db, project, turns) : [];
}

function purposeOf(occasion: Extract<Occasion, { on: "start" | "subagent" }>, { session }: Audience): Purpose {
  if (occasion.on === "subagent") return "rules";
  if (occasion.source === "compact") return "compact";
  // A resumed conversation still holds its first briefing.
  return occasion.source === "resume" && session?.briefedAt ? "news" : "new";
}

export async function briefFor(
  occasion: Extract<Occasion, { on: "start" | "subagent" }>,
  audience: Audience,
  warning?: string,
): Promise<Briefing> {
  return briefing(audience, purposeOf(occasion, audience), await tailOf(audience), warning);
}

/** Exactly what the next new session in this project would be told. It writes nothing. */
export function nextBriefing(db: Db, settings: Settings, project: Project, place: Place): Promise<Briefing> {
  const audience = {
    db,
    settings,
    project,
    place,
    host: "",
    agent: "",
    shown: new Set<number>(),
    roomBytes: CONTEXT_CEILING_BYTES,
  };
  return briefFor({ on: "start", source: "startup" }, audience);
}
