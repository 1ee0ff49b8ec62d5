import { expect, test } from "bun:test";
import fc from "fast-check";
import { readReply } from "../../../src/observe/model/reply.ts";

const item = (title) => ({ type: "discovery", title, facts: ["a fact"], evidence: [3] });
const good = JSON.stringify({ observations: [item("Totals are in cents")] });
const titles = (text) => readReply(text)?.claims.map(({ title }) => title);

test.each([
  ["a code fence", `\`\`\`json\n${good}\n\`\`\``],
  ["a preamble and an afterword", `Here are the {notes}:\n${good}\nI hope that {this} helps.`],
  ["a think block with a draft in it", `<think>{"observations":[{"title":"Draft"}]}</think>${good}`],
  ["a think block that the template opened", `Maybe {"observations":[{"title":"Draft"}]}\n</think>\n${good}`],
  ["wrongly cased keys", '{"Observations":[{"TITLE":"Totals are in cents","Facts":"a fact"}]}'],
  ["single quotes and trailing commas", "{observations: [{title: 'Totals are in cents',},],}"],
  ["a bare list", JSON.stringify([item("Totals are in cents")])],
  ["a bare observation", JSON.stringify(item("Totals are in cents"))],
  ["a byte-order mark and CRLF", `\ufeff${JSON.stringify(JSON.parse(good), null, 2).replaceAll("\n", "\r\n")}`],
  ["a summary that is a string", good.replace(/}$/, ',"summary":"fine"}')],
  ["a wrapper", `{"result":${good}}`],
])("reads a reply with %s", (_, text) => {
  expect(titles(text)).toEqual(["Totals are in cents"]);
});

test("keeps four good items among five, and the good fields of each", () => {
  const odd = { title: "B b", facts: [null, "kept", { no: 1 }], evidence: ["[7]", "#8", "x", 9], files: null };
  const { claims } = readReply(
    JSON.stringify({ observations: [item("A a"), odd, { title: 5 }, item("C"), item("D")] }),
  );
  expect(claims.map(({ title }) => title)).toEqual(["A a", "B b", "C", "D"]);
  expect(claims[1]).toMatchObject({ facts: ["kept"], evidence: [7, 8, 9], files: [] });
});

test("a reply that broke off keeps its whole items, and not the one it broke off in", () => {
  const text = JSON.stringify({ observations: [item("First"), item("The port is 4817")] });
  const reply = readReply(text.slice(0, text.indexOf("17")));
  expect(reply).toMatchObject({ cut: true, claims: [{ title: "First" }] });
  expect(readReply(text.slice(0, text.indexOf("rst")))).toBeUndefined();
});

test("an observation that is written again and again is kept once", () => {
  expect(titles(JSON.stringify({ observations: ["A a", "B b", "a A", "A a"].map(item) }))).toEqual(["A a", "B b"]);
});

test("reads updates and a ranking however their ids are written, and none of a reply that broke off", () => {
  const updates = [{ id: "#3", Status: "Done", evidence: 2 }, { id: "none" }];
  const text = JSON.stringify({ observations: [item("One")], updates, ranking: ["#3", 4, "N1"] });
  expect(readReply(text)).toMatchObject({
    updates: [{ id: 3, status: "done", evidence: [2] }],
    ranking: ["3", "4", "n1"],
  });
  expect(readReply(text.slice(0, -6))).toMatchObject({ claims: [{ title: "One" }], updates: [], ranking: [] });
});

test("reads a summary's keys in any spelling", () => {
  const { summary } = readReply('{"summary":{"Request":"Fix it","next_steps":["Ship.","Rest."],"learned":null}}');
  expect(summary).toEqual({
    request: "Fix it",
    investigated: "",
    learned: "",
    completed: "",
    nextSteps: "Ship. Rest.",
  });
});

test.each(["[]", "N/A", "None.", "[[1],[2]](#10)"])("%s in a summary says nothing", (nextSteps) => {
  const { summary } = readReply(JSON.stringify({ summary: { request: "None of it works", nextSteps } }));
  expect(summary).toMatchObject({ request: "None of it works", nextSteps: "" });
});

test.each(['{"observations":[]}', '{"observations":null}', "[]", "There is nothing worth recording."])(
  "%s is a success with nothing in it",
  (text) => expect(titles(text)).toEqual([]),
);

test.each([
  "",
  "The agent fixed the cart.",
  "You have reached your usage limit",
  "{}",
  '{"error":"no"}',
  '{"observations":[{"facts":["no title"]}]}',
  '{"observations":[',
  `<think>${good}`,
  '{"a":'.repeat(30_000),
])("reply %# is unusable", (text) => expect(readReply(text)).toBeUndefined());

test("scrubs what the model wrote", () => {
  const token = ["ghp", "_", "a1B2c3D4e5".repeat(4).slice(0, 36)].join("");
  const text = `Use ${token} <private>and this</private>`;
  const reply = readReply(
    JSON.stringify({ observations: [{ title: text, facts: [text] }], summary: { learned: text } }),
  );
  expect(reply.claims).toHaveLength(1);
  expect(JSON.stringify(reply)).not.toMatch(/a1B2c3|and this/);
});

test("never throws, and any start of a good reply gives only whole titles", () => {
  const whole = JSON.stringify({ observations: [item("One thing"), item("Two things")], summary: { request: "Ask" } });
  fc.assert(
    fc.property(fc.json(), fc.string(), fc.nat(whole.length), (json, noise, length) => {
      readReply(noise + json);
      readReply(`{"observations":${json},"summary":${json}}`);
      for (const title of titles(whole.slice(0, length)) ?? []) expect(["One thing", "Two things"]).toContain(title);
    }),
    { seed: 3, numRuns: 300 },
  );
});
