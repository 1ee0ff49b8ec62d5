/** Turns an observer's observations and summaries into memories that can be stored. */
import type { Observation, Summary } from "../core/memory.ts";
import { summaryContent } from "../core/summary.ts";
import { hashParts } from "../core/text.ts";
import type { NewMemory } from "../store/save.ts";
import type { Session } from "../store/sessions.ts";
import type { StoredEvent, TurnRow } from "../store/turns.ts";

type TurnFields = Pick<NewMemory, "projectId" | "origin" | "sessionId" | "turnId" | "branch">;

export function describeTurn({ projectId, origin, sessionId, id, branch }: TurnRow): TurnFields {
  return { projectId, origin, sessionId, turnId: id, branch };
}

/** Each gets a global id from its turn and its role, so distilling the turn again gives the same ids. */
export function observationMemories(
  turn: TurnRow,
  events: StoredEvent[],
  observations: Observation[],
  observer: string,
): NewMemory[] {
  const byId = new Map(events.map((event) => [event.id, event]));
  const counts = new Map<string, number>();
  return observations.map(({ narrative, ...observation }) => {
    const first = byId.get(observation.evidence[0] ?? 0);
    // An outcome's id must not depend on its evidence, which changes as the turn goes on. A turn has only one.
    const slot = `${observation.role} ${observation.subject ?? (observation.role === "outcome" ? "" : first?.key)}`;
    const count = counts.get(slot) ?? 0;
    counts.set(slot, count + 1);
    return {
      ...observation,
      ...describeTurn(turn),
      gid: hashParts(turn.gid, observer, slot, String(count)),
      kind: "observation",
      text: narrative,
      time: first?.time ?? turn.lastAt,
      observer,
    };
  });
}

/** A session has one summary per project, told apart by the global id `firstTurn`. `turn` is its latest turn there. */
export function summaryMemory(
  session: Session,
  firstTurn: string,
  turn: TurnRow,
  summary: Summary,
  observer: string,
): NewMemory {
  return {
    ...describeTurn(turn),
    ...summaryContent(summary),
    gid: hashParts(session.host, session.ref, "summary", firstTurn),
    kind: "summary",
    turnId: null,
    time: turn.lastAt,
    provenance: "agent",
    observer,
  };
}
