/** Where the reader's own work stopped: not another branch's, a teammate's, a script's, or that of a session beside it. */
import { refsOf } from "../../code/refs.ts";
import { fieldsOf } from "../../core/facts.ts";
import type { Memory } from "../../core/memory.ts";
import { summaryContent } from "../../core/summary.ts";
import { MINUTE_MS } from "../../core/time.ts";
import { branchNoteOf } from "../../freshness/freshness.ts";
import type { Db } from "../../store/database.ts";
import { memoriesById } from "../../store/memories.ts";
import type { Audience, Purpose } from "../inject/audience.ts";
import { mayTell } from "../proved.ts";
import { listSessions, type PastSession, selectMemories } from "./queries.ts";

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

type Reader = Pick<Audience, "db" | "project" | "place"> & Partial<Pick<Audience, "session">>;

function isRunning(db: Db, { sessionId, time, endedAt }: PastSession): boolean {
  const sql = "SELECT closed OR imported AS over FROM turns WHERE session_id = ? ORDER BY started_at DESC LIMIT 1";
  return (
    !endedAt &&
    time > Date.now() - RUNNING_MS &&
    db.query<{ over: number }, [number | null]>(sql).get(sessionId)?.over === 0
  );
}

/** Runs that nobody attends are left out, unless the reader is one or there are no others. */
export function keepOwnKind(sessions: PastSession[], reader?: Audience["session"]): PastSession[] {
  const attended = sessions.filter((each) => each.attended);
  return reader?.attended === 0 || attended.length === 0 ? sessions : attended;
}

/** A session that went on to another branch is summed up by that one, so its last outcome here stands in. */
function findLeftBranch({ db, project, place }: Reader, sessions: PastSession[]): Memory | undefined {
  const since = sessions.find(({ branch }) => branch === place.branch)?.time ?? 0;
  const ids = `SELECT id FROM (SELECT * FROM memories INDEXED BY memories_by_role WHERE project_id = ? AND role = 'outcome'
    AND time > ? ORDER BY time DESC LIMIT 100) WHERE branch = ? AND superseded_at IS NULL LIMIT 1`;
  const [outcome] = selectMemories(db, ids, project.id, since, place.branch ?? null).filter(mayTell);
  if (!outcome || !sessions.some(({ sessionId }) => sessionId === outcome.sessionId)) return undefined;
  const { request = "", result = "" } = fieldsOf(outcome, "outcome");
  const completed = outcome.editedAt ? outcome.title : result || outcome.title;
  return { ...outcome, ...summaryContent({ request, completed, investigated: "", learned: "", nextSteps: "" }) };
}

/**
 * On a feature branch, the last session there. Otherwise the last one whose work is merged here.
 * @example findStop({ db, project, place })?.summary.title // "Add a duration parser."
 */
export function findStop(
  reader: Reader,
  purpose: Purpose = "new",
  all = listSessions(reader.db, reader.project.id, ""),
): Stop | undefined {
  const { db, place, session } = reader;
  const load = (some: PastSession[]): Memory[] =>
    memoriesById(
      db,
      some.slice(0, CONSIDERED_SESSIONS).map(({ summaryId }) => summaryId),
    );
  const own = all.filter(({ sessionId }) => sessionId === session?.id);
  const cleared = all
    .filter(({ endedAt }) => (endedAt ?? 0) > Date.now() - CLEARED_MS)
    .sort((a, b) => (b.endedAt ?? 0) - (a.endedAt ?? 0));
  const [same] = load(
    purpose === "compact" ? own : purpose === "clear" ? [...own, ...keepOwnKind(cleared, session)] : [],
  );
  if (same || purpose === "compact") return same && { summary: same, running: false };

  const sessions = keepOwnKind(all, session).filter((each) => purpose !== "clear" || !isRunning(db, each));
  const isFeature = place.branch && place.gitDir && !refsOf(place.gitDir).trunks.includes(place.branch);
  const here = sessions.filter(({ branch }) => branch === place.branch);
  const latest = load(sessions);
  const unmerged = branchNoteOf(db, place, latest);
  const merged = isFeature ? undefined : latest.find(({ id }) => !unmerged.has(id));
  const summary =
    merged ??
    findLeftBranch(reader, sessions) ??
    load(here.slice(0, 1))[0] ??
    latest.find(({ id }) => !unmerged.has(id)) ??
    latest[0];
  const chosen = sessions.find(({ summaryId }) => summaryId === summary?.id);
  return summary && { summary, running: chosen !== undefined && isRunning(db, chosen) };
}
