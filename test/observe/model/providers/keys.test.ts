import { expect, test } from "bun:test";
import { listObservers } from "../../../../src/observe/model/providers/observers.ts";
import { loadConfig } from "../../../../src/settings/load.ts";
import { openDatabase } from "../../../../src/store/database.ts";
import { backgroundDrain, chatMock, configure, modelNotes, observed, openTurn } from "../../../support/chat-mock.ts";
import { scratch } from "../../../support/scratch.ts";
import { briefingOf, session } from "../../../support/session.ts";

const KEY = ["key", "of", "the", "first"].join("-");
const GOOD = { observations: [{ title: "The total is off" }] };
const refuse = () => Response.json({ error: { message: "No key" } }, { status: 401 });

async function drained({ box, mock }, options) {
  await openTurn(box);
  await box.ok(["drain"], options);
  return mock.requests.at(-1);
}

test.each([
  ["openai", { max_completion_tokens: 8192, response_format: { type: "json_schema" } }],
  ["anthropic", { max_tokens: 8192, response_format: { json_schema: { strict: true } } }],
  ["deepseek", { response_format: { type: "json_object" }, thinking: { type: "disabled" } }],
  ["ollama", { max_tokens: 1024, reasoning_effort: "none" }],
])("%s is asked in its own dialect", async (provider, expected) => {
  using setup = observed(undefined, { provider, apiKey: KEY, model: "small" });
  const { body, headers, url } = await drained(setup);
  expect(body).toMatchObject({ model: "small", ...expected });
  expect(Object.keys(body).filter((key) => /^max_|temperature|top_p|tools/.test(key))).toHaveLength(1);
  expect([url, headers.authorization]).toEqual([`${setup.mock.url}/chat/completions`, `Bearer ${KEY}`]);
});

test("OpenRouter is told the site and the app", async () => {
  using setup = observed(undefined, { provider: "openrouter", openrouterSiteUrl: "https://example.com" });
  expect((await drained(setup)).headers).toMatchObject({ "http-referer": "https://example.com", "x-title": "mem" });
  setup.set({ openrouterAppName: "notes" });
  expect((await drained(setup)).headers["x-title"]).toBe("notes");
});

test.each(["openai", "openai-compatible"])(
  "%s at another address gets nothing of the environment",
  async (provider) => {
    using setup = observed(undefined, { provider });
    using other = chatMock();
    const names = ["OPENAI_API_KEY", "OPENAI_ADMIN_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID", "GEMINI_API_KEY"];
    const env = { OPENAI_CUSTOM_HEADERS: "x-team: leaked", OPENAI_BASE_URL: other.url };
    const { headers } = await drained(setup, {
      env: { ...env, ...Object.fromEntries(names.map((n) => [n, "leaked"])) },
    });
    expect(JSON.stringify(headers)).not.toMatch(/leaked|authorization/);
    expect(other.requests).toEqual([]);
  },
);

test("a key that was left behind does not follow a new address until the user says so", async () => {
  using setup = observed(undefined, { apiKey: KEY });
  using next = chatMock(({ headers }) => (headers.authorization ? GOOD : refuse()));
  await drained(setup);
  setup.set({ baseUrl: next.url });
  await openTurn(setup.box);
  const { code, stderr } = await setup.box.mem(["drain"]);
  expect([code, next.requests[0].headers.authorization]).toEqual([1, undefined]);
  expect(stderr).toMatch(/apiKey belongs to openai-compatible at .* `mem refine --confirm-key`/);
  await setup.box.ok(["refine", "--confirm-key"]);
  expect(modelNotes(setup.box)).toHaveLength(1);
});

test("an address that was left behind does not get the next provider's key", async () => {
  using setup = observed();
  await drained(setup);
  setup.set({ provider: "deepseek", apiKey: KEY });
  await openTurn(setup.box);
  expect((await setup.box.mem(["drain"])).stderr).toContain("baseUrl was set for openai-compatible");
  expect(setup.mock.requests).toHaveLength(1);
});

test("which key each hosted provider would be sent", () => {
  using db = openDatabase(1000, `${scratch()}/mem.db`);
  const keys = (env) => listObservers(db, loadConfig(env).settings).map(({ key = "" }) => key);
  const anthropic = ["sk", "ant", "example"].join("-");
  expect(keys({ MEM_PROVIDER: "deepseek", MEM_API_KEY: KEY, MEM_FALLBACK_PROVIDER: "deepseek" })).toEqual([KEY, KEY]);
  const others = { MEM_PROVIDER: "nvidia", MEM_API_KEY: KEY, MEM_FALLBACK_PROVIDER: "openrouter" };
  expect(keys({ ...others, MEM_FALLBACK_API_KEY: anthropic }).join()).not.toMatch(/first|example/);
  expect(keys({ MEM_PROVIDER: "anthropic", MEM_API_KEY: anthropic })).toEqual([anthropic]);
  process.env.GEMINI_API_KEY = "conventional";
  expect(keys({ MEM_PROVIDER: "gemini", MEM_FALLBACK_PROVIDER: "ollama" })).toEqual(["conventional", ""]);
  delete process.env.GEMINI_API_KEY;
});

test("the fallback takes over with its own key and model, and a bad first key is still told", async () => {
  using second = chatMock(() => GOOD);
  const fallback = { fallbackProvider: "llamacpp", fallbackBaseUrl: second.url, fallbackModel: "spare" };
  using setup = observed(() => new Response("Busy", { status: 503 }), { apiKey: KEY, ...fallback });
  await drained(setup);
  expect(second.requests[0].headers.authorization).toBeUndefined();
  expect(modelNotes(setup.box)).toMatchObject([{ observer: "spare" }]);

  setup.mock.script = refuse;
  setup.set({ fallbackApiKey: "second" });
  await openTurn(setup.box);
  expect(await setup.box.mem(["drain"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("refused the API key"),
  });
  expect(second.requests[1].headers.authorization).toBe("Bearer second");
});

test("a mistyped address stops the observer, rather than sending its key to the usual one", async () => {
  using setup = observed(undefined, { provider: "openai-compatible", baseUrl: "localhost:8080", apiKey: KEY });
  await openTurn(setup.box);
  expect((await setup.box.mem(["drain"])).stderr).toContain("the observer waits until the settings are mended");
});

test("a key in a variable works in the user's own drain, and the hooks' drains then leave the turns to it", async () => {
  using setup = observed(({ headers }) => (headers.authorization ? GOOD : refuse()));
  const { box, mock } = setup;
  const env = { MEM_API_KEY: KEY };
  await openTurn(box);
  expect((await box.mem(["drain"], { env })).stderr).toContain("`mem config set apiKey …`");
  const agent = await openTurn(box);
  await agent.stop();
  await agent.end();
  await backgroundDrain(box);
  expect(await briefingOf(box)).not.toContain("mem has a problem");
  await box.ok(["drain"], { env });
  expect(mock.requests.map(({ headers }) => headers.authorization)).toEqual([`Bearer ${KEY}`, `Bearer ${KEY}`]);
});

test("a provider in variables alone refines the turns of hooks that had them, and its fault outlives their drains", async () => {
  using setup = observed(refuse);
  const { box, mock } = setup;
  configure(box, {});
  const env = { MEM_PROVIDER: "openai-compatible", MEM_BASE_URL: mock.url };
  await openTurn(box, "Chosen", session(box, { env }));
  expect((await box.mem(["drain"], { env })).code).toBe(1);
  await backgroundDrain(box);
  expect(await briefingOf(box)).toContain("refused the API key");
  mock.script = () => GOOD;
  await box.ok(["drain"], { env });
  expect(modelNotes(box)).toHaveLength(1);
});

test("a request for a server on this machine does not go to the proxy", async () => {
  using setup = observed();
  using proxy = chatMock();
  await openTurn(setup.box);
  await setup.box.mem(["drain"], { env: { HTTP_PROXY: new URL(proxy.url).origin, NO_PROXY: "127.0.0.1:9" } });
  expect([setup.mock.requests.length, proxy.requests.length]).toEqual([1, 0]);
});
