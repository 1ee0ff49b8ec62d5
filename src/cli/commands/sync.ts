import { wakeDrain } from "../../capture/wake.ts";
import { errorMessage, MemError, UsageError } from "../../core/errors.ts";
import { quote } from "../../core/frame.ts";
import { waitForLock } from "../../core/lock.ts";
import { locate } from "../../core/place.ts";
import { normaliseRemote } from "../../core/remote.ts";
import { clip, plural } from "../../core/text.ts";
import { formatDay } from "../../core/time.ts";
import { selectGids } from "../../export/export.ts";
import { formatDocument } from "../../export/markdown.ts";
import { readReplica } from "../../export/replica.ts";
import { attachProjects } from "../../import/attach.ts";
import { count, formatTally, type Tally } from "../../import/tally.ts";
import { clearFault } from "../../log/faults.ts";
import { whyExcluded } from "../../privacy/exclusion.ts";
import { ensureProject, listProjects, type Project } from "../../projects/projects.ts";
import { listOrigins } from "../../projects/regroup.ts";
import { requireScope } from "../../projects/typed.ts";
import type { Settings } from "../../settings/all.ts";
import { loadConfig } from "../../settings/load.ts";
import { type Db, openDatabase, write } from "../../store/database.ts";
import type { MemoryFilter } from "../../store/filter.ts";
import { enqueueMemories, listRemotes, type Remote, saveRemote } from "../../store/outbox.ts";
import { isForTeam } from "../../sync/outgoing.ts";
import {
  createRemote,
  describePurpose,
  describeStatus,
  findRemote,
  heldNotice,
  isAt,
  remoteUrl,
  removeRemote,
} from "../../sync/remotes.ts";
import { authorName, SYNC_LOCK, syncRemote } from "../../sync/sync.ts";
import { command, PROJECT, transferSettings } from "../context.ts";
import { drainInForeground } from "../draining.ts";
import { isInteractive, note, print, progress, requireConsent, table } from "../terminal.ts";

const PREVIEW_ROWS = 20;
const STAYS = "stays in the remote's git history until `mem sync purge`.";
const NO_REMOTE = "there is no remote yet. Set one with: mem sync init <git-url>";

type SyncFlags = { project?: string; team?: boolean; dryRun?: boolean; yes?: boolean };

async function syncOne(db: Db, settings: Settings, remote: Remote, purge = false): Promise<void> {
  const line = progress();
  const context = { db, settings, purge, interactive: isInteractive(), progress: line.update };
  const isFirst = !remote.progress.syncedAt;
  const { sent, into } = await syncRemote(context, remote).finally(line.done);
  const { tally: received, problems } = into;
  const added = plural(received.get("added") ?? 0, "new memory", "new memories");
  const others = formatTally(received, ["added", "already stored", "dropped", "tombstones"]);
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
function catchUp(db: Db, settings: Settings): Promise<void> {
  return drainInForeground(db, settings).catch((error) => note(`mem: ${errorMessage(error)}`));
}

async function syncAll(db: Db, purge: boolean, flags: SyncFlags): Promise<void> {
  const settings = transferSettings("synced");
  const remotes = listRemotes(db);
  if (remotes.length === 0) throw new MemError(NO_REMOTE);
  if (purge && !flags.yes)
    await requireConsent("Replace this device's history on each remote with what it holds now?", "nothing was purged");
  await catchUp(db, settings);
  const failures: string[] = [];
  for (const remote of remotes)
    await syncOne(db, settings, remote, purge).catch((error) => failures.push(errorMessage(error)));
  if (failures.length > 0)
    throw new MemError(`${failures.join("\n")}\nNothing is lost: changes wait for the next sync.`);
  clearFault("sync");
  if (purge) print("This device's branches hold nothing that was forgotten. Run this on your other devices too.");
}

/** The remote with that URL; without one, the project's team remote if the flags say so, else the user's own. */
function remove(db: Db, url: string | undefined, flags: SyncFlags): void {
  const projectId = flags.team || flags.project !== undefined ? requireScope(db, flags).project?.id : null;
  const remotes = listRemotes(db);
  const remote = remotes.find((known) => (url ? isAt(known, url) : known.projectId === projectId));
  if (!remote)
    throw new MemError(`there is no such remote. The remotes are: ${remotes.map((r) => r.url).join(", ") || "none"}`);
  removeRemote(db, remote);
  clearFault("sync");
  print(`${remote.url} is no longer synced. What it holds, and what came from it, stays.`);
}

/** With `only`, just the history that came under these names, since the rest is shared already. */
async function showShare(db: Db, project: Project, url: string, only?: string[], whole?: boolean): Promise<void> {
  const [gids, rows, origins]: [string[], string[][], Tally] = [[], [], new Map()];
  const filter: MemoryFilter = { projectId: project.id, kinds: ["observation", "summary"] };
  for (const gid of selectGids(db, { filter, withheld: [] })) {
    const memory = readReplica(db, gid);
    if (!memory || !isForTeam(memory) || (only && !only.includes(memory.origin ?? ""))) continue;
    gids.push(gid);
    rows.push([`#${memory.id}`, formatDay(memory.time), quote(memory.type), clip(quote(memory.title), 100)]);
    if (memory.origin !== null) count(origins, quote(memory.origin));
  }
  if (whole) for (const text of formatDocument(db, gids)) print(text);
  else if (rows.length > 0) print(table(rows.slice(-PREVIEW_ROWS)));
  const amount = plural(gids.length, "observation or summary", "observations and summaries");
  const author = await authorName(loadConfig().settings);
  const reach = `Everyone who can read ${url} would get ${amount} of ${project.name}, and each new one, under the name "${author}".`;
  print(`${reach} They quote your prompts and commands.${whole ? "" : " --dry-run prints them all in full."}`);
  if (origins.size > 0) print(`Some were imported or merged into it (${formatTally(origins)}).`);
}

function findTeamProject(db: Db, settings: Settings, flags: SyncFlags): Project {
  const scope = requireScope(db, flags);
  if (!scope.project && scope.place.kind !== "repository")
    throw new MemError("run this in the repository to share, or name it with --project");
  const project = scope.project ?? write(db, () => ensureProject(db, scope.place));
  if (whyExcluded(project, settings)) throw new MemError(`${project.name} is excluded, so it cannot be shared`);
  return project;
}

/** Whoever can read a project's code would read every project's memory. */
function holdsCode(db: Db, url: string): boolean {
  const remotes = [locate(process.cwd()), ...listProjects(db)].map(({ remote }) => remote);
  return remotes.includes(normaliseRemote(url));
}

async function initRemote(db: Db, typed: string, flags: SyncFlags): Promise<void> {
  const settings = transferSettings("synced");
  const url = remoteUrl(typed);
  await catchUp(db, settings);
  const project = flags.team || flags.project !== undefined ? findTeamProject(db, settings, flags) : undefined;
  const known = findRemote(db, url, project?.id ?? null);
  const unseen = project
    ? listOrigins(db, project.id).filter((origin) => !known?.progress.agreed?.includes(origin))
    : [];
  const isNew = !known || unseen.length > 0;
  if (project && (isNew || flags.dryRun))
    await showShare(db, project, url, known && isNew ? unseen : undefined, flags.dryRun);
  if (flags.dryRun) return project ? undefined : print(`${url} would get every project that is not excluded.`);
  if (project && isNew && !flags.yes) await requireConsent("Share them?", "nothing was shared");
  if (!project && !known && holdsCode(db, url)) {
    note(`${url} holds a project's code, and would get the memory of all your projects. --team shares only that one.`);
    if (!flags.yes) await requireConsent("Send all of them there?", "nothing was sent");
  }
  if (known && project) {
    Object.assign(known.progress, { agreed: [...(known.progress.agreed ?? []), ...unseen], held: undefined });
    write(db, () => {
      for (const origin of unseen) enqueueMemories(db, known, { origin });
      saveRemote(db, known);
    });
  }
  const remote = known ?? createRemote(db, url, project?.id ?? null, unseen);
  try {
    await syncOne(db, settings, remote);
  } catch (error) {
    if (!known) removeRemote(db, remote);
    throw known ? error : new MemError(`${errorMessage(error)}\nThe remote was not added.`);
  }
  const reach = project ? "" : ", for every project that is not excluded";
  if (!known) note(`It is ${describePurpose(db, remote)} now${reach}. Text that you forget later ${STAYS}`);
}

command("sync [action] [url]", "Sync through git now; or init, status, remove or purge a remote")
  .flag("--team", "For init: share one project with a team, after showing what that shares")
  .option(...PROJECT)
  .flag("--dry-run", "For init --team: only print all that would be shared")
  .flag("-y, --yes", "Do not ask")
  .example("mem sync init git@github.com:me/my-memory.git")
  .example("mem sync init git@github.com:acme/shop-memory.git --team")
  .example("mem sync")
  .action(async (flags, action?: string, url?: string) => {
    using db = openDatabase();
    const describe = (remote: Remote): string => describeStatus(db, remote);
    if (action === "status") return print(listRemotes(db).map(describe).join("\n") || NO_REMOTE);
    using _lock = await waitForLock(SYNC_LOCK);
    if (action === "init" && url) await initRemote(db, url, flags);
    else if (flags.dryRun) throw new UsageError("--dry-run goes only with `sync init URL`");
    else if (action === "remove") remove(db, url, flags);
    else if (action === undefined || action === "purge") await syncAll(db, action === "purge", flags);
    else throw new UsageError("use `mem sync`, `sync init URL`, `sync status`, `sync remove [URL]` or `sync purge`");
  });
