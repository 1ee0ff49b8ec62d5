/** Applies a reply to a project's notes: new ones, merges, endings and the ranking. Call it inside a write transaction. */
import { DONE, fieldsOf } from "../../core/facts.ts";
import type { Memory } from "../../core/memory.ts";
import type { Db } from "../../store/database.ts";
import { memoriesById } from "../../store/memories.ts";
import { mayRevise, reviseMemory, withdrawMemory } from "../../store/revise.ts";
import { type NewMemory, saveMemory } from "../../store/save.ts";
import { sessionById } from "../../store/sessions.ts";
import { summaryOf } from "../../store/summaries.ts";
import { turnById, turnSummaries } from "../../store/turns.ts";
import { observationMemories, summaryMemory } from "../memories.ts";
import { reportLifting, reportRepeat, reportRule } from "../rules/quoted.ts";
import { type Grounded, groundClaim, groundSummary, isCredible, isQuoted, pick, type Source } from "./ground.ts";
import type { Mode } from "./modes.ts";
import { RANKED_WEIGHT } from "./notes.ts";
import { markRefined } from "./refinements.ts";
import type { Batch, Part } from "./refining/batch.ts";
import type { Reply, Update } from "./reply.ts";
import { type Note, RANKED_NOTES } from "./request.ts";

/** A note that the ranking leaves out stays current and can be searched, but only a rule is still briefed. */
const UNRANKED_WEIGHT = 0.2;
const UNRANKED_RULE_WEIGHT = 0.65;
/** One session does not undo most of what is known. Below this many notes, it may. */
const FEW_NOTES = 6;

type Author = Pick<NewMemory, "observer" | "spentTokens">;

interface Review {
  db: Db;
  batch: Batch;
  source: Source;
  author: Author;
}

const isRule = ({ role, status }: Memory): boolean => role === "rule" && status === "current";

function replaceNotes({ db, batch }: Review, notes: Note[], by: number): void {
  for (const { id } of notes) {
    if (!withdrawMemory(db, id, "replaced", batch.until, by)) continue;
    db.query("INSERT OR IGNORE INTO evidence SELECT ?, event_id FROM evidence WHERE memory_id = ?").run(by, id);
  }
}

/** A rule whose quotation the journal does not confirm is only a proposal, and replaces nothing. */
function saveRule(review: Review, { title: text, claim: { quote, keywords }, replaces }: Grounded): number | undefined {
  const { db, batch, source, author } = review;
  const { projectId, until } = batch;
  const id = reportRule(db, {
    projectId,
    text,
    quote,
    until,
    observer: author.observer,
    weight: RANKED_WEIGHT,
    searchWords: keywords,
  });
  const [rule] = memoriesById(db, [id ?? 0]);
  if (!rule || !isRule(rule) || !isQuoted(quote, source)) return id;
  for (const old of replaces) if (isRule(old)) reportRepeat(db, rule, fieldsOf(old, "rule").quote ?? "", until);
  replaceNotes(review, replaces, rule.id);
  return id;
}

function saveObservation(review: Review, observation: Grounded, index: number): number | undefined {
  const { db, batch, author } = review;
  const { claim, replaces, doubted, ...content } = observation;
  const part = batch.parts.find(({ events }) => events.some(({ id }) => id === content.evidence[0])) ?? batch.last;
  // Read again, since the turn may have moved to another project during the call.
  const turn = turnById(db, part.turn.id);
  if (!turn) return undefined;
  const [memory] = observationMemories(turn, part.events, [content], `model ${part.events[0]?.key} ${index}`);
  // It takes over the subject of a value that it retells, so that the next value still supersedes it.
  const subject = replaces.find(({ role }) => role === "value")?.subject;
  const time = Math.max(memory?.time ?? 0, ...replaces.map((note) => note.time));
  const id = saveMemory(db, { ...(memory as NewMemory), ...author, time, subject });
  const others = replaces.filter((note) => !isRule(note));
  if (id !== undefined) replaceNotes(review, others, id);
  return id;
}

/** A rule changes only on the user's words in this log, and any other note only on a line of it. */
function applyUpdate({ db, batch, source }: Review, note: Note, { status, reason, quote, evidence }: Update): void {
  const { projectId, until } = batch;
  if (status === "repeated") {
    if (note.role === "rule" && isQuoted(quote, source)) reportRepeat(db, note, quote, until);
  } else if (status !== "done" && status !== "retired") return;
  else if (isRule(note)) {
    if (isQuoted(quote, source)) reportLifting(db, note, quote, { projectId, until });
  } else if (pick(source.entries, evidence).length > 0) {
    const finished = status === "done" && note.role === "todo";
    withdrawMemory(db, note.id, finished ? DONE : reason || "outdated", until);
  }
}

/** `ranked` are memory ids. A ranking that drops most of the last one is taken for a slip. */
function applyRanking({ db, batch, author }: Review, ranked: number[], added: number[]): void {
  const considered = new Set([...added, ...batch.notes.map(({ id }) => id), ...batch.own]);
  const notes = memoriesById(db, [...considered]).filter(
    ({ id, status, projectId }) => status === "current" && projectId === batch.projectId && mayRevise(db, id),
  );
  const order = [...new Set(ranked)].filter((id) => notes.some((note) => note.id === id)).slice(0, RANKED_NOTES);
  const before = notes.filter(({ weight }) => weight >= RANKED_WEIGHT).length;
  if (ranked.length === 0 || (before >= FEW_NOTES && order.length < before / 2)) return;
  for (const note of notes) {
    const place = order.indexOf(note.id);
    const unranked = Math.min(note.weight, isRule(note) ? UNRANKED_RULE_WEIGHT : UNRANKED_WEIGHT);
    const weight = place < 0 ? unranked : RANKED_WEIGHT + (RANKED_NOTES - place) / 100;
    if (weight !== note.weight) reviseMemory(db, note.id, { weight, time: batch.until, observer: author.observer });
  }
}

/** Only a summary that reaches the end of the session may stand for it. */
function saveSummary({ db, batch: { sessionId, last }, source, author }: Review, { summary }: Reply): void {
  const [session, turn] = [sessionById(db, sessionId), turnById(db, last.turn.id)];
  if (!summary || !session || !turn || last.to < turn.distilledTo) return;
  const stored = summaryOf(db, sessionId, turn.projectId);
  if (stored && stored.time > turn.lastAt) return;
  const first = turnById(db, turnSummaries(db, sessionId, turn.projectId)[0]?.id ?? turn.id) ?? turn;
  const memory = summaryMemory(session, first.gid, turn, groundSummary(summary, source), author.observer);
  saveMemory(db, { ...memory, ...author, gid: stored?.gid ?? memory.gid });
}

function applyReply(review: Review, reply: Reply, observations: Grounded[]): void {
  const { notes } = review.batch;
  const updates = reply.updates.flatMap((update) => pick(notes, [update.id]).map((note) => ({ note, update })));
  const lost = observations.reduce((sum, { replaces }) => sum + Math.max(0, replaces.length - 1), 0);
  const retired = lost + updates.filter(({ update }) => update.status === "retired").length;
  const credible = isCredible(observations) && (retired < FEW_NOTES || retired <= notes.length / 2);
  const ids = new Map(notes.map(({ id }, index) => [String(index + 1), id]));
  const added: number[] = [];
  for (const [index, given] of observations.entries()) {
    const observation = credible ? given : { ...given, replaces: [] };
    const id = given.role === "rule" ? saveRule(review, observation) : saveObservation(review, observation, index);
    if (id === undefined || (given.doubted && given.role !== "rule")) continue;
    ids.set(given.claim.id.startsWith("n") ? given.claim.id : `n${index + 1}`, id);
    added.push(id);
  }
  if (!credible) return;
  for (const { note, update } of updates) applyUpdate(review, note, update);
  const ranked = reply.ranking.flatMap((name) => ids.get(name) ?? []);
  applyRanking(review, ranked, added);
  saveSummary(review, reply);
}

/** Stores a reply together with the mark that its turns are refined. Returns the parts that it answered for. */
export function consolidate(db: Db, batch: Batch, mode: Mode, reply: Reply, model: string, tokens: number): Part[] {
  const { parts, notes, entries, question, pictured } = batch;
  const events = parts.flatMap((part) => part.events);
  const whole = events.flatMap(({ text, call }) => [text, call?.input, ...(call?.files ?? [])]);
  const source = { mode, notes, entries, pictured, text: [question?.user, ...whole].join("\n").toLowerCase() };
  const observations = reply.claims.map((claim) => groundClaim(claim, source));
  const author = { observer: model, spentTokens: Math.round(tokens / Math.max(1, observations.length)) };
  applyReply({ db, batch, source, author }, reply, observations);
  // A reply that broke off answers only for the turns that it got to.
  const cited = new Set(observations.flatMap(({ evidence }) => evidence));
  const reached = parts.findLastIndex((part) => part.events.some(({ id }) => cited.has(id)));
  const answered = reply.cut && reached >= 0 ? parts.slice(0, reached + 1) : parts;
  for (const { turn, to } of answered) markRefined(db, turn.id, to);
  return answered;
}
