/** The first pass: passages, observations and summaries from pending turns. A turn's memories commit with its done mark. */
import { MemError, messageOf } from "../core/errors.ts";
import { summaryContent } from "../core/summary.ts";
import { digestOf, plural } from "../core/text.ts";
import { citeTurn } from "../freshness/cite.ts";
import { log } from "../log/log.ts";
import { hooksAreActive, inBulk } from "../store/bulk.ts";
import { type Db, isStoreFailure, write } from "../store/database.ts";
import { indexingTogether } from "../store/indexing.ts";
import type { DrainContext } from "../store/pass.ts";
import { dropOthersOfTurn, saveMemory } from "../store/save.ts";
import { sessionById } from "../store/sessions.ts";
import { dropSummary, summaryOf } from "../store/summaries.ts";
import { resolveSubject } from "../store/supersede.ts";
import {
  backlog,
  eventsOf,
  loadTurn,
  markDistilled,
  pendingTurns,
  setAside,
  type TurnRow,
  turnById,
  turnSummaries,
} from "../store/turns.ts";
import { observe } from "./builtin/observe.ts";
import { openBefore } from "./builtin/open.ts";
import { summarise } from "./builtin/summary.ts";
import { BUILTIN, observationMemories, ofTurn, summaryMemory } from "./memories.ts";
import { passagesOf } from "./passages.ts";

/** Enough to share a commit, and few enough that a hook gets the lock before it gives up and spools. */
const EVENTS_PER_TRANSACTION = 250;
/** A few milliseconds of work, so that a hook hardly waits. */
const EVENTS_BESIDE_HOOKS = 20;
const LONGEST_PAUSE_MS = 25;
const TURNS_PER_LOOK = 100;

function distilTurn(db: Db, turn: TurnRow): void {
  const loaded = loadTurn(db, turn);
  for (const event of loaded.events.filter(({ id }) => id > turn.distilledTo)) {
    for (const [index, passage] of passagesOf(event).entries()) {
      const gid = digestOf(event.key, String(index));
      saveMemory(db, {
        ...ofTurn(turn),
        ...passage,
        gid,
        kind: "passage",
        time: event.time,
        observer: BUILTIN,
        evidence: [event.id],
      });
    }
  }
  const { observations, summary, resolved } = observe(loaded, openBefore(db, turn));
  const memories = observationMemories(turn, [...loaded.previous, ...loaded.events], observations, BUILTIN);
  const ids = memories.map((memory) => saveMemory(db, memory));
  dropOthersOfTurn(
    db,
    turn.id,
    BUILTIN,
    ids.flatMap((id) => id ?? []),
  );
  for (const subject of resolved) {
    // Work settles a to-do, and a new rule or decision settles an old one.
    const roles = subject.startsWith("todo:") ? ["outcome"] : ["rule", "decision"];
    const by = ids[memories.findIndex(({ role }) => roles.includes(role ?? ""))] ?? null;
    resolveSubject(db, turn.projectId, subject, by, turn.lastAt);
  }
  markDistilled(db, turn.id, Math.max(turn.distilledTo, ...loaded.events.map(({ id }) => id)), summary);
}

/** Brings the summary of the turn's session up to date. A model's summary stays until the session has gone on past it. */
function summariseSession(db: Db, sessionId: number, projectId: number): void {
  const [session, stored] = [sessionById(db, sessionId), summaryOf(db, sessionId, projectId)];
  const summaries = turnSummaries(db, sessionId, projectId);
  const [first, last] = [summaries[0], summaries.at(-1)].map((turn) => turn && turnById(db, turn.id));
  if (!session || !first || !last || (stored && stored.observer !== BUILTIN && stored.time >= last.lastAt)) return;
  const summary = summarise(summaries.map((turn) => turn.summary));
  if (!summaryContent(summary).text) dropSummary(db, sessionId, projectId);
  else
    saveMemory(db, {
      ...summaryMemory(session, first.gid, last, summary, BUILTIN),
      ...(stored && { gid: stored.gid }),
    });
}

/** One turn that always fails must not hold up the rest, so it is set aside with its cause. */
function distilBatch(db: Db, batch: TurnRow[]): void {
  indexingTogether(db, () => {
    for (const { id } of batch) {
      const turn = turnById(db, id);
      try {
        if (turn) write(db, () => distilTurn(db, turn));
      } catch (error) {
        if (isStoreFailure(error)) throw error;
        setAside(db, id, messageOf(error));
        log("error", "distil", `turn ${id} was set aside: ${messageOf(error)}`);
      }
    }
    const keyOf = (turn: TurnRow): string => `${turn.sessionId} ${turn.projectId}`;
    const sessions = new Map(batch.map((turn) => [keyOf(turn), turn]));
    // Rewriting a summary in the keyword index is slow, so a long import waits for the session's last turn.
    for (const turn of pendingTurns(db, TURNS_PER_LOOK)) if (turn.imported) sessions.delete(keyOf(turn));
    for (const turn of sessions.values()) summariseSession(db, turn.sessionId, turn.projectId);
  });
}

function nextBatch(db: Db, maxEvents: number): TurnRow[] {
  let events = 0;
  return pendingTurns(db, TURNS_PER_LOOK).filter((turn, index) => {
    events += turn.events;
    return index === 0 || events <= maxEvents;
  });
}

export async function distil({ db, progress }: Pick<DrainContext, "db" | "progress">): Promise<void> {
  using _tuned = inBulk(db);
  let done = 0;
  for (;;) {
    const yielding = hooksAreActive(db);
    const batch = nextBatch(db, yielding ? EVENTS_BESIDE_HOOKS : EVENTS_PER_TRANSACTION);
    if (batch.length === 0) break;
    for (const turn of batch) if (!turn.imported) await citeTurn(db, turn, eventsOf(db, turn.id));
    const start = performance.now();
    distilBatch(db, batch);
    done += batch.length;
    progress(`Distilled ${plural(done, "turn")}`);
    await Bun.sleep(yielding ? Math.min(performance.now() - start, LONGEST_PAUSE_MS) : 1);
  }
  const { setAside: failed, lastError } = backlog(db);
  if (failed > 0) throw new MemError(`${plural(failed, "turn")} could not be distilled: ${lastError}`);
}
