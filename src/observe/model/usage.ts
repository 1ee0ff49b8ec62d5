/** What a model call costs, and the daily budget that it is charged to. */
import { estimateTokens } from "../../core/text.ts";
import { formatDay } from "../../core/time.ts";
import { type Db, run, selectValue } from "../../store/database.ts";
import type { Observer } from "./providers/observers.ts";
import type { Answer, Question } from "./providers/provider.ts";

/** Guesses: a reply's length as a share of its request's, and a screenshot's cost. */
const REPLY_SHARE = 0.2;
const IMAGE_TOKENS = 1600;

/** The request as a person reads it. */
export function formatQuestion({ system, user, schema }: Question): string {
  return `--- system\n${system}\n--- schema\n${JSON.stringify(schema ?? {})}\n--- user\n${user}`;
}

export function estimateCost(question: Question): Record<"input" | "output" | "total", number> {
  const text = estimateTokens(formatQuestion(question));
  const [input, output] = [text + IMAGE_TOKENS * (question.images?.length ?? 0), Math.ceil(text * REPLY_SHARE)];
  return { input, output, total: input + output };
}

/** Records the tokens that the provider reported. Where it reported none, the budget is charged an estimate. */
export function charge({ db, name, model }: Observer, projectId: number, question: Question, answer: Answer): void {
  const { inputTokens, outputTokens, text } = answer;
  const charged = (inputTokens || estimateCost(question).input) + (outputTokens || estimateTokens(text));
  // The project may have been forgotten during the call, which was paid for all the same.
  const sql = "INSERT INTO usage VALUES (NULL, ?, (SELECT id FROM projects WHERE id = ?), ?, ?, ?, ?, ?)";
  run(db, sql, formatDay(Date.now()), projectId, name, model, inputTokens, outputTokens, charged);
}

export function chargedToday(db: Db): number {
  return selectValue(db, "SELECT sum(charged_tokens) FROM usage WHERE day = ?", formatDay(Date.now())) ?? 0;
}
