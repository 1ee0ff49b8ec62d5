/** Where the reader's own work stopped: not another branch's, a teammate's, a script's, or that of a session beside it. */
import { statSync } from "node:fs";
import { join } from "node:path";
import { readRefs } from "../../code/refs.ts";
import { readFields } from "../../core/facts.ts";
import type { Memory } from "../../core/memory.ts";
import type { Place } from "../../core/place.ts";
import { summaryContent } from "../../core/summary.ts";
import { MINUTE_MS } from "../../core/time.ts";
import { findUnmergedBranches } from "../../freshness/freshness.ts";
import type { Db } from "../../store/database.ts";
import { memoriesById } from "../../store/memories.ts";
import type { Audience, Purpose } from "../inject/audience.ts";
import { listSessions, type PastSession, selectNewestFirst } from "./queries.ts";

/** A session that has not ended its turn, and was heard from this lately, may still be at work. */
const RUNNING_MS = 10 * MINUTE_MS;
/** A host ends the old session just before it starts the cleared one. */
const CLEARED_MS = MINUTE_MS;
const CONSIDERED_SESSIONS = 5;

export interface Stop {
  /** Read its parts with `parseSummary`. */
  summary: Memory;
  running: boolean;
}

type Reader = Pick<Audience, "db" | "project" | "place" | "session">;

export function isRunning(db: Db, { sessionId, time, endedAt }: PastSession): boolean {
  const sql = "SELECT closed OR imported FROM turns WHERE session_id = ? ORDER BY started_at DESC LIMIT 1";
  return !endedAt && time > Date.now() - RUNNING_MS && db.query(sql).values(sessionId)[0]?.[0] === 0;
}

/** Leaves out slight sessions, and runs that nobody attends unless the reader is one, as long as others remain. */
export function keepOwnKind(sessions: PastSession[], reader?: Audience["session"]): PastSession[] {
  const prefer = (all: PastSession[], test: (each: PastSession) => unknown): PastSession[] =>
    all.some(test) ? all.filter(test) : all;
  return prefer(
    prefer(sessions, ({ weight }) => weight >= 0.3),
    ({ attended }) => attended || reader?.attended === 0,
  );
}

/** Whether someone has committed or pushed on a summary's branch since, by when git last wrote its logs. */
export function hasMovedSince({ gitDir }: Place, { branch, time }: Memory): boolean {
  const logs = gitDir && branch ? [`heads/${branch}`, `remotes/origin/${branch}`] : [];
  const stat = (log: string): number =>
    statSync(join(gitDir ?? "", "logs/refs", log), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  return logs.some((log) => stat(log) > time);
}

/** A session that went on to another branch is summed up by that one, so its last outcome here stands in. */
function findLeftBranch({ db, project, place }: Reader, sessions: PastSession[], since = 0): Memory | undefined {
  const ids = `SELECT id FROM (SELECT * FROM memories INDEXED BY memories_by_role WHERE project_id = ? AND role = 'outcome'
    AND time > ? ORDER BY time DESC LIMIT 100) WHERE branch = ? AND superseded_at IS NULL LIMIT 1`;
  const [outcome] = selectNewestFirst(db, ids, project.id, since, place.branch ?? null);
  if (!outcome || !sessions.some(({ sessionId }) => sessionId === outcome.sessionId)) return undefined;
  const { request = "", result } = readFields(outcome, "outcome");
  const completed = (!outcome.editedAt && result) || outcome.title;
  return { ...outcome, ...summaryContent({ request, completed, investigated: "", learned: "", nextSteps: "" }) };
}

/**
 * On a feature branch, the last session there. Otherwise the last one whose work is merged here.
 * @example findStop({ db, project, place })?.summary.title // "Add a duration parser."
 */
export function findStop(reader: Reader, purpose: Purpose = "new", known?: PastSession[]): Stop | undefined {
  const { db, place, session, project } = reader;
  const all = known ?? listSessions(db, project.id, "");
  const load = (some: PastSession[], count = 1): Memory[] =>
    memoriesById(
      db,
      some.slice(0, count).map(({ id }) => id),
    );
  const own = all.filter(({ sessionId }) => sessionId === session?.id);
  const others = keepOwnKind(all, session).filter((each) => !own.includes(each));
  const cleared = others
    .filter(({ endedAt }) => endedAt > Date.now() - CLEARED_MS)
    .sort((a, b) => b.endedAt - a.endedAt);
  const [same] = load(purpose === "compact" ? own : purpose === "clear" ? [...own, ...cleared] : []);
  if (same || purpose === "compact") return same && { summary: same, running: false };

  const sessions = others.filter((each) => purpose !== "clear" || !isRunning(db, each));
  const latest = load(sessions, CONSIDERED_SESSIONS);
  const unmerged = findUnmergedBranches(db, place, latest);
  const merged = latest.find(({ id }) => !unmerged.has(id));
  const isFeature = place.branch && place.gitDir && !readRefs(place.gitDir).trunks.includes(place.branch);
  const [here] = isFeature || !merged ? load(sessions.filter(({ branch }) => branch === place.branch)) : [];
  const left = isFeature ? findLeftBranch(reader, sessions, here?.time) : undefined;
  const summary = left ?? here ?? merged ?? latest[0];
  return summary && { summary, running: sessions.some((each) => each.id === summary.id && isRunning(db, each)) };
}
