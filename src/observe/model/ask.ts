/** Asks a model: the call is made, charged, and recorded in the observer's health. */
import { MemError } from "../../core/errors.ts";
import { oneLine } from "../../core/text.ts";
import { scrub } from "../../privacy/scrub/scrub.ts";
import type { Settings } from "../../settings/all.ts";
import type { Db } from "../../store/database.ts";
import { explainUnavailable, findWindow, isAvailable, recordFailure, recordSuccess } from "./providers/health.ts";
import { type Observer, requireObservers } from "./providers/observers.ts";
import { type Answer, Failure, type Question } from "./providers/provider.ts";
import { removeThinking } from "./reply.ts";
import { charge, chargedToday, estimateCost } from "./usage.ts";

/** When the provider names a wait this short, the call waits and is made again, up to `MAX_WAITS` times. */
const SHORT_WAIT_MS = 30_000;
const MAX_WAITS = 3;
const MESSAGE_CHARS = 400;
const ECHO_CHARS = 24;
const LIMIT_NOTICE =
  /(?:reached|hit|exceeded) (?:your|the) .{0,30}(?:limit|quota)|(?:limit|quota) (?:reached|exceeded)|credit balance/i;

/** Some gateways report a used-up limit as the model's own words. A real answer about a limit cites a memory. */
const isLimitNotice = (text: string): boolean => text.length < 400 && LIMIT_NOTICE.test(text) && !/#\d/.test(text);

async function askProvider(observer: Observer, question: Question): Promise<Answer> {
  if (observer.name === "claude") return (await import("./providers/claude.ts")).askClaude(observer, question);
  if (observer.name === "codex") return (await import("./providers/codex.ts")).askCodex(observer, question);
  return (await import("./providers/http.ts")).askServer(observer, question);
}

function explainUnusable({ text, stopped }: Answer): Failure {
  if (stopped === "filter") return new Failure("refused", "its content filter stopped the reply");
  if (stopped === "length") return new Failure("garbage", "it ran out of output tokens before it had an observation");
  if (isLimitNotice(text)) return new Failure("credit", text);
  return new Failure("garbage", text.trim() ? "it is not the JSON that was asked for" : "it is empty");
}

/** An error may repeat the key or the request, and `mem forget` does not reach into stored error messages. */
function removeEchoes(message: string, { key = "" }: Observer, { user }: Question): string {
  const text = oneLine(scrub(key.length >= 8 ? message.replaceAll(key, "[redacted]") : message));
  const sent = oneLine(user);
  for (let start = 0; start < MESSAGE_CHARS && start + ECHO_CHARS <= text.length; start++)
    if (sent.includes(text.slice(start, start + ECHO_CHARS))) return `${text.slice(0, start)}…`;
  return text.slice(0, MESSAGE_CHARS);
}

export type Answered<Reply> = { reply: Reply; tokens: number };

/** `read` parses the model's words, and gives undefined when they are of no use. A returned failure is safe to store. */
export async function callModel<Reply>(
  observer: Observer,
  projectId: number,
  question: Question,
  read: (text: string) => Reply | undefined,
): Promise<Answered<Reply> | Failure> {
  for (let waits = 0; ; waits++) {
    const startedAt = Date.now();
    try {
      const answer = await askProvider(observer, question);
      charge(observer, projectId, question, answer);
      const reply = read(answer.text);
      if (reply === undefined) throw explainUnusable(answer);
      recordSuccess(observer, startedAt);
      return { reply, tokens: answer.inputTokens + answer.outputTokens };
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      // A provider may finish and bill a request that we stopped waiting for.
      if (error.kind === "hang") charge(observer, projectId, question, { text: "", inputTokens: 0, outputTokens: 0 });
      error.message = removeEchoes(error.message, observer, question);
      const wait = (error.hints.retryAt ?? Number.POSITIVE_INFINITY) - Date.now();
      if (wait > SHORT_WAIT_MS || waits === MAX_WAITS) return recordFailure(observer, error);
      await Bun.sleep(Math.max(0, wait));
    }
  }
}

/** How many bytes of `system` and `user` the chosen model can take. Throws when no model is chosen. */
export function promptRoom(db: Db, settings: Settings): number {
  return findWindow(requireObservers(db, settings)[0]).promptBytes;
}

type Prompt = Pick<Question, "system" | "user">;
const readText = (text: string): string | undefined => (!isLimitNotice(text) && removeThinking(text)) || undefined;

/** One question outside the queue, answered in plain text. Throws a `MemError` that names the remedy. */
export async function askModel(db: Db, settings: Settings, projectId: number, prompt: Prompt): Promise<string> {
  const [observers, now] = [requireObservers(db, settings), Date.now()];
  const question = { ...prompt, replyTokens: findWindow(observers[0]).replyTokens };
  if (chargedToday(db) + estimateCost(question).total > settings.dailyTokenBudget)
    throw new MemError("today's budget has no room for another request. Raise dailyTokenBudget");
  for (const observer of observers.filter((each) => isAvailable(each, now))) {
    const result = await callModel(observer, projectId, question, readText);
    if (!(result instanceof Failure)) return result.reply;
  }
  throw new MemError(observers.flatMap((each) => explainUnavailable(each)?.text ?? []).join(". "));
}
