/** Adds what hooks miss from the session's transcript: mid-turn messages, exit codes, late commands and undos. */
import { type Gate, openGate } from "../capture/admit.ts";
import * as journal from "../capture/journal.ts";
import { marksForReading } from "../capture/relearn.ts";
import type { Call, Draft } from "../core/event.ts";
import { statIfExists } from "../core/files.ts";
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
    .filter(({ ref }) => !turn || journal.isGeneratedTurnRef(ref))
    .sort((a, b) => distance(a.startedAt) - distance(b.startedAt));
  return same.length === 1 || distance(same[0]?.startedAt ?? 0) < SAME_PROMPT_MS ? same[0]?.ref : undefined;
}

/** Drops the output to save scrubbing it: the hook has learned its secrets. Private text still goes to the gate. */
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

/** Whether the draft is a finished call that the journal lacks, or has without an outcome. */
function hasNewOutcome(db: Db, draft: Draft): boolean {
  if (!draft.call || draft.call.failed === null || !draft.ref) return false;
  return !hasRow(db, "SELECT 1 FROM events WHERE key = ? AND call ->> 'failed' NOTNULL", journal.eventKey(draft, ""));
}

/** Adds the transcript's events after `offset` to the turns that hooks journaled. Returns the next offset. */
function readTranscript(db: Db, gate: Gate, session: Session, format: TranscriptFormat, offset: number): number {
  const path = session.transcript ?? "";
  const ids = { host: session.host, session: session.ref };
  const marks = marksForReading(db, gate, session.host, session.ref, false);
  const parser = format.parser(path, { session: session.ref, cwd: session.root ?? "" });
  /** The id of each turn so far, or undefined for one that hooks did not journal. */
  const turns: (string | undefined)[] = [];
  let [rowStart, rowEnd, lastPromptStart] = [offset, offset, offset];
  let turn: string | undefined;
  let allUnattended: boolean | undefined;
  for (const { draft: read, end } of readDrafts(path, parser, { offset })) {
    if (end > rowEnd) [rowStart, rowEnd] = [rowEnd, end];
    if (read.undoneTurns) {
      if (offset > 0 && read.undoneTurns > turns.length) return readTranscript(db, gate, session, format, 0);
      const undone = turns.splice(-read.undoneTurns).flatMap((ref) => ref ?? []);
      write(db, () => journal.rollBackTurns(db, ids, undone));
      continue;
    }
    const draft = { ...read, ...ids };
    const continues = turn !== undefined && (draft.turn === turn || draft.joinsTurn);
    const ended = hasNewOutcome(db, draft);
    // A late command is added only in its own turn, where the gate knows whether the prompt was private.
    const late = format.lateCommands && continues && ended && draft.call?.action === "run";
    const entry = gate(draft.call && !late ? withoutOutput(draft, draft.call) : draft, marks);
    const opens = journal.opensTurn(draft) && !continues;
    if (opens) {
      turn = typeof entry === "string" ? undefined : findJournaledTurn(db, session, entry.draft);
      turns.push(turn);
      if (draft.kind === "prompt") lastPromptStart = rowStart;
    }
    if (typeof entry === "string" || turn === undefined) continue;
    // A message that was typed mid-turn may have fired a hook under a turn id of its own.
    const unhooked = draft.kind === "prompt" && journal.turnsOpenedBy(db, session.id, entry.draft.text).length === 0;
    const missed = draft.kind === "reply" || (unhooked && !opens);
    const relayedKey = opens && entry.draft.relayed && journal.eventKey(entry.draft, turn);
    if (opens) allUnattended = (allUnattended ?? true) && entry.draft.attended === false;
    if (relayedKey) write(db, () => journal.markAsNotTyped(db, relayedKey));
    if (missed) write(db, () => journal.append(db, { ...entry, draft: { ...entry.draft, turn } }, { via: "backfill" }));
    if (late) write(db, () => journal.append(db, entry, { via: "backfill" }));
    if (ended) write(db, () => amendOutcome(db, late ? entry.draft : { ...entry.draft, text: "" }));
  }
  if (allUnattended && offset === 0) write(db, () => setAttended(db, session.id, false));
  // The next read starts at the latest prompt, so that the gate learns whether that prompt was private.
  return lastPromptStart;
}

export function backfill(db: Db, settings: Settings): void {
  const gate = openGate(settings);
  for (const session of sessionsToBackfill(db)) {
    const format = TRANSCRIPT_FORMATS.find(({ host, lacksIds }) => host === session.host && !lacksIds);
    try {
      const file = format && statIfExists(session.transcript ?? "");
      if (!format || !file?.isFile()) continue;
      const offset = session.transcriptOffset <= file.size ? session.transcriptOffset : 0;
      updateRow(db, "sessions", session.id, { transcriptOffset: readTranscript(db, gate, session, format, offset) });
    } catch (error) {
      if (isStoreFailure(error)) throw error;
      log("warn", "transcript", error);
    }
  }
}
