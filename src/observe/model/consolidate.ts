/** Applies a reply to a project's notes: new ones, merges, endings and the ranking. Call it inside a write transaction. */
import { DONE, type Memory, RANKED_WEIGHT, readFields, SUMMARY_FIELDS } from "../../core/memory.ts";
import type { Db } from "../../store/database.ts";
import { memoriesById, memoryById, updateMemory } from "../../store/memories.ts";
import { findSummary, saveMemory } from "../../store/save.ts";
import { sessionById } from "../../store/sessions.ts";
import { mayRevise, withdrawMemory } from "../../store/supersede.ts";
import { turnById, turnSummaries } from "../../store/turns.ts";
import { observationMemories, summaryMemory } from "../memories.ts";
import { reportLifting, reportRepeat, reportRule } from "../rules/save.ts";
import type { Answered } from "./ask.ts";
import type { Batch, Part } from "./batch.ts";
import { type Grounded, groundClaim, isQuoted, markUnverified, pickByNumber, type Source } from "./ground.ts";
import type { Observer } from "./providers/observers.ts";
import type { Reply, Update } from "./reply.ts";
import { type Note, RANKED_NOTES } from "./request.ts";

/** The weights of notes that the model left out of its ranking. All can still be searched, but only rules are briefed. */
const UNRANKED_WEIGHT = 0.2;
const RULE_WEIGHT = 0.65;
/** A reply that retires or unranks most notes is taken for a mistake, but only from this many notes on. */
const MIN_NOTES = 6;

type Review = Batch & Source & { db: Db; observer: string } & Record<"projectId" | "sessionId" | "spentTokens", number>;

const isRule = ({ role, status }: Memory): boolean => role === "rule" && status === "current";

function replaceNotes({ db, until }: Review, notes: Note[], by: Memory): void {
  if (by.status !== "current") return;
  const copyEvidence = db.query("INSERT OR IGNORE INTO evidence SELECT ?, event_id FROM evidence WHERE memory_id = ?");
  for (const { id } of notes) if (withdrawMemory(db, id, "replaced", until, by.id)) copyEvidence.run(by.id, id);
}

/** A rule whose quotation the journal does not confirm is only a proposal, and replaces nothing. */
function saveRule(review: Review, { title: text, claim, replaces, proposed }: Grounded): Memory | undefined {
  const [{ db, projectId, sessionId, until, observer }, { quote, keywords: searchWords }] = [review, claim];
  const report = { projectId, sessionId, text, quote, until, observer, searchWords, proposed, weight: RULE_WEIGHT };
  const rule = memoryById(db, reportRule(db, report) ?? null);
  if (!rule || !isRule(rule) || !isQuoted(quote, review)) return rule;
  for (const old of replaces)
    if (old.role === "rule") reportRepeat(db, rule, readFields(old, "rule").quote ?? "", until);
  replaceNotes(review, replaces, rule);
  return rule;
}

function saveObservation(review: Review, observation: Grounded, index: number): Memory | undefined {
  const [{ db, parts, observer, spentTokens }, { claim, replaces, doubted, ...content }] = [review, observation];
  const part = parts.find(({ events }) => events.some(({ id }) => id === content.evidence[0])) ?? review.last;
  // Read again, since the turn may have moved to another project during the call.
  const turn = turnById(db, part.turn.id);
  const [made] = turn ? observationMemories(turn, part.events, [content], `model ${part.events[0]?.key} ${index}`) : [];
  if (!made) return undefined;
  // A note that replaces a value takes over its subject, so that the next value supersedes the note too.
  const subject = replaces.find(({ role }) => role === "value")?.subject;
  const time = Math.max(made.time, ...replaces.map((note) => note.time));
  const saved = memoryById(db, saveMemory(db, { ...made, observer, spentTokens, time, subject }) ?? null);
  const others = replaces.filter((note) => !isRule(note));
  if (saved) replaceNotes(review, others, saved);
  return doubted ? undefined : saved;
}

/** A rule changes only if the update quotes the user from this log. Any other note ends only if it cites a log line. */
function applyUpdate(review: Review, { id, status, reason, quote, evidence }: Update): void {
  const { db, projectId, until, notes, entries } = review;
  const note = notes[id - 1];
  if (note?.role === "rule" && isQuoted(quote, review)) {
    if (status === "repeated") reportRepeat(db, note, quote, until);
    if (status === "retired" && isRule(note)) reportLifting(db, note, quote, { projectId, until });
  }
  const ends = (status === "done" || status === "retired") && pickByNumber(entries, evidence).length > 0;
  if (!note || isRule(note) || !ends) return;
  withdrawMemory(db, note.id, status === "done" && note.role === "todo" ? DONE : reason || "outdated", until);
}

/** `ranked` and `named` are memory ids. A ranking that drops most of the notes of the last one is ignored as a mistake. */
function applyRanking({ db, projectId, own }: Review, ranked: number[], named: number[]): void {
  const notes = memoriesById(db, [...new Set([...named, ...own])]).filter(
    (note) => note.status === "current" && note.projectId === projectId && mayRevise(db, note.id),
  );
  const order = [...new Set(ranked)].filter((id) => notes.some((note) => note.id === id)).slice(0, RANKED_NOTES);
  const before = notes.filter(({ weight }) => weight >= RANKED_WEIGHT).length;
  if (ranked.length === 0 || (before >= MIN_NOTES && order.length < before / 2)) return;
  for (const note of notes) {
    const place = order.indexOf(note.id);
    const unranked = Math.min(note.weight, isRule(note) ? RULE_WEIGHT : UNRANKED_WEIGHT);
    const weight = place < 0 ? unranked : RANKED_WEIGHT + (RANKED_NOTES - place) / 100;
    if (weight !== note.weight) updateMemory(db, note.id, { weight });
  }
}

/** Not saved if the batch ends in the middle of a turn, or if the stored summary covers later turns. */
function saveSummary(review: Review, { summary }: Reply): void {
  const { db, last, sessionId, observer, spentTokens } = review;
  const [session, turn] = [sessionById(db, sessionId), turnById(db, last.turn.id)];
  if (!summary || !session || !turn || last.to < turn.distilledTo) return;
  const stored = findSummary(db, sessionId, turn.projectId);
  if (stored && stored.time > turn.lastAt) return;
  const first = turnById(db, turnSummaries(db, sessionId, turn.projectId)[0]?.id ?? turn.id) ?? turn;
  for (const field of SUMMARY_FIELDS) summary[field] = markUnverified(summary[field], review);
  const memory = summaryMemory(session, first.gid, turn, summary, observer);
  saveMemory(db, { ...memory, spentTokens, gid: stored?.gid ?? memory.gid });
}

/** False when most of its observations (at least two) are doubted, or when it would undo most of the notes. */
function isCredible({ notes }: Review, { updates }: Reply, observations: Grounded[]): boolean {
  const doubted = observations.filter((each) => each.doubted).length;
  const merged = observations.flatMap(({ replaces }) => replaces.slice(1)).length;
  const undone = merged + updates.filter(({ status }) => status === "retired").length;
  return (doubted < 2 || doubted <= observations.length / 2) && (undone < MIN_NOTES || undone <= notes.length / 2);
}

/** Returns the parts of the batch that are now refined. */
export function consolidate({ db, model }: Observer, batch: Batch, { reply, tokens }: Answered<Reply>): Part[] {
  const { parts, notes, question } = batch;
  const whole = parts.flatMap(({ events }) => events.flatMap(({ text, call }) => [text, call?.input, call?.files]));
  const text = [question?.user, ...whole].join("\n").toLowerCase();
  const spentTokens = Math.round(tokens / (reply.claims.length || 1));
  const { projectId, sessionId } = batch.last.turn;
  const review = { ...batch, db, text, projectId, sessionId, observer: model, spentTokens };
  const observations = reply.claims.map((claim) => groundClaim(claim, review));
  const credible = isCredible(review, reply, observations);
  const ids = new Map(notes.map(({ id }, index) => [String(index + 1), id]));
  for (const [index, given] of observations.entries()) {
    const observation = credible ? given : { ...given, replaces: [] };
    const saved = given.role === "rule" ? saveRule(review, observation) : saveObservation(review, observation, index);
    if (saved) ids.set(given.claim.id.startsWith("n") ? given.claim.id : `n${index + 1}`, saved.id);
  }
  if (credible) {
    for (const update of reply.updates) applyUpdate(review, update);
    const ranked = reply.ranking.flatMap((name) => ids.get(name) ?? []);
    applyRanking(review, ranked, [...ids.values()]);
    saveSummary(review, reply);
  }
  // After a reply that broke off, the turns after the last one that it cites are sent again.
  const cited = new Set(observations.flatMap(({ evidence }) => evidence));
  const reached = parts.findLastIndex(({ events }) => events.some(({ id }) => cited.has(id)));
  return reply.cut && reached >= 0 ? parts.slice(0, reached + 1) : parts;
}
