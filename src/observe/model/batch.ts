/** From waiting turns to requests. A batch is the next turns of one session in one project, as many as fit the window. */
import { MemError } from "../../core/errors.ts";
import { clip, formatCount, oneLine, plural, takeLines } from "../../core/text.ts";
import { formatDay } from "../../core/time.ts";
import { whyExcluded } from "../../privacy/exclusion.ts";
import { projectById } from "../../projects/projects.ts";
import type { Settings } from "../../settings/all.ts";
import type { Db } from "../../store/database.ts";
import { sessionById } from "../../store/sessions.ts";
import { readEvents, type StoredEvent } from "../../store/turns.ts";
import { digest, type Entry, measureDigest, type Offered, offerTurn } from "./digest.ts";
import { readScreenshots } from "./images.ts";
import { loadMode, type Mode } from "./modes.ts";
import { chooseNotes } from "./notes.ts";
import { findWindow, isAvailable } from "./providers/health.ts";
import { type Observer, requireObservers } from "./providers/observers.ts";
import type { Question } from "./providers/provider.ts";
import { pretendQueued, queuedTurnsBefore, type WaitingTurn, waitingTurns } from "./refinements.ts";
import { buildPrompt, measureInstructions, type Note } from "./request.ts";
import { estimateCost, formatQuestion } from "./usage.ts";

/** A model skips facts in a longer digest. */
const MAX_DIGEST_BYTES = 48_000;
const MAX_NOTES_BYTES = 8000;
const MIN_ROOM_BYTES = 1500;
/** The shares of the room for the stored notes and for the earlier turns. The digest has the rest. */
const NOTES_SHARE = 0.3;
const EARLIER_SHARE = 0.05;
const EARLIER_TURNS = 6;
const EARLIER_CHARS = 200;
const MIN_WINDOW_FOR_IMAGES = 16_000;
/** After one failure a turn goes in a batch of half the size, and after this many by itself. */
export const ALONE_AFTER_FAILURES = 2;
/** A guess at the notes that earlier replies will have added to a request. */
const FUTURE_NOTES_TOKENS = 1200;
/** With more sessions than this, the cost is estimated from an even sample of them. */
const SAMPLED_SESSIONS = 100;

export interface Part {
  turn: WaitingTurn;
  events: StoredEvent[];
  /** The highest event id that it covers. It is short of `distilledTo` when the turn goes on in the next batch. */
  to: number;
}

export interface Batch {
  mode: Mode;
  parts: Part[];
  last: Part;
  /** No later turn can join it, because it is full or its session has ended. */
  isClosed: boolean;
  /** The context window that it was made for, in tokens. */
  window: number;
  /** The times of its first and last events. */
  since: number;
  until: number;
  entries: Entry[];
  notes: Note[];
  /** The ids of the notes that the built-in observer made of its events. */
  own: number[];
  /** Undefined when the events have nothing to tell. */
  question?: Question;
}

/** For each project that is not excluded, its sessions in the order in which they ended, each as its turns. */
export function groupTurns(db: Db, settings: Settings, turns: WaitingTurn[]): WaitingTurn[][][] {
  const findEnd = (session: WaitingTurn[]): number => session.at(-1)?.lastAt ?? 0;
  return [...Map.groupBy(turns, ({ projectId }) => projectId)].flatMap(([projectId, own]) => {
    const project = projectById(db, projectId);
    if (!project || whyExcluded(project, settings)) return [];
    return [[...Map.groupBy(own, ({ sessionId }) => sessionId).values()].sort((a, b) => findEnd(a) - findEnd(b))];
  });
}

/** Takes whole turns while they fit. Only the first turn is ever split, at an event id, so one id records the progress. */
function takeParts(db: Db, attended: boolean, turns: WaitingTurn[], maxBytes: number): [Part[], Offered[]] {
  const [parts, offered]: [Part[], Offered[]] = [[], []];
  for (const turn of turns) {
    const unseen = readEvents(db, turn.id).filter(({ id }) => id > turn.refinedTo && id <= turn.distilledTo);
    const all = turn.rolledBack ? [] : offerTurn(unseen, attended, maxBytes);
    const upTo = (id: number): Offered[] => all.filter(({ event }) => event.id <= id);
    const fits = (id: number): boolean => measureDigest([...offered, ...upTo(id)]) <= maxBytes;
    const whole = fits(turn.distilledTo);
    const goesAlone = !whole || turn.failures >= ALONE_AFTER_FAILURES;
    if (goesAlone && parts.length > 0) break;
    const ids = unseen.map(({ id }) => id).sort((a, b) => a - b);
    const to = whole ? turn.distilledTo : (ids.findLast(fits) ?? turn.distilledTo);
    parts.push({ turn, to, events: turn.rolledBack ? [] : unseen.filter(({ id }) => id <= to) });
    offered.push(...upTo(to));
    if (goesAlone) break;
  }
  return [parts, offered];
}

/** The prompt and the last reply of the turns before. The session's summary would not do, since it may tell of later ones. */
function describeEarlier(db: Db, turn: WaitingTurn, maxBytes: number): string[] {
  const seen = readEvents(db, turn.id).filter(({ id }) => id <= turn.refinedTo);
  const before = queuedTurnsBefore(db, turn, EARLIER_TURNS).map((id) => readEvents(db, id));
  const lines = [seen, ...before].flatMap((events) => {
    const said = [events.findLast(({ kind }) => kind === "reply"), events.find(({ kind }) => kind === "prompt")];
    return said.flatMap((event) => (event ? `(${event.kind}) ${clip(oneLine(event.text), EARLIER_CHARS)}` : []));
  });
  return takeLines(lines, maxBytes).reverse();
}

/** Builds the next batch from a session's waiting turns, which must not be empty. Writes nothing to the store. */
export function nextBatch(observer: Observer, mode: Mode, turns: WaitingTurn[]): Batch {
  const [{ db, settings }, { tokens: window, replyTokens, promptBytes }] = [observer, findWindow(observer)];
  const room = promptBytes - measureInstructions(mode);
  if (room < MIN_ROOM_BYTES)
    throw new MemError(`a window of ${formatCount(window)} tokens has no room for a digest. Raise modelWindow`);
  const first = turns[0] as WaitingTurn;
  const [session, project] = [sessionById(db, first.sessionId), projectById(db, first.projectId)];
  const notesBytes = Math.min(MAX_NOTES_BYTES, room * NOTES_SHARE);
  const digestBytes = Math.min(MAX_DIGEST_BYTES, room * (1 - EARLIER_SHARE) - notesBytes) / (first.failures ? 2 : 1);
  const [parts, offered] = takeParts(db, !!session?.attended, turns, Math.max(digestBytes, MIN_ROOM_BYTES * 0.6));
  const [events, last] = [parts.flatMap((part) => part.events), parts.at(-1) as Part];
  const until = events.reduce((latest, { time }) => Math.max(latest, time), last.turn.startedAt);
  const since = events.reduce((earliest, { time }) => Math.min(earliest, time), until);
  const isClosed = parts.length < turns.length || last.to < last.turn.distilledTo || !!session?.endedAt;
  const withImages = settings.observeImages && window >= MIN_WINDOW_FOR_IMAGES && first.failures === 0;
  const entries = [...digest(offered), ...(withImages && session ? readScreenshots(session, events) : [])];
  const batch = { mode, parts, last, isClosed, window, since, until, entries, notes: [], own: [] };
  if (entries.length === 0) return batch;
  const { notes, own } = chooseNotes(observer, batch, notesBytes);
  const branch = last.turn.branch ? `, ending on branch ${last.turn.branch}` : "";
  const heading = `${project?.name}. The log is of ${formatDay(until)}${branch}`;
  const prompt = buildPrompt(mode, heading, notes, describeEarlier(db, first, room * EARLIER_SHARE), entries);
  return {
    ...batch,
    notes,
    own,
    question: { ...prompt, replyTokens, images: entries.flatMap(({ image }) => image ?? []) },
  };
}

/** Removes these leading parts from a session's waiting turns. */
export function dropParts(turns: WaitingTurn[], parts: Part[]): void {
  const rest = parts.flatMap(({ turn, to }) => (to < turn.distilledTo ? { ...turn, refinedTo: to } : []));
  turns.splice(0, parts.length, ...rest);
}

/** The wanted turns without those of excluded projects, and a sentence on their cost. */
type Plan = { turns: WaitingTurn[]; estimate: string };

/** What a drain would send once the `wanted` turns had joined the queue. `show` is given the text of each request. */
export function planRefining(db: Db, settings: Settings, wanted?: WaitingTurn[], show?: (text: string) => void): Plan {
  const [observers, mode] = [requireObservers(db, settings), loadMode(settings.mode)];
  const observer = observers.find((each) => isAvailable(each, Date.now())) ?? observers[0];
  const turns = groupTurns(db, settings, wanted ?? []).flat(2);
  if (wanted && turns.length === 0) return { turns, estimate: "" };
  // A request holds notes and earlier prompts of queued turns only.
  using _queued = pretendQueued(db, turns);
  const sessions = groupTurns(db, settings, waitingTurns(db)).flat();
  const count = sessions.flat().length;
  const queued = wanted && count > turns.length ? ` (${count - turns.length} already queued)` : "";
  const step = show ? 1 : Math.ceil(sessions.length / SAMPLED_SESSIONS);
  let [requests, inputTokens, outputTokens] = [0, 0, 0];
  for (const session of sessions.filter((_, index) => index % step === 0)) {
    while (session.length > 0) {
      const { question, parts, window } = nextBatch(observer, mode, session);
      dropParts(session, parts);
      if (!question) continue;
      const { input, output } = estimateCost(question);
      inputTokens += step * (input + (requests > 0 ? Math.min(FUTURE_NOTES_TOKENS, window >> 4) : 0));
      [requests, outputTokens] = [requests + step, outputTokens + step * output];
      const images = question.images?.length ? `, with ${plural(question.images.length, "image")}` : "";
      show?.(`=== request ${requests}${images}\n${formatQuestion(question)}\n`);
    }
  }
  const days = Math.ceil((inputTokens + outputTokens) / settings.dailyTokenBudget);
  const pace = days > 1 && Number.isFinite(days) ? ` Within dailyTokenBudget that takes ${days} days.` : "";
  const sent = `${plural(requests, "request")} to ${observer.name} (${observer.model}, ${observer.address})`;
  const cost = `about ${formatCount(inputTokens)} tokens in and ${formatCount(outputTokens)} out`;
  return { turns, estimate: `${plural(count, "turn")}${queued}: ${sent}, ${cost}.${pace}` };
}
