import { wakeDrain } from "../../capture/wake.ts";
import { errorMessage, MemError, UsageError } from "../../core/errors.ts";
import { quote, quoteStart } from "../../core/frame.ts";
import { waitForLock } from "../../core/lock.ts";
import { locate } from "../../core/place.ts";
import { normaliseRemote } from "../../core/remote.ts";
import { plural } from "../../core/text.ts";
import { formatDay } from "../../core/time.ts";
import { findGids, type Replica, readReplica } from "../../export/export.ts";
import { formatDocument } from "../../export/markdown.ts";
import { addToTally, formatTally, type Tally } from "../../import/destination.ts";
import { clearFault } from "../../log/faults.ts";
import { whyExcluded } from "../../privacy/exclusion.ts";
import { attachProjects } from "../../projects/attach.ts";
import { listProjects } from "../../projects/projects.ts";
import { listOrigins } from "../../projects/regroup.ts";
import { ensureInScope, requireScope } from "../../projects/typed.ts";
import type { Settings } from "../../settings/all.ts";
import { type Db, openDatabase, openForReading, write } from "../../store/database.ts";
import { enqueueMemories, listRemotes, type Remote, saveRemote } from "../../store/outbox.ts";
import { isForTeam } from "../../sync/outgoing.ts";
import * as remotes from "../../sync/remotes.ts";
import { findAuthorName, SYNC_LOCK, syncRemote } from "../../sync/sync.ts";
import { command, drainInForeground, PROJECT, requireSettings } from "../context.ts";
import { inform, isInteractive, print, progress, requireConsent, table } from "../terminal.ts";

const PREVIEW_ROWS = 20;
const HISTORY_WARNING = "stays in the remote's git history until `mem sync purge`.";
const NO_REMOTE = "there is no remote yet. Set one with: mem sync init <git-url>";

type SyncFlags = { project?: string; team?: boolean; dryRun?: boolean; yes?: boolean };

async function syncOne(db: Db, settings: Settings, remote: Remote, purge = false): Promise<void> {
  const line = progress();
  const context = { db, settings, purge, interactive: isInteractive(), progress: line.update };
  const isFirst = !remote.progress.syncedAt;
  const { sent, into } = await syncRemote(context, remote).finally(line.done);
  const received = into.tally;
  const added = plural(received.get("added") ?? 0, "new memory", "new memories");
  const others = formatTally(received, ["added", "already stored", "dropped", "events", "tombstones"]);
  print(`${remote.url}: sent ${plural(sent.changes, "change")}, received ${added}${others && ` (${others})`}.`);
  for (const problem of into.problems) inform(quote(problem));
  const held = remotes.describeHeldHistory(db, remote);
  if (held) inform(held);
  if (remote.progress.withheld?.includes(remote.projectId ?? 0))
    inform("Its project is excluded, so it is not synced.");
  if (sent.forgets && !purge && !isFirst) inform(`What you forgot ${HISTORY_WARNING}`);
  for (const joined of attachProjects(db, settings, { here: locate(process.cwd()) })) print(quote(joined));
  if (received.has("added") || received.has("updated") || received.has("deleted")) wakeDrain();
}

/** Distils first, so that the last turn is sent too. A turn that cannot be distilled must not stop the sync. */
function catchUp(db: Db, settings: Settings): Promise<void> {
  return drainInForeground(db, settings).catch((error) => inform(`mem: ${errorMessage(error)}`));
}

async function syncAll(db: Db, purge: boolean, flags: SyncFlags): Promise<void> {
  const settings = requireSettings("synced");
  const all = listRemotes(db);
  if (all.length === 0) throw new MemError(NO_REMOTE);
  if (purge && !flags.yes)
    await requireConsent("Replace this device's history on each remote with what it holds now?", "nothing was purged");
  await catchUp(db, settings);
  const failures: string[] = [];
  for (const remote of all)
    await syncOne(db, settings, remote, purge).catch((error) => failures.push(errorMessage(error)));
  if (failures.length > 0)
    throw new MemError(`${failures.join("\n")}\nNothing is lost: changes wait for the next sync.`);
  clearFault("sync");
  if (purge) print("This device's branches hold nothing that was forgotten. Run this on your other devices too.");
}

const isAboutTeam = ({ team, project }: SyncFlags): boolean => Boolean(team) || project !== undefined;

/** Removes the remote at `url`. Without one: the project's team remote if the flags say so, else the user's own. */
function remove(db: Db, url: string | undefined, flags: SyncFlags): void {
  const projectId = isAboutTeam(flags) ? requireScope(db, flags).project?.id : null;
  const all = listRemotes(db);
  const remote = all.find((known) => (url ? remotes.isAt(known, url) : known.projectId === projectId));
  const urls = all.map((known) => known.url).join(", ");
  if (!remote) throw new MemError(`there is no such remote. The remotes are: ${urls || "none"}`);
  remotes.removeRemote(db, remote);
  clearFault("sync");
  print(`${remote.url} is no longer synced. What it holds, and what came from it, stays.`);
}

/** A new remote is kept only if its first sync works. */
async function tryNewRemote(db: Db, settings: Settings, remote: Remote): Promise<void> {
  await syncOne(db, settings, remote).catch((error) => {
    remotes.removeRemote(db, remote);
    throw new MemError(`${errorMessage(error)}\nThe remote was not added.`);
  });
  const reach = remote.projectId === null ? ", for every project that is not excluded" : "";
  inform(`It is ${remotes.describePurpose(db, remote)} now${reach}. Text that you forget later ${HISTORY_WARNING}`);
}

async function init(db: Db, typed: string, flags: SyncFlags): Promise<void> {
  const [settings, url] = [requireSettings("synced"), remotes.parseRemoteUrl(typed)];
  await catchUp(db, settings);
  if (isAboutTeam(flags)) return await initTeamRemote(db, settings, url, flags);
  const known = remotes.findRemote(db, url, null);
  if (flags.dryRun) return print(`${url} would get every project that is not excluded.`);
  if (known) return await syncOne(db, settings, known);
  // If the URL is a project's code repository, everyone who can read that code could read every project's memory.
  if ([locate(process.cwd()), ...listProjects(db)].some(({ remote }) => remote === normaliseRemote(url))) {
    inform(`${url} holds a project's code, and would get all your projects' memory. --team shares only that one.`);
    if (!flags.yes) await requireConsent("Send all of them there?", "nothing was sent");
  }
  await tryNewRemote(db, settings, remotes.createRemote(db, url, null, []));
}

/** `inFull` prints every memory. Otherwise it lists the latest. */
function showShared(db: Db, shared: Replica[], reach: string, inFull?: boolean): void {
  const rows = shared.map((m) => [`#${m.id}`, formatDay(m.time), quote(m.type), quoteStart(m.title, 100)]);
  const gids = shared.map(({ gid }) => gid);
  if (inFull) for (const text of formatDocument(db, gids)) print(text);
  else if (rows.length > 0) print(table(rows.slice(-PREVIEW_ROWS)));
  print(`${reach} They quote your prompts and commands.${inFull ? "" : " --dry-run prints them all in full."}`);
  const origins: Tally = new Map();
  for (const { origin } of shared) if (origin !== null) addToTally(origins, quote(origin));
  if (origins.size > 0) print(`Some were imported or merged into it (${formatTally(origins)}).`);
}

/** Asks again for a known remote when history was imported or merged into the project since the user agreed. */
async function initTeamRemote(db: Db, settings: Settings, url: string, flags: SyncFlags): Promise<void> {
  const scope = requireScope(db, flags);
  if (!scope.project && scope.place.kind !== "repository")
    throw new MemError("run this in the repository to share, or name it with --project");
  const project = ensureInScope(db, scope);
  if (whyExcluded(project, settings)) throw new MemError(`${project.name} is excluded, so it cannot be shared`);
  const known = remotes.findRemote(db, url, project.id);
  const agreed = known?.progress.agreed ?? [];
  const unseen = listOrigins(db, project.id).filter((origin) => !agreed.includes(origin));
  if (!known || unseen.length > 0 || flags.dryRun) {
    const gids = [...findGids(db, { projectId: project.id, kinds: ["observation", "summary"] })];
    const all = gids.flatMap((gid) => readReplica(db, gid) ?? []).filter(isForTeam);
    const shared = known && unseen.length > 0 ? all.filter(({ origin }) => unseen.includes(origin ?? "")) : all;
    const amount = plural(shared.length, "observation or summary", "observations and summaries");
    const reach = `Everyone who can read ${url} would get ${amount} of ${project.name}, and each new one`;
    showShared(db, shared, `${reach}, under the name "${await findAuthorName(settings)}".`, flags.dryRun);
    if (flags.dryRun) return;
    if (!flags.yes) await requireConsent("Share them?", "nothing was shared");
  }
  if (!known) return await tryNewRemote(db, settings, remotes.createRemote(db, url, project.id, unseen));
  Object.assign(known.progress, { agreed: [...agreed, ...unseen], held: undefined });
  write(db, () => {
    for (const origin of unseen) enqueueMemories(db, known, { origin });
    saveRemote(db, known);
  });
  await syncOne(db, settings, known);
}

command("sync [action] [url]", "Sync through git now; or init, status, remove or purge a remote")
  .flag("--team", "For init: share one project with a team, after showing what that shares")
  .option(...PROJECT)
  .flag("--dry-run", "For init --team: only print all that would be shared")
  .flag("-y, --yes", "Do not ask")
  .example("mem sync init git@github.com:me/my-memory.git")
  .example("mem sync init git@github.com:acme/shop-memory.git --team", "mem sync")
  .action(async (flags, action?: string, url?: string) => {
    using db = action === "status" ? openForReading() : openDatabase();
    const describe = (remote: Remote): string => remotes.describeStatus(db, remote);
    if (action === "status") return print(listRemotes(db).map(describe).join("\n") || NO_REMOTE);
    using _lock = await waitForLock(SYNC_LOCK);
    if (action === "init" && url) await init(db, url, flags);
    else if (flags.dryRun) throw new UsageError("--dry-run goes only with `sync init URL`");
    else if (action === "remove") remove(db, url, flags);
    else if (action === undefined || action === "purge") await syncAll(db, action === "purge", flags);
    else throw new UsageError("use `mem sync`, `sync init URL`, `sync status`, `sync remove [URL]` or `sync purge`");
  });
