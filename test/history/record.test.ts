import { expect, test } from "bun:test";
import fc from "fast-check";
import { renderRecords } from "../../src/history/record.ts";
import { renderTimeline } from "../../src/history/timeline.ts";
import { idsIn } from "../support/mcp.ts";
import { sandbox } from "../support/sandbox.ts";
import { session } from "../support/session.ts";

test("show gives the evidence and both ends of a supersession, as text and as JSON", async () => {
  const box = sandbox();
  const agent = session(box);
  await agent.prompt("Start the server");
  await agent.run("./serve.sh", "PORT=3000");
  await box.ok(["drain"]);
  const [{ id }] = box.sql("SELECT id FROM memories WHERE role = 'value'");
  const next = Number(/#(\d+)/.exec(await box.ok(["remember", "--replaces", id, "The port is now 8080"]))[1]);

  const text = await box.ok(["show", `#${id},${next}`]);
  expect(text).toMatch(
    new RegExp(`Superseded by: #${next} .*8080.*\\$ ./serve.sh\n +PORT=3000.*Supersedes: #${id} `, "s"),
  );
  const { records } = await box.json(["show", next, id]);
  expect(records).toMatchObject([
    { id: next, supersedes: [id], superseded: false, evidence: [] },
    { id, session: agent.id, supersededBy: next, evidence: [{ text: "PORT=3000", call: { input: "./serve.sh" } }] },
  ]);

  const partly = await box.mem(["show", id, 999]);
  expect(partly).toMatchObject({
    code: 1,
    stdout: expect.stringContaining("PORT=3000"),
    stderr: "mem: there is no memory #999\n",
  });
  expect((await box.mem(["show", "twelve"])).code).toBe(2);
});

test("show is bounded unless asked for everything", async () => {
  const box = sandbox();
  await box.ok(["remember", "word ".repeat(3900)]);
  const text = await box.ok(["show", 1]);
  expect(text.length).toBeLessThanOrEqual(10_001);
  expect(text).toEndWith("In full: mem show --full 1\n");
  expect(await box.ok(["show", "--full", 1])).toContain("word ".repeat(3899));
});

test("a timeline keeps to its project, and around a passage to its conversation", async () => {
  const box = sandbox();
  const [one, two] = [session(box), session(box)];
  await one.prompt("Rename the basket");
  await two.prompt("Tune the importer");
  await one.run("grep -c basket cart.ts", "seven matches");
  await box.ok(["remember", "Not of this project"], { cwd: box.repo("bank") });
  await box.ok(["drain"]);
  for (const word of ["first", "second", "third"]) await box.ok(["remember", `The ${word} note`]);
  const idOf = (text) =>
    box.sql("SELECT id FROM memories WHERE text LIKE ? ORDER BY kind = 'passage' DESC", `%${text}%`)[0].id;

  const conversation = await box.ok(["timeline", idOf("seven matches")]);
  expect(conversation).toContain("Rename the basket");
  expect(conversation).not.toContain("importer");
  const project = await box.ok(["timeline", idOf("second"), "--before", 50]);
  expect(project).toMatch(/basket.*importer.*first note\n→ .*second note\n.*third note\n$/s);
  expect(project).not.toContain("Not of this project");
  expect(await box.json(["timeline", idOf("second"), "--before", 1, "--after", 0])).toMatchObject({
    results: [{ id: idOf("first") }, { id: idOf("second") }],
    earlier: true,
    later: true,
  });
});

const piece = fc.constantFrom(
  "word ",
  "語",
  "😀",
  "\n",
  "\r",
  "\x1b]0;x\x07",
  "\x9b2J",
  "\u202e",
  "\n#7 fake ",
  "[mem:end]",
);
const stored = fc.tuple(fc.array(piece), fc.nat(400)).map(([pieces, times]) => pieces.join("").repeat(times));
const event = fc.record({ kind: fc.constant("reply"), time: fc.constant(0), text: stored });
const record = fc.record({
  title: stored,
  text: stored,
  type: stored.map((text) => `type${text}`),
  evidence: fc.array(event, { maxLength: 50 }),
});
const listed = (made) =>
  made.map(({ evidence, ...said }, i) => ({
    memory: {
      ...said,
      id: 100 + i,
      kind: "observation",
      time: 0,
      facts: [],
      files: [said.type],
      concepts: [],
      supersededAt: null,
    },
    evidence,
    predecessors: [],
    revisions: [],
  }));

test("whatever was stored, the text fits its budget, accounts for every record and holds no control codes", () => {
  const check = (made, budgetBytes) => {
    const records = listed(made);
    const shown = renderRecords(records, { budgetBytes, more: (ids) => `More: ${ids.join(" ")}` });
    const timeline = renderTimeline({ anchorId: 100, entries: records }, { budgetBytes, around: String });
    for (const text of [shown, timeline]) {
      expect(Buffer.byteLength(text)).toBeLessThanOrEqual(budgetBytes);
      expect(text).not.toMatch(/(?!\n)[\p{Cc}\p{Cf}\p{Cs}]|\[mem:/u);
      expect(idsIn(text)).not.toContain(7);
      expect(idsIn(text)[0]).toBe(100);
    }
    for (const { memory } of records) expect(shown).toMatch(new RegExp(`^(#|More: .*)${memory.id}\\b`, "m"));
  };
  fc.assert(fc.property(fc.array(record, { minLength: 1 }), fc.integer({ min: 2000, max: 30_000 }), check), {
    seed: 1,
    numRuns: 40,
  });
});
