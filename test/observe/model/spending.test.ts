/** What the observer spends, and how it waits, fails and recovers. */
import { expect, test } from "bun:test";
import { backgroundDrain, completion, modelNotes, NOTHING, observed, openTurn } from "../../support/chat-mock.ts";
import { MEM } from "../../support/sandbox.ts";
import { briefingOf, session } from "../../support/session.ts";

const GOOD = { observations: [{ title: "The total is off" }] };
const error = (status, message, headers) => Response.json({ error: { message } }, { status, headers });
const checkOf = async (box) =>
  JSON.parse((await box.mem(["doctor", "--json"])).stdout).checks.find(({ name }) => name === "observer");

/** A turn that a drain in the background finds due. */
async function oldTurn(box, prompt) {
  await openTurn(box, prompt);
  box.sql("UPDATE turns SET last_at = last_at - 3600000");
}

const passTime = (box, ms) =>
  box.sql(
    `UPDATE state SET value = json_set(value, '$.trouble.at', (value ->> '$.trouble.at') - ?)
     WHERE key LIKE 'observer %' AND value ->> '$.trouble' IS NOT NULL`,
    ms,
  );

test("the daily budget puts work off until the next day, and counts what was reported", async () => {
  const usage = { prompt_tokens: 4000, completion_tokens: 500 };
  using setup = observed(() => completion(NOTHING, {}, usage), { dailyTokenBudget: 5000 });
  const { box, mock } = setup;
  for (const prompt of ["First", "Second"]) await openTurn(box, prompt);
  expect(await box.mem(["drain"])).toMatchObject({
    code: 0,
    stderr: expect.stringMatching(/4,500 of 5,000 tokens, set by dailyTokenBudget\). 1 turn left/),
  });
  box.sql("UPDATE usage SET day = '2020-01-01'");
  await box.ok(["drain"]);
  expect(mock.requests).toHaveLength(2);
  const day = { project: "shop", modelCalls: 1, inputTokens: 4000, outputTokens: 500 };
  expect((await box.json(["stats"])).days).toMatchObject([{ day: "2020-01-01", ...day }, day]);
});

test("thinking that only the total counts, as Gemini's, is charged", async () => {
  using setup = observed(() =>
    completion(NOTHING, {}, { prompt_tokens: 100, completion_tokens: 20, total_tokens: 920 }),
  );
  await openTurn(setup.box);
  await setup.box.ok(["drain"]);
  expect(await setup.box.json(["stats"])).toMatchObject({ outputTokens: 820, budget: { usedToday: 920 } });
});

test("a budget of 0 spends nothing, and a provider that reports no tokens is still charged", async () => {
  using setup = observed(() => completion(NOTHING, {}, null), { dailyTokenBudget: 0 });
  await openTurn(setup.box);
  await setup.box.ok(["drain"]);
  expect(setup.mock.requests).toEqual([]);
  setup.set({ dailyTokenBudget: 9000 });
  await setup.box.ok(["drain"]);
  const stats = await setup.box.json(["stats"]);
  expect(stats).toMatchObject({ modelCalls: 1, inputTokens: 0 });
  expect(stats.budget.usedToday).toBeGreaterThan(500);
});

test("a request that timed out is charged, and one that was refused is not", async () => {
  using setup = observed(() => new Response("No", { status: 401 }), { llmTimeoutMs: 300 });
  const { box, mock } = setup;
  await openTurn(box);
  await box.mem(["drain"]);
  expect((await box.json(["stats"])).budget.usedToday).toBe(0);
  mock.script = () => new Promise(() => {});
  await box.mem(["drain"]);
  expect((await box.json(["stats"])).budget.usedToday).toBeGreaterThan(500);
});

test.each([1, 3])("eight sessions that end at once are each sent once, at most %i at a time", async (limit) => {
  let [active, most] = [0, 0];
  using setup = observed(
    async () => {
      most = Math.max(most, ++active);
      await Bun.sleep(60);
      active -= 1;
      return NOTHING;
    },
    { maxConcurrentAgents: limit },
  );
  const agents = await Promise.all(
    Array.from({ length: 8 }, (_, i) =>
      openTurn(setup.box, `Task ${i}`, session(setup.box, { cwd: setup.box.repo(`p${i % 4}`) })),
    ),
  );
  await Promise.all(agents.map((agent) => agent.end()));
  await setup.box.ok(["drain"]);
  expect(setup.mock.requests.map(({ user }) => /user: Task (\d)/.exec(user)[1]).sort()).toEqual([..."01234567"]);
  expect(most).toBeLessThanOrEqual(limit);
});

test("a drain that is killed during the call loses nothing and holds no claim", async () => {
  const asked = Promise.withResolvers();
  using setup = observed((_, index) => (index > 0 ? GOOD : new Promise(() => asked.resolve())));
  await openTurn(setup.box);
  const drain = Bun.spawn([MEM, "drain"], { env: setup.box.env });
  await asked.promise;
  drain.kill("SIGKILL");
  await setup.box.ok(["drain"]);
  expect(modelNotes(setup.box)).toHaveLength(1);
});

test("the sessions of agents that mem starts are not recorded", async () => {
  using setup = observed();
  await openTurn(setup.box, "Summarise this", session(setup.box, { env: { MEM_CHILD: "1" } }));
  expect(await setup.box.json(["stats"])).toMatchObject({ events: 0, pending: 0 });
});

test("an expired key is told once at session start and by doctor, until it works again", async () => {
  using setup = observed(() => GOOD);
  const { box, mock } = setup;
  await openTurn(box);
  await box.ok(["drain"]);
  expect(await checkOf(box)).toMatchObject({ status: "ok", detail: expect.stringContaining("last success") });

  mock.script = () => error(401, "This key expired on Monday");
  await oldTurn(box, "Which port?");
  for (let run = 0; run < 3; run++) await backgroundDrain(box);
  expect(mock.requests).toHaveLength(2);
  expect(await briefingOf(box)).toContain("This key expired on Monday");
  await backgroundDrain(box);
  expect(await briefingOf(box)).not.toContain("expired");
  expect(await checkOf(box)).toMatchObject({
    status: "fail",
    detail: expect.stringMatching(/last success[\s\S]*HTTP 401: This key expired on Monday[\s\S]*1 turn waiting/),
  });

  mock.script = () => GOOD;
  await box.ok(["drain"]);
  expect((await checkOf(box)).status).toBe("ok");
});

test("the back-off is kept between drains and grows", async () => {
  using setup = observed(() => error(500, "Down"));
  const { box, mock } = setup;
  await oldTurn(box);
  const counts = [];
  for (const seconds of [0, 30, 31, 61, 61]) {
    passTime(box, seconds * 1000);
    await backgroundDrain(box);
    counts.push(mock.requests.length);
  }
  // From the second failure on, a tiny request follows, to tell an outage from a batch that crashes the server.
  expect(counts).toEqual([1, 1, 3, 3, 5]);
});

test("a short Retry-After is sat out", async () => {
  const times = [];
  using setup = observed(() => (times.push(Date.now()) > 1 ? GOOD : error(429, "Wait", { "retry-after": "1" })));
  await openTurn(setup.box);
  await setup.box.ok(["drain"]);
  expect(times[1]).toBeGreaterThanOrEqual(times[0] + 1000);
  expect(modelNotes(setup.box)).toHaveLength(1);
});

test.each(["600", new Date(Date.now() + 3_600_000).toUTCString()])(
  "a long Retry-After (%#) is kept, and is no fault",
  async (wait) => {
    using setup = observed(() => error(429, "Wait", { "retry-after": wait }));
    await openTurn(setup.box);
    for (let run = 0; run < 2; run++)
      expect(await setup.box.mem(["drain"])).toMatchObject({
        code: 0,
        stderr: expect.stringContaining("not asked again before"),
      });
    expect(setup.mock.requests).toHaveLength(1);
    expect((await checkOf(setup.box)).status).toBe("warn");
  },
);

test("a turn that always fails is set aside while the rest move on, and can be tried again", async () => {
  using setup = observed(({ user }) => (user.includes("user: Poison") ? "No." : GOOD));
  const { box, mock } = setup;
  const agent = session(box);
  for (const prompt of ["Poison", "Second", "Third"]) await openTurn(box, prompt, agent);
  const codes = [];
  for (let run = 0; run < 4; run++) codes.push((await box.mem(["drain"])).code);
  expect(codes).toEqual([1, 1, 1, 0]);
  expect(mock.requests).toHaveLength(7);
  expect(box.sql("SELECT turn_id FROM refinements WHERE refined_to = 0")).toEqual([{ turn_id: 1 }]);
  expect(await checkOf(box)).toMatchObject({ status: "warn", detail: expect.stringContaining("mem refine --retry") });

  mock.script = () => GOOD;
  await box.ok(["refine", "--retry"]);
  expect(box.sql("SELECT turn_id FROM refinements WHERE refined_to = 0")).toEqual([]);
});

test("a turn that crashes the server does not hold up later ones", async () => {
  using setup = observed(({ user }) => (user.includes("user: Poison") ? error(500, "Crashed") : GOOD));
  for (const prompt of ["Poison", "Second"]) await openTurn(setup.box, prompt);
  for (let run = 0; run < 2; run++) await setup.box.mem(["drain"]);
  expect(modelNotes(setup.box)).toHaveLength(1);
});

test("a long outage sets nothing aside and keeps the order, and a model that only babbles is not asked about everything", async () => {
  using setup = observed(() => error(503, "Down"), { maxConcurrentAgents: 1 });
  const { box, mock } = setup;
  for (let turn = 0; turn < 6; turn++) await openTurn(box, `Task ${turn}`);
  for (let run = 0; run < 6; run++) await box.mem(["drain"]);
  expect(box.sql("SELECT max(failures) AS most FROM refinements")).toEqual([{ most: 0 }]);
  mock.script = () => NOTHING;
  await box.ok(["drain"]);
  expect(mock.requests.slice(-6).map(({ user }) => /Task (\d)/.exec(user)[1])).toEqual([..."012345"]);
  for (let turn = 0; turn < 6; turn++) await openTurn(box, `Task ${turn}`);
  mock.requests.length = 0;
  mock.script = () => "Hello.";
  await box.mem(["drain"]);
  expect(mock.requests).toHaveLength(4);
});
