/** Memories fetched by id may come from any project, and each is judged against its own checkout. */
import type { Freshness, Memory } from "../core/memory.ts";
import type { Place } from "../core/place.ts";
import { findCheckout, projectById } from "../projects/projects.ts";
import type { Db } from "../store/database.ts";
import { branchNoteOf, freshnessOf } from "./freshness.ts";

export interface Standing {
  memory: Memory;
  freshness: Freshness | null;
  /** The branch that it was made on, when the checkout has not merged that. */
  unmerged: string | null;
}

/** In the order given. */
export function standingsOf(db: Db, memories: Memory[], here?: Place): Standing[] {
  const judged = new Map<number, Omit<Standing, "memory">>();
  for (const [projectId, own] of Map.groupBy(memories, (memory) => memory.projectId)) {
    const project = projectById(db, projectId);
    const place = project && findCheckout(db, project, here);
    if (!place || place.kind === "gone") continue;
    const [freshness, unmerged] = [freshnessOf(db, place, own), branchNoteOf(db, place, own)];
    for (const { id } of own)
      judged.set(id, { freshness: freshness.get(id) ?? null, unmerged: unmerged.get(id) ?? null });
  }
  return memories.map((memory) => ({ memory, freshness: null, unmerged: null, ...judged.get(memory.id) }));
}

/** The fields of `mem search --json`, and the rest of what is known about a memory. */
export function judgedJson({ memory, freshness, unmerged }: Standing): object {
  const { gid, projectId, sessionId, turnId, weight, subject, time, supersededAt, ...plain } = memory;
  return { ...plain, time: new Date(time).toISOString(), freshness, unmerged, superseded: supersededAt !== null };
}
