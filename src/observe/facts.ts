/** Stores what the built-in observer finds. Needs a write transaction. Observing a turn again keeps its ids. */
import { BUILTIN, type Memory, type Role, type Summary } from "../core/memory.ts";
import { summaryContent } from "../core/summary.ts";
import { type Db, selectColumn, updateRow } from "../store/database.ts";
import { selectMemories } from "../store/memories.ts";
import { dropOthersOfTurn, dropSummary, findSummary, saveMemory } from "../store/save.ts";
import { sessionById } from "../store/sessions.ts";
import { supersede } from "../store/supersede.ts";
import { readEvents, readPreviousEvents, type TurnRow, turnById, turnSummaries } from "../store/turns.ts";
import { observe } from "./builtin/observe.ts";
import { REVERTED } from "./builtin/reverts.ts";
import { type Past, readScene, type Scene } from "./builtin/scene.ts";
import { REFUTED } from "./builtin/statements.ts";
import { hasSubstance, summariseSession } from "./builtin/summary.ts";
import { observationMemories, summaryMemory } from "./memories.ts";
import { recordRules } from "./rules/save.ts";

/** How many of a role's latest facts a turn can retire. Only recent work can be reverted or amended. */
const countEarlier = (role: Role): number => (role === "outcome" || role === "commit" ? 12 : 60);

/** The scene that was parsed last. Turns come in order, so it is usually the next turn's `previous`. */
let lastScene = readScene([], null);

function loadPast(db: Db, turn: TurnRow, parsed: Scene): Past {
  // Facts that this turn retired earlier are included, so that observing it again gives the same result.
  const where = `m.id IN (SELECT id FROM (SELECT id, observer, author, superseded_at FROM memories INDEXED BY memories_by_role
      WHERE project_id = ?1 AND role = ?2 AND time < ?3 ORDER BY time DESC LIMIT ?4)
    WHERE observer = '${BUILTIN}' AND author IS NULL AND coalesce(superseded_at, ?3) >= ?3) ORDER BY m.time DESC, m.id DESC`;
  const loaded = new Map<Role, Memory[]>();
  const parse = (events: Scene["events"]): Scene =>
    Bun.deepEquals(parsed.events, events) ? parsed : readScene(events, turn.root);
  let previous: Scene | undefined;
  return {
    previous: () => (previous ??= parse(readPreviousEvents(db, turn))),
    sessionId: turn.sessionId,
    branch: turn.branch,
    facts: (role) =>
      loaded.getOrInsertComputed(role, () =>
        selectMemories(db, where, turn.projectId, role, turn.startedAt, countEarlier(role)),
      ),
  };
}

/** The memories that describe a turn's work as done. They are retired when that work is reverted. */
const DESCRIBES_WORK = `role IN ('outcome', 'decision', 'fix') OR (role = 'gotcha' AND observer = '${BUILTIN}') OR type IN ('reply', 'edit')`;

/** Returns the turn's part of its session's summary. A turn that the user rolled back yields nothing. */
export function saveFacts(db: Db, turn: TurnRow, events = readEvents(db, turn.id)): Summary {
  recordRules(db, turn, events);
  const past = loadPast(db, turn, lastScene);
  lastScene = readScene(turn.rolledBack ? [] : events, turn.root);
  const { observations, ended, summary } = observe(lastScene, past);
  const facts = observationMemories(turn, events, observations, BUILTIN);
  const ids = facts.map((fact) => saveMemory(db, fact) ?? 0);
  // Facts without `proved` are from release 0.1.0. They are kept, so that their ids stay valid.
  const sql = "SELECT id FROM memories WHERE turn_id = ? AND kind = 'observation' AND fields ->> 'proved' IS NULL";
  dropOthersOfTurn(db, turn.id, BUILTIN, [...ids, ...selectColumn(db, sql, turn.id)]);
  const deadEnd = ids[facts.findIndex(({ role }) => role === "dead-end")] || null;
  const retireOfTurn = (turnId: number | null, which: string, reason: string): void => {
    const own = `SELECT id FROM memories WHERE turn_id = ? AND superseded_at IS NULL AND (${which})`;
    const by = reason === REVERTED ? deadEnd : null;
    for (const id of selectColumn(db, own, turnId)) supersede(db, id, by, turn.lastAt, reason);
  };
  for (const [{ id, turnId, status }, reason] of ended) {
    if (reason === REVERTED) retireOfTurn(turnId, DESCRIBES_WORK, reason);
    else if (status === "current") supersede(db, id, null, turn.lastAt, reason);
    if (reason === REFUTED) retireOfTurn(turnId, "type = 'reply'", reason);
  }
  if (turn.rolledBack) retireOfTurn(turn.id, "kind = 'passage'", "the user rolled the turn back");
  return summary;
}

/** Brings a session's summary up to date. A model's summary stays until the session has gone on past it. */
export function saveSummary(db: Db, sessionId: number, projectId: number): void {
  const [session, stored] = [sessionById(db, sessionId), findSummary(db, sessionId, projectId)];
  const summaries = turnSummaries(db, sessionId, projectId);
  const [first, last] = [summaries[0], summaries.at(-1)].map((turn) => turn && turnById(db, turn.id));
  if (!session || !first || !last || (stored && stored.observer !== BUILTIN && stored.time >= last.lastAt)) return;
  const summary = summariseSession(summaries.map((turn) => turn.summary));
  const weight = summaries.some((turn) => hasSubstance(turn.summary)) ? 0.5 : 0.2;
  const memory = summaryMemory(session, first.gid, last, summary, BUILTIN);
  if (summaryContent(summary).title)
    saveMemory(db, { ...memory, gid: stored?.gid ?? memory.gid, fields: { proved: true }, weight });
  else if (stored) dropSummary(db, sessionId, projectId);
}

/** Saves only the facts of turns that no drain has reached. They stay pending, as the rest is too slow for a hook. */
export function saveFactsEarly(db: Db, turns: TurnRow[]): void {
  for (const turn of turns) updateRow(db, "turns", turn.id, { summary: saveFacts(db, turn) });
  for (const turn of new Map(turns.map((each) => [each.sessionId, each])).values())
    saveSummary(db, turn.sessionId, turn.projectId);
}
