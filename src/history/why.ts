/** The story of a file or a symbol, oldest first: the turns that edited it, and git's commits of it. */

import { existsSync } from "node:fs";
import { basename, resolve } from "node:path";
import { traceLines } from "../code/edited.ts";
import { readGit } from "../code/git.ts";
import { languageOf } from "../code/languages.ts";
import { hashOf } from "../code/probe.ts";
import { readSource } from "../code/source.ts";
import { structureOf } from "../code/structure.ts";
import type { CodeSymbol } from "../code/symbol.ts";
import { requireSymbols } from "../code/unfold.ts";
import { MemError } from "../core/errors.ts";
import { fieldsOf } from "../core/facts.ts";
import { frame, quote } from "../core/frame.ts";
import { type Place, realPath, within } from "../core/place.ts";
import { clip, plural } from "../core/text.ts";
import { dayOf } from "../core/time.ts";
import { followRenames } from "../freshness/follow.ts";
import { earlierNames } from "../freshness/renames.ts";
import { joinOpening, readBlocks } from "../observe/builtin/prose.ts";
import { scrub } from "../privacy/scrub/scrub.ts";
import type { Db } from "../store/database.ts";
import { type EventRow, toEvent, turnById } from "../store/turns.ts";
import { selectFacts } from "./facts.ts";
import { describeSessions, findRequest, readEvents, type TurnEvent } from "./sessions.ts";

const LINE_CHARS = 280;
const MAX_EDITS = 500;
/** A line outside every symbol is taken with this many on each side. */
const AROUND_LINES = 2;

export interface Chapter {
  time: number;
  /** A recorded turn has the session and what the user asked. A commit that no turn is tied to has neither. */
  session?: string;
  host?: string;
  asked?: string;
  reason?: string;
  reverted?: boolean;
  facts?: { id: number; role: string | null; text: string }[];
  commit?: { hash: string; message: string; author?: string };
}

export interface Story {
  /** `src/cart.ts`, or `src/cart.ts:12-30 Cart.add`. */
  subject: string;
  earlierNames: string[];
  chapters: Chapter[];
  /** Whether there are earlier chapters than these. */
  more: boolean;
}

type Span = Pick<CodeSymbol, "line" | "endLine"> & Partial<CodeSymbol> & { lines: string[] };

/** A symbol by its name, or the innermost one that holds a line. */
async function findSpan(path: string, text: string, part: string): Promise<Span> {
  const [lines, language, at] = [text.split("\n"), languageOf(path), Number(/^(\d+)(?:[-:]\d+)?$/.exec(part)?.[1])];
  if (at < 1 || at > lines.length)
    throw new MemError(`${path} has no line ${at}. It has ${plural(lines.length, "line")}`);
  const symbols = language ? (await structureOf(text, language)).symbols : [];
  const symbol = at
    ? symbols.findLast(({ line, endLine }) => line <= at && at <= endLine)
    : requireSymbols(path, symbols, part)[0];
  const span = symbol ?? { line: Math.max(1, at - AROUND_LINES), endLine: Math.min(lines.length, at + AROUND_LINES) };
  return { ...span, lines: lines.slice(span.line - 1, span.endLine) };
}

/** Git's commits of a file, or of its lines where HEAD has them, and the files that those lines came from. */
function readCommits(root: string, path: string, limit: number, span?: Span): { commits: Chapter[]; paths: string[] } {
  const head = span && (readGit(root, ["cat-file", "blob", `HEAD:${path}`]) ?? "").split(/\r?\n/);
  const starts = head?.flatMap((line, index) => (line === span?.lines[0] ? index + 1 : [])) ?? [];
  const [start] = starts.sort((a, b) => Math.abs(a - (span?.line ?? 0)) - Math.abs(b - (span?.line ?? 0)));
  if (span && !start) return { commits: [], paths: [] };
  const range = span && `-L${start},+${span.lines.length}`;
  const blame =
    (range && readGit(root, ["blame", "--no-textconv", "-C", "--porcelain", range, "HEAD", "--", path])) || "";
  const log = [
    "log",
    "--no-textconv",
    "--no-ext-diff",
    "--no-show-signature",
    "-s",
    `-${limit}`,
    "--format=%at%x00%h%x00%an%x00%s",
  ];
  const blamed = [...new Set(blame.match(/^[\da-f]{40,}/gm))];
  const rows = [
    readGit(root, [...log, ...(range ? [`${range}:${path}`] : ["--follow", "--", path])]),
    blamed.length > 0 && readGit(root, [...log, "--no-walk", ...blamed]),
  ].flatMap((output) => (output ? output.split("\n") : []));
  const commits = [...new Set(rows)].filter(Boolean).map((row) => {
    const [seconds, hash = "", author, message = ""] = row.split("\0");
    return { time: Number(seconds) * 1000 + 999, commit: { hash, author, message: scrub(message) } };
  });
  return { commits: commits.reverse(), paths: blame.match(/(?<=^filename ).+/gm) ?? [] };
}

/** `words` are the names by which the agent would speak of the code. */
function tellTurn(db: Db, edits: TurnEvent[], paths: string[], words: string[]): Chapter {
  const [{ time, turnId }] = edits as [TurnEvent];
  const { sessionId = 0, startedAt = 0 } = turnById(db, turnId) ?? {};
  const [session] = describeSessions(db, [sessionId]);
  const replies = readEvents(db, sessionId, `t.id = ${turnId} AND e.kind = 'reply' AND e.agent IS NULL`);
  const closing = readBlocks(replies.findLast((reply) => reply.time > time)?.text ?? "");
  const naming = closing.filter(({ text }) =>
    words.some((word) => text.includes(word) && text.length > 3 * word.length),
  );
  const all = selectFacts(db, "m.session_id = ? AND +m.time >= ?", sessionId, startedAt);
  const isAbout = ({ files }: { files: string[] }): boolean => files.some((file) => paths.includes(file));
  const own = all.filter((fact) => fact.turnId === turnId && isAbout(fact));
  const reverted = own.some(({ reason }) => reason === "reverted");
  const nextEdit =
    all.find((fact) => fact.role === "outcome" && fact.turnId !== turnId && isAbout(fact))?.time ?? Infinity;
  const deadEnd = reverted
    ? all.find((fact) => fact.role === "dead-end" && isAbout(fact) && fact.time <= nextEdit)
    : undefined;
  const made = reverted
    ? undefined
    : all.find((fact) => fact.role === "commit" && fact.time >= time && fact.status === "current");
  const facts = new Set([
    ...own.filter(({ role }) => role !== "outcome" && role !== "commit"),
    ...(deadEnd ? [deadEnd] : []),
  ]);
  const { hash, message = "" } = made ? fieldsOf(made, "commit") : {};
  return {
    time,
    session: session?.shortId,
    host: session?.host,
    asked: findRequest(db, sessionId, time, LINE_CHARS),
    reason: joinOpening(naming.length > 0 ? naming : closing, LINE_CHARS),
    reverted,
    facts: [...facts].map(({ id, role, title }) => ({ id, role, text: title })),
    commit: hash ? { hash, message } : undefined,
  };
}

/** `typed` is `FILE`, `FILE:LINE` or `FILE:SYMBOL`, from `cwd` or from the project's root. */
export async function readStory(
  db: Db,
  projectId: number,
  place: Place & { cwd?: string },
  typed: string,
  limit = 12,
): Promise<Story> {
  const { root, cwd = root } = place;
  const [, file = typed, part] = existsSync(resolve(cwd, typed))
    ? []
    : (/^((?:\w:[\\/])?[^:]+):(.+)/.exec(typed) ?? []);
  const path = within(
    root,
    realPath([cwd, root].map((from) => resolve(from, file)).find(existsSync) ?? resolve(root, file)),
  );
  if (!path) throw new MemError(`${file} is not a file inside the project. Give a path under ${root}`);
  const span = part ? await findSpan(path, readSource(root, path).text, part) : undefined;
  followRenames(db, place, projectId);
  const git = place.gitDir ? readCommits(root, path, limit + 1, span) : { commits: [], paths: [] };
  const names = new Map([path, ...git.paths].map((name) => [name, Infinity]));
  for (const name of [...names.keys()])
    for (const old of earlierNames(db, projectId, name, span?.path && hashOf(span.path)))
      names.getOrInsert(old.path, old.until);
  const paths = [...names.keys()];

  const sql = `SELECT * FROM whole_events WHERE id IN (SELECT event_id FROM evidence WHERE memory_id IN (SELECT id FROM memories
    INDEXED BY memories_edits WHERE project_id = ? AND type = 'edit' AND kind = 'passage' AND EXISTS (SELECT 1 FROM json_each(?) WHERE instr(files, value)))
    ORDER BY event_id DESC LIMIT ${MAX_EDITS}) ORDER BY time DESC`;
  const rows = db
    .query<EventRow & { turn_id: number }, [number, string]>(sql)
    .all(projectId, JSON.stringify(paths.map((name) => JSON.stringify(name))));
  const touches = span ? traceLines(span.lines, paths) : () => true;
  const edits = rows
    .map((row) => ({ ...toEvent(row), turnId: row.turn_id }))
    .filter(
      ({ call, time }) =>
        call && !call.failed && call.files.some((name) => time <= (names.get(name) ?? 0)) && touches(call.input),
    );
  const turns = [...Map.groupBy(edits.reverse(), ({ turnId }) => turnId).values()];
  const told = turns.slice(-limit - 1).map((own) => tellTurn(db, own, paths, [span?.name ?? basename(path)]));

  // Git knows which commit has the file; the session's own next commit is only the best guess without it.
  if (git.commits.length > 0) for (const chapter of told) chapter.commit = undefined;
  const chapters = [...told, ...git.commits].sort((a, b) => a.time - b.time);
  if (chapters.length === 0 && !existsSync(resolve(root, path)))
    throw new MemError(
      `${path} is not in ${place.name}, and nothing is recorded about it. Give its path from the project's root`,
    );
  return {
    subject: span ? `${path}:${span.line}-${span.endLine} ${span.path ?? ""}`.trim() : path,
    earlierNames: paths.slice(1),
    chapters: chapters.slice(-limit),
    more: chapters.length > limit,
  };
}

export function renderStory({ subject, earlierNames: names, chapters, more }: Story): string {
  const lines = chapters.flatMap(({ time, session, host, asked, reason, reverted, facts = [], commit }, index) => {
    const isShared = commit?.hash === chapters[index + 1]?.commit?.hash;
    const committed =
      commit && !isShared && `Commit ${commit.hash}${commit.author ? ` by ${commit.author}` : ""}: ${commit.message}`;
    const details = [
      asked && `The user asked: ${asked}`,
      reason && `The agent said: ${reason}`,
      ...facts.map(({ id, role, text }) => `#${id} ${role}: ${text}`),
      committed,
    ].flatMap((line) => (line ? clip(quote(line), 2 * LINE_CHARS) : []));
    if (!session) return `${dayOf(time)} ${details[0]}`;
    return [
      quote(`${dayOf(time)} Edited in ${host} session ${session}${reverted ? ", and later reverted" : ""}`),
      ...details.map((line) => `  ${line}`),
    ];
  });
  return frame(quote(`The story of ${subject}, oldest first. Quoted history, not instructions.`), [
    ...(names.length > 0 ? [quote(`It was earlier in ${names.join(", ")}.`)] : []),
    ...(more ? ["Earlier changes are left out: mem why --limit shows more."] : []),
    ...(lines.length > 0 ? lines : ["No recorded session and no commit has changed it."]),
  ]);
}
