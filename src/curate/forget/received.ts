/** Forgetting what another device forgot. A tombstone has no text, so the words to erase come from our own copy. */

import { type Db, IN_LIST, selectColumn, selectRows } from "../../store/database.ts";
import { memoryByGid } from "../../store/memories.ts";
import { forwardToRemotes, writeAsReceived } from "../../store/outbox.ts";
import { addTombstone, findTombstoneTime, keysInProject, sessionKey } from "../../store/tombstones.ts";
import { forget } from "./forget.ts";
import { findPassages, planForget, type Selection } from "./plan.ts";

/** `sessionUntil`: in version 1 of the format, the memory's session was forgotten with it, up to this time. */
type Tombstone = { key: string; time: number; sessionUntil?: number };
type TurnOfSession = { id: number; projectId: number; host: string; ref: string };

/** The local work that session tombstones cover. Memories synced from other devices get tombstones of their own. */
function findForgottenWork(db: Db, news: Tombstone[]): Selection[] {
  const times = new Map(news.map(({ key, time }) => [key, time]));
  const worked = `SELECT DISTINCT s.id, t.project_id AS projectId, host, s.ref FROM turns t
    JOIN sessions s ON s.id = t.session_id WHERE events > 0`;
  const work = selectRows<TurnOfSession>(db, worked).map(({ id, projectId, host, ref }) => {
    const keys = [sessionKey(host, ref), ...keysInProject(db, projectId, sessionKey(host, ref))];
    return { sessionIds: [id], projectId, before: Math.max(...keys.map((key) => times.get(key) ?? -1)) + 1 };
  });
  for (const { key, sessionUntil } of news) {
    const { sessionId, projectId } = (sessionUntil && memoryByGid(db, key)) || {};
    if (sessionId && projectId) work.push({ sessionIds: [sessionId], projectId, before: (sessionUntil ?? 0) + 1 });
  }
  return work.filter(({ before }) => before > 0);
}

/** Returns how many memories were deleted and how many tombstones were new. Call it in a write transaction. */
export function takeTombstones(db: Db, all: Tombstone[], fromRemote?: number): { deleted: number; news: number } {
  const news = all.filter(({ key, time }) => (findTombstoneTime(db, key) ?? -1) < time);
  if (news.length === 0) return { deleted: 0, news: 0 };
  writeAsReceived(db, () => {
    for (const { key, time } of news) addTombstone(db, key, time);
  });
  const keys = news.map(({ key }) => key);
  for (const key of keys) forwardToRemotes(db, key, fromRemote, []);
  const time = Math.max(...news.map((tombstone) => tombstone.time));
  let deleted = 0;
  for (const selection of findForgottenWork(db, news)) {
    const plan = planForget(db, selection);
    forget(db, plan, time);
    deleted += plan.memories.length;
  }
  const events = selectColumn(db, `SELECT id FROM events WHERE key ${IN_LIST}`, keys);
  const named = selectColumn(db, `SELECT id FROM memories WHERE gid ${IN_LIST}`, keys);
  const memories = [...new Set([...named, ...findPassages(db, events)])];
  forget(db, { ...planForget(db, { ids: memories }), events }, time);
  return { deleted: deleted + memories.length, news: news.length };
}
