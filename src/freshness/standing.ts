/** Memories fetched by id may come from any project, and each is judged against its own checkout. */
import type { Freshness, Memory } from "../core/memory.ts";
import { locate, type Place } from "../core/place.ts";
import { findProject, type Project, projectById } from "../projects/projects.ts";
import type { Db } from "../store/database.ts";
import { branchNoteOf, freshnessOf } from "./freshness.ts";

export interface Standing {
  memory: Memory;
  freshness: Freshness | null;
  /** The branch that it was made on, when the checkout has not merged that. */
  unmerged: string | null;
}

/** `here` when that is a checkout of the project, else where the project was last seen. */
export function checkoutOf(db: Db, project: Project, here?: Place): Place {
  if (here && findProject(db, here)?.id === project.id) return here;
  const last = project.root ? locate(project.root) : undefined;
  if (last && last.kind !== "gone" && findProject(db, last)?.id === project.id) return last;
  const root = project.root ?? "";
  return { kind: "gone", root, main: root, name: project.name, remote: project.remote ?? undefined };
}

/** In the order given. */
export function standingsOf(db: Db, memories: Memory[], here?: Place): Standing[] {
  const judged = new Map<number, Omit<Standing, "memory">>();
  for (const [projectId, own] of Map.groupBy(memories, (memory) => memory.projectId)) {
    const project = projectById(db, projectId);
    const place = project && checkoutOf(db, project, here);
    if (!place || place.kind === "gone") continue;
    const [freshness, unmerged] = [freshnessOf(db, place, own), branchNoteOf(db, place, own)];
    for (const { id } of own)
      judged.set(id, { freshness: freshness.get(id) ?? null, unmerged: unmerged.get(id) ?? null });
  }
  return memories.map((memory) => ({ memory, freshness: null, unmerged: null, ...judged.get(memory.id) }));
}

/** The fields of `mem search --json`, and the rest of what is known about a memory. */
export function standingJson({ memory, freshness, unmerged }: Standing): object {
  const { gid, projectId, sessionId, turnId, weight, subject, time, supersededAt, ...plain } = memory;
  return { ...plain, time: new Date(time).toISOString(), freshness, unmerged, superseded: supersededAt !== null };
}
