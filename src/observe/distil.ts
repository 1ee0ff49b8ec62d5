/** The drain's first pass: makes memories from pending turns. A turn is marked done in the same transaction. */
import { errorMessage, MemError } from "../core/errors.ts";
import { plural, takeWithin } from "../core/text.ts";
import { citeTurn } from "../freshness/cite.ts";
import { log } from "../log/log.ts";
import { hooksAreActive, tuneForBulk } from "../store/bulk.ts";
import { type Db, isStoreFailure, updateRow, write } from "../store/database.ts";
import { indexAfterwards } from "../store/indexing.ts";
import type { DrainContext } from "../store/pass.ts";
import { backlog, compactEvents, pendingTurns, readEvents, type TurnRow, turnById } from "../store/turns.ts";
import { saveFacts, saveSummary } from "./facts.ts";
import { savePassages } from "./passages.ts";
import { proposeRules } from "./rules/proposals.ts";

/** Large, because each commit rewrites many index pages. While hooks are active, the smaller size below is used. */
const EVENTS_PER_TRANSACTION = 1500;
/** A few milliseconds of work, so that a hook hardly waits. */
const EVENTS_WHILE_HOOKS_RUN = 20;
const LONGEST_PAUSE_MS = 25;
const TURNS_PER_QUERY = 100;

function distilTurn(db: Db, turn: TurnRow): void {
  const events = readEvents(db, turn.id);
  const added = events.filter(({ id }) => id > turn.distilledTo);
  savePassages(db, turn, added);
  const summary = saveFacts(db, turn, events);
  const distilledTo = Math.max(turn.distilledTo, ...events.map(({ id }) => id));
  updateRow(db, "turns", turn.id, { pending: 0, distilledTo, summary });
}

/** A turn that always fails must not hold up the rest, so it is set aside with its error. */
function distilBatch(db: Db, batch: TurnRow[]): void {
  const ids = batch.map(({ id }) => id);
  indexAfterwards(db, () => {
    for (const id of ids) {
      const turn = turnById(db, id);
      try {
        if (turn) write(db, () => distilTurn(db, turn));
      } catch (error) {
        if (isStoreFailure(error)) throw error;
        updateRow(db, "turns", id, { error: errorMessage(error) });
        log("error", "distil", `turn ${id} was set aside: ${errorMessage(error)}`);
      }
    }
    compactEvents(db, ids);
    const nameSession = (turn: TurnRow): string => `${turn.sessionId} ${turn.projectId}`;
    const sessions = new Map(batch.map((turn) => [nameSession(turn), turn]));
    // Rewriting a summary in the keyword index is slow, so a long import waits for the session's last turn.
    for (const turn of pendingTurns(db, TURNS_PER_QUERY)) if (turn.imported) sessions.delete(nameSession(turn));
    for (const turn of sessions.values()) saveSummary(db, turn.sessionId, turn.projectId);
  });
}

export async function distil({ db, progress }: Pick<DrainContext, "db" | "progress">): Promise<void> {
  using _tuned = tuneForBulk(db);
  let done = 0;
  const projects = new Set<number>();
  for (;;) {
    const yielding = hooksAreActive(db);
    const pending = pendingTurns(db, TURNS_PER_QUERY);
    const room = Math.max(pending[0]?.events ?? 0, yielding ? EVENTS_WHILE_HOOKS_RUN : EVENTS_PER_TRANSACTION);
    const batch = takeWithin(pending, ({ events }) => events, room);
    if (batch.length === 0) break;
    for (const turn of batch) if (!turn.imported) await citeTurn(db, turn, readEvents(db, turn.id));
    const start = performance.now();
    distilBatch(db, batch);
    done += batch.length;
    for (const turn of batch) if (turn.distilledTo === 0) projects.add(turn.projectId);
    progress(`Distilled ${plural(done, "turn")}`);
    await Bun.sleep(yielding ? Math.min(performance.now() - start, LONGEST_PAUSE_MS) : 1);
  }
  for (const projectId of projects) proposeRules(db, projectId);
  const { setAside: failed, lastError } = backlog(db);
  if (failed > 0) throw new MemError(`${plural(failed, "turn")} could not be distilled: ${lastError}`);
}
