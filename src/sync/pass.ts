/** The drain's sync pass: automatic sync, joining imported history to local projects, and folder context files. */
import { MemError } from "../core/errors.ts";
import { tryLock } from "../core/lock.ts";
import { MINUTE_MS } from "../core/time.ts";
import { refreshFolders } from "../export/folder-context.ts";
import { log } from "../log/log.ts";
import { attachProjects } from "../projects/attach.ts";
import { loadConfig } from "../settings/load.ts";
import { hasRow } from "../store/database.ts";
import { listRemotes, outboxSize, type Remote, saveRemote } from "../store/outbox.ts";
import type { DrainContext, Pass } from "../store/pass.ts";

async function syncWhenDue({ db, settings, progress, defer }: DrainContext): Promise<void> {
  const intervalMs = settings.syncIntervalMinutes * MINUTE_MS;
  if (intervalMs === 0 || listRemotes(db).length === 0) return;
  const { SYNC_LOCK, syncRemote } = await import("./sync.ts");
  using lock = tryLock(SYNC_LOCK);
  if (!lock) return;
  const isDue = ({ id, progress: { triedAt = 0 } }: Remote): boolean => {
    const waited = Math.abs(Date.now() - triedAt);
    // An ended session syncs early: no hook may run here for days, while the user continues on another machine.
    const ended = hasRow(db, "SELECT 1 FROM sessions WHERE ended_at > ?", triedAt);
    return waited >= intervalMs || (waited >= MINUTE_MS && ended && outboxSize(db, id) > 0);
  };
  const context = { db, settings, progress, interactive: false };
  for (const remote of listRemotes(db)) {
    if (isDue(remote)) {
      remote.progress.triedAt = Date.now();
      saveRemote(db, remote);
      // The failure is saved on the remote and reported from there, even by a later drain that does not retry.
      await syncRemote(context, remote).catch(() => {});
    }
    if (remote.progress.failure?.offline) defer(`Sync is put off: ${remote.progress.failure.message}`);
    else if (!remote.progress.failure && outboxSize(db, remote.id) > 0)
      defer(`Changes for ${remote.url} wait for the next automatic sync. \`mem sync\` sends them now.`);
  }
}

export const share: Pass = async (context) => {
  const { db, settings } = context;
  // A setting that cannot be read may be the one that keeps a project private.
  if (loadConfig().unsure || settings.disabled) return;
  await syncWhenDue(context);
  for (const joined of attachProjects(db, settings)) log("info", "projects", joined);
  await refreshFolders(db, settings);
  const refusals = listRemotes(db).filter(({ progress }) => progress.failure?.offline === false);
  if (refusals.length > 0) throw new MemError(refusals.map(({ progress }) => progress.failure?.message).join("\n"));
};
