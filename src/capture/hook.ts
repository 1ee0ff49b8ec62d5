/** One run of a hook, from payload to answer. If the journal cannot be written, admitted events go to the spool. */
import { errorMessage } from "../core/errors.ts";
import type { Answer, Delivery } from "../hosts/host.ts";
import { loadConfig } from "../settings/load.ts";
import { closeLeavingWal, openDatabase, write } from "../store/database.ts";
import { hasPendingBefore } from "../store/turns.ts";
import { admitDelivery } from "./admit.ts";
import { append, type Entry } from "./journal.ts";
import { LOCK_WAIT_MS, type Run, reportFailure } from "./run.ts";
import { hasSpooled, spool } from "./spool.ts";

/** A long turn wakes the drain each time this many events have piled up. */
const BACKLOG_EVENTS = 50;

async function appendToJournal(run: Run, entries: Entry[]): Promise<void> {
  const edits = entries.some(({ draft }) => draft.call?.action === "edit") ? await import("./snapshot.ts") : undefined;
  run.db ??= openDatabase(LOCK_WAIT_MS);
  const { db } = run;
  write(db, () => {
    for (const entry of entries) {
      const { turnId, eventId, pending } = append(db, entry, { via: "hook" });
      if (pending && pending % BACKLOG_EVENTS === 0) run.wakesDrain = true;
      // The previous turn is still undistilled: it was interrupted, or its host has no stop hook.
      if (turnId && entry.draft.kind === "prompt" && hasPendingBefore(db, turnId)) run.wakesDrain = true;
      if (turnId && eventId && entry.draft.call?.action === "edit") edits?.snapshotEdit(db, entry, { turnId, eventId });
    }
  });
}

async function journalOrSpool(run: Run, { host, session }: Delivery, entries: Entry[]): Promise<void> {
  // With no turn id, an event joins the session's latest turn, so it must not overtake a prompt in the spool.
  const queued = run.unsure || (entries.some(({ draft }) => !draft.turn) && hasSpooled(host, session));
  try {
    if (!queued) return await appendToJournal(run, entries);
  } catch (error) {
    reportFailure(run, "database", error);
  }
  try {
    spool(entries);
  } catch (error) {
    reportFailure(run, "capture", new Error(`an event was lost: ${errorMessage(error)}`));
  }
}

/** Admits, appends, answers, then wakes the drain if there is work for it. */
export async function runHook(delivery: Delivery): Promise<Answer> {
  const config = loadConfig();
  const entries = await admitDelivery(delivery, config.settings);
  if (!entries) return {};
  const wakesDrain = entries.some(({ draft }) => ["start", "stop", "compact", "end"].includes(draft.kind));
  const run: Run = { ...config, faults: [], wakesDrain };
  if (entries.length > 0) await journalOrSpool(run, delivery, entries);
  const answer = delivery.occasions.length > 0 ? await (await import("./answer.ts")).answerHost(run, delivery) : {};
  if (run.db) closeLeavingWal(run.db);
  if (run.wakesDrain)
    await import("./wake.ts").then((own) => own.wakeDrain()).catch((error) => reportFailure(run, "drain", error));
  return answer;
}
