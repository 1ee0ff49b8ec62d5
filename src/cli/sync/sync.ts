/** What `mem sync` asks and reports. */
import { wakeDrain } from "../../capture/wake.ts";
import { MemError, messageOf } from "../../core/errors.ts";
import { quote } from "../../core/frame.ts";
import { locate } from "../../core/place.ts";
import { plural } from "../../core/text.ts";
import { drainQuick } from "../../drain/drain.ts";
import { attachProjects } from "../../import/attach.ts";
import { listed } from "../../import/tally.ts";
import { clearFault } from "../../log/faults.ts";
import { type ProjectFlags, scopeOf } from "../../projects/typed.ts";
import type { Settings } from "../../settings/all.ts";
import type { Db } from "../../store/database.ts";
import { listRemotes, type Remote } from "../../store/outbox.ts";
import { describeStatus, heldNotice, isAt, removeRemote } from "../../sync/remotes.ts";
import { syncRemote } from "../../sync/sync.ts";
import { transferSettings } from "../context.ts";
import { drainInForeground } from "../draining.ts";
import { confirm, isInteractive, note, print, progress } from "../terminal.ts";

export const STAYS = "stays in the remote's git history until `mem sync purge`.";
const NO_REMOTE = "there is no remote yet. Set one with: mem sync init <git-url>";

export interface SyncFlags extends ProjectFlags {
  team?: boolean;
  dryRun?: boolean;
  yes?: boolean;
}

export async function syncOne(db: Db, settings: Settings, remote: Remote, purge = false): Promise<void> {
  const line = progress();
  const context = { db, settings, purge, interactive: isInteractive(), progress: line.update };
  const isFirst = !remote.progress.syncedAt;
  const { sent, into } = await syncRemote(context, remote).finally(line.done);
  const { tally: received, problems } = into;
  const added = plural(received.get("added") ?? 0, "new memory", "new memories");
  const others = listed(received, ["added", "already stored", "dropped", "tombstones"]);
  print(`${remote.url}: sent ${plural(sent.changes, "change")}, received ${added}${others && ` (${others})`}.`);
  for (const problem of problems) note(quote(problem));
  const held = heldNotice(db, remote);
  if (held) note(held);
  if (remote.progress.withheld?.includes(remote.projectId ?? 0)) note("Its project is excluded, so it is not synced.");
  if (sent.forgets && !purge && !isFirst) note(`What you forgot ${STAYS}`);
  for (const joined of attachProjects(db, settings, { here: locate(process.cwd()) })) print(quote(joined));
  if (received.has("added") || received.has("updated") || received.has("deleted")) wakeDrain();
}

/** So that the last turn travels too. One that cannot be distilled must not hold up the rest. */
export function catchUp(db: Db, settings: Settings): Promise<void> {
  return drainInForeground(db, settings, drainQuick).catch((error) => note(`mem: ${messageOf(error)}`));
}

/** Asks, unless --yes was given. `refusal` says what a no means. */
export async function agree(question: string, flags: { yes?: boolean }, refusal: string): Promise<void> {
  if (flags.yes || (await confirm(question))) return;
  throw new MemError(isInteractive() ? refusal : `${refusal}. Add --yes to go ahead`);
}

export async function syncAll(db: Db, purge: boolean, flags: SyncFlags): Promise<void> {
  const settings = transferSettings("synced");
  const remotes = listRemotes(db);
  if (remotes.length === 0) throw new MemError(NO_REMOTE);
  if (purge)
    await agree("Replace this device's history on each remote with what it holds now?", flags, "nothing was purged");
  await catchUp(db, settings);
  const failures: string[] = [];
  for (const remote of remotes)
    await syncOne(db, settings, remote, purge).catch((error) => failures.push(messageOf(error)));
  if (failures.length > 0)
    throw new MemError(`${failures.join("\n")}\nNothing is lost: changes wait for the next sync.`);
  clearFault("sync");
  if (purge) print("This device's branches hold nothing that was forgotten. Run this on your other devices too.");
}

export function printStatus(db: Db): void {
  const statuses = listRemotes(db).map((remote) => describeStatus(db, remote));
  print(statuses.join("\n") || NO_REMOTE);
}

/** The remote with that URL; without one, the project's team remote if the flags say so, else the user's own. */
export function remove(db: Db, url: string | undefined, flags: SyncFlags): void {
  const projectId = flags.team || flags.project !== undefined ? scopeOf(db, flags).project?.id : null;
  const remotes = listRemotes(db);
  const remote = remotes.find((known) => (url ? isAt(known, url) : known.projectId === projectId));
  if (!remote)
    throw new MemError(`there is no such remote. The remotes are: ${remotes.map((r) => r.url).join(", ") || "none"}`);
  removeRemote(db, remote);
  clearFault("sync");
  print(`${remote.url} is no longer synced. What it holds, and what came from it, stays.`);
}
