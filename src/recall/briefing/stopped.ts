/** Where the reader's own work stopped, and not that of another branch, a teammate, a script or a parallel session. */
import { join } from "node:path";
import { readRefs } from "../../code/refs.ts";
import { statIfExists } from "../../core/files.ts";
import { BRIEFED_WEIGHT, BUILTIN, type Memory, readFields } from "../../core/memory.ts";
import { parseSummary, summaryContent } from "../../core/summary.ts";
import { MINUTE_MS } from "../../core/time.ts";
import { findUnmergedBranches } from "../../freshness/freshness.ts";
import { selectRows, selectValue } from "../../store/database.ts";
import { memoriesById } from "../../store/memories.ts";
import { RUNNING_MS } from "../../store/sessions.ts";
import { CHARS, type Line, loadNewestFirst, quoteLine, type Reader, SECTIONS, WORTH } from "./lines.ts";

/** On `/clear`, a host ends the old session at most this long before it starts the new one. */
const CLEARED_MS = MINUTE_MS;
const CONSIDERED_SESSIONS = 5;
const SESSIONS = `SELECT m.id, session_id AS sessionId, time, branch, weight, coalesce(attended, 1) AS attended, coalesce(ended_at, 0) AS endedAt
  FROM memories m INDEXED BY memories_current LEFT JOIN sessions s ON s.id = session_id
  WHERE m.project_id = ?1 AND kind = 'summary' AND kind != 'passage' AND superseded_at IS NULL
  AND provenance != 'teammate' AND (?2 = '' OR host = ?2) ORDER BY time DESC LIMIT 120`;
const LAST_REPLY = `SELECT e.text FROM turns t JOIN whole_events e ON e.turn_id = t.id
  WHERE t.session_id = ? AND +t.project_id = ? AND e.kind = 'reply' ORDER BY t.started_at DESC, e.time DESC LIMIT 1`;

/** A session as its summary shows it. `id` is the summary's, and `weight` is low when little happened. */
export interface PastSession extends Pick<Memory, "id" | "sessionId" | "time" | "branch" | "weight"> {
  attended: number;
  /** 0 when no end was reported. */
  endedAt: number;
}

/** `running` is whether the summary's session may still be at work. `sessions` are the relevant ones, newest first. */
type StoppingPoint = { summary?: Memory; running?: boolean; sessions: PastSession[] };

export function isRunning({ db }: Reader, { sessionId, time, endedAt }: PastSession): boolean {
  const sql = "SELECT closed OR imported FROM turns WHERE session_id = ? ORDER BY started_at DESC LIMIT 1";
  return !endedAt && time > Date.now() - RUNNING_MS && selectValue(db, sql, sessionId) === 0;
}

/** Drops sessions in which little happened, then unattended ones unless the reader is one too, but never all. */
function keepRelevant({ session }: Reader, sessions: PastSession[]): PastSession[] {
  const substantial = sessions.filter(({ weight }) => weight >= BRIEFED_WEIGHT);
  const some = substantial.length > 0 ? substantial : sessions;
  const attended = some.filter((each) => each.attended || session?.attended === 0);
  return attended.length > 0 ? attended : some;
}

/** The last outcome on this branch, as a summary. A session that moved on has a summary only of its later branch. */
function findLastOutcome(reader: Reader, sessions: PastSession[], since = 0): Memory | undefined {
  const sql = `SELECT id FROM (SELECT * FROM memories INDEXED BY memories_by_role WHERE project_id = ?
    AND role = 'outcome' AND time > ? ORDER BY time DESC LIMIT 100) WHERE branch = ? AND superseded_at IS NULL LIMIT 1`;
  const [outcome] = loadNewestFirst(reader, sql, since, reader.place.branch);
  if (!outcome || !sessions.some(({ sessionId }) => sessionId === outcome.sessionId)) return undefined;
  const { request = "", result } = readFields(outcome, "outcome");
  const completed = (!outcome.editedAt && result) || outcome.title;
  return { ...outcome, ...summaryContent({ request, completed, investigated: "", learned: "", nextSteps: "" }) };
}

/** The summary of the last session on this feature branch, or else of the last one whose work is merged here. */
export function findWhereWorkStopped(reader: Reader): StoppingPoint {
  const { db, place, session, purpose } = reader;
  const all = selectRows<PastSession>(db, SESSIONS, reader.project.id, reader.onlyHost);
  const sessions = keepRelevant(reader, all);
  const load = (some: PastSession[], count = 1): Memory[] => memoriesById(db, some.map(({ id }) => id).slice(0, count));
  const own = all.filter(({ sessionId }) => sessionId === session?.id);
  if (purpose === "compact") return { summary: load(own)[0], sessions };
  let others = sessions.filter((each) => !own.includes(each));
  if (purpose === "clear") {
    const justEnded = others.filter(({ endedAt }) => endedAt > Date.now() - CLEARED_MS);
    const [summary] = load([...own, ...justEnded.sort((a, b) => b.endedAt - a.endedAt)]);
    if (summary) return { summary, sessions };
    others = others.filter((each) => !isRunning(reader, each));
  }
  const latest = load(others, CONSIDERED_SESSIONS);
  const unmerged = findUnmergedBranches(db, place, latest);
  const merged = latest.find(({ id }) => !unmerged.has(id));
  const isFeature = place.branch && place.gitDir && !readRefs(place.gitDir).trunks.includes(place.branch);
  const [here] = isFeature || !merged ? load(others.filter(({ branch }) => branch === place.branch)) : [];
  const summary = (isFeature && findLastOutcome(reader, others, here?.time)) || here || merged || latest[0];
  return { summary, sessions, running: others.some((each) => each.id === summary?.id && isRunning(reader, each)) };
}

/** Whether the summary's branch has had a commit or a push since, judging by when its reflogs were last written. */
function hasMovedSince({ branch, time }: Memory, gitDir?: string): boolean {
  if (!gitDir || !branch) return false;
  const logs = ["heads", "remotes/origin"].map((refs) => join(gitDir, "logs/refs", refs, branch));
  return logs.some((log) => (statIfExists(log)?.mtimeMs ?? 0) > time);
}

function describeStop({ place, purpose }: Reader, summary: Memory, running: boolean, hasTodos: boolean): string[] {
  const { observer, editedAt } = summary;
  const { request, completed, nextSteps } = parseSummary(summary.text);
  const asked = editedAt || request ? `Asked: "${quoteLine(summary.title)}"` : "";
  const isStale = observer === BUILTIN && !editedAt && hasMovedSince(summary, place.gitDir);
  const open = nextSteps && !isStale ? `Still open: ${quoteLine(nextSteps)}` : "";
  // A model puts lasting knowledge into facts, so its summary is used only for open work that no to-do covers.
  if (observer !== BUILTIN && observer !== "claude-mem" && !editedAt && purpose !== "compact")
    return open && !hasTodos ? [asked, open] : [];
  // The user may have replaced the labelled parts with words of their own.
  const result = request || completed || nextSteps ? completed : summary.text;
  return running ? [asked] : [asked, result && `Result: ${quoteLine(result, CHARS.full)}`, open];
}

export function briefStoppingPoint(reader: Reader, summary: Memory, running: boolean, hasTodos: boolean): Line[] {
  const { db, settings, project, purpose } = reader;
  const { id, sessionId, host, branch } = summary;
  const parts = settings.contextShowLastSummary ? describeStop(reader, summary, running, hasTodos) : [];
  const reply = settings.contextShowLastMessage && selectValue<string>(db, LAST_REPLY, sessionId, project.id);
  const texts = [parts.filter(Boolean).join(" "), reply && `Last reply: ${quoteLine(reply, CHARS.full)}`];
  // SQLite formats the time, since JavaScript takes over a millisecond to load its time zones.
  const time = selectValue(db, "SELECT strftime('%Y-%m-%d %H:%M', ? / 1000, 'unixepoch', 'localtime')", summary.time);
  const about = [time, host, branch && `branch ${branch}`].filter(Boolean).join(", ");
  const title = running ? "Another session, which may still be running" : SECTIONS.stopped;
  const heading = `${purpose === "compact" ? "This session so far" : title} (${quoteLine(about)})`;
  return texts.flatMap((text) => (text ? { id, section: "stopped", heading, text, worth: WORTH.stop } : []));
}
