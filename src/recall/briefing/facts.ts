/** The briefing's facts: which of them are told, how much each is worth, and their lines. */

import { BRIEFED_WEIGHT, BUILTIN, type Memory, PULL_REQUEST, RANKED_WEIGHT, readFields } from "../../core/memory.ts";
import { HOUR_MS } from "../../core/time.ts";
import { type Judgement, judgeInCheckout } from "../../freshness/freshness.ts";
import { selectColumn } from "../../store/database.ts";
import { LASTING } from "../../store/migrations/briefing.ts";
import { listCaveats, readTokens } from "../label.ts";
import { CHARS, FROM_HOST, type Line, loadNewestFirst, quoteLine, quoteMemory, type Reader } from "./lines.ts";
import { isRunning, type PastSession } from "./stopped.ts";

/** Every read is bounded, so a briefing costs the same however large the store grows. */
const ROWS = { lasting: 100, recent: 100, commands: 40, values: 40, scanned: 1000 };
/** A fact's worth is multiplied by this for each session that came after it. */
const PER_SESSION = 0.88;
/** Used instead when ranking commands, since one that recent sessions did not use has likely been replaced. */
const COMMAND_PER_SESSION = 0.75;
/** A to-do last mentioned this long before its session ended was likely done but never ticked off. */
const TODO_AGE_MS = HOUR_MS;
/** Up to this many sessions there is little else to tell, so even the obvious commands are briefed. */
const NEW_PROJECT_SESSIONS = 3;
const USUAL_IN_LANGUAGE =
  /^(?:cargo (?:build|check|clippy)|go (?:build|vet) \.\/\.\.\.|(?:dotnet|swift|zig) build|mix compile)$/;
const USUAL_SCRIPT = /^(?:corepack )?(?:npm|pnpm|yarn|bun) (?:run )?(?:build|lint|type-?check|publish)$/;
const BY_FRESHNESS = { current: 1, changed: 0.6, gone: 0.3 };

const SECTION_BY_ROLE: Partial<Record<NonNullable<Memory["role"]>, Line["section"]>> = {
  todo: "open",
  gotcha: "traps",
  "dead-end": "traps",
  fix: "traps",
  command: "commands",
  value: "values",
  decision: "decisions",
};
/** For how many sessions each kind of fact is told, and in how many lines. `contextSessionCount` is a further limit. */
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
  const isChosen = weight >= RANKED_WEIGHT || (observer !== BUILTIN && role !== "finding" && role !== "outcome");
  if (isChosen && observer !== "claude-mem") return "lasting";
  if (observer !== BUILTIN) return "imported";
  if (role === "todo") return readFields(memory, "todo").source === "user" ? "user's to-do" : role;
  if (readFields(memory, "value").name === PULL_REQUEST) return PULL_REQUEST;
  if (role === "value" || role === "decision") return weight < 0.5 ? "minor" : role;
  if (role === "note") return weight < 0.5 ? "state note" : role;
  if (role === "fix" && memory.files.length > 0) return "bug fix";
  return role === "gotcha" || role === "command" ? role : "trap";
}

/** `age` is the number of sessions since the fact. */
type Candidate = Partial<Judgement> & { memory: Memory; kind: keyof typeof LIMITS; age: number; worth: number };

/** The best facts that do not age, the latest commands, and the latest of the rest. Newest first. */
export function listFacts(reader: Reader): Memory[] {
  const { settings, onlyHost, purpose, session } = reader;
  const current = `project_id = ?1 AND kind != 'passage' AND superseded_at IS NULL AND weight >= ${BRIEFED_WEIGHT}`;
  const wanted = `${FROM_HOST} AND (?3 = '[]' OR instr(lower(?3), json_quote(lower(type))))
    AND (?4 = '[]' OR EXISTS (SELECT 1 FROM json_each(lower(?4)) WHERE instr(lower(concepts), json_quote(value))))`;
  const sql = `SELECT id FROM (SELECT id FROM memories INDEXED BY memories_lasting
      WHERE ${current} AND ${LASTING} AND ${wanted} ORDER BY weight DESC, time DESC LIMIT ${ROWS.lasting})
    UNION ALL SELECT id FROM (SELECT id FROM memories INDEXED BY memories_by_role
      WHERE ${current} AND role = 'command' AND ${wanted} ORDER BY time DESC LIMIT ${ROWS.commands})
    UNION ALL SELECT id FROM (SELECT id FROM (SELECT id, role, observer, fields, session_id, type, concepts
        FROM memories INDEXED BY memories_current WHERE ${current} AND kind = 'observation' ORDER BY time DESC LIMIT ${ROWS.scanned})
      WHERE role IS NOT 'command' AND (observer != 'builtin' OR fields ->> 'proved') AND ${wanted} LIMIT ${ROWS.recent})`;
  const { contextObservationTypes: types, contextObservationConcepts: concepts } = settings;
  const facts = loadNewestFirst(reader, sql, onlyHost, types, concepts);
  if (purpose !== "compact" || !session) return facts;

  // After a compaction a session needs the values that it printed itself, even if another has printed newer ones.
  const ownValues = `SELECT id FROM (SELECT * FROM memories INDEXED BY memories_by_role WHERE project_id = ?1 AND role = 'value'
    AND time >= ?3 ORDER BY time DESC LIMIT ${ROWS.values}) own WHERE session_id = ?2 AND reason IS NULL AND (superseded_at IS NULL
      OR (SELECT observer = 'builtin' AND session_id != ?2 FROM memories WHERE id = own.superseded_by))`;
  const printed = loadNewestFirst(reader, ownValues, session.id, session.startedAt);
  const latest = printed.filter((value) => printed.find(({ subject }) => subject === value.subject) === value);
  const rest = facts.filter((it) => it.role !== "value" || it.observer !== BUILTIN || it.time < session.startedAt);
  return [...latest.map((value) => ({ ...value, status: "current" as const, supersededAt: null })), ...rest];
}

/** In how many sessions a fact was seen, as far as its latest evidence shows. */
function countSessions({ db }: Reader, { id }: Memory): number {
  const sql = `SELECT t.session_id FROM evidence CROSS JOIN events e ON e.id = event_id CROSS JOIN turns t ON t.id = e.turn_id
    WHERE memory_id = ? ORDER BY event_id DESC LIMIT 12`;
  return new Set(selectColumn(db, sql, id)).size || 1;
}

function countLater(sessions: PastSession[], { sessionId, time }: Memory): number {
  let later = 0;
  for (const each of sessions) if (each.time > time && each.sessionId !== sessionId) later++;
  return later;
}

/** Whether an agent would try a command first anyway. How tests are run is always told. */
function isGuessable(memory: Memory): boolean {
  const { command = "", folder } = readFields(memory, "command");
  return USUAL_IN_LANGUAGE.test(command) || (!folder && USUAL_SCRIPT.test(command));
}

/** Whether an agent's to-do or pull request is still open for this reader. `stop` summarises where work stopped. */
function isOpenWork({ memory, kind }: Candidate, reader: Reader, sessions: PastSession[], stop?: Memory): boolean {
  const branch = (reader.place.kind === "gone" ? stop?.branch : reader.place.branch) ?? null;
  const onBranch = sessions.filter((each) => each.branch === branch);
  const own = sessions.find(({ sessionId }) => sessionId === memory.sessionId);
  if (!own || memory.branch !== branch || countLater(onBranch, memory) >= LIMITS[kind].sessions) return false;
  if (kind === PULL_REQUEST) return true;
  if (own.time - memory.time >= TODO_AGE_MS) return false;
  // A new session does not take over the tasks of one that is running beside it.
  return reader.purpose === "new" ? own.id === stop?.id || !isRunning(reader, own) : own.sessionId === stop?.sessionId;
}

/** For facts other than an agent's to-dos and pull requests: whether one is recent enough and concerns this reader. */
function isRelevant({ memory, kind, age }: Candidate, reader: Reader): boolean {
  const { role, observer, host, author } = memory;
  if (kind === "lasting" || kind === "command") return role !== "todo" || memory.provenance !== "teammate";
  if (kind === "user's to-do") return !author && age < LIMITS[kind].sessions;
  // A host reads its own memory files by itself, and a teammate's are about their own habits.
  if (role === "note" && observer === BUILTIN && (host === reader.host || author)) return false;
  if (age >= reader.settings.contextSessionCount) return false;
  // An answer given in several sessions is a habit, so it does not expire. `holdsInCheckout` judges old decisions.
  const isHabit = (): boolean => kind === "minor" && role === "decision" && countSessions(reader, memory) > 1;
  return age < LIMITS[kind].sessions || kind === "decision" || isHabit();
}

/** Some kinds are told only from merged work, and an old decision only if its code is known to be unchanged. */
function holdsInCheckout({ kind, age, freshness, unmerged }: Candidate): boolean {
  if (kind === "command" || kind === "user's to-do") return !unmerged;
  if (kind !== "decision" && kind !== "gotcha") return true;
  return !unmerged && (freshness ? freshness === "current" : age < LIMITS[kind].sessions);
}

/** Of the facts with one key only the best is told: one command per purpose, one gotcha per session and file. */
function makeDuplicateKey({ memory, kind }: Candidate): string | number {
  if (kind === "gotcha") return `${memory.sessionId} ${memory.files[0]}`;
  return (kind === "command" && readFields(memory, "command").purpose) || memory.id;
}

/** Best first. `facts` come newest first, which settles ties. */
export function chooseFacts(reader: Reader, facts: Memory[], sessions: PastSession[], stop?: Memory): Candidate[] {
  const candidates = facts.flatMap((memory) => {
    const [kind, age] = [classify(memory), countLater(sessions, memory)];
    const worth = memory.weight * (kind === "lasting" || kind === "command" ? 1 : PER_SESSION ** age);
    const fact = { memory, kind, age, worth };
    const isWork = kind === "todo" || kind === PULL_REQUEST;
    return (isWork ? isOpenWork(fact, reader, sessions, stop) : isRelevant(fact, reader)) ? fact : [];
  });
  const memories = candidates.map(({ memory }) => memory);
  const judged = judgeInCheckout(reader.db, memories, reader.place);
  const holding = candidates.map((fact, index) => ({ ...fact, ...judged[index] })).filter(holdsInCheckout);
  for (const fact of holding) fact.worth *= BY_FRESHNESS[fact.freshness ?? "current"];
  const rank = ({ memory, kind, age, worth }: Candidate): number =>
    kind === "command" ? worth * Math.sqrt(countSessions(reader, memory)) * COMMAND_PER_SESSION ** age : worth;
  const ranked = holding.map((fact) => ({ ...fact, rank: rank(fact) })).sort((a, b) => b.rank - a.rank);
  const lasting = ranked.filter(({ kind }) => kind === "lasting");
  const taken = new Set<unknown>(lasting.map(({ memory }) => readFields(memory, "command").purpose));
  const distinct = ranked.filter((each) => !taken.has(makeDuplicateKey(each)) && taken.add(makeDuplicateKey(each)));
  const isYoung = sessions.length <= NEW_PROJECT_SESSIONS;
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
