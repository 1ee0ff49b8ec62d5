/** Takes from a session's own transcript what its hooks do not carry: mid-turn replies, exit codes, and late commands. */
import { statSync } from "node:fs";
import { type Gate, openGate } from "../capture/admit.ts";
import {
  amendOutcome,
  append,
  type Entry,
  eventKey,
  hasOutcome,
  isMadeTurnRef,
  opensTurn,
  turnsOpenedBy,
} from "../capture/journal.ts";
import type { Call, Draft } from "../core/event.ts";
import type { TranscriptFormat } from "../hosts/host.ts";
import { readDrafts } from "../hosts/transcripts/read.ts";
import { log } from "../log/log.ts";
import { hasPrivateSpan } from "../privacy/scrub/private.ts";
import { lastingSecrecy } from "../privacy/secrecy.ts";
import type { Settings } from "../settings/all.ts";
import { type Db, isStoreFailure, write } from "../store/database.ts";
import { type Session, sessionsToBackfill, setTranscriptOffset } from "../store/sessions.ts";
import { turnParts } from "../store/turns.ts";

/** How far the transcript's clock and the hook's may differ about one prompt. */
const SAME_PROMPT_MS = 60_000;

/** The journaled turn that this prompt opened, if hooks captured it and it has not been forgotten. */
function journaledTurn(db: Db, session: Session, { turn, text, time }: Draft): string | undefined {
  const parts = turn ? turnParts(db, session.id, turn) : [];
  if (parts.length > 0) return parts.some((part) => part.events > 0) ? turn : undefined;
  const distance = (startedAt: number): number => Math.abs(startedAt - time);
  const same = turnsOpenedBy(db, session.id, text)
    .filter(({ ref }) => !turn || isMadeTurnRef(ref))
    .sort((a, b) => distance(a.startedAt) - distance(b.startedAt));
  return same.length === 1 || distance(same[0]?.startedAt ?? 0) < SAME_PROMPT_MS ? same[0]?.ref : undefined;
}

/** Of a call, only where it worked and how it ended matter here. Its hook has learned the secrets in its output. */
function withoutOutput(draft: Draft, call: Call): Draft {
  const { content = "", folder } = call.unkept ?? {};
  const text = [draft.text, content].find(hasPrivateSpan) ?? "";
  return { ...draft, text, call: { ...call, unkept: { folder } } };
}

/** A command that ran to its end, of which the journal has nothing or only what came before the end. */
function isLate(db: Db, draft: Draft): boolean {
  const ended = draft.call?.action === "run" && draft.call.failed !== null;
  return ended && draft.ref !== undefined && !hasOutcome(db, eventKey(draft, ""));
}

function backfillSession(db: Db, gate: Gate, session: Session, path: string, format: TranscriptFormat): void {
  const file = statSync(path, { throwIfNoEntry: false });
  if (!file?.isFile()) return;
  const secrecy = lastingSecrecy(session.host, session.ref);
  const parser = format.parser(path, { session: session.ref, cwd: session.root ?? "" });
  const replies: Entry[] = [];
  const calls: Draft[] = [];
  const commands: Entry[] = [];
  // Reading restarts just before the latest prompt, so that the gate always knows whether that prompt was private.
  let restart = session.transcriptOffset <= file.size ? session.transcriptOffset : 0;
  let previousEnd = restart;
  let turn: string | undefined;
  for (const { draft: read, end } of readDrafts(path, parser, { offset: restart })) {
    const draft = { ...read, host: session.host, session: session.ref };
    // Only in its own turn does the gate know whether the command came from a private prompt.
    const late = format.lateCommands && turn !== undefined && draft.turn === turn && isLate(db, draft);
    const entry = gate(draft.call && !late ? withoutOutput(draft, draft.call) : draft, secrecy);
    if (draft.kind === "prompt" && previousEnd < end) restart = previousEnd;
    previousEnd = end;
    if (opensTurn(draft)) turn = typeof entry === "string" ? undefined : journaledTurn(db, session, entry.draft);
    if (typeof entry === "string" || turn === undefined) continue;
    if (draft.kind === "reply") replies.push({ ...entry, draft: { ...entry.draft, turn } });
    else if (late) commands.push(entry);
    else if (draft.call && draft.call.failed !== null && draft.ref) calls.push(entry.draft);
  }
  write(db, () => {
    for (const entry of [...commands, ...replies]) append(db, entry, { via: "backfill" });
    for (const { draft } of commands) if (draft.call) amendOutcome(db, eventKey(draft, ""), draft.call, draft.text);
    for (const draft of calls) if (draft.call) amendOutcome(db, eventKey(draft, ""), draft.call);
    setTranscriptOffset(db, session.id, restart);
  });
}

export function backfill(db: Db, settings: Settings, formats: TranscriptFormat[]): void {
  const gate = openGate(settings);
  for (const session of sessionsToBackfill(db)) {
    const format = formats.find(({ host }) => host === session.host);
    try {
      if (format && session.transcript) backfillSession(db, gate, session, session.transcript, format);
    } catch (error) {
      if (isStoreFailure(error)) throw error;
      log("warn", "transcript", error);
    }
  }
}
