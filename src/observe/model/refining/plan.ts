/** What refining some turns would send and cost, worked out without sending anything. */
import { grouped, plural } from "../../../core/text.ts";
import type { Settings } from "../../../settings/all.ts";
import type { Db } from "../../../store/database.ts";
import { loadMode } from "../modes.ts";
import { requireObserver } from "../providers/observers.ts";
import type { WaitingTurn } from "../refinements.ts";
import { estimateCost, formatQuestion } from "../usage.ts";
import { advance, groupTurns, nextBatch } from "./batch.ts";

/** A guess at the notes that earlier replies will have added to a request. */
const FUTURE_NOTES_TOKENS = 1200;
/** An estimate of more sessions than this is made from an even sample of them. */
const SAMPLED_SESSIONS = 100;

/** The wanted turns without those of excluded projects, and a sentence on their cost. */
type Plan = { turns: WaitingTurn[]; estimate: string };

/** `show` is given the text of each request. */
export function planRefining(db: Db, settings: Settings, wanted: WaitingTurn[], show?: (text: string) => void): Plan {
  const [observer, mode] = [requireObserver(db, settings), loadMode(settings.mode)];
  const sessions = groupTurns(db, settings, wanted).flat();
  const turns = sessions.flat();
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
  return { turns, estimate: `${plural(turns.length, "turn")}: ${sent}, ${cost}.${pace}` };
}
