/** Which facts a briefing would like to show, and how much each is worth. */
import { BUILTIN, PULL_REQUEST, readFields } from "../../core/facts.ts";
import type { Freshness, Memory } from "../../core/memory.ts";
import { HOUR_MS } from "../../core/time.ts";
import { findUnmergedBranches, judgeFreshness } from "../../freshness/freshness.ts";
import type { Audience } from "../inject/audience.ts";
import { countSessions, type PastSession } from "./queries.ts";

export interface Candidate {
  memory: Memory;
  kind: Kind;
  /** How many sessions came after it, and in how many it was seen. */
  age: number;
  seen: number;
  worth: number;
  freshness?: Freshness;
  /** The unmerged branch that it was made on. */
  unmerged?: string;
}

export interface Situation {
  /** The reader's own, newest first. */
  sessions: PastSession[];
  /** The branch whose open work is the reader's. */
  branch: string | null;
  /** Whether a session's task list is the reader's to go on with. */
  isContinued(sessionId: number | null): boolean;
}

/** From this weight, a model has ranked a fact or an agent has saved it. The built-in observer's weights are lower. */
const RANKED = 0.7;
/** Each session further back counts this much of the one after it. */
const PER_SESSION = 0.88;
/** A command that recent sessions did not use has likely given way to one that they did. */
const COMMAND_PER_SESSION = 0.75;
/** A task that its session went on past for this long, without a word about it, was likely done and not ticked. */
const FRESH_MS = HOUR_MS;
/** With no more sessions than this there is little else to tell, and it is news that even the usual commands work. */
const YOUNG_SESSIONS = 3;
const USUAL_IN_LANGUAGE =
  /^(?:cargo (?:build|check|clippy)|go (?:build|vet) \.\/\.\.\.|(?:dotnet|swift|zig) build|mix compile)$/;
const USUAL_SCRIPT = /^(?:corepack )?(?:npm|pnpm|yarn|bun) (?:run )?(?:build|lint|type-?check|publish)$/;
const STALE = { current: 1, changed: 0.6, gone: 0.3 };

/** For how many sessions each kind of fact is told, and how many lines it may take. `contextSessionCount` bounds them too. */
const LIMITS = {
  lasting: {},
  command: {},
  imported: {},
  "user's to-do": { sessions: 5, lines: 5 },
  todo: { sessions: 2, lines: 4 },
  "pull request": { sessions: 2, lines: 1 },
  value: { sessions: 3, lines: 5 },
  passing: { sessions: 1, lines: 2 },
  decision: { sessions: 3, lines: 4 },
  "bug fix": { sessions: 2, lines: 2 },
  "state note": { sessions: 3, lines: 3 },
  note: { lines: 5 },
  gotcha: { lines: 3 },
  trap: { lines: 4 },
} satisfies Record<string, { sessions?: number; lines?: number }>;

type Kind = keyof typeof LIMITS;

const limit = (kind: Kind): { sessions?: number; lines?: number } => LIMITS[kind];

/** `lasting` is what someone with judgement chose to keep, so that it does not age. */
function classify(memory: Memory): Kind {
  const { role, weight, observer, editedAt } = memory;
  if (editedAt) return "lasting";
  if (observer === "host memory") return "note";
  const isChosen = weight >= RANKED || (observer !== BUILTIN && role !== "finding" && role !== "outcome");
  if (isChosen && observer !== "claude-mem") return "lasting";
  if (observer !== BUILTIN) return "imported";
  if (role === "todo") return readFields(memory, "todo").source === "user" ? "user's to-do" : role;
  if (readFields(memory, "value").name === PULL_REQUEST) return PULL_REQUEST;
  if (role === "value" || role === "decision") return weight < 0.5 ? "passing" : role;
  if (role === "note") return weight < 0.5 ? "state note" : role;
  if (role === "fix" && memory.files.length > 0) return "bug fix";
  return role === "gotcha" || role === "command" ? role : "trap";
}

/** `sessions` come newest first. */
function countLater(sessions: PastSession[], { sessionId, time }: Memory): number {
  let later = 0;
  for (const each of sessions) {
    if (each.time <= time) break;
    if (each.sessionId !== sessionId) later++;
  }
  return later;
}

/** An agent would try it first anyway. How tests are run is always told. */
function isGuessable(memory: Memory): boolean {
  const { command = "", folder } = readFields(memory, "command");
  return USUAL_IN_LANGUAGE.test(command) || (!folder && USUAL_SCRIPT.test(command));
}

/** Whether a fact is still likely to hold, and to concern this reader. */
function holds(
  candidate: Candidate,
  { host, settings }: Audience,
  { sessions, branch, isContinued }: Situation,
): boolean {
  const { memory, kind, age, seen, freshness, unmerged } = candidate;
  const { sessions: span = Infinity } = limit(kind);
  if (kind === "lasting") return memory.role !== "todo" || memory.provenance !== "teammate";
  if (kind === "command") return !unmerged;
  if (kind === "user's to-do") return !memory.author && !unmerged && age < span;
  if (kind === "todo" || kind === PULL_REQUEST) {
    const here = sessions.filter((each) => each.branch === branch);
    const [own, later] = [sessions.find(({ sessionId }) => sessionId === memory.sessionId), countLater(here, memory)];
    if (!own || memory.branch !== branch || later >= span) return false;
    return kind === PULL_REQUEST || (isContinued(memory.sessionId) && own.time - memory.time < FRESH_MS);
  }
  // A host reads its own memory files by itself, and a teammate's are about their own habits.
  if (memory.role === "note" && memory.observer === BUILTIN && (memory.host === host || memory.author)) return false;
  const isAboutCode = kind === "decision" || kind === "gotcha";
  if (isAboutCode && (unmerged || (freshness ?? "current") !== "current")) return false;
  // A choice whose code is unchanged is in force, and an answer that was given again is a habit.
  const isConfirmed = memory.role === "decision" && (kind === "decision" ? freshness === "current" : seen > 1);
  return age < Math.min(isConfirmed ? Infinity : span, settings.contextSessionCount);
}

/** One command is told for each purpose, and one cause for each session's work on a file. */
function findSlot({ memory, kind }: Candidate): string | number {
  if (kind === "gotcha") return `${memory.sessionId} ${memory.files[0]}`;
  return (kind === "command" && readFields(memory, "command").purpose) || memory.id;
}

/** Best first. `facts` come newest first, which settles ties. */
export function chooseFacts(audience: Audience, situation: Situation, facts: Memory[]): Candidate[] {
  const { db, place, settings } = audience;
  const [states, branches] = [judgeFreshness(db, place, facts), findUnmergedBranches(db, place, facts)];
  const counts = countSessions(db, facts);
  const candidates = facts.map((memory): Candidate => {
    const [kind, age, seen] = [classify(memory), countLater(situation.sessions, memory), counts.get(memory.id) || 1];
    const freshness = states.get(memory.id);
    const worth =
      memory.weight *
      STALE[freshness ?? "current"] *
      (kind === "lasting" || kind === "command" ? 1 : PER_SESSION ** age);
    return { memory, kind, age, seen, worth, freshness, unmerged: branches.get(memory.id) };
  });
  const score = ({ kind, worth, seen, age }: Candidate): number =>
    kind === "command" ? worth * Math.sqrt(seen) * COMMAND_PER_SESSION ** age : worth;
  const ranked = candidates.filter((each) => holds(each, audience, situation)).sort((a, b) => score(b) - score(a));
  const taken = new Set<unknown>(
    ranked.map(({ kind, memory }) => kind === "lasting" && readFields(memory, "command").purpose),
  );
  const distinct = ranked.filter((each) => !taken.has(findSlot(each)) && taken.add(findSlot(each)));
  const isYoung = situation.sessions.length <= YOUNG_SESSIONS;
  const news = distinct.filter(({ kind, memory }) => isYoung || kind !== "command" || !isGuessable(memory));
  const kept = [...Map.groupBy(news, ({ kind }) => kind)].flatMap(([kind, same]) => same.slice(0, limit(kind).lines));
  return kept.sort((a, b) => b.worth - a.worth).slice(0, settings.contextObservations);
}
