/** One run of a hook, from a delivery to its answer. Whatever fails, what was admitted ends in the journal or the spool. */
import { errorMessage } from "../core/errors.ts";
import type { Answer, Delivery } from "../hosts/host.ts";
import { type Fault, raiseFault } from "../log/faults.ts";
import { log } from "../log/log.ts";
import { type Config, loadConfig } from "../settings/load.ts";
import { closeLeavingWal, type Db, isBusy, openDatabase, openForReading, write } from "../store/database.ts";
import { hasPendingBefore } from "../store/turns.ts";
import { admitDelivery } from "./admit.ts";
import { append, type Entry } from "./journal.ts";
import { hasSpooled, spool } from "./spool.ts";

const LOCK_WAIT_MS = 100;
/** A long turn wakes the drain each time this many events have piled up. */
const BACKLOG_EVENTS = 50;

type Run = { db?: Db; faults: Fault[]; wake: boolean };

/** A lock that is held too long is no fault: the spool exists for it. */
function report(run: Run, name: string, error: unknown): void {
  if (isBusy(error)) log("debug", name, error);
  else run.faults.push(raiseFault(name, error));
}

async function journal(run: Run, entries: Entry[]): Promise<void> {
  const edits = entries.some(({ draft }) => draft.call?.action === "edit") ? await import("./snapshot.ts") : undefined;
  run.db ??= openDatabase(LOCK_WAIT_MS);
  const { db } = run;
  write(db, () => {
    for (const entry of entries) {
      const { turnId, eventId, pending } = append(db, entry, { via: "hook" });
      if (pending && pending % BACKLOG_EVENTS === 0) run.wake = true;
      // The turn before was interrupted, or its host reports no stop.
      if (turnId && entry.draft.kind === "prompt" && hasPendingBefore(db, turnId)) run.wake = true;
      if (turnId && eventId && entry.draft.call?.action === "edit") edits?.snapshotEdit(db, entry, { turnId, eventId });
    }
  });
}

async function record(run: Run, { host, session }: Delivery, entries: Entry[], hold: boolean): Promise<void> {
  // With no turn id, an event joins the session's latest turn, so it must not overtake a prompt in the spool.
  const queued = hold || (entries.some(({ draft }) => !draft.turn) && hasSpooled(host, session));
  try {
    if (!queued) return await journal(run, entries);
  } catch (error) {
    report(run, "database", error);
  }
  try {
    spool(entries);
  } catch (error) {
    report(run, "capture", new Error(`an event was lost: ${errorMessage(error)}`));
  }
}

async function answer(run: Run, delivery: Delivery, config: Config): Promise<Answer> {
  const { inject } = await import("./answer.ts");
  const database = (): Db => {
    // A store that cannot be written can still brief.
    run.db ??= openForReading(LOCK_WAIT_MS);
    return run.db;
  };
  return inject(delivery, { ...config, faults: run.faults, database, fail: (name, error) => report(run, name, error) });
}

/** Admits, appends, answers, then wakes the drain if there is work for it. */
export async function runHook(delivery: Delivery): Promise<Answer> {
  const config = loadConfig();
  const entries = await admitDelivery(delivery, config.settings);
  if (!entries) return {};
  const wake = entries.some(({ draft }) => ["start", "stop", "compact", "end"].includes(draft.kind));
  const run: Run = { faults: [], wake };
  if (entries.length > 0) await record(run, delivery, entries, config.unsure);
  const answered = delivery.occasions.length > 0 ? await answer(run, delivery, config) : {};
  if (run.db) closeLeavingWal(run.db);
  if (run.wake) await import("./wake.ts").then((own) => own.wakeDrain()).catch((error) => report(run, "drain", error));
  return answered;
}
