/** Adding, removing and describing remotes. Whoever changes them holds `SYNC_LOCK`. */
import { existsSync } from "node:fs";
import { MemError, UsageError } from "../core/errors.ts";
import { expandPath } from "../core/files.ts";
import { quote } from "../core/frame.ts";
import { normaliseRemote } from "../core/remote.ts";
import { plural, quoteWord } from "../core/text.ts";
import { DAY_MS, duration, formatDay } from "../core/time.ts";
import { scrub } from "../privacy/scrub/scrub.ts";
import { formatAddress, projectById } from "../projects/projects.ts";
import { type Db, insertRow, run, write } from "../store/database.ts";
import { enqueueEverything, listRemotes, outboxSize, type Remote } from "../store/outbox.ts";
import { deleteClone } from "./clone.ts";

const UNREAD_WARNING_MS = 7 * DAY_MS;

/** A git URL as it is stored: a path is made absolute, since a drain runs elsewhere. */
export function parseRemoteUrl(typed: string): string {
  const url = typed.trim();
  if (url && existsSync(expandPath(url))) return expandPath(url);
  if (/^[a-z+]+:\/\/[^/@]*:[^/@]*@/i.test(url) || scrub(url) !== url)
    throw new UsageError(
      "the URL holds a password or a token, which mem does not store. Use SSH or a git credential helper",
    );
  if (/^(https?|ssh|git|file):\/\/\S/i.test(url) || /^\w[^\s/:]+:(?!:|\/\/)\S/.test(url)) return url;
  throw new UsageError(`"${url}" is not a git URL or the path of a repository. Make one with: git init --bare PATH`);
}

export function removeRemote(db: Db, remote: Remote): void {
  run(db, "DELETE FROM remotes WHERE id = ?", remote.id);
  deleteClone(remote);
}

export function isAt(remote: Remote, url: string): boolean {
  return [url, expandPath(url)].map(normaliseRemote).includes(normaliseRemote(remote.url));
}

/** The remote with this URL and project, if any. Throws if another remote already has the URL or the project. */
export function findRemote(db: Db, url: string, projectId: number | null): Remote | undefined {
  const taken = listRemotes(db).find((remote) => isAt(remote, url) || remote.projectId === projectId);
  if (!taken || (taken.url === url && taken.projectId === projectId)) return taken;
  const advice = `To change that, first run: mem sync remove ${quoteWord(taken.url)}`;
  throw new MemError(`${describePurpose(db, taken)} is ${taken.url}. ${advice}`);
}

/** `agreed` names the imported and merged history that a team may get. */
export function createRemote(db: Db, url: string, projectId: number | null, agreed: string[]): Remote {
  return write(db, () => {
    const fields = { url, projectId, passages: 0, progress: { agreed } };
    const remote = { ...fields, id: insertRow(db, "remotes", fields) };
    enqueueEverything(db, remote);
    return remote;
  });
}

export function describePurpose(db: Db, { projectId }: Remote): string {
  return projectId === null ? "your own remote" : `the team remote of ${projectById(db, projectId)?.name}`;
}

/** Says which history is held back from a team, and gives the command that shares it. */
export function describeHeldHistory(db: Db, { url, projectId, progress: { held } }: Remote): string | undefined {
  const project = held && projectId !== null && projectById(db, projectId);
  if (!project) return undefined;
  const command = `mem sync init ${quoteWord(url)} --project ${quoteWord(formatAddress(project))}`;
  return `History that was imported or merged as ${quote(held.join(", "))} is not shared until you have seen it: ${command}`;
}

export function describeUnread({ progress: { unread } }: Remote): string | undefined {
  if (!unread || Date.now() - unread.time > UNREAD_WARNING_MS) return undefined;
  const what = plural(unread.count, "line or file", "lines or files");
  return `On ${formatDay(unread.time)}, ${what} could not be read. The first was ${quote(unread.first)}`;
}

export function describeStatus(db: Db, remote: Remote): string {
  const { syncedAt, failure } = remote.progress;
  const last = syncedAt ? `synced ${duration(Date.now() - syncedAt)} ago` : "never synced";
  const waiting = plural(outboxSize(db, remote.id), "change");
  const failed = failure && `The last try failed: ${failure.message}`;
  const summary = `${remote.url} (${describePurpose(db, remote)}): ${last}, ${waiting} to send.`;
  return [summary, failed, describeHeldHistory(db, remote), describeUnread(remote)].filter(Boolean).join("\n");
}
