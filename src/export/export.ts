import { listProjects } from "../projects/projects.ts";
import type { Db } from "../store/database.ts";
import { isNarrow, type MemoryFilter } from "../store/filter.ts";
import { allTombstones, gidsMatching, readSources, sessionsMatching, snapshot, turnsMatching } from "./archive.ts";
import { memoryRecord, projectRecord } from "./describe.ts";
import { type AnyRecord, headerRecord } from "./records.ts";
import { type Replica, readReplica } from "./replica.ts";

export interface Selection {
  filter: MemoryFilter;
  /** Projects to leave out. */
  withheld: number[];
  wanted?(memory: Replica): boolean;
}

export function* selectedMemories(
  db: Db,
  { filter, withheld, wanted }: Selection,
  order: "id" | "time",
): Generator<Replica> {
  for (const gid of gidsMatching(db, filter, order)) {
    const memory = readReplica(db, gid);
    if (memory && !withheld.includes(memory.projectId) && (wanted?.(memory) ?? true)) yield memory;
  }
}

function* records(db: Db, selection: Selection): Generator<AnyRecord> {
  const { filter, withheld } = selection;
  const projects = listProjects(db).filter(({ id }) => !withheld.includes(id) && id === (filter.projectId ?? id));
  const ids = new Set(projects.map(({ id }) => id));
  yield headerRecord();
  for (const project of projects.sort((a, b) => a.id - b.id)) yield projectRecord(db, project);
  if (!isNarrow(filter)) for (const tombstone of allTombstones(db)) yield { record: "tombstone", ...tombstone };
  for (const session of sessionsMatching(db, filter))
    if (session.project === null || ids.has(session.project)) yield { record: "session", ...session };
  for (const turn of turnsMatching(db, filter)) if (ids.has(turn.project)) yield { record: "turn", ...turn };
  for (const memory of selectedMemories(db, selection, "id"))
    yield { ...memoryRecord(memory), id: memory.id, ...readSources(db, memory) };
  yield { record: "end" };
}

export function* jsonLines(db: Db, selection: Selection): Generator<string> {
  using _moment = snapshot(db);
  for (const record of records(db, selection)) yield JSON.stringify(record);
}
