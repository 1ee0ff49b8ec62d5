/** What is sent to a model, and when. */
import { expect, test } from "bun:test";
import {
  backgroundDrain,
  completion,
  configure,
  modelNotes,
  NOTHING,
  numberOf,
  observed,
  openTurn,
} from "../../support/chat-mock.ts";
import { session } from "../../support/session.ts";

async function fixCart(box) {
  const agent = session(box);
  await agent.prompt("The cart total is wrong. From now on, always use pnpm, never npm.");
  await agent.fail("pnpm test", "TypeError: cart.total is not a function");
  await agent.edit("src/cart.ts", "cart.total()", "cart.sum()");
  await agent.run("pnpm test", "12 passed");
  await agent.run("git commit -am 'Sum the cart'", "[main 4be91c2] Sum the cart");
  await agent.stop("The cart now adds up its lines with sum(), in src/cart.ts.");
  return agent;
}

test("nothing worth recording is a success, and is not asked again", async () => {
  using setup = observed();
  await openTurn(setup.box);
  for (let run = 0; run < 2; run++) await setup.box.ok(["drain"]);
  expect(setup.mock.requests).toHaveLength(1);
});

test("of a turn that goes on, only the rest is sent, and its earlier notes stay", async () => {
  using setup = observed((_, index) => ({ observations: [{ title: `Note number ${index}` }] }));
  const agent = await openTurn(setup.box);
  await setup.box.ok(["drain"]);
  await agent.run("./audit", "rounding happens twice");
  await setup.box.ok(["drain"]);
  const { user } = setup.mock.requests[1];
  expect(user).toMatch(/\(prompt\) Why does the cart[\s\S]*rounding happens twice/);
  expect(user).not.toContain("ran: ./report");
  expect(modelNotes(setup.box)).toHaveLength(2);
});

test("what is forgotten during the call is neither stored nor sent again", async () => {
  using setup = observed(async ({ user }, index) => {
    if (index === 0) await box.ok(["forget", "--match", "Zanzibar", "--yes"]);
    const title = user.includes("Zanzibar") ? "Zanzibar pays late" : "The total is off";
    return { observations: [{ title, evidence: [numberOf(user, "ran:")] }], summary: { request: title } };
  });
  const { box } = setup;
  await openTurn(box, "The supplier Zanzibar pays late");
  await box.ok(["drain"]);
  expect(modelNotes(box)).toMatchObject([{ title: "The total is off" }]);
  expect(await box.filesHolding("Zanzibar")).toEqual([]);
});

test("turns from before the provider was chosen wait for a request, and none of their notes is sent meanwhile", async () => {
  using setup = observed();
  const { box, mock } = setup;
  configure(box, {});
  const agent = await fixCart(box);
  await box.ok(["drain"]);
  setup.set();
  await openTurn(box, "Is the total of the cart right now?", agent);
  expect((await box.mem(["drain"])).stderr).toMatch(/1 turn, imported or from before .* mem refine --all-projects/);
  expect(mock.requests.map(({ user }) => /pnpm|sum\(\)/.test(user))).toEqual([false]);

  expect((await box.mem(["refine"])).stderr).toMatch(/1 turn: 1 request to .* tokens in .*\nNothing was sent/);
  expect((await box.mem(["refine", "--since", "2999-01-01", "--yes"])).stderr).toContain("No turn waits");
  expect(mock.requests).toHaveLength(1);
  await box.ok(["refine", "--yes"]);
  expect(mock.requests[1].user).toContain("always use pnpm");
});

test("old turns have waited only since they were asked for", async () => {
  using setup = observed(undefined, { provider: "builtin" });
  const { box } = setup;
  await openTurn(box);
  await box.ok(["drain"]);
  box.sql("UPDATE turns SET started_at = 1000, last_at = 1000");
  setup.set({ provider: "openai-compatible", dailyTokenBudget: 0 });
  await box.ok(["refine", "--yes"]);
  expect((await box.mem(["doctor"])).stdout).toMatch(/1 turn waiting, the oldest for \d+ (s|min)/);
});

test("a project that has since been excluded is not sent", async () => {
  using setup = observed();
  await openTurn(setup.box);
  setup.set({ excludedProjects: ["shop"] });
  await setup.box.ok(["drain"]);
  expect(setup.mock.requests).toEqual([]);
});

test("--dry-run prints exactly what is then sent", async () => {
  using setup = observed();
  const { box, mock } = setup;
  await fixCart(box);
  const printed = await box.ok(["drain", "--dry-run"]);
  expect(mock.requests).toEqual([]);
  await box.ok(["drain"]);
  const [{ system, user, body }] = mock.requests;
  const schema = JSON.stringify(body.response_format.json_schema.schema);
  expect(printed).toBe(`=== request 1\n--- system\n${system}\n--- schema\n${schema}\n--- user\n${user}\n\n`);
});

test("refine --dry-run prints exactly what is then sent, queued turns too, and queues nothing", async () => {
  using setup = observed(undefined, { provider: "builtin" });
  const { box, mock } = setup;
  await fixCart(box);
  await box.settle();
  setup.set({ provider: "openai-compatible", maxConcurrentAgents: 1 });
  await openTurn(box, "Which port?", session(box, { cwd: box.repo("other") }));
  const { stdout, stderr } = await box.mem(["refine", "--dry-run"]);
  expect(stderr).toContain("2 turns (1 already queued): 2 requests");
  expect([mock.requests.length, box.sql("SELECT * FROM refinements").length]).toEqual([0, 1]);
  await box.ok(["refine", "--yes"]);
  expect(mock.requests[0].user).toContain("Stored notes:");
  expect([...stdout.matchAll(/--- user\n([\s\S]*?JSON object\.)\n\n/g)].map(([, user]) => user)).toEqual(
    mock.requests.map(({ user }) => user),
  );
});

test("an estimate names the fallback when that would be asked", async () => {
  using setup = observed();
  await openTurn(setup.box);
  const fallback = { fallbackProvider: "openai-compatible", fallbackBaseUrl: setup.mock.url };
  configure(setup.box, { provider: "claude", claudeCodePath: "/no/such/claude", ...fallback });
  expect((await setup.box.mem(["drain", "--dry-run"])).stderr).toContain("1 request to openai-compatible");
});

test.each([{ provider: "builtin" }, { excludedProjects: ["shop"] }])("a running drain obeys %j", async (change) => {
  using setup = observed(() => {
    setup.set(change);
    return NOTHING;
  });
  for (const prompt of ["First", "Second"]) await openTurn(setup.box, prompt);
  expect(await setup.box.mem(["drain"])).toMatchObject({ code: 0, stderr: expect.stringContaining("have changed") });
  expect(setup.mock.requests).toHaveLength(1);
});

test("a running drain sends no more of a project that gets a .mem-off file", async () => {
  using setup = observed(() => {
    setup.box.write("shop/.mem-off", "");
    return NOTHING;
  });
  for (const prompt of ["First", "Second"]) await openTurn(setup.box, prompt);
  await setup.box.ok(["drain"]);
  expect(setup.mock.requests).toHaveLength(1);
});

test("in the background a part batch waits until it is old or its session ends", async () => {
  using setup = observed();
  const { box, mock } = setup;
  const agent = await fixCart(box);
  await backgroundDrain(box);
  expect(mock.requests).toEqual([]);
  const sent = async (count) => {
    while (mock.requests.length < count) await backgroundDrain(box);
  };
  box.sql("UPDATE turns SET last_at = last_at - 3600000");
  await sent(1);
  await openTurn(box, "One more thing", agent);
  await agent.end();
  await sent(2);
  expect(mock.requests[1].user).toContain("One more thing");
});

async function longTurn(box) {
  const agent = session(box);
  await agent.prompt(`检查${"很长的说明".repeat(1500)}`);
  for (let step = 0; step < 12; step++)
    await agent.tool("Task", { prompt: "Look" }, `step-${step} ${`found${step} `.repeat(300)}`);
}

function expectEachStepOnce(requests) {
  const steps = requests.flatMap(({ user }) => user.split("\nLog:\n")[1].match(/step-\d+/g) ?? []);
  expect(steps).toEqual(Array.from({ length: 12 }, (_, step) => `step-${step}`));
}

test("a turn larger than Ollama's window is split, with room for the reply", async () => {
  using setup = observed(undefined, { provider: "ollama" });
  await longTurn(setup.box);
  await setup.box.ok(["drain"]);
  for (const { system, user, body } of setup.mock.requests)
    expect(Buffer.byteLength(system + user) / 3 + body.max_tokens).toBeLessThanOrEqual(4096);
  expectEachStepOnce(setup.mock.requests);
});

test.each([
  [
    "an error",
    "llamacpp",
    () => Response.json({ error: { type: "exceed_context_size_error", n_ctx: 4096 } }, { status: 400 }),
  ],
  [
    "an error with no size",
    "openai",
    () => Response.json({ error: { code: "context_length_exceeded" } }, { status: 400 }),
  ],
  [
    "a minute's allowance that no wait would meet",
    "openai-compatible",
    () => {
      const message = "Request too large for model `m` on tokens per minute (TPM): Limit 4500, Requested 14000";
      return Response.json({ error: { code: "rate_limit_exceeded", message } }, { status: 413 });
    },
  ],
  ["a silent cut", "ollama", () => completion(NOTHING, {}, { prompt_tokens: 2048, completion_tokens: 5 })],
])("an overflow told by %s narrows the window, and nothing is lost", async (_, provider, overflow) => {
  const fits = ({ system, user }) => Buffer.byteLength(system + user) < 12_000;
  using setup = observed((request) => (fits(request) ? NOTHING : overflow()), { provider, modelWindow: 32_000 });
  await longTurn(setup.box);
  await setup.box.ok(["drain"]);
  expect(fits(setup.mock.requests[0])).toBe(false);
  expectEachStepOnce(setup.mock.requests.filter(fits));
});

test("after a reply that broke off, the turns that it did not reach are sent again", async () => {
  using setup = observed(({ user }, index) =>
    index > 0
      ? NOTHING
      : `{"observations":[{"title":"The first","evidence":[${numberOf(user, "Alpha")}]},{"title":"The sec`,
  );
  await openTurn(setup.box, "Beta", await openTurn(setup.box, "Alpha"));
  await setup.box.ok(["drain"]);
  expect(modelNotes(setup.box)).toMatchObject([{ title: "The first" }]);
  expect(setup.mock.requests[1].user.match(/user: \w+/g)).toEqual(["user: Beta"]);
});

test("a project's sessions go in the order in which they ended, and none is shown a later one's notes or summary", async () => {
  const reply = ({ user }) => {
    const title = `Noted ${/Task \w+/.exec(user.split("\nLog:")[1])}`;
    return { observations: [{ title, evidence: [1] }], ranking: ["n1"], summary: { request: title } };
  };
  using setup = observed(reply, { provider: "builtin" });
  const { box, mock } = setup;
  const long = await openTurn(box, "Task one");
  await openTurn(box, "Task two");
  setup.set({ provider: "openai-compatible" });
  await openTurn(box, "Task three", long);
  await box.ok(["drain"]);
  await box.ok(["refine", "--yes"]);
  const tasks = mock.requests.map(({ user }) => user.match(/(?:Noted )?Task \w+/g));
  expect(tasks).toEqual([["Task three"], ["Task one"], ["Noted Task one", "Task two"]]);
  expect(box.sql("SELECT title FROM memories WHERE kind = 'summary' ORDER BY time")).toMatchObject([
    { title: "Noted Task two" },
    { title: "Noted Task three" },
  ]);
});

test("a turn that was rolled back is not sent, and an unattended run's prompt is not the user's", async () => {
  using setup = observed();
  const { box, mock } = setup;
  await openTurn(box, "Never use markdown", await openTurn(box, "Taken back"));
  box.sql("UPDATE turns SET rolled_back = 1 WHERE id = 1");
  box.sql("UPDATE sessions SET attended = 0");
  await box.ok(["drain"]);
  expect(mock.requests[0].user).toContain("[1] script: Never use markdown");
  expect(mock.requests[0].user).not.toContain("Taken back");
});
