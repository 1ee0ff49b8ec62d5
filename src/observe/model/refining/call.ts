/** One model call: asked, paid for, and read. What goes wrong is a `Failure` whose message is safe to keep. */

import { estimateTokens, oneLine } from "../../../core/text.ts";
import { scrub } from "../../../privacy/scrub/scrub.ts";
import type { Db } from "../../../store/database.ts";
import { Failure, isLimitNotice } from "../providers/failure.ts";
import type { Answer, Ask, Endpoint, Question } from "../providers/provider.ts";
import { readReply } from "../reply.ts";
import { shown } from "../request.ts";
import { noteSpend } from "../usage.ts";
import type { Result } from "./commit.ts";
import type { Standing } from "./standing.ts";

const MESSAGE_CHARS = 400;
const ECHO_CHARS = 24;
/** A guess at a reply's length, as a share of its request's. */
const REPLY_SHARE = 0.2;

export function estimateOf(question: Question): { input: number; output: number } {
  const input = estimateTokens(shown(question));
  return { input, output: Math.ceil(input * REPLY_SHARE) };
}

export async function askerOf({ name }: Endpoint): Promise<Ask> {
  if (name === "claude") return (await import("../providers/claude.ts")).askClaude;
  if (name === "codex") return (await import("../providers/codex.ts")).askCodex;
  return (await import("../providers/http.ts")).askServer;
}

/** An error may echo the key or the request, and forgetting does not reach into error messages. */
function withoutEchoes(message: string, { key }: Endpoint, { user }: Question): string {
  const text = oneLine(scrub(key.length >= 8 ? message.replaceAll(key, "[redacted]") : message)).slice(
    0,
    MESSAGE_CHARS,
  );
  const sent = oneLine(user);
  for (let start = 0; start + ECHO_CHARS <= text.length; start++)
    if (sent.includes(text.slice(start, start + ECHO_CHARS))) return `${text.slice(0, start)}…`;
  return text;
}

function unusable({ text, stopped }: Answer): Failure {
  if (isLimitNotice(text)) return new Failure("credit", text);
  if (stopped === "filter") return new Failure("refused", "its content filter stopped the reply");
  if (stopped === "length") return new Failure("garbage", "it ran out of output tokens before it had an observation");
  return new Failure("garbage", text.trim() ? "it is not the JSON that was asked for" : "it is empty");
}

export async function call(
  db: Db,
  endpoint: Endpoint,
  standing: Standing,
  projectId: number,
  question: Question,
): Promise<Result> {
  try {
    const answer = await (await askerOf(endpoint))(endpoint, question, standing.dialect);
    const { name: provider, model } = endpoint;
    const { inputTokens, outputTokens, quotas } = answer;
    const chargedTokens = (inputTokens || estimateOf(question).input) + (outputTokens || estimateTokens(answer.text));
    noteSpend(db, { projectId, provider, model, inputTokens, outputTokens, chargedTokens });
    if (quotas?.length) standing.quotas = quotas;
    const reply = readReply(answer.text);
    if (!reply) throw unusable(answer);
    return { reply, model, tokens: inputTokens + outputTokens };
  } catch (error) {
    if (error instanceof Failure) error.message = withoutEchoes(error.message, endpoint, question);
    throw error;
  }
}
