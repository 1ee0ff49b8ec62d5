import { expect, test } from "bun:test";
import { modelNotes, observed, openTurn } from "../../support/chat-mock.ts";

const LAW = {
  description: "Unused",
  observation_types: [{ id: "Holding", label: "Holding", description: "what a court decided" }],
  observation_concepts: [{ id: "precedent" }],
  prompts: { recording_focus: "Record rulings." },
};
const FILES = {
  "law.json": `\ufeff// mine\r\n${JSON.stringify(LAW)}\r\n`,
  "law--brief.json": '{"focus": "Only the final ruling."}',
  "Garden.JSON": '{"focus": "Record plants.", "types": ["holding"], "concepts": ["precedent"]}',
  "typeless.json": '{"focus": "Anything"}',
  "odd.json": '{"types": 3}',
};

async function drained(mode, type = "holding") {
  const observation = { type, title: "The appeal failed", concepts: ["precedent", "Red Flag", "gotcha"] };
  using setup = observed(() => ({ observations: [observation] }), { mode });
  const { box, mock } = setup;
  for (const [name, text] of Object.entries(FILES)) box.write(`.mem/modes/${name}`, text);
  await openTurn(box);
  return { ...(await box.mem(["drain"])), system: mock.requests[0]?.system, note: modelNotes(box)[0] };
}

test.each([
  ["code", "Bug Fix", "bugfix", "gotcha", "Skip routine steps"],
  ["code", "milestone", "change", "gotcha", "bugfix"],
  ["code--zh", "decision", "decision", "gotcha", "Write in Chinese"],
  ["Code--ES", "decision", "decision", "gotcha", "Write in Spanish"],
  ["email-investigation--pt-br", "entity", "entity", "red-flag", "Write in Brazilian Portuguese"],
  ["email-investigation", "bugfix", "other", "red-flag", "timeline-event"],
  ["law", "holding", "holding", "precedent", "Record rulings."],
  ["law--brief--de", "holding", "holding", "precedent", "Only the final ruling."],
  ["garden", "holding", "holding", "precedent", "Record plants."],
])("in mode %s the type %s is stored as %s", async (mode, given, type, concept, words) => {
  const { system, note } = await drained(mode, given);
  expect(system).toContain(words);
  expect(note).toMatchObject({ type, concepts: JSON.stringify([concept]) });
});

test.each([
  ["cod", 'no mode "cod". The modes are code,'],
  ["code--qq", 'no mode "code--qq"'],
  ["typeless", 'typeless.json cannot be used: it needs a list of "types"'],
  ["odd", "odd.json cannot be used: types"],
])("the mode %s is refused, and nothing is sent", async (mode, message) => {
  expect(await drained(mode)).toMatchObject({ code: 1, stderr: expect.stringContaining(message), system: undefined });
});
