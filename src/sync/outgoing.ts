/** From a remote's outbox to the files that it is sent. A record holds a memory's present state, not the change. */
import { DONE } from "../core/memory.ts";
import { type Replica, readClocks, readProjectRecord, readReplica } from "../export/export.ts";
import { type AnyRecord, makeHeader } from "../export/records.ts";
import { groupBySize } from "../import/destination.ts";
import { TEAM_PREFIX, withoutPersonalParts } from "../import/teammate.ts";
import { projectById } from "../projects/projects.ts";
import { type Db, selectColumn } from "../store/database.ts";
import type { Remote } from "../store/outbox.ts";
import { findTombstoneTime } from "../store/tombstones.ts";

const FILE_CHARS = 1 << 20;

const isOwn = ({ kind, gid, provenance }: Replica): boolean =>
  kind !== "passage" && provenance !== "teammate" && !gid.startsWith(TEAM_PREFIX);

/** Proposals, and rules for all of the user's projects, are personal. */
export function isForTeam(memory: Replica): boolean {
  return isOwn(memory) && !memory.proposed && memory.scope === "project";
}

/** Sends a drop if the memory became personal or left the project. Imported or merged ones wait for consent. */
function prepareForTeam(memory: Replica, { projectId, progress }: Remote): AnyRecord | undefined {
  if (!isOwn(memory) || memory.proposed) return undefined;
  const content = Math.max(memory.clocks.content, memory.clocks.project);
  if (memory.project !== projectId || !isForTeam(memory)) return { record: "drop", gid: memory.gid, clock: content };
  if (memory.origin !== null && !progress.agreed?.includes(memory.origin)) {
    progress.held = [...new Set(progress.held).add(memory.origin)];
    return undefined;
  }
  // Any other reason may hold the user's words as they typed them.
  const reason = memory.reason === DONE ? DONE : null;
  return { ...withoutPersonalParts(memory), reason, project: 0, clocks: { ...memory.clocks, content, project: 0 } };
}

function describeKey(db: Db, remote: Remote, key: string): AnyRecord | undefined {
  const memory = readReplica(db, key);
  const isTeam = remote.projectId !== null;
  if (memory && isTeam) return prepareForTeam(memory, remote);
  if (memory && remote.progress.withheld?.includes(memory.project)) return undefined;
  if (memory) return memory.kind !== "passage" || remote.passages ? memory : undefined;
  if (isTeam && key.startsWith(TEAM_PREFIX)) return undefined;
  const time = findTombstoneTime(db, key);
  if (time !== undefined) return { record: "tombstone", key, time };
  const clock = readClocks(db, key)?.content;
  return clock === undefined ? undefined : { record: "drop", gid: key, clock };
}

/** A record for each key that waits in the outbox, unless the remote may not have it. */
export function readOutbox(db: Db, remote: Remote): IteratorObject<AnyRecord> {
  const sql = "SELECT key FROM outbox WHERE remote_id = ? GROUP BY key ORDER BY min(id)";
  const keys = selectColumn<string>(db, sql, remote.id).values();
  return keys.map((key) => describeKey(db, remote, key)).filter((record) => record !== undefined);
}

/** Each file stands alone, with its header and the projects that it uses. */
export function* formatFiles(db: Db, records: IteratorObject<AnyRecord>, author: string | null): Generator<string> {
  // A memory's local id means nothing on another device.
  const lines = records.map((record) => ({ record, text: JSON.stringify({ ...record, id: undefined }) }));
  for (const group of groupBySize(lines, FILE_CHARS, ({ text }) => text.length)) {
    const ids = new Set(group.flatMap(({ record }) => (record.record === "memory" ? record.project : [])));
    const projects = [...ids].flatMap((id) => projectById(db, id) ?? []);
    const opening = [makeHeader(author), ...projects.map((project) => readProjectRecord(db, project))];
    yield `${[...opening.map((record) => JSON.stringify(record)), ...group.map(({ text }) => text)].join("\n")}\n`;
  }
}
