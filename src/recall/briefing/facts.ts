/** The briefing's facts: which of them are told, how much each is worth, and their lines. */
import { BUILTIN, PULL_REQUEST, type Role, readFields } from "../../core/facts.ts";
import type { Memory } from "../../core/memory.ts";
import { HOUR_MS } from "../../core/time.ts";
import { type Judgement, judgeInCheckout } from "../../freshness/freshness.ts";
import { type Param, selectValue } from "../../store/database.ts";
import { selectMemories } from "../../store/memories.ts";
import { LASTING } from "../../store/migrations/briefing.ts";
import { listCaveats, readTokens } from "../label.ts";
import { CHARS, type Line, OF_HOST, quoteLine, quoteMemory, type Reader, type Section } from "./lines.ts";
import { isRunning, keepRelevant, type PastSession } from "./stopped.ts";

/** Every read is bounded, so a briefing costs the same however large the store grows. */
const ROWS = { lasting: 100, recent: 100, commands: 40, values: 40, scanned: 1000 };
/** From this weight, a model has ranked a fact or an agent has saved it. The built-in observer's weights are lower. */
const RANKED = 0.7;
/** A fact's worth is multiplied by this for each session that came after it. */
const PER_SESSION = 0.88;
/** The same for choosing among commands, since one that recent sessions did not use has likely been replaced. */
const COMMAND_PER_SESSION = 0.75;
/** A to-do that its session did not mention for this long before it ended was likely done and not ticked. */
const FRESH_MS = HOUR_MS;
/** With no more sessions than this there is little else to tell, and it is news that even the usual commands work. */
const YOUNG_SESSIONS = 3;
const USUAL_IN_LANGUAGE =
  /^(?:cargo (?:build|check|clippy)|go (?:build|vet) \.\/\.\.\.|(?:dotnet|swift|zig) build|mix compile)$/;
const USUAL_SCRIPT = /^(?:corepack )?(?:npm|pnpm|yarn|bun) (?:run )?(?:build|lint|type-?check|publish)$/;
const BY_FRESHNESS = { current: 1, changed: 0.6, gone: 0.3 };

const SECTION_BY_ROLE: Partial<Record<Role, Section>> = {
  todo: "open",
  gotcha: "traps",
  "dead-end": "traps",
  fix: "traps",
  command: "commands",
  value: "values",
  decision: "decisions",
};

/** For how many sessions each kind of fact is told, and how many lines it may take. `contextSessionCount` bounds them too. */
const LIMITS = {
  lasting: { sessions: Infinity, lines: Infinity },
  command: { sessions: Infinity, lines: Infinity },
  imported: { sessions: Infinity, lines: Infinity },
  "user's to-do": { sessions: 5, lines: 5 },
  todo: { sessions: 2, lines: 4 },
  "pull request": { sessions: 2, lines: 1 },
  value: { sessions: 3, lines: 5 },
  minor: { sessions: 1, lines: 2 },
  decision: { sessions: 3, lines: 4 },
  "bug fix": { sessions: 2, lines: 2 },
  "state note": { sessions: 3, lines: 3 },
  note: { sessions: Infinity, lines: 5 },
  gotcha: { sessions: Infinity, lines: 3 },
  trap: { sessions: Infinity, lines: 4 },
};

/** `lasting` is what a person, an agent or a model chose to keep, so it does not age. `minor` has a low weight. */
function classify(memory: Memory): keyof typeof LIMITS {
  const { role, weight, observer, editedAt } = memory;
  if (editedAt) return "lasting";
  if (observer === "host memory") return "note";
  const isChosen = weight >= RANKED || (observer !== BUILTIN && role !== "finding" && role !== "outcome");
  if (isChosen && observer !== "claude-mem") return "lasting";
  if (observer !== BUILTIN) return "imported";
  if (role === "todo") return readFields(memory, "todo").source === "user" ? "user's to-do" : role;
  if (readFields(memory, "value").name === PULL_REQUEST) return PULL_REQUEST;
  if (role === "value" || role === "decision") return weight < 0.5 ? "minor" : role;
  if (role === "note") return weight < 0.5 ? "state note" : role;
  if (role === "fix" && memory.files.length > 0) return "bug fix";
  return role === "gotcha" || role === "command" ? role : "trap";
}

interface Candidate extends Judgement {
  kind: keyof typeof LIMITS;
  /** How many sessions came after it. */
  age: number;
  worth: number;
}

/** The best facts that do not age, the latest commands, and the latest of the rest. Newest first. */
export function listFacts({ db, project, settings, onlyHost, purpose, session }: Reader): Memory[] {
  const select = (ids: string, ...params: Param[]): Memory[] =>
    selectMemories(db, `m.id IN (${ids}) ORDER BY m.time DESC, m.id`, project.id, ...params);
  const current = "kind != 'passage' AND superseded_at IS NULL";
  const wanted = `weight >= 0.3 AND ${OF_HOST} AND (?3 = '[]' OR lower(type) IN (SELECT lower(value) FROM json_each(?3)))
    AND (?4 = '[]' OR EXISTS (SELECT 1 FROM json_each(lower(concepts)) WHERE value IN (SELECT lower(value) FROM json_each(?4))))`;
  const ids = `SELECT id FROM (SELECT id FROM memories INDEXED BY memories_lasting
      WHERE project_id = ?1 AND ${LASTING} AND ${wanted} ORDER BY weight DESC, time DESC LIMIT ${ROWS.lasting})
    UNION ALL SELECT id FROM (SELECT id FROM memories INDEXED BY memories_by_role WHERE project_id = ?1 AND role = 'command'
      AND ${current} AND ${wanted} ORDER BY time DESC LIMIT ${ROWS.commands})
    UNION ALL SELECT id FROM (SELECT id FROM memories WHERE id IN (SELECT id FROM memories INDEXED BY memories_current
        WHERE project_id = ?1 AND kind = 'observation' AND ${current} AND weight >= 0.3 ORDER BY time DESC LIMIT ${ROWS.scanned})
      AND role IS NOT 'command' AND (observer != 'builtin' OR fields ->> 'proved') AND ${wanted}
      ORDER BY time DESC LIMIT ${ROWS.recent})`;
  const facts = select(ids, onlyHost, settings.contextObservationTypes, settings.contextObservationConcepts);
  if (purpose !== "compact" || !session) return facts;

  // After a compaction a session needs the values that it printed itself, even if another has printed newer ones.
  const ownValues = `SELECT id FROM (SELECT * FROM memories INDEXED BY memories_by_role WHERE project_id = ?1 AND role = 'value'
    AND time >= ?3 ORDER BY time DESC LIMIT ${ROWS.values}) own WHERE session_id = ?2 AND reason IS NULL AND (superseded_at IS NULL
      OR (SELECT observer = 'builtin' AND session_id != ?2 FROM memories WHERE id = own.superseded_by))`;
  const printed = select(ownValues, session.id, session.startedAt);
  const latest = printed.filter((value) => printed.find(({ subject }) => subject === value.subject) === value);
  const rest = facts.filter(
    ({ role, time, observer }) => role !== "value" || observer !== BUILTIN || time < session.startedAt,
  );
  return [...latest.map((value) => ({ ...value, status: "current" as const, supersededAt: null })), ...rest];
}

/** In how many sessions a built-in fact was seen, as far as its latest evidence shows. */
function countSessions({ db }: Reader, { id, observer }: Memory): number {
  const sql = `SELECT count(DISTINCT t.session_id) FROM (SELECT event_id FROM evidence WHERE memory_id = ? ORDER BY event_id DESC LIMIT 12)
    CROSS JOIN events e ON e.id = event_id CROSS JOIN turns t ON t.id = e.turn_id`;
  return (observer === BUILTIN && selectValue(db, sql, id)) || 1;
}

const countLater = (sessions: PastSession[], { sessionId, time }: Memory): number =>
  sessions.filter((each) => each.time > time && each.sessionId !== sessionId).length;

/** Whether an agent would try a command first anyway. How tests are run is always told. */
function isGuessable(memory: Memory): boolean {
  const { command = "", folder } = readFields(memory, "command");
  return USUAL_IN_LANGUAGE.test(command) || (!folder && USUAL_SCRIPT.test(command));
}

/** Whether an agent's to-do or pull request is open work of the reader's. `stop` is the summary of where work stopped. */
function isOpenWork({ memory, kind }: Candidate, reader: Reader, all: PastSession[], stop?: Memory): boolean {
  const branch = (reader.place.kind === "gone" ? stop?.branch : reader.place.branch) ?? null;
  const onBranch = keepRelevant(reader, all).filter((each) => each.branch === branch);
  const own = keepRelevant(reader, all).find(({ sessionId }) => sessionId === memory.sessionId);
  if (!own || memory.branch !== branch || countLater(onBranch, memory) >= LIMITS[kind].sessions) return false;
  if (kind === PULL_REQUEST) return true;
  // A new session does not take over the tasks of one that is running beside it.
  const isTaken = own.id !== stop?.id && isRunning(reader, own);
  return (reader.purpose === "new" ? !isTaken : own.sessionId === stop?.sessionId) && own.time - memory.time < FRESH_MS;
}

/** Whether any other fact is still likely to hold, and to concern this reader. */
function holds({ memory, kind, age, freshness, unmerged }: Candidate, reader: Reader): boolean {
  const span = LIMITS[kind].sessions;
  if (kind === "lasting") return memory.role !== "todo" || memory.provenance !== "teammate";
  if (kind === "command") return !unmerged;
  if (kind === "user's to-do") return !memory.author && !unmerged && age < span;
  // A host reads its own memory files by itself, and a teammate's are about their own habits.
  if (memory.role === "note" && memory.observer === BUILTIN && (memory.host === reader.host || memory.author))
    return false;
  const isAboutCode = kind === "decision" || kind === "gotcha";
  if (isAboutCode && (unmerged || (freshness ?? "current") !== "current")) return false;
  if (age >= reader.settings.contextSessionCount) return false;
  if (age < span || memory.role !== "decision") return age < span;
  // An older choice is in force while its code is unchanged, and an answer that was given again is a habit.
  return kind === "decision" ? freshness === "current" : countSessions(reader, memory) > 1;
}

/** Of the facts with one slot only the best is told: one command for each purpose, one cause for a session's file. */
function findSlot({ memory, kind }: Candidate): string | number {
  if (kind === "gotcha") return `${memory.sessionId} ${memory.files[0]}`;
  return (kind === "command" && readFields(memory, "command").purpose) || memory.id;
}

/** Best first. `facts` come newest first, which settles ties. */
export function chooseFacts(reader: Reader, facts: Memory[], all: PastSession[], stop?: Memory): Candidate[] {
  const sessions = keepRelevant(reader, all);
  const candidates = judgeInCheckout(reader.db, facts, reader.place).map((judged) => {
    const { memory, freshness } = judged;
    const [kind, age] = [classify(memory), countLater(sessions, memory)];
    const ageing = kind === "lasting" || kind === "command" ? 1 : PER_SESSION ** age;
    const worth = memory.weight * BY_FRESHNESS[freshness ?? "current"] * ageing;
    const use = kind === "command" ? Math.sqrt(countSessions(reader, memory)) * COMMAND_PER_SESSION ** age : 1;
    return { ...judged, kind, age, worth, rank: worth * use };
  });
  const isTold = (each: Candidate): boolean =>
    each.kind === "todo" || each.kind === PULL_REQUEST ? isOpenWork(each, reader, all, stop) : holds(each, reader);
  const ranked = candidates.filter(isTold).sort((a, b) => b.rank - a.rank);
  const lasting = ranked.filter(({ kind }) => kind === "lasting");
  const taken = new Set<unknown>(lasting.map(({ memory }) => readFields(memory, "command").purpose));
  const distinct = ranked.filter((each) => !taken.has(findSlot(each)) && taken.add(findSlot(each)));
  const isYoung = sessions.length <= YOUNG_SESSIONS;
  const news = distinct.filter(({ kind, memory }) => isYoung || kind !== "command" || !isGuessable(memory));
  const kept = [...Map.groupBy(news, ({ kind }) => kind)].flatMap(([kind, same]) => same.slice(0, LIMITS[kind].lines));
  return kept.sort((a, b) => b.worth - a.worth).slice(0, reader.settings.contextObservations);
}

export function briefFacts({ settings }: Reader, facts: Candidate[]): Line[] {
  const inFull = facts.toSorted((a, b) => b.memory.time - a.memory.time).slice(0, settings.contextFullCount);
  return facts.map((fact) => {
    const { memory, freshness, unmerged, worth } = fact;
    const notes = listCaveats(memory, freshness, unmerged);
    if (settings.contextShowReadTokens) notes.push(`${readTokens(memory)} tokens to read`);
    if (settings.contextShowWorkTokens) notes.push(`${memory.spentTokens} tokens to make`);
    let text = quoteMemory(memory) + (notes.length > 0 ? ` (${quoteLine(notes.join("; "))})` : "");
    const details = memory.facts.join("; ");
    const body = settings.contextFullField === "facts" ? details || memory.text : memory.text || details;
    if (body && inFull.includes(fact)) text += `\n  ${quoteLine(body, CHARS.full)}`;
    const [{ output }, { error }] = [readFields(memory, "command"), readFields(memory, "fix")];
    const printed = output ? `Output: ${output}` : error && `Error: ${error}`;
    if (printed && settings.contextShowOutput) text += `\n  ${quoteLine(printed, 200)}`;
    const isPullRequest = memory.observer === BUILTIN && readFields(memory, "value").name === PULL_REQUEST;
    const section = isPullRequest ? "open" : (SECTION_BY_ROLE[memory.role ?? "note"] ?? "notes");
    return { id: memory.id, section, text, worth: worth + (inFull.includes(fact) ? 1 : 0) };
  });
}
