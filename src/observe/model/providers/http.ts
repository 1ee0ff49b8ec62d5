/** Every provider that speaks OpenAI's chat completions. */
import OpenAI, { APIError } from "openai";
import * as v from "valibot";
import { errorMessage } from "../../../core/errors.ts";
import { parseObject } from "../../../core/lines.ts";
import { directIfLocal } from "../../../core/proxy.ts";
import { estimateTokens } from "../../../core/text.ts";
import { classify, Failure } from "./failure.ts";
import { JSON_FORMATS, PRESETS } from "./presets.ts";
import type { Answer, Ask, Dialect, Endpoint, Question } from "./provider.ts";

/** Ollama keeps about half of its window when it cuts a prompt, and no window is under 2,048 tokens. */
const LEAST_CUT_TOKENS = 1000;

/** llama.cpp answers 500 when its model has no vision. */
const NO_IMAGES = [400, 404, 413, 415, 422, 500];

const Count = v.fallback(v.pipe(v.number(), v.safeInteger(), v.minValue(0)), 0);
const Parts = v.pipe(
  v.array(v.object({ text: v.optional(v.string(), "") })),
  v.transform((parts) => parts.map(({ text }) => text).join("")),
);
const Completion = v.object({
  choices: v.tuple([
    v.object({
      message: v.object({ content: v.nullish(v.union([v.string(), Parts]), ""), refusal: v.nullish(v.string()) }),
      finish_reason: v.nullish(v.string()),
    }),
  ]),
  usage: v.nullish(v.object({ prompt_tokens: Count, completion_tokens: Count, total_tokens: Count })),
});

/** The words for people in an error body, however its provider wraps them. The rest may echo the request. */
function findMessage(error: unknown): string {
  if (typeof error === "string") return error;
  if (Array.isArray(error)) return findMessage(error[0]);
  const fields = (error ?? {}) as Record<string, unknown>;
  const inner = fields.error ?? fields.message ?? fields.detail ?? fields.msg;
  return inner ? findMessage(inner) : "";
}

function toFailure(status: number, error: unknown, retryAfter?: string | null): Failure {
  return classify(status, JSON.stringify(error), findMessage(error) || "no reason given", retryAfter);
}

function buildBody({ name, model }: Endpoint, question: Question, dialect: Dialect): OpenAI.ChatCompletionCreateParams {
  const { format = "json_schema", limitField = "max_tokens", textOnly, extra } = { ...PRESETS[name], ...dialect };
  const json_schema = { name: "observations", strict: true, schema: { ...question.schema } };
  const { user: text, images = [] } = question;
  const parts = images.map(({ mediaType, base64 }) => ({
    type: "image_url" as const,
    image_url: { url: `data:${mediaType};base64,${base64}` },
  }));
  return {
    model,
    messages: [
      { role: "system", content: question.system },
      { role: "user", content: textOnly || parts.length === 0 ? text : [{ type: "text", text }, ...parts] },
    ],
    [limitField]: question.replyTokens,
    ...(question.schema &&
      format !== "prompt" && {
        response_format: format === "json_schema" ? { type: format, json_schema } : { type: format },
      }),
    ...extra,
  };
}

function createClient({ address, key, headers, timeoutMs }: Endpoint): OpenAI {
  const own = { "content-type": "application/json", "user-agent": "mem", ...headers };
  return new OpenAI({
    baseURL: address,
    apiKey: "unused",
    maxRetries: 0,
    timeout: 2 * timeoutMs,
    logLevel: "off",
    // The SDK adds headers from OPENAI_* variables, whatever the address, so none of its headers are sent.
    // A redirect is not followed, since it would take the digest to a place that the user did not choose.
    fetch: (url, init) =>
      fetch(url, {
        ...init,
        ...directIfLocal(address),
        headers: key ? { ...own, authorization: `Bearer ${key}` } : own,
        redirect: "manual",
        timeout: false,
      } as RequestInit),
  });
}

/** The next way to ask, when the server turned this one down. */
function stepDown({ name }: Endpoint, { status, error, message }: APIError, dialect: Dialect): Dialect | undefined {
  if (status !== 400 && status !== 404 && status !== 422) return undefined;
  const { format = "json_schema", limitField } = { ...PRESETS[name], ...dialect };
  const said = `${message} ${JSON.stringify(error)}`;
  if (!limitField && /max_completion_tokens/.test(said) && /unsupported|instead/i.test(said))
    return { limitField: "max_completion_tokens" };
  const next = JSON_FORMATS[JSON_FORMATS.indexOf(format) + 1];
  const aboutFormat = /response_format|json_schema|json_object|No endpoints found that (?:support|can handle)/i;
  return next && aboutFormat.test(said) ? { format: next } : undefined;
}

function readAnswer(body: string, retryAfter: string | null): Answer {
  const parsed = parseObject(body);
  // OpenRouter and LM Studio report some failures with a success status.
  const error = parsed?.error ?? (parsed?.choices as { error?: unknown }[] | undefined)?.[0]?.error;
  if (error) throw toFailure(Number((error as { code?: unknown }).code) || 0, error, retryAfter);
  const completion = v.safeParse(Completion, parsed);
  if (!completion.success) {
    const what = body.trim() ? (body.trim().startsWith("<") ? "a web page" : "no chat completion") : "an empty body";
    throw new Failure("outage", `it answered with ${what}, so its address may be wrong`);
  }
  const { choices, usage } = completion.output;
  const [{ message, finish_reason: reason }] = choices;
  if (reason === "error") throw new Failure("outage", "the model failed in the middle of its reply");
  return {
    text: message.content,
    inputTokens: usage?.prompt_tokens ?? 0,
    // Gemini counts its thinking in the total alone.
    outputTokens: usage ? Math.max(usage.completion_tokens, usage.total_tokens - usage.prompt_tokens) : 0,
    stopped: reason === "length" ? "length" : reason === "content_filter" || message.refusal ? "filter" : undefined,
  };
}

export const askServer: Ask = async (endpoint, question, dialect) => {
  const signal = AbortSignal.timeout(endpoint.timeoutMs);
  try {
    const request = createClient(endpoint).chat.completions.create(buildBody(endpoint, question, dialect), { signal });
    const response = await request.asResponse();
    const answer = readAnswer(await response.text(), response.headers.get("retry-after"));
    const read = answer.inputTokens;
    if (endpoint.name === "ollama" && read >= LEAST_CUT_TOKENS && read < 0.7 * estimateTokens(question.user))
      throw new Failure("overflow", `it read only ${read} tokens of the request`, { window: 2 * read });
    return answer;
  } catch (error) {
    if (error instanceof Failure) throw error;
    if (signal.aborted) throw new Failure("hang", `timed out after ${endpoint.timeoutMs} ms`);
    if (!(error instanceof APIError && error.status))
      throw new Failure("outage", `cannot reach ${endpoint.address}: ${errorMessage((error as Error).cause ?? error)}`);
    // Servers refuse images in too many ways to tell apart, so any refusal is tried once more without them.
    const refusedImages = question.images?.length && !dialect.textOnly && NO_IMAGES.includes(error.status);
    const lesson = stepDown(endpoint, error, dialect) ?? (refusedImages && { textOnly: true });
    if (lesson) return askServer(endpoint, question, Object.assign(dialect, lesson));
    throw toFailure(error.status, error.error ?? error.message.replace(/^\d+ /, ""), error.headers?.get("retry-after"));
  }
};
