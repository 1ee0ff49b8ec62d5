/** From a remote's outbox to the files that it is sent. A record says how things stand now, whatever led to that. */

import { DONE } from "../core/facts.ts";
import { projectRecord } from "../export/describe.ts";
import { type AnyRecord, headerRecord } from "../export/records.ts";
import { type Replica, readClocks, readReplica } from "../export/replica.ts";
import { TEAM_PREFIX, WITHOUT_PERSONAL_PARTS } from "../import/teammate.ts";
import { projectById } from "../projects/projects.ts";
import type { Db } from "../store/database.ts";
import type { Remote } from "../store/outbox.ts";
import { selectRows } from "../store/sql.ts";
import { findTombstoneTime } from "../store/tombstones.ts";

const KEYS_PER_PAGE = 500;
const FILE_CHARS = 1 << 20;

export interface Sent {
  changes: number;
  /** Whether some of them are tombstones. */
  forgets: boolean;
  /** The last row of the outbox that was read. */
  upTo: number;
}

const isOwn = ({ kind, gid, provenance }: Replica): boolean =>
  kind !== "passage" && provenance !== "teammate" && !gid.startsWith(TEAM_PREFIX);

/** Proposals, and rules for all of the user's projects, are personal. */
export function isForTeam(memory: Replica): boolean {
  return isOwn(memory) && !memory.proposed && memory.scope === "project";
}

/** What has become personal, or has left the project, is taken back. Imported or merged history waits to be seen. */
function forTeam(memory: Replica, { projectId, progress }: Remote): AnyRecord | undefined {
  if (!isOwn(memory) || memory.proposed) return undefined;
  const content = Math.max(memory.clocks.content, memory.clocks.project);
  if (memory.project !== projectId || !isForTeam(memory)) return { record: "drop", gid: memory.gid, clock: content };
  if (memory.origin !== null && !progress.agreed?.includes(memory.origin)) {
    progress.held = [...new Set(progress.held).add(memory.origin)];
    return undefined;
  }
  return {
    ...memory,
    ...WITHOUT_PERSONAL_PARTS,
    // These may hold the user's words as they typed them.
    fields: memory.role === "rule" ? {} : memory.fields,
    reason: memory.reason === DONE ? DONE : null,
    project: 0,
    clocks: { ...memory.clocks, content, project: 0 },
  };
}

function describeKey(db: Db, remote: Remote, key: string): AnyRecord | undefined {
  const memory = readReplica(db, key);
  const isTeam = remote.projectId !== null;
  if (memory) {
    if (isTeam) return forTeam(memory, remote);
    if (remote.progress.withheld?.includes(memory.project)) return undefined;
    return memory.kind !== "passage" || remote.passages ? memory : undefined;
  }
  if (isTeam && key.startsWith(TEAM_PREFIX)) return undefined;
  const time = findTombstoneTime(db, key);
  if (time !== undefined) return { record: "tombstone", key, time };
  const clock = readClocks(db, key)?.content;
  return clock === undefined ? undefined : { record: "drop", gid: key, clock };
}

function* readOutbox(db: Db, remote: Remote, sent: Sent): Generator<AnyRecord> {
  const sql = `SELECT id, key FROM outbox WHERE remote_id = ? AND id > ? ORDER BY id LIMIT ${KEYS_PER_PAGE}`;
  for (;;) {
    const page = selectRows<{ id: number; key: string }>(db, sql, remote.id, sent.upTo);
    if (page.length === 0) return;
    sent.upTo = page.at(-1)?.id ?? 0;
    yield* [...new Set(page.map(({ key }) => key))].flatMap((key) => describeKey(db, remote, key) ?? []);
  }
}

/** Each file stands alone, with its header and the projects that it uses. `sent` counts along. */
export function* writeFiles(db: Db, remote: Remote, author: string | null, sent: Sent): Generator<string> {
  const declared = new Set<number>();
  let text = "";
  for (const record of readOutbox(db, remote, sent)) {
    const project = record.record === "memory" && !declared.has(record.project) && projectById(db, record.project);
    // A short id means nothing on another device.
    const lines = [!text && headerRecord(author), project && projectRecord(db, project), { ...record, id: undefined }];
    if (project) declared.add(project.id);
    for (const line of lines) if (line) text += `${JSON.stringify(line)}\n`;
    sent.changes += 1;
    sent.forgets ||= record.record === "tombstone";
    if (text.length < FILE_CHARS) continue;
    yield text;
    text = "";
    declared.clear();
  }
  if (text) yield text;
}
