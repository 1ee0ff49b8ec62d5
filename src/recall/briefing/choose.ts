/** Which memories a briefing would like to show, and how much each is worth. */
import type { Freshness, Memory } from "../../core/memory.ts";
import { parseSummary } from "../../core/summary.ts";
import { branchNoteOf, freshnessOf } from "../../freshness/freshness.ts";
import { memoriesById } from "../../store/memories.ts";
import type { Audience } from "../inject/audience.ts";
import {
  type BriefingFilter,
  knownCommands,
  recentObservations,
  recentSummaries,
  standingMemories,
} from "./queries.ts";

/**
 * `new` is a fresh context window. `compact` restores the session's own work first. `news` is what other sessions added
 * since this one was briefed. `rules` is pins and instructions alone, for a subagent.
 */
export type Purpose = "new" | "compact" | "news" | "rules";

export interface Candidate {
  /** Its id is negative while it is only in the journal. */
  memory: Memory;
  worth: number;
  freshness?: Freshness;
  /** The unmerged branch that it was made on. */
  elsewhere?: string;
}

export interface Choice {
  standing: Candidate[];
  summary?: Memory;
  /** Whether a later session, on a branch that is not merged here, was passed over for `summary`. */
  passedOver?: boolean;
  commands: Candidate[];
  timeline: Candidate[];
}

/** Below this weight an observation is for search to find. */
const LEAST_WEIGHT = 0.3;
/** Each session further back counts this much of the one after it, and likewise each observation. */
const PER_SESSION = 0.88;
const PER_OBSERVATION = 0.996;
/** Each further observation of one role from one session counts this much of the last, so that no kind crowds out the rest. */
const PER_REPEAT = 0.9;
/** Commits fall off faster, since `git log` has them. */
const PER_COMMIT = 0.7;
/** A to-do may have been done where no agent saw it, so it is briefed only from this many sessions back. */
const TODO_SESSIONS = { user: 5, agent: 2 };
const STALE = { current: 1, changed: 0.6, gone: 0.3 };
const OTHER_BRANCH = 0.7;
const COMMANDS = 5;
const COMMANDS_PER_PURPOSE = 2;
const OLDER_COMMANDS = 12;
const OLDER = 0.4;
/** Loaded beyond the most that may be shown, in place of those that turn out stale or repeated. */
const SPARE = 20;
/** A title that opens as the summary does for this long tells of the same thing. */
const OPENING_CHARS = 80;

/** A teammate's rule, or one that a tool printed, is history like any other. */
function isStanding(memory: Memory): boolean {
  return memory.pinned || (memory.provenance === "user" && (memory.role === "rule" || memory.role === "note"));
}

/** Best first, without those whose title mostly repeats a better one's. Titles that differ in a number are not repeats. */
function withoutEchoes(candidates: Candidate[], above: string[]): Candidate[] {
  // For each word, the kept titles that hold it.
  const holders = new Map<string, number[]>();
  const titles = [...above, ...candidates.map(({ memory }) => memory.title)];
  const kept = titles.map((title, index) => {
    const words = new Set(title.toLowerCase().match(/[^\s,.:;()`"']{3,}|\d+/g));
    const shared = new Uint8Array(index);
    for (const word of words) for (const other of holders.get(word) ?? []) shared[other] = (shared[other] ?? 0) + 1;
    const most = Math.max(0, ...shared);
    const isOwnNumber = (word: string): boolean =>
      /\d/.test(word) && !holders.get(word)?.includes(shared.indexOf(most));
    if (words.size >= 4 && most >= words.size * 0.8 && ![...words].some(isOwnNumber)) return false;
    for (const word of words) holders.get(word)?.push(index) ?? holders.set(word, [index]);
    return true;
  });
  return candidates.filter((_, index) => kept[above.length + index]);
}

function matches(memory: Memory, { types, concepts }: BriefingFilter): boolean {
  const has = (wanted: string[], own: string[]): boolean =>
    wanted.length === 0 || wanted.some((name) => own.includes(name.toLowerCase()));
  return has(types, [memory.type]) && has(concepts, memory.concepts);
}

function recent(audience: Audience, filter: BriefingFilter, tail: Memory[], purpose: Purpose): Candidate[] {
  const { db, settings, session } = audience;
  const glimpses = [...tail.filter((memory) => matches(memory, filter)), ...recentObservations(db, filter)];
  const sessions = purpose === "compact" && session ? [session.id] : [];
  const worths = new Map<number, { worth: number; age: number }>();
  for (const [index, { id, sessionId, weight }] of glimpses.sort((a, b) => b.time - a.time).entries()) {
    if (sessionId !== null && !sessions.includes(sessionId)) sessions.push(sessionId);
    const age = sessionId === null ? Math.max(0, sessions.length - 1) : sessions.indexOf(sessionId);
    const own = purpose === "compact" && sessionId === session?.id;
    if (age >= settings.contextSessionCount || (weight < LEAST_WEIGHT && !own)) continue;
    worths.set(id, {
      worth: weight * PER_SESSION ** age * PER_OBSERVATION ** Math.min(index, 150) * (own ? 2 : 1),
      age,
    });
  }
  const best = [...worths].sort((a, b) => b[1].worth - a[1].worth).slice(0, settings.contextObservations + SPARE);
  const loaded = new Map(
    [
      ...tail,
      ...memoriesById(
        db,
        best.map(([id]) => id),
      ),
    ].map((memory) => [memory.id, memory]),
  );
  return best.flatMap(([id, { worth, age }]) => {
    const memory = loaded.get(id);
    const lapsed = memory?.role === "todo" && age >= TODO_SESSIONS[memory.provenance === "user" ? "user" : "agent"];
    return memory && !lapsed ? { memory, worth } : [];
  });
}

function judged({ db, place }: Audience, candidates: Candidate[]): Candidate[] {
  const memories = candidates.map(({ memory }) => memory);
  const [freshness, branches] = [freshnessOf(db, place, memories), branchNoteOf(db, place, memories)];
  const repeats = new Map<string, number>();
  return candidates
    .map(({ memory, worth }) => {
      const kind = `${memory.role} ${memory.sessionId}`;
      const repeat = repeats.get(kind) ?? 0;
      repeats.set(kind, repeat + 1);
      const [state, elsewhere] = [freshness.get(memory.id), branches.get(memory.id)];
      const factor =
        STALE[state ?? "current"] *
        (elsewhere ? OTHER_BRANCH : 1) *
        (memory.role === "commit" ? PER_COMMIT : PER_REPEAT) ** Math.min(repeat, 8);
      return { memory, worth: worth * factor, freshness: state, elsewhere };
    })
    .sort((a, b) => b.worth - a.worth);
}

/** This session's own after a compaction; otherwise the newest of the last few whose branch is merged here. */
function lastSummary(
  audience: Audience,
  filter: BriefingFilter,
  tail: Memory[],
  purpose: Purpose,
): Pick<Choice, "summary" | "passedOver"> {
  const { db, session, place } = audience;
  const fresh = tail.filter((memory) => memory.kind === "summary");
  const summaries = [...fresh, ...recentSummaries(db, filter, purpose === "compact" ? 10 : 3)].sort(
    (a, b) => b.time - a.time,
  );
  if (purpose === "compact") return { summary: summaries.find((summary) => summary.sessionId === session?.id) };
  const unmerged = branchNoteOf(db, place, summaries);
  const summary = summaries.find(({ id }) => !unmerged.has(id)) ?? summaries[0];
  return { summary, passedOver: summary !== summaries[0] };
}

/** What a command is for, which its title says before the command itself. */
function purposeOf({ title }: Memory): string {
  return title.slice(0, title.indexOf("`"));
}

/** The best few, spread over their purposes. An `older` one fills in where recent sessions ran none for its purpose. */
function bestCommands(recent: Candidate[], older: Memory[]): Candidate[] {
  const byPurpose = Map.groupBy(recent, ({ memory }) => purposeOf(memory));
  for (const memory of older.toSorted((a, b) => b.weight - a.weight))
    byPurpose.getOrInsert(purposeOf(memory), [{ memory, worth: memory.weight * OLDER }]);
  const best = [...byPurpose.values()].flatMap((same) =>
    // A command that works at the root need not be given for a folder too. How to test or build does not age as news does.
    same
      .filter(({ memory }) => !same.some((plain) => memory.title.endsWith(`&& ${plain.memory.title.split("`")[1]}\``)))
      .slice(0, COMMANDS_PER_PURPOSE)
      .map((each, index) => (index === 0 ? { ...each, worth: each.worth + LEAST_WEIGHT } : each)),
  );
  return best.filter((candidate) => best.filter((other) => other.worth > candidate.worth).length < COMMANDS);
}

/** `tail` is what the journal holds and the drain has not yet stored. */
export function choose(audience: Audience, purpose: Purpose, tail: Memory[]): Choice {
  const { db, settings, project, session, host, shown } = audience;
  const filter: BriefingFilter = {
    projectId: project.id,
    host: settings.contextThisHostOnly ? host : "",
    types: settings.contextObservationTypes,
    concepts: settings.contextObservationConcepts,
  };
  const fresh = tail.filter((memory) => !filter.host || memory.host === filter.host);
  const observed = fresh.filter((memory) => memory.kind === "observation");
  const isNews = (memory: Memory): boolean =>
    purpose !== "news" ||
    (memory.sessionId !== session?.id && memory.time > (session?.briefedAt ?? 0) && !shown.has(memory.id));
  const isCurrent = (memory: Memory): boolean =>
    memory.pinned ||
    !observed.some(
      (newer) =>
        newer.id < memory.id && (newer.title === memory.title || (newer.subject && newer.subject === memory.subject)),
    );
  const wanted = (memory: Memory): boolean => isNews(memory) && isCurrent(memory);

  const rules = [...observed.toReversed(), ...standingMemories(db, filter)].filter(
    (memory) => isStanding(memory) && wanted(memory),
  );
  const standing = rules
    .map((memory, index) => ({ memory, worth: memory.pinned ? 2 : memory.weight * 0.98 ** index }))
    .sort((a, b) => b.worth - a.worth);
  if (purpose === "rules") return { standing, commands: [], timeline: [] };

  const others = recent(audience, filter, observed, purpose).filter(
    ({ memory }) => !isStanding(memory) && wanted(memory),
  );
  const last = lastSummary(audience, filter, fresh, purpose);
  const summary = last.summary && isNews(last.summary) ? last.summary : undefined;
  const said = standing.map(({ memory }) => memory.title);
  const { completed, nextSteps } = parseSummary(summary && settings.contextShowLastSummary ? summary.text : "");
  const isTold = ({ role, title }: Memory): boolean =>
    role === "todo"
      ? nextSteps.includes(title.replace(/^To do: /, ""))
      : title.length > OPENING_CHARS && completed.includes(title.slice(0, OPENING_CHARS));
  const ranked = judged(
    audience,
    others.filter(({ memory }) => !isTold(memory)),
  );
  const lately = ranked.filter(({ memory }) => memory.role === "command");
  const older = lately.length < COMMANDS ? knownCommands(db, filter, OLDER_COMMANDS) : [];
  const commands = bestCommands(
    lately,
    older.filter((memory) => matches(memory, filter) && wanted(memory) && !isStanding(memory)),
  );
  const timeline = withoutEchoes(
    ranked.filter(({ memory }) => memory.role !== "command"),
    [...said, completed],
  );
  const counted = new Set(
    [...commands, ...timeline].sort((a, b) => b.worth - a.worth).slice(0, settings.contextObservations),
  );
  return {
    ...last,
    standing,
    summary,
    commands: commands.filter((candidate) => counted.has(candidate)),
    timeline: timeline.filter((candidate) => counted.has(candidate)),
  };
}
