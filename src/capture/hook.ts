/** One run of a hook, from a delivery to its answer. Whatever fails, what was admitted ends in the journal or the spool. */
import { messageOf } from "../core/errors.ts";
import type { Answer, Delivery } from "../hosts/host.ts";
import { type Fault, raiseFault } from "../log/faults.ts";
import { log } from "../log/log.ts";
import { inheritMarks, loadMarks, markOff, saveMarks, union } from "../privacy/marks.ts";
import type { Settings } from "../settings/all.ts";
import { loadConfig } from "../settings/load.ts";
import { closeLeavingWal, type Db, isBusy, openDatabase, openForReading, write } from "../store/database.ts";
import { hasPendingBefore } from "../store/turns.ts";
import { openGate } from "./admit.ts";
import { append, type Entry } from "./journal.ts";
import { hasSpooled, spool } from "./spool.ts";

const LOCK_WAIT_MS = 100;
/** A long turn wakes the drain each time this many events have piled up. */
const BACKLOG_EVENTS = 50;

interface Run {
  db?: Db;
  faults: Fault[];
  wake: boolean;
}

/** Passes the drafts through the gate, with the session's marks loaded before and saved after. */
async function admit(
  run: Run,
  { host, session, cwd, drafts, occasions }: Delivery,
  settings: Settings,
): Promise<Entry[]> {
  if (drafts.length === 0) return [];
  const gate = openGate(settings);
  const marks = loadMarks(host, session);
  const before = JSON.stringify(marks);
  const origin = Bun.hash.xxHash32(`${host} ${cwd}`);
  const transcripts = drafts[0]?.transcript && !drafts[0].agent ? [drafts[0].transcript] : undefined;
  if (marks.damaged) log("error", "private marks", `those of session ${session} were damaged, and are learned again`);
  if (occasions.some((at) => at.on === "start" && at.source === "fork")) inheritMarks(marks, origin);
  if (marks.expired && marks.transcripts?.length !== 0) {
    marks.transcripts = union(transcripts, marks.transcripts);
    if (marks.transcripts) (await import("./relearn.ts")).relearnMarks(gate, host, marks);
  }
  const entries = drafts.map((draft) => gate(draft, marks)).filter((entry) => typeof entry !== "string");
  const hasHashes = marks.words ?? marks.turnWords ?? marks.secrets;
  if (hasHashes) Object.assign(marks, { origin, transcripts: marks.transcripts ?? transcripts });
  try {
    // The file's time says when the session was last active.
    if (JSON.stringify(marks) !== before || marks.damaged || (hasHashes && !drafts[0]?.call))
      saveMarks(host, session, marks, { ended: drafts.some(({ kind }) => kind === "end") });
  } catch (error) {
    report(run, "capture", error);
  }
  return settings.provider === "builtin" ? entries : entries.map((entry) => ({ ...entry, refine: true }));
}

/** A lock that is held too long is no fault: the spool exists for it. */
function report(run: Run, name: string, error: unknown): void {
  if (isBusy(error)) log("debug", name, error);
  else run.faults.push(raiseFault(name, error));
}

function database(run: Run): Db {
  run.db ??= openDatabase(LOCK_WAIT_MS);
  return run.db;
}

/** A store that cannot be written can still brief. */
function readable(run: Run): Db {
  run.db ??= openForReading(LOCK_WAIT_MS);
  return run.db;
}

async function journal(run: Run, entries: Entry[]): Promise<void> {
  const edits = entries.some(({ draft }) => draft.call?.action === "edit") ? await import("./snapshot.ts") : undefined;
  const db = database(run);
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
    report(run, "capture", new Error(`an event was lost: ${messageOf(error)}`));
  }
}

export async function runHook(delivery: Delivery): Promise<Answer> {
  // Set on the agents that `mem` itself starts, whose sessions would otherwise be observed in turn.
  if (process.env.MEM_CHILD) return {};
  const { settings, problems, unsure } = loadConfig();
  if (settings.disabled) {
    if (delivery.session) markOff(delivery.host, delivery.session);
    return {};
  }

  const run: Run = { faults: [], wake: false };
  const entries = await admit(run, delivery, settings);
  run.wake = entries.some(({ draft }) => ["start", "stop", "compact", "end"].includes(draft.kind));
  if (entries.length > 0) await record(run, delivery, entries, unsure);

  let answer: Answer = {};
  if (delivery.occasions.length > 0) {
    const { inject } = await import("./answer.ts");
    const fail = (name: string, error: unknown): void => report(run, name, error);
    answer = await inject(delivery, {
      settings,
      problems,
      unsure,
      faults: run.faults,
      database: () => readable(run),
      fail,
    });
  }
  if (run.db) closeLeavingWal(run.db);
  if (run.wake) {
    try {
      (await import("./wake.ts")).wakeDrain();
    } catch (error) {
      report(run, "drain", error);
    }
  }
  return answer;
}
