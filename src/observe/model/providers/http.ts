/** Every provider that speaks OpenAI's chat completions. */
import OpenAI, { APIError } from "openai";
import * as v from "valibot";
import { errorMessage } from "../../../core/errors.ts";
import { parseObject } from "../../../core/lines.ts";
import { directIfLocal } from "../../../core/proxy.ts";
import { estimateTokens } from "../../../core/text.ts";
import { type Dialect, JSON_FORMATS } from "../../../settings/presets.ts";
import { readHealth, updateHealth } from "./health.ts";
import type { Observer } from "./observers.ts";
import { type Answer, classify, Failure, type Question } from "./provider.ts";

/** Ollama keeps about half of its window when it cuts a prompt, and no window is under 2,048 tokens. */
const MIN_TRUNCATED_TOKENS = 1000;
/** The statuses with which servers refuse images. llama.cpp answers 500 when its model has no vision. */
const NO_IMAGES = [400, 404, 413, 415, 422, 500];
const FORMAT_ERROR = /response_format|json_schema|json_object|No endpoints found that (?:support|can handle)/i;

const Count = v.fallback(v.pipe(v.number(), v.safeInteger(), v.minValue(0)), 0);
const Content = v.union([v.string(), v.array(v.object({ text: v.optional(v.string(), "") }))]);
const Message = v.object({ content: v.nullish(Content, ""), refusal: v.nullish(v.string()) });
const Completion = v.object({
  choices: v.tuple([v.object({ message: Message, finish_reason: v.nullish(v.string()) })]),
  usage: v.nullish(v.object({ prompt_tokens: Count, completion_tokens: Count, total_tokens: Count })),
});

function buildBody(observer: Observer, question: Question): OpenAI.ChatCompletionCreateParams {
  const { model, format = "json_schema", limitField = "max_tokens", textOnly, extra } = observer;
  const { system, user: text, schema, images = [] } = question;
  const urls = images.map(({ media_type, data }) => `data:${media_type};base64,${data}`);
  const pictures = urls.map((url) => ({ type: "image_url" as const, image_url: { url } }));
  const messages: OpenAI.ChatCompletionMessageParam[] = [
    { role: "system", content: system },
    { role: "user", content: textOnly || images.length === 0 ? text : [{ type: "text", text }, ...pictures] },
  ];
  const formats = {
    json_schema: { type: "json_schema", json_schema: { name: "observations", strict: true, schema: { ...schema } } },
    json_object: { type: "json_object" },
    prompt: undefined,
  } as const;
  return { model, messages, [limitField]: question.replyTokens, response_format: schema && formats[format], ...extra };
}

function createClient({ name, address, key, settings }: Observer): OpenAI {
  const headers = new Headers({ "content-type": "application/json", "user-agent": "mem" });
  if (key) headers.set("authorization", `Bearer ${key}`);
  if (name === "openrouter" && settings.openrouterSiteUrl) headers.set("http-referer", settings.openrouterSiteUrl);
  if (name === "openrouter" && settings.openrouterAppName) headers.set("x-title", settings.openrouterAppName);
  // These headers replace the library's, which it takes from OPENAI_* variables whatever the address.
  // A redirect is not followed, since it would take the digest to a place that the user did not choose.
  const options = { ...directIfLocal(address), headers, redirect: "manual", timeout: false } as const;
  return new OpenAI({
    baseURL: address,
    apiKey: "unused",
    maxRetries: 0,
    timeout: 2 * settings.llmTimeoutMs,
    logLevel: "off",
    fetch: (url, init) => fetch(url, { ...init, ...options }),
  });
}

/** What to change so that the server may take the request that it refused. */
function correctDialect(dialect: Dialect, { images }: Question, refusal: APIError): Dialect | undefined {
  const { status = 0, error, message } = refusal;
  const said = [400, 404, 422].includes(status) ? `${message} ${JSON.stringify(error)}` : "";
  if (!dialect.limitField && /max_completion_tokens/.test(said) && /unsupported|instead/i.test(said))
    return { limitField: "max_completion_tokens" };
  const format = JSON_FORMATS[JSON_FORMATS.indexOf(dialect.format ?? "json_schema") + 1];
  if (format && FORMAT_ERROR.test(said)) return { format };
  // Servers refuse images in too many ways to tell apart, so any refusal is tried once more without them.
  return images?.length && !dialect.textOnly && NO_IMAGES.includes(status) ? { textOnly: true } : undefined;
}

function readAnswer(body: string, headers: Headers): Answer {
  const parsed = parseObject(body);
  // OpenRouter and LM Studio report some failures with a success status.
  const error = parsed?.error ?? (parsed?.choices as { error?: unknown }[] | undefined)?.[0]?.error;
  if (error) throw classify(Number((error as { code?: unknown }).code) || 0, error, headers);
  const completion = v.safeParse(Completion, parsed);
  if (!completion.success) {
    const what = body.trim().startsWith("<") ? "a web page" : "no chat completion";
    const said = `it answered with ${body.trim() ? what : "an empty body"}, so its address may be wrong`;
    throw new Failure("outage", said);
  }
  const { choices, usage } = completion.output;
  const [{ message, finish_reason: reason }] = choices;
  if (reason === "error") throw new Failure("outage", "the model failed in the middle of its reply");
  const filtered = reason === "content_filter" || message.refusal ? "filter" : undefined;
  return {
    text: typeof message.content === "string" ? message.content : message.content.map(({ text }) => text).join(""),
    inputTokens: usage?.prompt_tokens ?? 0,
    // Gemini counts its thinking only in the total.
    outputTokens: usage ? Math.max(usage.completion_tokens, usage.total_tokens - usage.prompt_tokens) : 0,
    stopped: reason === "length" ? reason : filtered,
  };
}

/** `corrected` is the dialect for another try. It is stored once the server has answered a request in it. */
export async function askServer(given: Observer, question: Question, corrected?: Dialect): Promise<Answer> {
  const dialect = corrected ?? readHealth(given).dialect;
  const observer = { ...given, ...dialect };
  const signal = AbortSignal.timeout(observer.settings.llmTimeoutMs);
  try {
    const request = createClient(observer).chat.completions.create(buildBody(observer, question), { signal });
    const response = await request.asResponse();
    const answer = readAnswer(await response.text(), response.headers);
    // Ollama cuts a prompt that is too long, and answers as if nothing had happened.
    const read = answer.inputTokens;
    if (observer.name === "ollama" && read >= MIN_TRUNCATED_TOKENS && read < 0.7 * estimateTokens(question.user))
      throw new Failure("overflow", `it read only ${read} tokens of the request`, { window: 2 * read });
    if (corrected) updateHealth(observer, { dialect });
    return answer;
  } catch (error) {
    if (error instanceof Failure) throw error;
    if (signal.aborted) throw new Failure("hang", `timed out after ${observer.settings.llmTimeoutMs} ms`);
    if (!(error instanceof APIError && error.status))
      throw new Failure("outage", `cannot reach ${observer.address}: ${errorMessage((error as Error).cause ?? error)}`);
    const correction = correctDialect(observer, question, error);
    if (correction) return askServer(given, question, { ...dialect, ...correction });
    throw classify(error.status, error.error ?? error.message.replace(/^\d+ /, ""), error.headers);
  }
}
