/** Memories fetched by id may come from any project, and each is judged against its own checkout. */
import type { Freshness, Memory } from "../core/memory.ts";
import type { Place } from "../core/place.ts";
import { findCheckout, projectById } from "../projects/projects.ts";
import type { Db } from "../store/database.ts";
import { findUnmergedBranches, judgeFreshness } from "./freshness.ts";

export interface Judgement {
  memory: Memory;
  freshness: Freshness | null;
  /** The branch that it was made on, when the checkout has not merged that. */
  unmerged: string | null;
}

/** In the order given. */
export function judgeMemories(db: Db, memories: Memory[], here?: Place): Judgement[] {
  const judged = new Map<number, Omit<Judgement, "memory">>();
  for (const [projectId, own] of Map.groupBy(memories, (memory) => memory.projectId)) {
    const project = projectById(db, projectId);
    const place = project && findCheckout(db, project, here);
    if (!place || place.kind === "gone") continue;
    const [freshness, unmerged] = [judgeFreshness(db, place, own), findUnmergedBranches(db, place, own)];
    for (const { id } of own)
      judged.set(id, { freshness: freshness.get(id) ?? null, unmerged: unmerged.get(id) ?? null });
  }
  return memories.map((memory) => ({ memory, freshness: null, unmerged: null, ...judged.get(memory.id) }));
}

/** The fields of `mem search --json`, and the rest of what is known about a memory. */
export function judgedJson({ memory, freshness, unmerged }: Judgement): object {
  const { gid, projectId, sessionId, turnId, weight, subject, time, supersededAt, ...plain } = memory;
  return { ...plain, time: new Date(time).toISOString(), freshness, unmerged, superseded: supersededAt !== null };
}
