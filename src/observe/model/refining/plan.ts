/** What refining some turns would send and cost, worked out without sending anything. */
import { MemError } from "../../../core/errors.ts";
import { grouped, plural } from "../../../core/text.ts";
import type { Settings } from "../../../settings/all.ts";
import type { Db } from "../../../store/database.ts";
import { loadMode } from "../modes.ts";
import type { WaitingTurn } from "../refinements.ts";
import { shown } from "../request.ts";
import { lanesOf, questionsOf } from "./batch.ts";
import { estimateOf } from "./call.ts";
import { observersOf } from "./observers.ts";
import { standingOf, windowOf } from "./standing.ts";

export interface Plan {
  /** Without those of excluded projects. */
  turns: WaitingTurn[];
  estimate: string;
}

/** `show` is given the text of each request. */
export function planFor(db: Db, settings: Settings, wanted: WaitingTurn[], show?: (text: string) => void): Plan {
  const [observer] = observersOf(db, settings);
  if (!observer)
    throw new MemError("the provider is builtin, which uses no model. Choose one with `mem config set provider NAME`");
  const { name, model, address } = observer.endpoint;
  const lanes = lanesOf(db, settings, wanted);
  const turns = lanes.flatMap((lane) => lane.turns);
  const window = windowOf(observer, standingOf(db, observer), settings);
  let [requests, tokensIn, tokensOut] = [0, 0, 0];
  for (const question of questionsOf(db, lanes, loadMode(settings.mode), window)) {
    const { input, output } = estimateOf(question);
    [requests, tokensIn, tokensOut] = [requests + 1, tokensIn + input, tokensOut + output];
    show?.(`=== request ${requests}\n${shown(question)}\n`);
  }
  const days = Math.ceil((tokensIn + tokensOut) / settings.dailyTokenBudget);
  const pace = days > 1 && Number.isFinite(days) ? ` Within dailyTokenBudget that takes ${days} days.` : "";
  const cost = `about ${grouped(tokensIn)} tokens in and ${grouped(tokensOut)} out`;
  return {
    turns,
    estimate: `${plural(turns.length, "turn")}: ${plural(requests, "request")} to ${name} (${model}, ${address}), ${cost}.${pace}`,
  };
}
