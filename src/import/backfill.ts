/** Takes from a session's own transcript what its hooks do not carry: mid-turn messages, exit codes, late commands and rollbacks. */
import { statSync } from "node:fs";
import { type Gate, openGate } from "../capture/admit.ts";
import * as journal from "../capture/journal.ts";
import { marksForReading } from "../capture/relearn.ts";
import type { Call, Draft } from "../core/event.ts";
import type { TranscriptFormat } from "../hosts/host.ts";
import { TRANSCRIPT_FORMATS } from "../hosts/transcripts/formats.ts";
import { readDrafts } from "../hosts/transcripts/read.ts";
import { log } from "../log/log.ts";
import { hasPrivateSpan } from "../privacy/scrub/private.ts";
import type { Settings } from "../settings/all.ts";
import { type Db, hasRow, isStoreFailure, run, selectRow, updateRow, write } from "../store/database.ts";
import { type Session, sessionsToBackfill, setAttended } from "../store/sessions.ts";
import { type EventRow, rewriteEvent, toEvent, turnParts } from "../store/turns.ts";

/** How far the transcript's clock and the hook's may differ about one prompt. */
const SAME_PROMPT_MS = 60_000;

/** The journaled turn that this prompt opened, if hooks captured it and it has not been forgotten. */
function findJournaledTurn(db: Db, session: Session, { turn, text, time }: Draft): string | undefined {
  const parts = turn ? turnParts(db, session.id, turn) : [];
  if (parts.length > 0) return parts.some((part) => part.events > 0) ? turn : undefined;
  const distance = (startedAt: number): number => Math.abs(startedAt - time);
  const same = journal
    .turnsOpenedBy(db, session.id, text)
    .filter(({ ref }) => !turn || journal.isMadeTurnRef(ref))
    .sort((a, b) => distance(a.startedAt) - distance(b.startedAt));
  return same.length === 1 || distance(same[0]?.startedAt ?? 0) < SAME_PROMPT_MS ? same[0]?.ref : undefined;
}

/** Saves scrubbing the output, whose secrets the hook has already learned. Private text must still reach the gate. */
function withoutOutput(draft: Draft, call: Call): Draft {
  const { content = "", folder } = call.unkept ?? {};
  const text = [draft.text, content].find(hasPrivateSpan) ?? "";
  return { ...draft, text, call: { ...call, unkept: { folder } } };
}

/** Gives a journaled call the outcome that its hook did not carry, and its whole output if the draft has that. */
function amendOutcome(db: Db, draft: Draft): void {
  const sql = "SELECT * FROM whole_events WHERE key = ? AND call ->> 'failed' IS NULL";
  const row = selectRow<EventRow & { turn_id: number }>(db, sql, journal.eventKey(draft, ""));
  const event = row && toEvent(row);
  if (!row || !event?.call || !draft.call) return;
  // The whole output would bring forgotten words back.
  const erased = hasRow(db, "SELECT 1 FROM turns WHERE id = ? AND erased", row.turn_id);
  const call = { ...event.call, failed: draft.call.failed, exitCode: draft.call.exitCode };
  rewriteEvent(db, row.id, { text: (!erased && draft.text) || event.text, call });
  run(db, "UPDATE turns SET pending = max(pending, 1) WHERE id = ?", row.turn_id);
}

/** A command that ran to its end, of which the journal has nothing or only what came before the end. */
function isLate(db: Db, draft: Draft): boolean {
  if (draft.call?.action !== "run" || draft.call.failed === null || draft.ref === undefined) return false;
  return !hasRow(db, "SELECT 1 FROM events WHERE key = ? AND call ->> 'failed' NOTNULL", journal.eventKey(draft, ""));
}

/** What a transcript adds to the turns that hooks journaled. */
interface Findings {
  /** The message that opened each of those turns, as the transcript has it. */
  openings: Draft[];
  missed: journal.Entry[];
  endedCalls: Draft[];
  undone: string[];
  /** The offset just before the latest turn, so that the next reading knows whether its prompt was private. */
  restart: number;
}

function readFindings(db: Db, gate: Gate, session: Session, format: TranscriptFormat, offset: number): Findings {
  const path = session.transcript ?? "";
  const marks = marksForReading(db, gate, session.host, session.ref, false);
  const parser = format.parser(path, { session: session.ref, cwd: session.root ?? "" });
  const found: Findings = { openings: [], missed: [], endedCalls: [], undone: [], restart: offset };
  /** Undefined for a turn that hooks did not journal. */
  const turns: (string | undefined)[] = [];
  let [rowStart, rowEnd] = [offset, offset];
  let turn: string | undefined;
  for (const { draft: read, end } of readDrafts(path, parser, { offset })) {
    if (end > rowEnd) [rowStart, rowEnd] = [rowEnd, end];
    if (read.undoneTurns) {
      if (offset > 0 && read.undoneTurns > turns.length) return readFindings(db, gate, session, format, 0);
      found.undone.push(...turns.splice(-read.undoneTurns).flatMap((ref) => ref ?? []));
      continue;
    }
    const draft = { ...read, host: session.host, session: session.ref };
    const continues = turn !== undefined && (draft.turn === turn || draft.joinsTurn);
    // Only in its own turn does the gate know whether the command came from a private prompt.
    const late = format.lateCommands && continues && isLate(db, draft);
    const entry = gate(draft.call && !late ? withoutOutput(draft, draft.call) : draft, marks);
    const opens = journal.opensTurn(draft) && !continues;
    if (opens) {
      turn = typeof entry === "string" ? undefined : findJournaledTurn(db, session, entry.draft);
      turns.push(turn);
      if (draft.kind === "prompt") found.restart = rowStart;
    }
    if (typeof entry === "string" || turn === undefined) continue;
    // A message that was typed mid-turn may have fired a hook under a turn id of its own.
    const unhooked = draft.kind === "prompt" && journal.turnsOpenedBy(db, session.id, entry.draft.text).length === 0;
    if (opens) found.openings.push({ ...entry.draft, turn });
    else if (draft.kind === "reply" || unhooked) found.missed.push({ ...entry, draft: { ...entry.draft, turn } });
    else if (late) found.missed.push(entry);
    if (draft.call && draft.call.failed !== null && draft.ref)
      found.endedCalls.push(late ? entry.draft : { ...entry.draft, text: "" });
  }
  return found;
}

function backfillSession(db: Db, gate: Gate, session: Session): void {
  const format = TRANSCRIPT_FORMATS.find(({ host, lacksIds }) => host === session.host && !lacksIds);
  const file = format && statSync(session.transcript ?? "", { throwIfNoEntry: false });
  if (!format || !file?.isFile()) return;
  const offset = session.transcriptOffset <= file.size ? session.transcriptOffset : 0;
  const { openings, missed, endedCalls, undone, restart } = readFindings(db, gate, session, format, offset);
  write(db, () => {
    if (openings.length > 0 && offset === 0 && openings.every(({ attended }) => attended === false))
      setAttended(db, session.id, false);
    for (const draft of openings) if (draft.relayed) journal.markRelayed(db, journal.eventKey(draft, draft.turn ?? ""));
    for (const entry of missed) journal.append(db, entry, { via: "backfill" });
    for (const draft of endedCalls) amendOutcome(db, draft);
    if (undone.length > 0) journal.rollBackTurns(db, { host: session.host, session: session.ref }, undone);
    updateRow(db, "sessions", session.id, { transcriptOffset: restart });
  });
}

export function backfill(db: Db, settings: Settings): void {
  const gate = openGate(settings);
  for (const session of sessionsToBackfill(db)) {
    try {
      backfillSession(db, gate, session);
    } catch (error) {
      if (isStoreFailure(error)) throw error;
      log("warn", "transcript", error);
    }
  }
}
