/** Which facts a briefing would like to show, and how much each is worth. */
import { BUILTIN, fieldsOf, PULL_REQUEST } from "../../core/facts.ts";
import type { Freshness, Memory } from "../../core/memory.ts";
import { branchNoteOf, freshnessOf } from "../../freshness/freshness.ts";
import type { Audience, Purpose } from "../inject/audience.ts";
import { mayTell } from "../proved.ts";
import { type BriefingFilter, countSessions, listFacts, type PastSession, selectMemories } from "./queries.ts";

export interface Candidate {
  memory: Memory;
  worth: number;
  freshness?: Freshness;
  /** The unmerged branch that it was made on. */
  unmerged?: string;
}

/** From this weight, a model has ranked a fact or an agent has saved it. The built-in observer's weights are lower. */
const RANKED = 0.7;
/** Each session further back counts this much of the one after it. */
const PER_SESSION = 0.88;
/** A command that recent sessions did not use has likely given way to one that they did. */
const COMMAND_PER_SESSION = 0.75;
const STALE = { current: 1, changed: 0.6, gone: 0.3 };

/** For how many sessions each kind of built-in fact is told, and how many lines it may take. */
const LIMITS = {
  "user's to-do": { sessions: 5, lines: 5 },
  todo: { sessions: 2, lines: 4 },
  "pull request": { sessions: 2, lines: 1 },
  value: { sessions: 3, lines: 5 },
  "passing value": { sessions: 1, lines: 2 },
  answer: { sessions: 1, lines: 2 },
  "edit fix": { sessions: 2, lines: 2 },
  "passing note": { sessions: 3, lines: 3 },
  gotcha: { sessions: Infinity, lines: 3 },
  decision: { sessions: 3, lines: 4 },
  other: { sessions: Infinity, lines: 5 },
};

function classify(memory: Memory): keyof typeof LIMITS {
  const { role, weight } = memory;
  if (role === "todo") return fieldsOf(memory, "todo").source === "user" ? "user's to-do" : role;
  if (fieldsOf(memory, "value").name === PULL_REQUEST) return PULL_REQUEST;
  if (role === "value") return weight < 0.5 ? "passing value" : role;
  if (role === "decision") return fieldsOf(memory, "decision").question ? "answer" : role;
  if (role === "fix" && memory.files.length > 0) return "edit fix";
  if (role === "note" && weight < 0.5) return "passing note";
  return role === "gotcha" ? role : "other";
}

/** Whether someone with judgement chose to keep it, so that it does not age. */
function isLasting({ observer, weight, role, editedAt }: Memory): boolean {
  if (editedAt) return true;
  if (observer === "claude-mem" || observer === "host memory") return false;
  return weight >= RANKED || (observer !== BUILTIN && role !== "finding" && role !== "outcome");
}

/** One for each purpose: the most used of late, and of equals the newest. */
function chooseCommands(commands: (Candidate & { age: number; seen: number })[]): Candidate[] {
  const score = ({ age, seen, memory }: (typeof commands)[number]): number =>
    memory.weight * Math.sqrt(seen) * COMMAND_PER_SESSION ** age;
  const byPurpose = Map.groupBy(commands, ({ memory }) => fieldsOf(memory, "command").purpose);
  return [...byPurpose.values()].flatMap((same) => same.sort((a, b) => score(b) - score(a)).slice(0, 1));
}

/** After a compaction a session needs the values that it printed itself, even if one beside it has printed others since. */
function restoreOwnValues({ db, project, session }: Audience, facts: Memory[]): Memory[] {
  const ids = `SELECT id FROM (SELECT * FROM memories INDEXED BY memories_by_role WHERE project_id = ?1 AND role = 'value'
    AND time >= ?3 ORDER BY time DESC LIMIT 50) own WHERE session_id = ?2 AND reason IS NULL
    AND (superseded_at IS NULL OR (SELECT observer = '${BUILTIN}' FROM memories WHERE id = own.superseded_by))`;
  const printed = selectMemories(db, ids, project.id, session?.id ?? 0, session?.startedAt ?? 0).reverse();
  const own = new Map(
    printed.map((value) => [value.subject, { ...value, status: "current" as const, supersededAt: null }]),
  );
  const isOthers = ({ role, time, observer }: Memory): boolean =>
    role === "value" && observer === BUILTIN && time >= (session?.startedAt ?? 0);
  return [...own.values(), ...facts.filter((fact) => !isOthers(fact))];
}

export interface Situation {
  purpose: Purpose;
  filter: BriefingFilter;
  /** Newest first. */
  sessions: PastSession[];
  /** The branch whose open work is the reader's. */
  branch: string | null;
  /** The session whose work the reader takes up, and others that are still at theirs. */
  continued?: number | null;
}

export function chooseFacts(
  audience: Audience,
  situation: Situation,
  isWanted: (memory: Memory) => boolean,
): Candidate[] {
  const { db, place, settings, host } = audience;
  const { purpose, filter, sessions, branch } = situation;
  const stored = listFacts(db, filter);
  const facts = (purpose === "compact" ? restoreOwnValues(audience, stored) : stored).filter(
    (fact) => mayTell(fact) && isWanted(fact),
  );
  const ageOf = ({ sessionId, time }: Memory, among = sessions): number =>
    new Set(among.filter((each) => each.time > time && each.sessionId !== sessionId).map((each) => each.sessionId))
      .size;
  const [freshness, unmerged] = [freshnessOf(db, place, facts), branchNoteOf(db, place, facts)];
  const repeatable = facts.filter(
    ({ role, observer }) => observer === BUILTIN && (role === "command" || role === "decision"),
  );
  const seen = countSessions(
    db,
    repeatable.map(({ id }) => id),
  );
  const all = facts.map((memory) => {
    const [age, state] = [ageOf(memory), freshness.get(memory.id)];
    const worth =
      memory.weight *
      (isLasting(memory) || memory.role === "command" ? 1 : PER_SESSION ** age) *
      STALE[state ?? "current"];
    return { memory, worth, age, seen: seen.get(memory.id) || 1, freshness: state, unmerged: unmerged.get(memory.id) };
  });

  /** Whether a built-in fact is still likely to hold, and to concern this reader. */
  function holds({ memory, age, seen, freshness, unmerged }: (typeof all)[number]): boolean {
    const kind = classify(memory);
    if (kind === "todo" || kind === "user's to-do" || kind === PULL_REQUEST) {
      const isOwn =
        memory.provenance !== "teammate" && sessions.some(({ sessionId }) => sessionId === memory.sessionId);
      const isBeside = kind === "todo" && purpose !== "new" && memory.sessionId !== situation.continued;
      const onBranch = sessions.filter((each) => each.branch === branch);
      const isHere = memory.branch === branch || (kind === "user's to-do" && !unmerged);
      return (
        isOwn &&
        !isBeside &&
        isHere &&
        ageOf(memory, kind === "user's to-do" ? sessions : onBranch) < LIMITS[kind].sessions
      );
    }
    // A host reads its own memory files by itself.
    if (memory.role === "note" && memory.host === host) return false;
    const isAboutCode = kind === "decision" || kind === "gotcha";
    if (isAboutCode && (unmerged || freshness === "changed" || freshness === "gone")) return false;
    const isConfirmed = (kind === "decision" && freshness === "current") || (kind === "answer" && seen > 1);
    return age < Math.min(isConfirmed ? Infinity : LIMITS[kind].sessions, settings.contextSessionCount);
  }

  const {
    lasting = [],
    commands = [],
    builtin = [],
    imported = [],
  } = Object.groupBy(all, ({ memory }) => {
    if (isLasting(memory)) return "lasting";
    return memory.observer !== BUILTIN ? "imported" : memory.role === "command" ? "commands" : "builtin";
  });
  const byWorth = (a: Candidate, b: Candidate): number => b.worth - a.worth;
  // A list of tasks reads in its own order.
  const kinds = Map.groupBy(
    builtin.filter(holds).sort((a, b) => byWorth(a, b) || (a.memory.role === "todo" ? a.memory.id - b.memory.id : 0)),
    ({ memory }) => classify(memory),
  );
  const covered = new Set(lasting.map(({ memory }) => fieldsOf(memory, "command").purpose));
  const recent = imported.filter(({ age }) => age < settings.contextSessionCount);
  const hostNotes = recent.filter(({ memory }) => memory.observer === "host memory").slice(LIMITS.other.lines);
  return [
    ...lasting,
    ...chooseCommands(
      commands.filter(({ memory, unmerged }) => !unmerged && !covered.has(fieldsOf(memory, "command").purpose)),
    ),
    ...[...kinds].flatMap(([kind, same]) => same.slice(0, LIMITS[kind].lines)),
    ...recent.filter((each) => !hostNotes.includes(each)),
  ]
    .sort(byWorth)
    .slice(0, settings.contextObservations);
}
