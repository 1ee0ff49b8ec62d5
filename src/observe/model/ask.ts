/** One question to the chosen model, outside the queue but within its budget and accounts. */
import { MemError } from "../../core/errors.ts";
import type { Settings } from "../../settings/all.ts";
import type { Db } from "../../store/database.ts";
import { call, estimateCost, splitWindow } from "./providers/call.ts";
import { Failure, isLimitNotice } from "./providers/failure.ts";
import { explainUnavailable, isAvailable, usableWindow } from "./providers/health.ts";
import { listObservers, requireObserver } from "./providers/observers.ts";
import type { Prompt } from "./providers/provider.ts";
import { removeThinking } from "./reply.ts";
import { chargedToday } from "./usage.ts";

/** How many bytes of `system` and `user` the chosen model can take. Throws when no model is chosen. */
export function promptRoom(db: Db, settings: Settings): number {
  return splitWindow(usableWindow(db, requireObserver(db, settings), settings)).promptBytes;
}

const readAnswer = (text: string): string | undefined => (!isLimitNotice(text) && removeThinking(text)) || undefined;

/** The model's answer as plain text. Throws a `MemError` that names the remedy. */
export async function askModel(db: Db, settings: Settings, projectId: number, prompt: Prompt): Promise<string> {
  const { replyTokens } = splitWindow(requireObserver(db, settings).window);
  const [question, observers, now] = [{ ...prompt, replyTokens }, listObservers(db, settings), Date.now()];
  if (chargedToday(db) + estimateCost(question).total > settings.dailyTokenBudget)
    throw new MemError("today's budget has no room for another request. Raise dailyTokenBudget");
  for (const observer of observers.filter((each) => isAvailable(db, each, settings, now))) {
    try {
      return (await call(db, observer, projectId, question, readAnswer)).reply;
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
    }
  }
  throw new MemError(observers.flatMap((each) => explainUnavailable(db, each, settings)?.text ?? []).join(". "));
}
