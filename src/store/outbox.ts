/** The remotes that this store syncs with, and the queue of what each has not been sent yet. */
import { type Db, IN_LIST, run, selectRows, selectValue, updateRow } from "./database.ts";
import { writeState } from "./state.ts";

interface RemoteProgress {
  /** The last commit taken in from each branch. */
  read?: Record<string, string>;
  /** The projects that were excluded at the last sync. `rules` is a digest of the settings that excluded them. */
  withheld?: number[];
  rules?: string;
  /** For a team: imported or merged history, by name, that the user `agreed` to share, or that is `held` until then. */
  agreed?: string[];
  held?: string[];
  /** The last time that something on the remote could not be read. */
  unread?: { count: number; first: string; time: number };
  syncedAt?: number;
  /** When a drain last tried. */
  triedAt?: number;
  failure?: { message: string; offline: boolean; since: number };
}

export interface Remote {
  id: number;
  url: string;
  /** The one project of a team's remote. Null for the user's own remote, which gets every project. */
  projectId: number | null;
  passages: number;
  progress: RemoteProgress;
}

/** The user's own remote is first, so their memories are known as theirs before a team's remote repeats them. */
export function listRemotes(db: Db): Remote[] {
  const sql = "SELECT id, url, project_id AS projectId, passages, progress FROM remotes ORDER BY project_id";
  return selectRows<Remote>(db, sql).map((row) => ({ ...row, progress: JSON.parse(String(row.progress)) }));
}

export function saveRemote(db: Db, { id, passages, progress }: Remote): void {
  updateRow(db, "remotes", id, { passages, progress });
}

/** Runs `work` as writes from another device, which advance no clock and are not queued. Needs a transaction. */
export function writeAsReceived<Result>(db: Db, work: () => Result): Result {
  writeState(db, "receiving", true);
  const result = work();
  writeState(db, "receiving", undefined);
  return result;
}

/** Queues a received change for the remotes other than the one that it came from. */
export function forwardToRemotes(db: Db, key: string, fromRemote: number | undefined, projectIds: number[]): void {
  const sql = `INSERT INTO outbox (remote_id, key) SELECT id, ? FROM remotes
    WHERE id IS NOT ? AND (project_id IS NULL OR project_id ${IN_LIST})`;
  run(db, sql, key, fromRemote, projectIds);
}

/** Selects one project, only passages, or the history that was imported under one name. */
type Part = { projectId?: number; passages?: boolean; origin?: string };

/** Queues the memories that the remote is allowed to receive: all of them, or the selected ones. */
export function enqueueMemories(db: Db, remote: Remote, { projectId, passages = false, origin }: Part = {}): void {
  const sql = `INSERT INTO outbox (remote_id, key) SELECT ?1, gid FROM memories
    WHERE coalesce(project_id = ?2, 1) AND iif(kind = 'passage', ?3, NOT ?4) AND (?5 IS NULL OR origin = ?5) ORDER BY id`;
  run(db, sql, remote.id, remote.projectId ?? projectId, remote.passages, passages, origin);
}

/** Replaces the queue with the whole store. What was deleted, or has left a team's project, comes first. */
export function enqueueEverything(db: Db, remote: Remote): void {
  const gone = `INSERT INTO outbox (remote_id, key) SELECT ?1, key FROM tombstones WHERE ?2 IS NULL
    UNION SELECT ?1, gid FROM versions v WHERE iif(?2 IS NULL, deleted_from NOT NULL, shared_from = ?2)
      AND NOT EXISTS (SELECT 1 FROM memories WHERE gid = v.gid AND coalesce(project_id = ?2, 1))`;
  run(db, "DELETE FROM outbox WHERE remote_id = ?", remote.id);
  run(db, gone, remote.id, remote.projectId);
  enqueueMemories(db, remote);
}

export function outboxSize(db: Db, remoteId: number): number {
  return selectValue(db, "SELECT count(DISTINCT key) FROM outbox WHERE remote_id = ?", remoteId) ?? 0;
}
