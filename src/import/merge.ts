/**
 * Merging a memory from elsewhere with the one here. Each part goes to the higher clock, and to the greater value on a
 * tie, so the result is the same in any order. The user's edit beats an observer's rewrite, whichever came later.
 */

import { memoryRecord } from "../export/describe.ts";
import type { RecordOf } from "../export/records.ts";
import {
  type Clocks,
  dropMemory,
  firstClocks,
  putContent,
  putPin,
  putProject,
  putSupersession,
  type Replica,
  replicaOf,
  setClocks,
  versionOf,
} from "../export/replica.ts";
import type { Db } from "../store/database.ts";
import { forward } from "../store/outbox.ts";
import { insertMemory } from "../store/save.ts";
import { ensureSession } from "../store/sessions.ts";

/** Its `project` is a local id. */
type Incoming = RecordOf<"memory">;

const PARTS = ["content", "pin", "supersession", "project"] as const;
const FIELDS: Record<keyof Clocks, (keyof Incoming)[]> = {
  content: [
    ...([
      "time",
      "title",
      "text",
      "facts",
      "concepts",
      "files",
      "type",
      "role",
      "branch",
      "weight",
      "subject",
    ] as const),
    ...(["provenance", "author", "device", "observer", "spentTokens", "editedAt", "session"] as const),
  ],
  pin: ["pinned"],
  supersession: ["supersededAt", "supersededBy"],
  // Projects are each device's own, so only a move changes one.
  project: [],
};

export interface Merged {
  outcome: "added" | "updated" | "already stored" | "dropped";
  id?: number;
}

function stored(db: Db, record: Incoming): Incoming & { sessionId: number | null; projectId: number } {
  const { session, time, project } = record;
  return { ...record, projectId: project, sessionId: session && ensureSession(db, session.host, session.ref, time).id };
}

function add(db: Db, record: Incoming, clocks: Clocks, fromRemote?: number): Merged {
  const dropped = versionOf(db, record.gid);
  const revives = dropped && (record.editedAt !== null || clocks.content > dropped.content);
  // What was changed while it was away is not known here, so the parts that it returns with must beat those changes.
  const behind = dropped ? PARTS.filter((part) => part !== "content" && dropped[part] > clocks[part]) : [];
  for (const part of behind) clocks[part] = (dropped?.[part] ?? 0) + Number(revives);
  if (dropped && !revives) {
    setClocks(db, record.gid, { ...clocks, content: dropped.content });
    return { outcome: "dropped" };
  }
  const memory = stored(db, record);
  const id = insertMemory(db, { ...memory, evidence: [] });
  if (record.editedAt !== null) putContent(db, id, memory);
  if (dropped || record.supersededBy || !Bun.deepEquals(clocks, firstClocks(record))) setClocks(db, record.gid, clocks);
  if (record.supersededAt !== null) putSupersession(db, record.gid, record.supersededAt, record.supersededBy);
  forward(db, record.gid, behind.length > 0 ? undefined : fromRemote, [record.project]);
  return { outcome: "added", id };
}

function beats(part: keyof Clocks, theirs: Incoming, clocks: Clocks, ours: Replica): boolean {
  if (part === "content" && (theirs.editedAt === null) !== (ours.editedAt === null)) return ours.editedAt === null;
  if (clocks[part] !== ours.clocks[part]) return clocks[part] > ours.clocks[part];
  const value = (record: Incoming): string => JSON.stringify(FIELDS[part].map((field) => record[field]));
  return value(theirs) > value(memoryRecord(ours));
}

/** Call it inside `receiving`. */
export function mergeMemory(db: Db, record: Incoming, fromRemote?: number): Merged {
  const clocks = { ...(record.clocks ?? firstClocks(record)) };
  const ours = replicaOf(db, record.gid);
  if (!ours) return add(db, record, clocks, fromRemote);
  const won = PARTS.filter((part) => beats(part, record, clocks, ours));
  if (won.length === 0) return { outcome: "already stored", id: ours.id };
  setClocks(db, ours.gid, { ...ours.clocks, ...Object.fromEntries(won.map((part) => [part, clocks[part]])) });
  if (won.includes("content")) putContent(db, ours.id, stored(db, record));
  if (won.includes("pin")) putPin(db, ours.id, record.pinned);
  if (won.includes("supersession")) putSupersession(db, ours.gid, record.supersededAt, record.supersededBy);
  if (won.includes("project") && record.project !== ours.projectId)
    putProject(db, ours.id, record.project, record.origin);
  forward(db, ours.gid, fromRemote, [ours.projectId, record.project]);
  return { outcome: "updated", id: ours.id };
}

/** An observer withdrew the memory. What the user has pinned or edited stays, and returns to the other devices. */
export function mergeDrop(db: Db, { gid, clock }: RecordOf<"drop">): boolean {
  const ours = replicaOf(db, gid);
  const clocks = ours?.clocks ?? versionOf(db, gid) ?? { content: 0, pin: 0, supersession: 0, project: 0 };
  const kept = ours && (ours.pinned || ours.editedAt !== null);
  if (clock < clocks.content && !ours?.editedAt) return false;
  if (kept) forward(db, gid, undefined, [ours.projectId]);
  else if (ours) dropMemory(db, ours.id);
  setClocks(db, gid, { ...clocks, content: Math.max(clocks.content, clock + (kept ? 1 : 0)) });
  return ours !== undefined && !kept;
}
