/** `mem sync init`: shows what a remote would get, asks, and adds it. */

import { MemError, messageOf } from "../../core/errors.ts";
import { quote } from "../../core/frame.ts";
import type { MemoryKind } from "../../core/memory.ts";
import { locate, normaliseRemote } from "../../core/place.ts";
import { clip, plural } from "../../core/text.ts";
import { dayOf } from "../../core/time.ts";
import { selectedMemories } from "../../export/export.ts";
import { markdown } from "../../export/markdown.ts";
import type { Replica } from "../../export/replica.ts";
import { count, listed, type Tally } from "../../import/tally.ts";
import { whyExcluded } from "../../privacy/exclusion.ts";
import { ensureProject, listProjects, type Project } from "../../projects/projects.ts";
import { originsIn } from "../../projects/regroup.ts";
import { scopeOf } from "../../projects/typed.ts";
import type { Settings } from "../../settings/all.ts";
import { type Db, write } from "../../store/database.ts";
import type { Remote } from "../../store/outbox.ts";
import { isForTeam } from "../../sync/outgoing.ts";
import {
  agreeToShare,
  createRemote,
  describePurpose,
  findRemote,
  remoteUrl,
  removeRemote,
} from "../../sync/remotes.ts";
import { authorName } from "../../sync/sync.ts";
import { transferSettings } from "../context.ts";
import { note, print, table } from "../terminal.ts";
import { agree, catchUp, STAYS, type SyncFlags, syncOne } from "./sync.ts";

const PREVIEW_ROWS = 20;

const SHARED_KINDS: MemoryKind[] = ["observation", "summary"];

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
  if (whyExcluded(project, settings)) throw new MemError(`${project.name} is excluded, so it cannot be shared`);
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
  if (!known) note(`It is ${describePurpose(db, remote)} now${reach}. Text that you forget later ${STAYS}`);
}
