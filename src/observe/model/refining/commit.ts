/** Stores a reply together with the mark that its turns are refined. */
import type { Memory, Summary } from "../../../core/memory.ts";
import { parseSummary, summaryContent } from "../../../core/summary.ts";
import { type Db, write } from "../../../store/database.ts";
import { memoriesById } from "../../../store/memories.ts";
import { type NewMemory, saveMemory } from "../../../store/save.ts";
import { sessionById } from "../../../store/sessions.ts";
import { summaryOf } from "../../../store/summaries.ts";
import { supersede } from "../../../store/supersede.ts";
import { turnById, turnSummaries } from "../../../store/turns.ts";
import { observationMemories, summaryMemory } from "../../memories.ts";
import { type Grounded, groundClaim, groundOf, groundSummary, isCredible } from "../ground.ts";
import type { Mode } from "../modes.ts";
import { forgottenCount, markRefined } from "../refinements.ts";
import type { Reply } from "../reply.ts";
import { isProtected } from "../request.ts";
import { advance, type Batch, type Lane, type Part } from "./batch.ts";

export interface Result {
  reply: Reply;
  model: string;
  tokens: number;
}

type Author = Pick<NewMemory, "observer" | "spentTokens">;

function saveObservation(db: Db, batch: Batch, memory: NewMemory, named: Memory[]): void {
  // Read again, since the user may have pinned one during the call.
  const replaced = memoriesById(
    db,
    named.map(({ id }) => id),
  ).filter((note) => note.supersededAt === null && !isProtected(note));
  const retold = replaced.filter((note) => batch.parts.some(({ turn }) => turn.id === note.turnId));
  const time = Math.max(memory.time, ...replaced.map((note) => note.time));
  // It takes over the subject of a note that it retells, so that the next value of a setting still supersedes it.
  const subject = retold.find((note) => note.subject)?.subject;
  const id = saveMemory(db, { ...memory, time, subject });
  if (id !== undefined) for (const note of replaced) supersede(db, note.id, id, time);
}

function saveObservations(db: Db, batch: Batch, part: Part, observations: Grounded[], author: Author): void {
  const turn = turnById(db, part.turn.id);
  if (!turn) return;
  // Each part of a turn has global ids of its own.
  const maker = `model ${part.events.find(({ id }) => id === part.entries[0]?.event.id)?.key}`;
  for (const [index, memory] of observationMemories(turn, part.events, observations, maker).entries())
    saveObservation(db, batch, { ...memory, ...author }, observations[index]?.replaces ?? []);
}

/** Only a summary that reaches the end of the session may stand for it. */
function saveSummary(db: Db, { sessionId, parts }: Batch, summary: Summary, author: Author): void {
  const last = parts.at(-1) as Part;
  const [session, turn] = [sessionById(db, sessionId), turnById(db, last.turn.id)];
  if (!session || !turn || last.to < turn.distilledTo) return;
  const stored = summaryOf(db, sessionId, turn.projectId);
  if (stored && stored.time > turn.lastAt) return;
  const first = turnById(db, turnSummaries(db, sessionId, turn.projectId)[0]?.id ?? turn.id) ?? turn;
  const memory = summaryMemory(session, first.gid, turn, summary, author.observer);
  saveMemory(db, { ...memory, ...author, gid: stored?.gid ?? memory.gid });
}

export function markParts(db: Db, lane: Lane, parts: Part[]): void {
  for (const { turn, to } of parts) markRefined(db, turn.id, to);
  advance(lane, parts);
}

/** If anything was forgotten during the call, the reply may repeat it. Then nothing is stored, and the lane stays as it is. */
export function commit(db: Db, lane: Lane, batch: Batch, mode: Mode, { reply, model, tokens }: Result): void {
  const { parts, notes, question, sessionId, projectId, forgotten } = batch;
  const entries = parts.flatMap((part) => part.entries);
  const ground = groundOf(mode, entries, notes, question?.user ?? "", parts[0]?.turn.root ?? "");
  const observations = reply.claims.map((claim) => groundClaim(claim, ground));
  const byPart = Map.groupBy(observations, ({ evidence }) =>
    parts.findIndex((part) => part.entries.some(({ event }) => event.id === evidence[0])),
  );
  // A reply that broke off answers only for the turns that it got to.
  const answered = reply.cut ? parts.slice(0, Math.max(...byPart.keys()) + 1) : parts;
  const author = { observer: model, spentTokens: Math.round(tokens / Math.max(1, reply.claims.length)) };
  write(db, () => {
    if (forgottenCount(db) !== forgotten) return;
    for (const [index, own] of byPart) saveObservations(db, batch, parts[index] as Part, own, author);
    if (reply.summary && isCredible(observations)) {
      const earlier = parseSummary(summaryOf(db, sessionId, projectId)?.text ?? "");
      const summary = groundSummary(reply.summary, earlier, ground);
      saveSummary(db, batch, summary, author);
      lane.carried = { summary: summaryContent(summary).text, forgotten };
    }
    markParts(db, lane, answered);
  });
}
