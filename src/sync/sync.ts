/**
 * One exchange with a remote: import what is new on each branch, then add the outbox to this device's branch. Progress
 * is recorded only after the work, and doing the work twice changes nothing, so it may be killed at any moment.
 */
import { errorMessage, MemError } from "../core/errors.ts";
import { dataPath } from "../core/files.ts";
import { readJsonLines } from "../core/lines.ts";
import { hashParts, plural } from "../core/text.ts";
import { makeHeader, NewerFormat } from "../export/records.ts";
import { addToTally } from "../import/destination.ts";
import { type Receiver, receive } from "../import/receive.ts";
import { log } from "../log/log.ts";
import { GitError, git } from "../projects/git.ts";
import { listWithheldProjects } from "../projects/lists.ts";
import { listProjects } from "../projects/projects.ts";
import type { Settings } from "../settings/all.ts";
import { type Db, run, selectValue, write } from "../store/database.ts";
import { enqueueEverything, enqueueMemories, type Remote, saveRemote } from "../store/outbox.ts";
import type { DrainContext } from "../store/pass.ts";
import { deviceId } from "../store/state.ts";
import * as clones from "./clone.ts";
import { formatFiles, readOutbox } from "./outgoing.ts";

/** Held for an exchange, and while remotes are added or removed. */
export const SYNC_LOCK = "sync";
/** A line is one memory. It is limited because parsing can take 80 times its size, and a teammate may write it. */
const LINE_CHARS = 2_000_000;
const WAS_MERGED =
  "its project was merged into another. Remove it, and add it again with --team to see what that shares";

interface SyncContext extends Pick<DrainContext, "db" | "settings" | "progress"> {
  interactive: boolean;
  /** Starts this device's branch afresh from what the store holds now. */
  purge?: boolean;
}

/** One run, and what came of it. `forgets` says that some of the changes were tombstones. */
type Exchange = SyncContext & clones.Clone & { into: Receiver; sent: { changes: number; forgets: boolean } };

const branchPrefix = (remote: Remote): string => (remote.projectId === null ? "devices/" : "team/");
const ownBranch = (db: Db, remote: Remote): string => branchPrefix(remote) + deviceId(db);

export async function findAuthorName({ syncAuthor }: Settings): Promise<string> {
  const configured = syncAuthor || (await git(dataPath(), ["config", "user.name"], { allow: 1 }));
  return configured.toString().trim() || process.env.USER || process.env.USERNAME || "a teammate";
}

/** After a change of the exclusions or of `syncPassages`, sends and reads again what the old settings left out. */
function applySettings({ db, settings, remote }: Exchange): void {
  const { progress } = remote;
  const withheld = listWithheldProjects(db, settings);
  const released = (progress.withheld ?? []).filter((id) => !withheld.includes(id));
  const rules = hashParts(JSON.stringify([settings.excludedProjects, settings.optIn, settings.includedProjects]));
  const passages = Number(settings.syncPassages && remote.projectId === null);
  const gainsPassages = passages > remote.passages;
  if (released.length > 0 || rules !== progress.rules) {
    const own = ownBranch(db, remote);
    progress.read = progress.read?.[own] ? { [own]: progress.read[own] } : {};
  }
  Object.assign(progress, { withheld, rules });
  remote.passages = passages;
  write(db, () => {
    for (const projectId of remote.projectId === null ? released : []) enqueueMemories(db, remote, { projectId });
    if (gainsPassages) enqueueMemories(db, remote, { passages: true });
    saveRemote(db, remote);
  });
}

/** Keeps personal and team remotes apart, since using one as the other would show all projects to a team. */
function refuseOtherPurpose(remote: Remote, branches: string[]): void {
  if (remote.projectId === null && branches.some((branch) => branch.startsWith("team/")))
    throw new MemError("a team shares one project there, so it cannot take all of yours. To join the team, add --team");
  if (remote.projectId !== null && branches.some((branch) => branch.startsWith("devices/")))
    throw new MemError("it holds all of someone's own memory, so it cannot be a team's remote. Use another repository");
}

async function importBranch(exchange: Exchange, branch: string, tip: string, since?: string): Promise<void> {
  const { into } = exchange;
  const device = branch.replace(/^.*\/|[^\w-]/g, "").slice(0, 100) || "unknown";
  for await (const { path, content } of clones.readFilesSince(exchange, tip, since)) {
    const name = `mem/${branch}:${path}`;
    if (content) await receive(into, name, readJsonLines(content, 0, LINE_CHARS), device);
    else {
      addToTally(into.tally, "oversized file");
      into.problems.push(`${name}: over the limit of ${clones.FILE_BYTES >> 20} MB`);
    }
  }
}

/** `purged` says that a branch was rewritten. `newer` is a message about a branch skipped for its newer format. */
async function pull(exchange: Exchange, tips: Map<string, string>): Promise<{ purged: boolean; newer?: string }> {
  const { db, remote } = exchange;
  const own = ownBranch(db, remote);
  remote.progress.read ??= {};
  const { read } = remote.progress;
  let [purged, newer]: [boolean, string?] = [false];
  for (const branch of new Set([own, ...Object.keys(read), ...tips.keys()])) {
    const [tip, since] = [tips.get(branch), read[branch]];
    if (tip === since || !branch.startsWith(branchPrefix(remote))) continue;
    const rewritten = since !== undefined && !(tip && (await clones.isDescendant(exchange, tip, since)));
    purged ||= rewritten;
    try {
      // This device's branch has unseen commits after a backup is restored, or if a copy of this data folder syncs.
      if (tip && (branch !== own || remote.projectId === null))
        await importBranch(exchange, branch, tip, rewritten ? undefined : since);
    } catch (error) {
      if (!(error instanceof NewerFormat) || branch === own) throw error;
      newer = `the branch mem/${branch} was not read: ${error.message}`;
      continue;
    }
    write(db, () => {
      if (rewritten && branch === own) enqueueEverything(db, remote);
      if (tip) read[branch] = tip;
      else delete read[branch];
      saveRemote(db, remote);
    });
  }
  return { purged, newer };
}

async function push(exchange: Exchange, tips: Map<string, string>): Promise<void> {
  const { db, settings, remote, purge, progress } = exchange;
  const own = ownBranch(db, remote);
  const tip = tips.get(own);
  if (purge) write(db, () => enqueueEverything(db, remote));
  const author = remote.projectId === null ? null : await findAuthorName(settings);
  const lastId = selectValue(db, "SELECT max(id) FROM outbox");
  const sent = Object.assign(exchange.sent, { changes: 0, forgets: false });
  const records = readOutbox(db, remote).map((record) => {
    sent.forgets ||= record.record === "tombstone";
    if (++sent.changes % 1000 === 0) progress(`Sending ${plural(sent.changes, "change")}`);
    return record;
  });
  const files = formatFiles(db, records, author);
  const first = files.next().value;
  // A branch is made even with nothing to send, which tells the next device what kind of remote this is.
  if (first || purge || !tip) {
    const texts = Iterator.concat([first ?? `${JSON.stringify(makeHeader())}\n`], files);
    const commit = await clones.pushFiles(exchange, { branch: own, tip, parent: purge ? undefined : tip }, texts);
    remote.progress.read = { ...remote.progress.read, [own]: commit };
  }
  write(db, () => {
    run(db, "DELETE FROM outbox WHERE remote_id = ? AND id <= ?", remote.id, lastId);
    saveRemote(db, remote);
  });
}

async function pullAndPush(exchange: Exchange): Promise<void> {
  const { db, settings, remote, into } = exchange;
  const tips = await clones.fetchTips(exchange);
  refuseOtherPurpose(remote, [...tips.keys()]);
  const { purged, newer } = await pull(exchange, tips);
  // Nobody watches a drain's sync, so problems are recorded for `mem doctor`.
  for (const problem of into.problems) log("warn", "sync", problem);
  const unread = (into.tally.get("malformed line") ?? 0) + (into.tally.get("oversized file") ?? 0);
  if (into.problems[0]) remote.progress.unread = { count: unread, first: into.problems[0], time: Date.now() };
  // Hooks may have recorded a new project during the fetch.
  remote.progress.withheld = listWithheldProjects(db, settings);
  await push(exchange, tips);
  if (purged || exchange.purge) clones.deleteClone(remote);
  if (newer) throw new MemError(newer);
}

/** The caller holds `SYNC_LOCK`. The outcome is saved for `mem doctor`, and a thrown error names the remote. */
export async function syncRemote(context: SyncContext, remote: Remote): Promise<Exchange> {
  const { db, settings } = context;
  const project = listProjects(db).find(({ id }) => id === remote.projectId);
  const progress = (memories: number): void => context.progress(`Received ${plural(memories, "memory", "memories")}`);
  const into = { db, settings, project, remote, progress, tally: new Map(), problems: [] };
  const exchange = { ...context, remote, into, sent: { changes: 0, forgets: false } };
  try {
    if (remote.projectId !== null && !project) throw new MemError(WAS_MERGED);
    applySettings(exchange);
    const isExcluded = project && remote.progress.withheld?.includes(project.id);
    if (!isExcluded) await clones.withClone(exchange, () => pullAndPush(exchange));
    Object.assign(remote.progress, { syncedAt: Date.now(), failure: undefined });
    return exchange;
  } catch (cause) {
    const offline = cause instanceof GitError && cause.offline;
    const message = `cannot ${offline ? "reach" : "sync with"} ${remote.url}: ${errorMessage(cause)}`;
    remote.progress.failure = { message, offline, since: remote.progress.failure?.since ?? Date.now() };
    throw new MemError(message, { cause });
  } finally {
    saveRemote(db, remote);
  }
}
