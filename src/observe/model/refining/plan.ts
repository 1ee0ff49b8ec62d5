/** What refining some turns would send and cost, worked out without sending anything. */
import { grouped, plural } from "../../../core/text.ts";
import type { Settings } from "../../../settings/all.ts";
import type { Db } from "../../../store/database.ts";
import { loadMode } from "../modes.ts";
import { isAvailable } from "../providers/health.ts";
import { requireObservers } from "../providers/observers.ts";
import { pretendQueued, type WaitingTurn, waitingTurns } from "../refinements.ts";
import { estimateCost, formatQuestion } from "../usage.ts";
import { advance, groupTurns, nextBatch } from "./batch.ts";

/** A guess at the notes that earlier replies will have added to a request. */
const FUTURE_NOTES_TOKENS = 1200;
/** An estimate of more sessions than this is made from an even sample of them. */
const SAMPLED_SESSIONS = 100;

/** The wanted turns without those of excluded projects, and a sentence on their cost. */
type Plan = { turns: WaitingTurn[]; estimate: string };

/** A drain sends the whole queue, so the plan covers that as well as the `wanted` turns. `show` is given each request. */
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
      advance(session, parts);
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
  const cost = `about ${grouped(inputTokens)} tokens in and ${grouped(outputTokens)} out`;
  return { turns, estimate: `${plural(count, "turn")}${queued}: ${sent}, ${cost}.${pace}` };
}
