/**
 * Tombstones between devices. Events stay where the work was done, so a device that forgets a copy cannot name them. It
 * says how far the forgetting reaches instead, or the other device would make the same memories again from what is left.
 */

import { forget, forgetKeys, planForget } from "../curate/forget.ts";
import { deletionOf, emptiedUntil, markSourced, sessionsOfEvents, startRemaking } from "../curate/unsourced.ts";
import type { RecordOf } from "../export/records.ts";
import { receiving } from "../export/replica.ts";
import type { Db } from "../store/database.ts";
import { extentOf } from "../store/keywords.ts";
import { memoryByGid } from "../store/memories.ts";
import { forward } from "../store/outbox.ts";
import { buriedAt, bury } from "../store/tombstones.ts";

type Tombstone = RecordOf<"tombstone">;

/** The last memory of a session stands for the session, as far as this device knew of it. */
export function reachOf(db: Db, gid: string): Pick<Tombstone, "unsourced" | "sessionUntil"> {
  const deletion = deletionOf(db, gid);
  return deletion?.unsourced ? { unsourced: true, sessionUntil: emptiedUntil(db, deletion) } : {};
}

function forgetSources(db: Db, ids: number[]): void {
  const plan = planForget(db, { ids });
  for (const sessionId of sessionsOfEvents(db, plan.events)) startRemaking(db, sessionId, false);
  forget(db, plan);
}

/** The memory is deleted by now, by its own tombstone or with another of its session. */
function followIntoSession(db: Db, { key, sessionUntil }: Tombstone): void {
  const { sessionId, projectId, isSummary } = deletionOf(db, key) ?? {};
  if (!sessionId) return;
  if (isSummary) startRemaking(db, sessionId, true);
  if (sessionUntil === undefined) return;
  const plan = planForget(db, { sessionIds: [sessionId], projectId, before: sessionUntil + 1 });
  if (plan.memories.length + plan.events.length > 0) forget(db, plan, sessionUntil);
}

/** Returns how many memories went, and how many of the tombstones are news. Call it in a write transaction. */
export function takeTombstones(db: Db, records: Tombstone[], fromRemote?: number): { deleted: number; news: number } {
  if (records.length === 0) return { deleted: 0, news: 0 };
  const before = extentOf(db, undefined).memories;
  const news = records.filter(({ key, time }) => (buriedAt(db, key) ?? -1) < time);
  const held = news.flatMap(({ key, unsourced }) => {
    const memory = memoryByGid(db, key);
    return memory ? { id: memory.id, withSources: unsourced && memory.kind !== "summary" } : [];
  });
  receiving(db, () => {
    for (const { key, time } of news) bury(db, key, time);
  });
  for (const { key } of news) forward(db, key, fromRemote, []);
  const copied = held.filter(({ withSources }) => withSources).map(({ id }) => id);
  if (copied.length > 0) forgetSources(db, copied);
  forgetKeys(db, news);
  for (const record of records) if (record.unsourced) followIntoSession(db, record);
  markSourced(
    db,
    news.filter(({ unsourced }) => !unsourced).map(({ key }) => key),
  );
  return { deleted: before - extentOf(db, undefined).memories, news: news.length };
}
