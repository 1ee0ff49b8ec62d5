/** What `mem sync` asks and reports. */
import { wakeDrain } from "../capture/wake.ts";
import { MemError, messageOf } from "../core/errors.ts";
import { clearFault } from "../core/faults.ts";
import { quote } from "../core/frame.ts";
import type { MemoryKind } from "../core/memory.ts";
import { locate, normaliseRemote } from "../core/place.ts";
import type { Settings } from "../core/settings/all.ts";
import { clip, plural } from "../core/text.ts";
import { dayOf } from "../core/time.ts";
import { drainQuick } from "../drain/drain.ts";
import { finishForgetting } from "../drain/share.ts";
import { type Db, write } from "../store/database.ts";
import { ensureProject, listProjects, type Project } from "../store/projects.ts";
import { originsIn } from "../store/regroup.ts";
import { listRemotes, type Remote } from "../store/remotes.ts";
import type { Replica } from "../store/replica.ts";
import { attachProjects } from "../transfer/attach.ts";
import { isExcluded } from "../transfer/describe.ts";
import { markdown, selectedMemories } from "../transfer/export.ts";
import { isForTeam } from "../transfer/sync/outgoing.ts";
import {
  agreeToShare,
  createRemote,
  findRemote,
  heldNotice,
  isAt,
  purposeOf,
  remoteUrl,
  removeRemote,
  statusOf,
} from "../transfer/sync/remotes.ts";
import { authorName, syncRemote } from "../transfer/sync/sync.ts";
import { count, listed, type Tally } from "../transfer/tally.ts";
import { type ProjectFlags, scopeOf } from "./context.ts";
import { drainInForeground } from "./draining.ts";
import { confirm, isInteractive, note, print, progress, table } from "./terminal.ts";
import { transferSettings } from "./transferring.ts";

const PREVIEW_ROWS = 20;
const SHARED_KINDS: MemoryKind[] = ["observation", "summary"];
const STAYS = "stays in the remote's git history until `mem sync purge`.";
const NO_REMOTE = "there is no remote yet. Set one with: mem sync init <git-url>";

export interface SyncFlags extends ProjectFlags {
  team?: boolean;
  dryRun?: boolean;
  yes?: boolean;
}

async function syncOne(db: Db, settings: Settings, remote: Remote, purge = false): Promise<void> {
  const line = progress();
  const afterForgetting = (): Promise<void> => finishForgetting(db);
  const context = { db, settings, purge, afterForgetting, interactive: isInteractive(), progress: line.update };
  const isFirst = !remote.progress.syncedAt;
  const { sent, forgets, received, problems } = await syncRemote(context, remote).finally(line.done);
  const added = plural(received.get("added") ?? 0, "new memory", "new memories");
  const others = listed(received, ["added", "already stored", "dropped", "tombstones"]);
  print(`${remote.url}: sent ${plural(sent, "change")}, received ${added}${others && ` (${others})`}.`);
  for (const problem of problems) note(quote(problem));
  const held = heldNotice(db, remote);
  if (held) note(held);
  if (remote.progress.withheld?.includes(remote.projectId ?? 0)) note("Its project is excluded, so it is not synced.");
  if (forgets && !purge && !isFirst) note(`What you forgot ${STAYS}`);
  for (const joined of attachProjects(db, settings, { here: locate(process.cwd()) })) print(quote(joined));
  if (received.has("added") || received.has("updated") || received.has("deleted")) wakeDrain();
}

/** So that the last turn travels too. One that cannot be distilled must not hold up the rest. */
function catchUp(db: Db, settings: Settings): Promise<void> {
  return drainInForeground(db, settings, drainQuick).catch((error) => note(`mem: ${messageOf(error)}`));
}

async function agree(question: string, flags: SyncFlags, refusal: string): Promise<void> {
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

interface Share {
  project: Project;
  url: string;
  /** Only the history that came under these names, since the rest is shared already. */
  only?: string[];
}

async function showShare(db: Db, settings: Settings, { project, url, only }: Share, whole?: boolean): Promise<void> {
  const wanted = (memory: Replica): boolean => isForTeam(memory) && (only?.includes(memory.origin ?? "") ?? true);
  const selection = { filter: { projectId: project.id, kinds: SHARED_KINDS }, withheld: [], wanted };
  const rows: string[][] = [];
  const origins: Tally = new Map();
  let total = 0;
  for (const { id, time, type, title, origin } of selectedMemories(db, selection, "time")) {
    if (rows.push([`#${id}`, dayOf(time), quote(type), clip(quote(title), 100)]) > PREVIEW_ROWS) rows.shift();
    if (origin !== null) count(origins, quote(origin));
    total += 1;
  }
  if (whole) for (const text of markdown(db, selection)) print(text);
  else if (total > 0) print(table(rows));
  print(
    `Everyone who can read ${url} would get ${plural(total, "observation or summary", "observations and summaries")} of ` +
      `${project.name}, and each new one, under the name "${await authorName(settings)}". They quote your prompts and ` +
      `commands.${whole ? "" : " --dry-run prints them all in full."}`,
  );
  if (origins.size > 0) print(`Some were imported or merged into it (${listed(origins)}).`);
}

function teamProject(db: Db, settings: Settings, flags: SyncFlags): Project {
  const scope = scopeOf(db, flags);
  if (!scope.project && scope.place.kind !== "repository")
    throw new MemError("run this in the repository to share, or name it with --project");
  const project = scope.project ?? write(db, () => ensureProject(db, scope.place));
  if (isExcluded(project, settings)) throw new MemError(`${project.name} is excluded, so it cannot be shared`);
  return project;
}

/** Whoever can read a project's code would read every project's memory. */
function holdsCode(db: Db, url: string): boolean {
  const remotes = [locate(process.cwd()), ...listProjects(db)].map(({ remote }) => remote);
  return remotes.includes(normaliseRemote(url));
}

/** Shows what a team would get that the user has not seen, and asks. Returns the names of the history agreed to. */
async function askToShare(
  db: Db,
  settings: Settings,
  share: Share,
  flags: SyncFlags,
  known?: Remote,
): Promise<string[]> {
  const unseen = originsIn(db, share.project.id).filter((origin) => !known?.progress.agreed?.includes(origin));
  const isNew = !known || unseen.length > 0;
  if (isNew || flags.dryRun)
    await showShare(db, settings, { ...share, only: known && isNew ? unseen : undefined }, flags.dryRun);
  if (isNew && !flags.dryRun) await agree("Share them?", flags, "nothing was shared");
  return unseen;
}

export async function initRemote(db: Db, typed: string, flags: SyncFlags): Promise<void> {
  const settings = transferSettings("synced");
  const url = remoteUrl(typed);
  await catchUp(db, settings);
  const project = flags.team || flags.project !== undefined ? teamProject(db, settings, flags) : undefined;
  const known = findRemote(db, url, project?.id ?? null);
  const agreed = project ? await askToShare(db, settings, { project, url }, flags, known) : [];
  if (flags.dryRun) return project ? undefined : print(`${url} would get every project that is not excluded.`);
  if (!project && !known && holdsCode(db, url)) {
    note(`${url} holds a project's code, and would get the memory of all your projects. --team shares only that one.`);
    await agree("Send all of them there?", flags, "nothing was sent");
  }
  if (known && project) agreeToShare(db, known, agreed);
  const remote = known ?? createRemote(db, url, project?.id ?? null, agreed);
  try {
    await syncOne(db, settings, remote);
  } catch (error) {
    if (!known) removeRemote(db, remote);
    throw known ? error : new MemError(`${messageOf(error)}\nThe remote was not added.`);
  }
  const reach = project ? "" : ", for every project that is not excluded";
  if (!known) note(`It is ${purposeOf(db, remote)} now${reach}. Text that you forget later ${STAYS}`);
}

export function printStatus(db: Db): void {
  print(
    listRemotes(db)
      .map((remote) => statusOf(db, remote))
      .join("\n") || NO_REMOTE,
  );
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
