/** Each provider's error shapes, from a loopback server: told apart, and with nothing lost. */
import { expect, test } from "bun:test";
import { completion, modelNotes, observed, openTurn } from "../../../support/chat-mock.ts";

const GOOD = { observations: [{ type: "discovery", title: "The total is off by one cent" }] };
const SAYS = {
  key: "refused the API key",
  credit: "is out of credit",
  model: "has no model",
  setup: "is not set up right",
  rate: "is at its rate limit",
  quota: "has used up its quota",
  outage: "is unavailable",
  hang: "did not answer",
  overflow: "too small a context window",
  garbage: "gave an unusable reply",
  refused: "turned the request down",
};

const raw = (status, text, headers) => () => new Response(text, { status, headers });
const json = (status, body, headers) => () => Response.json(body, { status, headers });
const openai = (status, code, message = "See the code.", headers = {}) =>
  json(status, { error: { message, type: "invalid_request_error", param: null, code } }, headers);
const gemini = (code, status, message, details) => json(code, [{ error: { code, message, status, details } }]);
const router = (code, message, metadata, headers) => json(code, { error: { code, message, metadata } }, headers);
const llama = (code, type, message, more) => json(code, { error: { code, message, type, ...more } });
const stalled = (first) => () => new Response(new ReadableStream({ start: (body) => body.enqueue(first) }));
const SOON = { "retry-after": "0" };
const PLAN = "You exceeded your current quota, please check your plan and billing details.";

const SHAPES = {
  openai: [
    ["key", openai(401, "invalid_api_key")],
    ["model", openai(404, "model_not_found")],
    ["rate", openai(429, "rate_limit_exceeded")],
    ["rate", openai(429, "slow_down")],
    ["credit", openai(429, "insufficient_quota", PLAN)],
    ["credit", openai(429, "credit_balance_exhausted")],
    ["credit", openai(429, "organization_spend_limit_exceeded")],
    ["credit", openai(429, "project_spend_limit_exceeded")],
    ["credit", openai(429, "organization_usage_limit_exceeded")],
    ["overflow", openai(400, "context_length_exceeded", "Your input exceeds the context window")],
  ],
  anthropic: [
    ["key", openai(401, "authentication_error")],
    ["key", openai(400, null, "The anthropic-workspace-id header is required")],
    ["credit", openai(402, "billing_error")],
    ["model", openai(404, "not_found_error")],
    ["overflow", openai(413, "request_too_large")],
    ["rate", openai(429, "rate_limit_error", "Slow down", SOON)],
    ["outage", openai(529, "overloaded_error")],
    ["credit", openai(400, null, "Your credit balance is too low")],
    ["credit", openai(400, null, "You have reached your specified API usage limits")],
    ["credit", openai(429, "enforced_spend_limit_reached")],
    ["overflow", openai(400, null, "prompt is too long")],
  ],
  gemini: [
    ["key", gemini(400, "INVALID_ARGUMENT", "Please pass a valid API key")],
    ["model", gemini(404, "NOT_FOUND", "models/x is not found")],
    ["rate", gemini(429, "RESOURCE_EXHAUSTED", `${PLAN} Please retry in 0.01s.`)],
    ["rate", gemini(429, "RESOURCE_EXHAUSTED", PLAN, [{ "@type": "google.rpc.RetryInfo", retryDelay: "0s" }])],
    ["quota", gemini(429, "RESOURCE_EXHAUSTED", PLAN, [{ violations: [{ quotaId: "RequestsPerDayPerModel" }] }])],
    ["credit", gemini(429, "RESOURCE_EXHAUSTED", `${PLAN} limit: 0, model: x`)],
    ["credit", gemini(402, "FAILED_PRECONDITION", "Payment required")],
    ["overflow", gemini(400, "INVALID_ARGUMENT", "The input token count (9) exceeds the maximum")],
  ],
  openrouter: [
    ["key", router(401, "User not found")],
    ["credit", router(402, "Add more")],
    ["rate", router(402, "Too much at once", { reason: "in_flight_budget_exhausted" }, SOON)],
    ["refused", router(403, "Your input was flagged", { error_type: "moderation" })],
    ["refused", router(403, "Blocked by a guardrail")],
    ["model", router(404, "No such model")],
    ["hang", router(408, "Timed out")],
    ["rate", router(429, "Too many", {}, SOON)],
    ["outage", router(502, "Upstream failed")],
    ["outage", router(503, "No provider", {}, SOON)],
    ["overflow", router(400, "Too long", { error_type: "context_length_exceeded" })],
    ["rate", json(200, { error: { code: 429, message: "Upstream is busy" } })],
    ["outage", () => completion(GOOD, { finish_reason: "error", error: { code: 502, message: "Lost upstream" } })],
    ["garbage", () => completion("")],
  ],
  deepseek: [
    ["refused", openai(400, "invalid_request_error", "Invalid request body")],
    ["key", openai(401, "invalid_request_error", "Authentication Fails")],
    ["credit", openai(402, "invalid_request_error", "Insufficient Balance")],
    ["refused", openai(422, "invalid_request_error", "Invalid parameter")],
    ["rate", openai(429, "invalid_request_error")],
    ["outage", openai(500, "invalid_request_error")],
    ["outage", openai(503, "invalid_request_error")],
    ["model", openai(400, "invalid_request_error", "The supported API model names are a and b")],
    ["hang", stalled("\n\n"), 300],
  ],
  nvidia: [
    ["model", json(410, { type: "about:blank", title: "Gone", status: 410, detail: "It has reached its end of life" })],
    ["model", raw(404, "404 page not found")],
    ["key", json(401, { title: "Unauthorized", detail: "No key" })],
    ["key", json(403, { title: "Forbidden", detail: "Authorization failed" })],
  ],
  ollama: [
    ["model", json(404, { error: { message: "model 'x' not found", type: "not_found_error" } })],
    ["overflow", json(400, { error: { message: "the prompt is longer than the context length" } })],
  ],
  lmstudio: [
    ["setup", json(200, { error: "Unexpected endpoint or method. (POST /chat/completions)" })],
    ["overflow", json(400, { error: "The prompt is greater than the context length" })],
    ["overflow", json(400, { error: "Trying to keep the first 5000 tokens" })],
  ],
  llamacpp: [
    ["refused", llama(400, "invalid_request_error", "Bad request")],
    ["key", llama(401, "authentication_error", "Invalid API Key")],
    ["model", llama(404, "not_found_error", "File Not Found")],
    ["setup", llama(501, "not_supported_error", "Not supported")],
    ["outage", llama(503, "unavailable_error", "Loading model")],
    ["overflow", llama(400, "exceed_context_size_error", "Too large", { n_prompt_tokens: 700, n_ctx: 512 })],
  ],
  "openai-compatible": [
    ["outage", raw(200, "<html>Sign in</html>", { "content-type": "text/html" })],
    ["outage", raw(200, "")],
    ["outage", raw(200, '{"choices":[{"message":{"con', { "content-type": "application/json" })],
    ["setup", raw(307, "", { location: "/elsewhere" })],
    ["hang", () => new Promise(() => {}), 300],
    ["garbage", () => completion("I looked at the log, and it was long.")],
    ["garbage", () => completion("", { finish_reason: "length" })],
    ["garbage", () => completion("", { message: { content: null, reasoning_content: JSON.stringify(GOOD) } })],
    ["refused", () => completion("", { finish_reason: "content_filter" })],
    ["credit", () => completion("You have reached your usage limit")],
  ],
};

const cases = Object.entries(SHAPES).flatMap(([provider, shapes]) =>
  shapes.map(([kind, script, timeout], index) => [provider, index, kind, script, timeout]),
);

test.each(cases)("%s, shape %i, is told as %s", async (provider, _, kind, script, llmTimeoutMs) => {
  using setup = observed(script, { provider, llmTimeoutMs });
  const { box, mock, set } = setup;
  await openTurn(box);
  const { code, stderr } = await box.mem(["drain"]);
  expect(stderr).toContain(SAYS[kind]);
  expect(code).toBe(kind === "rate" || kind === "quota" ? 0 : 1);
  expect(mock.requests.length).toBeLessThanOrEqual(["key", "credit", "model", "setup", "quota"].includes(kind) ? 1 : 5);
  expect(modelNotes(box)).toEqual([]);

  mock.script = () => GOOD;
  set({ llmTimeoutMs: undefined });
  await box.ok(["drain"]);
  expect(modelNotes(box)).toMatchObject([{ title: GOOD.observations[0].title }]);
});

test.each([
  ["json_object", openai(400, null, "This response_format type is unavailable now"), ["json_schema"]],
  [undefined, openai(400, null, "response_format.type: Input should be 'json_schema'"), ["json_schema", "json_object"]],
  [
    undefined,
    json(400, { error: "'response_format.type' must be 'json_schema' or 'text'" }),
    ["json_schema", "json_object"],
  ],
  ["json_object", router(404, "No endpoints found that support the requested parameters"), ["json_schema"]],
  [
    undefined,
    json(422, { detail: [{ loc: ["response_format"], msg: "Extra input" }] }),
    ["json_schema", "json_object"],
  ],
])("steps down to the JSON mode %p, and remembers it", async (works, refusal, refused) => {
  const formatOf = ({ body }) => body.response_format?.type;
  using setup = observed((request) => (refused.includes(formatOf(request)) ? refusal() : GOOD));
  for (const prompt of ["First", "Second"]) {
    await openTurn(setup.box, prompt);
    await setup.box.ok(["drain"]);
  }
  expect(setup.mock.requests.map(formatOf)).toEqual([...refused, works, works]);
});

test("changes the output limit's field when the server asks for the other", async () => {
  const refusal = openai(400, "unsupported_parameter", "Use 'max_completion_tokens' instead of 'max_tokens'");
  using setup = observed(({ body }) => (body.max_tokens ? refusal() : GOOD));
  await openTurn(setup.box);
  await setup.box.ok(["drain"]);
  expect(modelNotes(setup.box)).toHaveLength(1);
});

test("a server that is not running is named", async () => {
  using setup = observed();
  await openTurn(setup.box);
  setup.mock[Symbol.dispose]();
  expect(await setup.box.mem(["drain"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining(`cannot reach ${setup.mock.url}`),
  });
});

test("an error that echoes the key or the request is kept without them", async () => {
  const apiKey = ["plain", "words", "only"].join("-");
  using setup = observed(({ user }) => openai(400, null, `${apiKey} cannot parse: ${user.split("Log:")[1]}`)(), {
    apiKey,
  });
  await openTurn(setup.box, "The supplier is called Zanzibar Trading and pays late");
  const { stderr } = await setup.box.mem(["drain"]);
  expect(stderr).toContain("[redacted] cannot parse");
  expect(stderr + JSON.stringify(setup.box.sql("SELECT * FROM state, refinements"))).not.toMatch(
    /Zanzibar|plain-words/,
  );
});
