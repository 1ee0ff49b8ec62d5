/** What `mem sync` asks and reports. */
import { wakeDrain } from "../capture/wake.ts";
import { MemError, messageOf } from "../core/errors.ts";
import { clearFault } from "../core/faults.ts";
import { quote } from "../core/frame.ts";
import { locate } from "../core/place.ts";
import type { Settings } from "../core/settings/all.ts";
import { clip, plural } from "../core/text.ts";
import { dayOf } from "../core/time.ts";
import { drainQuick } from "../drain/drain.ts";
import { finishForgetting } from "../drain/share.ts";
import { type Db, write } from "../store/database.ts";
import { ensureProject, type Project } from "../store/projects.ts";
import { listRemotes, type Remote } from "../store/remotes.ts";
import { attachProjects } from "../transfer/attach.ts";
import { isExcluded } from "../transfer/describe.ts";
import { markdown, selectedMemories } from "../transfer/export.ts";
import { isForTeam } from "../transfer/sync/outgoing.ts";
import {
  createRemote,
  findRemote,
  isAt,
  purposeOf,
  remoteUrl,
  removeRemote,
  statusOf,
} from "../transfer/sync/remotes.ts";
import { authorName, syncRemote } from "../transfer/sync/sync.ts";
import { listed } from "../transfer/tally.ts";
import { type ProjectFlags, scopeOf } from "./context.ts";
import { drainInForeground } from "./draining.ts";
import { confirm, isInteractive, note, print, progress, table } from "./terminal.ts";
import { transferSettings } from "./transferring.ts";

const PREVIEW_ROWS = 20;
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
  const { sent, received, problems } = await syncRemote(context, remote).finally(line.done);
  const news = listed(received, ["already stored", "dropped", "tombstones"]);
  print(`${remote.url}: sent ${plural(sent, "change")}, received ${news ? `memories (${news})` : "nothing new"}.`);
  for (const problem of problems) note(quote(problem));
  for (const joined of attachProjects(db, settings, { here: locate(process.cwd()) })) print(quote(joined));
  if (received.has("added") || received.has("updated") || received.has("deleted")) wakeDrain();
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
  await drainInForeground(db, settings, drainQuick);
  const failures: string[] = [];
  for (const remote of remotes)
    await syncOne(db, settings, remote, purge).catch((error) => failures.push(messageOf(error)));
  if (failures.length > 0)
    throw new MemError(`${failures.join("\n")}\nNothing is lost: changes wait for the next sync.`);
  clearFault("sync");
  if (purge) print("This device's branches hold nothing that was forgotten. Run this on your other devices too.");
}

async function showShare(db: Db, settings: Settings, project: Project, url: string, whole?: boolean): Promise<void> {
  const selection = { filter: { projectId: project.id }, withheld: [], wanted: isForTeam };
  const rows: string[][] = [];
  let total = 0;
  for (const { id, time, type, title } of selectedMemories(db, selection, "time")) {
    if (rows.push([`#${id}`, dayOf(time), quote(type), clip(quote(title), 100)]) > PREVIEW_ROWS) rows.shift();
    total += 1;
  }
  if (whole) for (const text of markdown(db, selection)) print(text);
  else if (total > 0) print(table(rows));
  print(
    `Everyone who can read ${url} would get ${plural(total, "observation or summary", "observations and summaries")} of ` +
      `${project.name}, and each new one, under the name "${await authorName(settings)}". They quote your prompts and ` +
      `commands. ${whole ? "" : "--dry-run prints them all in full."}`,
  );
}

function teamProject(db: Db, settings: Settings, flags: SyncFlags): Project {
  const scope = scopeOf(db, flags);
  if (!scope.project && scope.place.kind !== "repository")
    throw new MemError("run this in the repository to share, or name it with --project");
  const project = scope.project ?? write(db, () => ensureProject(db, scope.place));
  if (isExcluded(project, settings)) throw new MemError(`${project.name} is excluded, so it cannot be shared`);
  return project;
}

export async function initRemote(db: Db, typed: string, flags: SyncFlags): Promise<void> {
  const settings = transferSettings("synced");
  const url = remoteUrl(typed);
  await drainInForeground(db, settings, drainQuick);
  const project = flags.team || flags.project !== undefined ? teamProject(db, settings, flags) : undefined;
  const known = findRemote(db, url, project?.id ?? null);
  if (project && (!known || flags.dryRun)) await showShare(db, settings, project, url, flags.dryRun);
  if (flags.dryRun) return project ? undefined : print(`${url} would get every project that is not excluded.`);
  if (project && !known) await agree("Share them?", flags, "nothing was shared");
  const remote = known ?? createRemote(db, url, project?.id ?? null);
  try {
    await syncOne(db, settings, remote);
  } catch (error) {
    if (!known) removeRemote(db, remote);
    throw known ? error : new MemError(`${messageOf(error)}\nThe remote was not added.`);
  }
  note(
    `It is ${purposeOf(db, remote)} now. Text that you forget later stays in its git history until \`mem sync purge\`.`,
  );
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
