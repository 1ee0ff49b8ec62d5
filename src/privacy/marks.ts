/**
 * Marks are what a session has learned to keep out of the store. They are in a file, so they work while the database is
 * locked or damaged. A short word could be guessed from its hash, so such hashes are deleted when the session ends. If
 * the session is resumed, it learns them again from the host's transcript.
 */
import { existsSync } from "node:fs";
import { lastSaved, listCopies, readNewestCopy, writeWithFallback } from "../core/fallback-folder.ts";
import { dataPath } from "../core/files.ts";
import { parseObject } from "../core/lines.ts";
import type { Db } from "../store/database.ts";
import { readState, writeState } from "../store/state.ts";
import { sessionKey } from "../store/tombstones.ts";

/** These keys are in users' session files, so they cannot be renamed. */
export interface Marks {
  /** What is not stored until the next prompt: the agent's prose (`replies`), or its calls too (`turn`). */
  hush?: "replies" | "turn";
  /** The agent has seen private text or an excluded project, so no summary of the conversation may be stored. */
  tainted?: boolean;
  /** Hashes of private words: `words` are redacted for the rest of the session, `turnWords` until the next prompt. */
  words?: number[];
  turnWords?: number[];
  /** Each secret that the session has shown, as `length:hash`, followed by `:1` if it holds a space. */
  secrets?: string[];
  /** Some hashes were deleted or lost, and must be learned again from `transcripts`. */
  expired?: boolean;
  /** The paths of the session's transcript, then of the sessions that it may be a fork of. */
  transcripts?: string[];
  /** A hash of the host and the working folder, by which a fork finds its parent. */
  origin?: number;
  /** The session took hashes from a parent session, which its own transcript may not show. */
  forked?: boolean;
  /** The last reply asked the user for a secret, so the next prompt may be that secret. */
  asked?: boolean;
  /** Hashed ids of calls that touched an excluded project, so that an import skips them even without that exclusion. */
  refused?: number[];
  /** `mem` was switched off in this session, so its transcript is not imported either. */
  off?: boolean;
  /** The file was cut short, and these marks are what could be read of it. Never saved. */
  damaged?: boolean;
}

const MAX_HASHES = 4000;
const UNGUESSABLE_CHARS = 12;
const FORK_PARENTS = 5;
/** Many hosts report no end, so idleness counts as one. With no transcript to relearn hashes from, it takes longer. */
const IDLE_MS = 3_600_000;
const IDLE_WITHOUT_TRANSCRIPT_MS = 24 * IDLE_MS;

const marksPath = (host: string, session: string): string => `sessions/${sessionKey(host, session)}`;
const listMarkFiles = (): string[] => listCopies("sessions").map((name) => `sessions/${name}`);

/** Both lists without repeats. Past the limit, the oldest items are dropped. */
export function union<Item>(items: Item[] | undefined, more: Item[] = []): Item[] | undefined {
  return more.length > 0 ? [...new Set([...(items ?? []), ...more])].slice(-MAX_HASHES) : items;
}

function readMarks(path: string): Marks {
  const text = readNewestCopy(path);
  if (text === undefined) return {};
  const salvage = (): Marks => ({ words: text.match(/\d+/g)?.map(Number), secrets: text.match(/\d+(:\d+)+/g) ?? [] });
  return parseObject(text) ?? { ...salvage(), hush: "replies", expired: true, damaged: true };
}

export function loadMarks(host: string, session: string): Marks {
  return readMarks(marksPath(host, session));
}

/** `off` and `refused`, which no transcript shows. After a backup is restored, only the database has them. */
export function loadRefusals(db: Db, host: string, session: string): Pick<Marks, "off" | "refused"> {
  const { off, refused } = { ...readState<Marks>(db, marksPath(host, session)), ...loadMarks(host, session) };
  return { off, refused };
}

/** Adds the hashes of other marks to `marks`, and returns it. */
export function addHashes(marks: Marks, { words, secrets, refused }: Marks): Marks {
  marks.words = union(words, marks.words);
  marks.secrets = union(secrets, marks.secrets);
  marks.refused = union(refused, marks.refused);
  return marks;
}

/** Drops the hashes from which a short word or secret could be guessed. */
function withoutGuessable({ words, turnWords, secrets, ...marks }: Marks): Marks {
  const long = secrets?.filter((secret) => Number.parseInt(secret, 10) >= UNGUESSABLE_CHARS);
  return { ...marks, secrets: long, expired: marks.expired || !!words || long?.length !== secrets?.length };
}

export function saveMarks(host: string, session: string, marks: Marks, { ended = false } = {}): void {
  // The hook of a parallel call may have added hashes since these were loaded.
  const all = addHashes({ ...marks, damaged: undefined }, loadMarks(host, session));
  writeWithFallback(marksPath(host, session), JSON.stringify(ended ? withoutGuessable(all) : all));
}

/** A host does not say which session was forked, so a fork takes the marks of the latest ones in its folder. */
export function inheritMarks(marks: Marks, origin: number): void {
  const latestFirst = listMarkFiles().sort((a, b) => lastSaved(b) - lastSaved(a));
  const parents = latestFirst.map(readMarks).filter((parent) => parent.origin === origin);
  // A host cannot fork a session whose transcript is gone.
  for (const parent of parents.filter((own) => own.transcripts?.some(existsSync) ?? true).slice(0, FORK_PARENTS)) {
    addHashes(marks, parent).tainted ||= parent.tainted;
    marks.transcripts = union(marks.transcripts, parent.transcripts)?.slice(0, FORK_PARENTS);
    Object.assign(marks, { forked: true, expired: marks.expired || parent.expired });
  }
  // The parent may have run in another folder. Then its private words are learned from the fork's own transcript.
  if (!marks.tainted) marks.expired = true;
}

/** Notes that `mem` was off in a session, so that an import skips it. It never creates the data folder to do so. */
export function markOff(host: string, session: string): void {
  const marks = loadMarks(host, session);
  if (!marks.off && existsSync(dataPath())) saveMarks(host, session, { ...marks, off: true }, { ended: true });
}

/** Deletes a forgotten session's hashes and paths. The marks that keep its later events out of the store stay. */
export function forgetMarks(host: string, session: string): void {
  const { hush, tainted, refused, off, origin, words, secrets, expired } = loadMarks(host, session);
  if (words || secrets || expired || origin)
    writeWithFallback(marksPath(host, session), JSON.stringify({ hush, tainted, refused, off, expired: true }));
}

/** Expires the hashes of idle sessions, and copies refusals into the database so that a backup has them. */
export function sweepMarks(db: Db): void {
  const [now, swept] = [Date.now(), readState<number>(db, "marksSwept") ?? 0];
  const recent = listMarkFiles().filter((path) => lastSaved(path) > Math.min(now, swept) - IDLE_WITHOUT_TRANSCRIPT_MS);
  for (const path of recent) {
    const marks = readMarks(path);
    const refusals = { off: marks.off, refused: marks.refused };
    if (!Bun.deepEquals(refusals, readState(db, path) ?? {}) && !marks.damaged) writeState(db, path, refusals);
    const idle = Math.abs(now - lastSaved(path)) > (marks.transcripts?.[0] ? IDLE_MS : IDLE_WITHOUT_TRANSCRIPT_MS);
    const left = withoutGuessable(marks);
    if (idle && (marks.words || !marks.expired) && left.expired) writeWithFallback(path, JSON.stringify(left));
  }
  if (recent.length > 0 && now - swept > IDLE_MS) writeState(db, "marksSwept", now);
}
