/** `mem sync init`: shows what a remote would get, asks, and adds it. */

import { MemError, messageOf } from "../../core/errors.ts";
import { quote } from "../../core/frame.ts";
import { locate, normaliseRemote } from "../../core/place.ts";
import { clip, plural } from "../../core/text.ts";
import { dayOf } from "../../core/time.ts";
import { selectGids } from "../../export/export.ts";
import { formatDocument } from "../../export/markdown.ts";
import { readReplica } from "../../export/replica.ts";
import { count, listed, type Tally } from "../../import/tally.ts";
import { whyExcluded } from "../../privacy/exclusion.ts";
import { ensureProject, listProjects, type Project } from "../../projects/projects.ts";
import { originsIn } from "../../projects/regroup.ts";
import { scopeOf } from "../../projects/typed.ts";
import type { Settings } from "../../settings/all.ts";
import { loadConfig } from "../../settings/load.ts";
import { type Db, write } from "../../store/database.ts";
import { enqueueMemories, saveRemote } from "../../store/outbox.ts";
import { isForTeam } from "../../sync/outgoing.ts";
import { createRemote, describePurpose, findRemote, remoteUrl, removeRemote } from "../../sync/remotes.ts";
import { authorName } from "../../sync/sync.ts";
import { transferSettings } from "../context.ts";
import { note, print, table } from "../terminal.ts";
import { agree, catchUp, STAYS, type SyncFlags, syncOne } from "./sync.ts";

const PREVIEW_ROWS = 20;

/** With `only`, just the history that came under these names, since the rest is shared already. */
async function showShare(db: Db, project: Project, url: string, only?: string[], whole?: boolean): Promise<void> {
  const [gids, rows, origins]: [string[], string[][], Tally] = [[], [], new Map()];
  for (const gid of selectGids(db, {
    filter: { projectId: project.id, kinds: ["observation", "summary"] },
    withheld: [],
  })) {
    const memory = readReplica(db, gid);
    if (!memory || !isForTeam(memory) || (only && !only.includes(memory.origin ?? ""))) continue;
    gids.push(gid);
    rows.push([`#${memory.id}`, dayOf(memory.time), quote(memory.type), clip(quote(memory.title), 100)]);
    if (memory.origin !== null) count(origins, quote(memory.origin));
  }
  if (whole) for (const text of formatDocument(db, gids)) print(text);
  else if (rows.length > 0) print(table(rows.slice(-PREVIEW_ROWS)));
  print(
    `Everyone who can read ${url} would get ${plural(gids.length, "observation or summary", "observations and summaries")} of ` +
      `${project.name}, and each new one, under the name "${await authorName(loadConfig().settings)}". They quote your prompts and ` +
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

export async function initRemote(db: Db, typed: string, flags: SyncFlags): Promise<void> {
  const settings = transferSettings("synced");
  const url = remoteUrl(typed);
  await catchUp(db, settings);
  const project = flags.team || flags.project !== undefined ? teamProject(db, settings, flags) : undefined;
  const known = findRemote(db, url, project?.id ?? null);
  const unseen = project ? originsIn(db, project.id).filter((origin) => !known?.progress.agreed?.includes(origin)) : [];
  const isNew = !known || unseen.length > 0;
  if (project && (isNew || flags.dryRun))
    await showShare(db, project, url, known && isNew ? unseen : undefined, flags.dryRun);
  if (flags.dryRun) return project ? undefined : print(`${url} would get every project that is not excluded.`);
  if (project && isNew) await agree("Share them?", flags, "nothing was shared");
  if (!project && !known && holdsCode(db, url)) {
    note(`${url} holds a project's code, and would get the memory of all your projects. --team shares only that one.`);
    await agree("Send all of them there?", flags, "nothing was sent");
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
    throw known ? error : new MemError(`${messageOf(error)}\nThe remote was not added.`);
  }
  const reach = project ? "" : ", for every project that is not excluded";
  if (!known) note(`It is ${describePurpose(db, remote)} now${reach}. Text that you forget later ${STAYS}`);
}
