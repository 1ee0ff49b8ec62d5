/** One model call: asked, paid for, and noted in the provider's health. A `Failure` from here is safe to store. */
import { byteLength, estimateTokens, oneLine } from "../../../core/text.ts";
import { scrub } from "../../../privacy/scrub/scrub.ts";
import type { Db } from "../../../store/database.ts";
import { noteSpend } from "../usage.ts";
import { Failure, isLimitNotice } from "./failure.ts";
import { noteFailure, noteSuccess, readHealth, updateHealth } from "./health.ts";
import type { Observer } from "./observers.ts";
import type { Answer, Ask, Endpoint, Question } from "./provider.ts";

/** Low enough for code, paths and CJK text, which all take more tokens than English. */
const BYTES_PER_TOKEN = 3;
const MAX_REPLY_TOKENS = 8192;
const MIN_WINDOW_TOKENS = 4096;
/** Guesses, for the budget: a reply's length as a share of its request's, and a screenshot's cost. */
const REPLY_SHARE = 0.2;
const IMAGE_TOKENS = 1600;
/** A wait that the provider names is sat out when it is this short, a few times in a row. */
const SHORT_WAIT_MS = 30_000;
const MAX_WAITS = 3;
const MESSAGE_CHARS = 400;
const ECHO_CHARS = 24;

export function splitWindow(tokens: number): { replyTokens: number; promptBytes: number } {
  const replyTokens = Math.min(MAX_REPLY_TOKENS, Math.floor(tokens / 4));
  return { replyTokens, promptBytes: (tokens - replyTokens) * BYTES_PER_TOKEN };
}

/** The request as a person reads it. */
export function formatQuestion({ system, user, schema }: Question): string {
  return `--- system\n${system}\n--- schema\n${JSON.stringify(schema ?? {})}\n--- user\n${user}`;
}

export function estimateCost(question: Question): Record<"input" | "output" | "total", number> {
  const text = estimateTokens(formatQuestion(question));
  const [input, output] = [text + IMAGE_TOKENS * (question.images?.length ?? 0), Math.ceil(text * REPLY_SHARE)];
  return { input, output, total: input + output };
}

async function loadProvider({ name }: Endpoint): Promise<Ask> {
  if (name === "claude") return (await import("./claude.ts")).askClaude;
  if (name === "codex") return (await import("./codex.ts")).askCodex;
  return (await import("./http.ts")).askServer;
}

/** An error may echo the key or the request, and forgetting does not reach into error messages. */
function removeEchoes(message: string, { key }: Endpoint, { user }: Question): string {
  const text = oneLine(scrub(key.length >= 8 ? message.replaceAll(key, "[redacted]") : message));
  const sent = oneLine(user);
  for (let start = 0; start < MESSAGE_CHARS && start + ECHO_CHARS <= text.length; start++)
    if (sent.includes(text.slice(start, start + ECHO_CHARS))) return `${text.slice(0, start)}…`;
  return text.slice(0, MESSAGE_CHARS);
}

function explainUnusable({ text, stopped }: Answer): Failure {
  if (stopped === "filter") return new Failure("refused", "its content filter stopped the reply");
  if (stopped === "length") return new Failure("garbage", "it ran out of output tokens before it had an observation");
  if (isLimitNotice(text)) return new Failure("credit", text);
  return new Failure("garbage", text.trim() ? "it is not the JSON that was asked for" : "it is empty");
}

/** `read` makes the reply of the model's words, or undefined when they are of no use. */
export async function call<Reply>(
  db: Db,
  observer: Observer,
  projectId: number,
  question: Question,
  read: (text: string) => Reply | undefined,
): Promise<{ reply: Reply; tokens: number }> {
  const { endpoint } = observer;
  for (let waits = 0; ; waits++) {
    const [{ dialect }, startedAt] = [readHealth(db, observer), Date.now()];
    try {
      const answer = await (await loadProvider(endpoint))(endpoint, question, dialect);
      const { inputTokens, outputTokens, quotas, text } = answer;
      const chargedTokens = (inputTokens || estimateCost(question).input) + (outputTokens || estimateTokens(text));
      noteSpend(db, projectId, endpoint, answer, chargedTokens);
      updateHealth(db, observer, { dialect, ...(quotas?.length && { quotas }) });
      const reply = read(text);
      if (reply === undefined) throw explainUnusable(answer);
      noteSuccess(db, observer, startedAt);
      return { reply, tokens: inputTokens + outputTokens };
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      error.message = removeEchoes(error.message, endpoint, question);
      const wait = (error.hints.retryAt ?? Number.POSITIVE_INFINITY) - Date.now();
      if (wait > SHORT_WAIT_MS || waits === MAX_WAITS) throw noteFailure(db, observer, error);
      await Bun.sleep(Math.max(0, wait));
    }
  }
}

/** After an overflow: the window that the provider named, or one well under this request. False when none is left to try. */
export function narrowWindow(db: Db, observer: Observer, window: number, question: Question, named = window): boolean {
  const used = byteLength(question.system + question.user) / BYTES_PER_TOKEN + question.replyTokens;
  const next = Math.max(MIN_WINDOW_TOKENS, Math.floor(named < window ? named : 0.6 * used));
  if (next < window) updateHealth(db, observer, { narrowed: { window: next, at: Date.now() }, trouble: undefined });
  return next < window;
}
