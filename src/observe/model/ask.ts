/** One question to the chosen model, outside the queue but within its budget and accounts. */
import { MemError } from "../../core/errors.ts";
import { estimateTokens } from "../../core/text.ts";
import type { Settings } from "../../settings/all.ts";
import type { Db } from "../../store/database.ts";
import { Failure } from "./providers/failure.ts";
import { askerOf, estimateOf } from "./refining/call.ts";
import { observersOf } from "./refining/observers.ts";
import { describe, standingOf } from "./refining/standing.ts";
import { chargedToday, noteSpend } from "./usage.ts";

export interface Prompt {
  system: string;
  /** Scrubbed text only. */
  user: string;
}

/** How many bytes of `system` and `user` the chosen model can take. Throws when no model is chosen. */
export function promptRoom(db: Db, settings: Settings): number {
  const [observer] = observersOf(db, settings);
  if (!observer) throw new MemError("this needs a model. Choose one with `mem install --provider NAME`");
  return Math.floor(observer.window * 0.75) * 3;
}

/** The model's answer as plain text. Throws a `MemError` that names the remedy. */
export async function askModel(db: Db, settings: Settings, projectId: number, prompt: Prompt): Promise<string> {
  const replyTokens = Math.min(8192, Math.floor(promptRoom(db, settings) / 9));
  const schema = { type: "object", properties: { answer: { type: "string" } }, required: ["answer"] };
  const question = { ...prompt, schema, replyTokens };
  if (chargedToday(db) + estimateOf(question).input > settings.dailyTokenBudget)
    throw new MemError("today's budget has no room for another request. Raise dailyTokenBudget");
  const problems: string[] = [];
  for (const observer of observersOf(db, settings)) {
    const { endpoint } = observer;
    try {
      if (observer.unusable) throw new Failure("setup", observer.unusable);
      const dialect = { ...standingOf(db, observer).dialect, format: "prompt" as const };
      const { text, inputTokens, outputTokens } = await (await askerOf(endpoint))(endpoint, question, dialect);
      const chargedTokens = (inputTokens || estimateOf(question).input) + (outputTokens || estimateTokens(text));
      const spend = { provider: endpoint.name, model: endpoint.model, inputTokens, outputTokens, chargedTokens };
      noteSpend(db, { projectId, ...spend });
      return text;
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      problems.push(describe(observer, error));
    }
  }
  throw new MemError(problems.join(". "));
}
