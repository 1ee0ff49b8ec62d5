import { expect, test } from "bun:test";
import { observed } from "../support/chat-mock.ts";
import { sandbox } from "../support/sandbox.ts";
import { transcript } from "../support/transcript.ts";

const TITLE = "Keep the zanzibar ledger in cents";
const REPLY = { observations: [{ role: "rule", title: TITLE, quote: "words that nobody typed", evidence: [1] }] };
const LOG = transcript("/gone/shop").prompt("Why is the total wrong?").run("./report", "total is off by one cent");
const PROPOSALS = "SELECT gid, time, title FROM memories WHERE status = 'proposed'";

async function refine(box) {
  await box.ok(["import", box.write("session.jsonl", LOG.text()), "--project", "shop"]);
  await box.ok(["refine", "--project", "shop", "--yes"]);
  return box.sql(PROPOSALS);
}

test("a model's proposal with no confirmed quotation is the same on each run, and is forgotten with its session", async () => {
  using first = observed(() => REPLY);
  using second = observed(() => REPLY);
  const proposals = await refine(first.box);
  expect(proposals).toMatchObject([{ title: TITLE, time: Date.parse(LOG.rows.at(-1).timestamp) }]);
  expect(await refine(second.box)).toEqual(proposals);
  await first.box.ok(["forget", "--session", LOG.sessionId, "--yes"]);
  expect([first.box.sql(PROPOSALS), await first.box.filesHolding("zanzibar")]).toEqual([[], []]);
});

test("the user can replace a proposal with its own words", async () => {
  const box = sandbox();
  await box.ok(["rules", "add", TITLE], { env: { CLAUDECODE: "1" } });
  expect(await box.ok(["remember", "--replaces", 1, TITLE])).toBe("Kept rule #2 for shop.\n");
  expect((await box.json(["rules"])).rules).toMatchObject([{ id: 2, status: "active" }]);
});
