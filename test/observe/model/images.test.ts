import { expect, test } from "bun:test";
import { modelNotes, observed, PIXEL, screenshotTurn } from "../../support/chat-mock.ts";

const SEEN = { observations: [{ role: "gotcha", title: "The banner says QUOTA_EXCEEDED", evidence: [3] }] };

async function drained(settings, script = () => SEEN) {
  using setup = observed(script, settings);
  await screenshotTurn(setup.box);
  await setup.box.ok(["drain"]);
  return {
    box: setup.box,
    sent: setup.mock.requests.map(({ raw }) => raw.includes(PIXEL)),
    requests: setup.mock.requests,
  };
}

test.each([{}, { observeImages: true, provider: "deepseek" }])("no image is sent with %j", async (settings) => {
  expect((await drained(settings)).sent).toEqual([false]);
});

test("observeImages sends the screenshots of captured calls, and stores only what was learned", async () => {
  const { box, sent, requests } = await drained({ observeImages: true });
  expect(sent).toEqual([true]);
  expect(requests[0].user).toMatchObject([
    { text: expect.stringContaining("[3] screenshot 1") },
    { type: "image_url" },
  ]);
  expect(modelNotes(box)).toMatchObject([{ title: SEEN.observations[0].title, weight: 0.65 }]);
  expect(await box.filesHolding(PIXEL)).toEqual([]);
});

test("a model that refuses images gets the text", async () => {
  const script = ({ raw }) => (raw.includes(PIXEL) ? Response.json({ error: "no vision" }, { status: 400 }) : SEEN);
  expect((await drained({ observeImages: true }, script)).sent).toEqual([true, false]);
});

test("images count against the budget", async () => {
  const budget = { dailyTokenBudget: 20_000, observeImages: true };
  using setup = observed(() => SEEN, budget);
  await screenshotTurn(setup.box);
  setup.box.sql("INSERT INTO usage VALUES (NULL, date(), NULL, '', '', 0, 0, 17000)");
  expect((await setup.box.mem(["drain"])).stderr).toContain("budget has no room");
  setup.set({ observeImages: false });
  await setup.box.ok(["drain"]);
  expect(setup.mock.requests).toHaveLength(1);
});
