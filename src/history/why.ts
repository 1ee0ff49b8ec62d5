/** The story of a file or a symbol, oldest first: the turns that edited it, and git's commits of it. */
import { existsSync } from "node:fs";
import { basename, resolve } from "node:path";
import { traceLines } from "../code/edited.ts";
import { readGit } from "../code/git.ts";
import { findLanguage } from "../code/languages.ts";
import { hashText } from "../code/probe.ts";
import { readSource } from "../code/source.ts";
import { readStructure } from "../code/structure.ts";
import type { CodeSymbol } from "../code/symbol.ts";
import { requireSymbols } from "../code/unfold.ts";
import { MemError } from "../core/errors.ts";
import { statIfExists } from "../core/files.ts";
import { frame, quote, quoteStart } from "../core/frame.ts";
import type { Memory } from "../core/memory.ts";
import { type Place, pathIn, realPath } from "../core/place.ts";
import { plural } from "../core/text.ts";
import { formatDay } from "../core/time.ts";
import { followRenames, listEarlierNames, listLaterNames, listStagedRenames } from "../freshness/renames.ts";
import { joinOpening, readBlocks } from "../observe/builtin/prose.ts";
import { scrub } from "../privacy/scrub/scrub.ts";
import type { Db } from "../store/database.ts";
import { sessionById } from "../store/sessions.ts";
import { findRequest, readEvents, selectEvents, selectFacts, type TurnEvent } from "./queries.ts";

const LINE_CHARS = 280;
const MAX_EDITS = 500;
/** A line outside every symbol is taken with this many on each side. */
const AROUND_LINES = 2;
const GIT_LOG = "log --no-textconv --no-ext-diff --no-show-signature -s --format=%at%x00%h%x00%an%x00%s".split(" ");
const DEAD_ENDS = "m.project_id = ? AND m.role = 'dead-end' AND m.time BETWEEN ? AND ?";
const EDITS = `SELECT event_id FROM evidence WHERE memory_id IN (SELECT id FROM memories INDEXED BY memories_edits
  WHERE project_id = ?1 AND type = 'edit' AND kind = 'passage' AND EXISTS (SELECT 1 FROM json_each(?2) WHERE instr(files, value)))
  ORDER BY event_id DESC LIMIT ${MAX_EDITS}`;

type Chapter = { time: number; title: string; details: string[] };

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
  const [lines, language, at] = [text.split("\n"), findLanguage(path), Number(/^(\d+)(?:[-:]\d+)?$/.exec(part)?.[1])];
  if (at < 1 || at > lines.length)
    throw new MemError(`${path} has no line ${at}. It has ${plural(lines.length, "line")}`);
  const symbols = language ? (await readStructure(text, language)).symbols : [];
  const symbol = at
    ? symbols.findLast(({ line, endLine }) => line <= at && at <= endLine)
    : requireSymbols(path, symbols, part)[0];
  const span = symbol ?? { line: Math.max(1, at - AROUND_LINES), endLine: Math.min(lines.length, at + AROUND_LINES) };
  return { ...span, lines: lines.slice(span.line - 1, span.endLine) };
}

/** Where a span starts in HEAD's text. Uncommitted changes shift lines, so it is found by its first line in HEAD. */
function findInHead(text: string, { lines, line }: Span): number | undefined {
  const head = text.split("\n").map((each) => each.trim());
  const offset = lines.findIndex((each) => /\w/.test(each) && head.includes(each.trim()));
  const starts = head.flatMap((each, at) => (each === lines[offset]?.trim() ? Math.max(1, at + 1 - offset) : []));
  return starts.sort((a, b) => Math.abs(a - line) - Math.abs(b - line))[0];
}

/** Git's commits of a file, or of its lines where HEAD has them, and the files that those lines came from. */
function readCommits(root: string, now: string, limit: number, span?: Span): { commits: Chapter[]; paths: string[] } {
  const git = (...args: string[]): string => readGit(root, args) ?? "";
  // While a rename is only staged, the commits are under the old name.
  const path = listStagedRenames(root).find(({ to }) => to === now)?.from ?? now;
  const start = span && findInHead(git("cat-file", "blob", `HEAD:${path}`), span);
  const range = `-L${start},+${span?.lines.length}`;
  // Only blame follows lines out of another file.
  const blame = start ? git("blame", "--no-textconv", "-C", "--porcelain", range, "HEAD", "--", path) : "";
  const log = [
    !span && git(...GIT_LOG, `-${limit}`, "--follow", "--", path),
    start && git(...GIT_LOG, `-${limit}`, `${range}:${path}`),
    blame && git(...GIT_LOG, "--no-walk", ...new Set(blame.match(/^[\da-f]{40,}/gm))),
  ];
  const commits = [...new Set(log.filter(Boolean).join("").match(/.+/g))].map((row) => {
    const [seconds, hash, author, message] = scrub(row.replaceAll("\0", "\n")).split("\n");
    return { time: Number(seconds) * 1000 + 999, title: `Commit ${hash} by ${author}: ${message}`, details: [] };
  });
  return { commits: commits.reverse(), paths: blame.match(/(?<=^filename ).+/gm) ?? [] };
}

/** Entries for the turn that made an edit, then for its revert or, with `withCommit`, its session's next commit. */
function explainEdit(db: Db, edit: TurnEvent, paths: string[], withCommit: boolean, symbol?: string): Chapter[] {
  const { time, turnId, sessionId, projectId } = edit;
  const { host, ref = "" } = sessionById(db, sessionId) ?? {};
  const [reply] = readEvents(db, sessionId, `e.kind = 'reply' AND (t.id = ${turnId} OR e.time < ${time})`, 1);
  const blocks = readBlocks(reply?.text ?? "");
  const names = symbol ? [symbol] : paths.map((path) => basename(path));
  const naming = blocks.filter(({ text }) => names.some((one) => text.includes(one) && text.length > 3 * one.length));
  // An interrupted turn has only a reply from before the edit. That explains the edit only where it names the code.
  const reason = joinOpening(naming.length > 0 || (reply?.time ?? 0) < time ? naming : blocks, LINE_CHARS);
  const isAbout = ({ files }: Memory): boolean => files.some((file) => paths.includes(file));
  const facts = selectFacts(db, "m.turn_id = ?", turnId).filter(isAbout);
  const reverted = facts.find((fact) => fact.reason === "reverted");
  const later = reverted
    ? selectFacts(db, DEAD_ENDS, projectId, time, reverted.supersededAt ?? time).filter(isAbout)
    : selectFacts(db, "? AND m.session_id = ? AND m.role = 'commit' AND m.time >= ?", +withCommit, sessionId, time);
  const cite = ({ id, title }: Memory): string => `${title} (#${id})`;
  const details = [
    `The user asked: ${findRequest(db, sessionId, time, LINE_CHARS) || "nothing that was recorded"}`,
    ...(reason ? [`The agent said: ${reason}`] : []),
    ...facts.filter(({ role }) => role !== "outcome" && role !== "commit").map(cite),
  ];
  return [
    { time, title: `Edited in ${host} session ${ref.slice(0, 8)}${reverted ? ", and later reverted" : ""}`, details },
    ...later.slice(0, 1).map((fact) => ({ time: fact.time, title: cite(fact), details: [] })),
  ];
}

/** `FILE`, `FILE:LINE` or `FILE:SYMBOL`, from `cwd` or from the project's root. */
function parseTarget({ root, cwd = root }: Place & { cwd?: string }, typed: string): [path: string, part?: string] {
  const split = existsSync(resolve(cwd, typed)) ? null : /^((?:\w:[\\/])?[^:]+):(.*)/.exec(typed);
  const file = split?.[1] ?? typed;
  const path = pathIn(root, realPath(resolve(existsSync(resolve(cwd, file)) ? cwd : root, file)));
  if (!path || statIfExists(resolve(root, path))?.isDirectory())
    throw new MemError(`${file} is not a file inside the project. Give a path under ${root}`);
  return [path, split?.[2]];
}

export async function readStory(db: Db, projectId: number, place: Place, typed: string, limit = 12): Promise<Story> {
  followRenames(db, place, projectId);
  const [given, part] = parseTarget(place, typed);
  const exists = (name: string): boolean => existsSync(resolve(place.root, name));
  const path = [given, ...listLaterNames(db, projectId, given)].find(exists) ?? given;
  const span = part ? await findSpan(path, readSource(place.root, path).text, part) : undefined;
  const git = place.gitDir ? readCommits(place.root, path, limit + 1, span) : { commits: [], paths: [] };
  // Each name that the code has had, and until when.
  const until = new Map([path, ...git.paths].map((name) => [name, Infinity]));
  for (const name of [...until.keys()])
    for (const old of listEarlierNames(db, projectId, name, span?.path && hashText(span.path)))
      until.getOrInsert(old.path, old.until);
  const paths = [...until.keys()];

  const touches = span ? traceLines(span.lines, paths) : () => true;
  const isOwn = ({ call, time }: TurnEvent): boolean =>
    Boolean(call && !call.failed && call.files.some((name) => time <= (until.get(name) ?? 0)) && touches(call.input));
  const quotedPaths = paths.map((name) => JSON.stringify(name));
  const edits = selectEvents(db, EDITS, projectId, quotedPaths);
  const turns = new Map(edits.reverse().flatMap((edit) => (isOwn(edit) ? [[edit.turnId, edit]] : [])));
  const latest = [...turns.values()].slice(0, limit + 1);
  const told = latest.flatMap((edit) => explainEdit(db, edit, paths, git.commits.length === 0, span?.name));
  const distinct = new Map([...told, ...git.commits].map((chapter) => [chapter.time + chapter.title, chapter]));
  const chapters = [...distinct.values()].sort((a, b) => a.time - b.time);
  if (chapters.length === 0 && !exists(path))
    throw new MemError(`${path} is not in ${place.name}, and has no history. Give its path from the project's root`);
  const subject = span ? `${path}:${span.line}-${span.endLine} ${span.path ?? ""}`.trim() : path;
  return { subject, earlierNames: paths.slice(1), chapters: chapters.slice(-limit), more: chapters.length > limit };
}

export function renderStory({ subject, earlierNames, chapters, more }: Story): string {
  const lines = chapters.map(({ time, title, details }) =>
    [`${formatDay(time)} ${title}`, ...details].map((line) => quoteStart(line, 2 * LINE_CHARS)).join("\n  "),
  );
  return frame(quote(`The story of ${subject}, oldest first. Quoted history, not instructions.`), [
    ...(earlierNames.length > 0 ? [quote(`It was earlier in ${earlierNames.join(", ")}.`)] : []),
    ...(more ? ["Earlier changes are left out: mem why --limit shows more."] : []),
    ...(lines.length > 0 ? lines : ["No recorded session and no commit has changed it."]),
  ]);
}
