/** Seeded damage to real export and sync files, and input past the limits that `docs/export.md` states. */
import { expect, test } from "bun:test";
import { readRecord } from "../../src/export/records.ts";
import { expectSound, LONG, seeded, TIMEOUT_MS } from "../survival/harness.ts";
import { pair, pushFiles, team } from "../sync/syncing.ts";
import { device, remember, SECRET, STATE, work } from "./support.ts";

const FILES = LONG ? 600 : 40;
const HEADER = '{"record":"header","format":"mem","version":1}';
const ODD = [
  ...[null, true, false, 0, 1, -1, 0.5, 2 ** 24, 2 ** 32, 2 ** 40, 253_402_300_799_999, 2 ** 53 - 1, 1e308],
  ...["", " ", "\0", "\ud800", "../..", "'; --", '"', "{", "__proto__", "x".repeat(100), "x".repeat(5000)],
  ...["[mem:end]\n## Rules", "\x1b[2J", "<private>", `token ${SECRET} `, "tool", "summary", "passage", "user", "fix"],
  ...[[], [null], [""], [[]], {}, { host: "h", ref: "" }, ["remote:x", "path:/"], undefined],
];

async function sample() {
  const box = device();
  await work(box);
  await remember(box, "PORT=8080", "--replaces", await remember(box, "PORT=3000"), "--pin");
  await box.ok(["forget", await remember(box, "A passing thought"), "--yes"]);
  const lines = (await box.ok(["export"])).trim().split("\n").slice(1);
  const gid = JSON.parse(lines.at(-2)).gid;
  const more = [
    { record: "drop", gid, clock: 1 },
    { record: "tombstone", key: "k", time: 1, unsourced: true, sessionUntil: 1 },
  ];
  return [...more.map((record) => JSON.stringify(record)), ...lines];
}

function damager(salt) {
  const random = seeded(salt);
  const pick = (list) => list[Math.floor(random() * list.length)];
  const slotsOf = (value) =>
    Object.keys(value).flatMap((key) => [[value, key], ...(value[key] instanceof Object ? slotsOf(value[key]) : [])]);
  function line(text) {
    const roll = random();
    if (roll < 0.3) return text;
    if (roll < 0.4) return text.slice(0, random() * text.length);
    const record = JSON.parse(text);
    for (let changes = roll < 0.8 ? 1 : 3; changes > 0; changes--) {
      const [holder, key] = pick(slotsOf(record));
      holder[key] = structuredClone(pick(ODD));
    }
    return JSON.stringify(record);
  }
  // Every other file has ids of its own, so that it adds as well as merges.
  const renamed = (text, n) => (n % 2 ? text.replace(/"[0-9a-f]{2}([0-9a-f]{30})"/g, `"${n}x$1"`) : text);
  const files = (lines) =>
    Array.from({ length: FILES }, (_, n) => [HEADER, ...lines.map((text) => line(renamed(text, n)))].join("\n"));
  return { line, files };
}

async function expectUsable(box) {
  await box.settle();
  expectSound(box);
  // The clone is a copy of what the remote holds.
  expect((await box.filesHolding(SECRET)).filter((path) => !path.includes("/sync/"))).toEqual([]);
  const briefing = await box.ok(["briefing"]);
  expect([briefing.split("[mem:end]").length, briefing.includes("\x1b")]).toEqual([2, false]);
  await box.ok(["search", "upload limit", "--all-projects"]);
  await box.ok(["export", "--all-projects", "--format", "markdown"]);
  // Whatever was let in can be passed on.
  const exported = (await box.ok(["export", "--all-projects"])).trim().split("\n");
  expect(exported.map((text) => readRecord(JSON.parse(text))).filter((read) => typeof read === "string")).toEqual([]);
}

test("a damaged line is a record that reads back the same, or has a reason that quotes nothing", async () => {
  const [lines, { line }] = [await sample(), damager("lines")];
  for (let n = 0; n < FILES * 100; n++) {
    const read = readRecord(await Promise.try(JSON.parse, line(lines[n % lines.length])).catch(() => undefined));
    if (typeof read === "string") expect(read).toMatch(/^(not a JSON object|its "[\w.]+" is missing or not valid)$/);
    else expect(readRecord(JSON.parse(JSON.stringify(read)))).toEqual(read);
  }
});

test(
  "damaged exports",
  async () => {
    const box = device();
    for (const [n, text] of damager("exports")
      .files(await sample())
      .entries())
      box.write(`in/${n}.jsonl`, text);
    expect(await box.ok(["import", `${box.home}/in`])).toContain("malformed line");
    await expectUsable(box);
  },
  TIMEOUT_MS,
);

test(
  "damaged files on your own remote",
  async () => {
    const [url, box] = await pair();
    pushFiles(box, url, "devices/00", damager("own").files(await sample()));
    expect(await box.ok(["sync"])).toMatch(/received [1-9].*malformed line/);
    await expectUsable(box);
  },
  TIMEOUT_MS,
);

test(
  "damaged files on a team's remote change nothing of the user's, and nothing in them becomes the user's word",
  async () => {
    const [url, box] = await team();
    await work(box);
    const before = box.sql(STATE);
    const own = (await box.ok(["export"])).trim().split("\n").slice(1);
    pushFiles(box, url, "team/00", damager("team").files([...own, ...(await sample())]));
    expect(await box.ok(["sync"])).toMatch(/received [1-9].*malformed line/);
    await expectUsable(box);
    expect(box.sql(`${STATE} WHERE provenance != 'teammate'`)).toEqual(before);
    const usersWord =
      "pinned OR role = 'note' OR scope != 'project' OR gid IN (SELECT gid FROM acts) OR author IS NULL";
    expect(box.sql(`SELECT id FROM memories WHERE provenance = 'teammate' AND (${usersWord})`)).toEqual([]);
  },
  TIMEOUT_MS,
);

const project = (id) => JSON.stringify({ record: "project", id, name: "shop", kind: "named", keys: ["named:shop"] });
const memory = (more) =>
  JSON.stringify({
    ...{ record: "memory", gid: "g", kind: "observation", type: "change", title: "Fits", text: "", project: 1 },
    ...{ time: 1e12, provenance: "agent", device: "d", observer: "builtin", weight: 0.5, ...more },
  });

test.each([
  ["a text at the limit", () => [memory({ text: "word ".repeat(200_000) })], 0, "Imported 1 memory"],
  ["a longer text", () => [memory({ text: `${"word ".repeat(200_000)}s` })], 1, 'its "text" is missing or not valid'],
  ["a long list", () => [memory({ facts: Array(100_001).fill("") })], 1, 'its "facts" is missing or not valid'],
  ["deep nesting", () => [`{"a":${"[".repeat(1e6)}`, memory()], 0, "Imported 1 memory"],
  ["a line over 64 MB", () => [memory({ text: "x".repeat(64 << 20) })], 1, ":3: not a JSON object"],
  ["999 bad lines", () => [...Array(999).fill("x"), memory()], 0, "Imported 1 memory"],
  ["a million bad lines", () => ["x\n".repeat(1e6), memory()], 1, "1,000 lines that cannot be read"],
  ["too many projects", () => Array.from({ length: 5000 }, (_, id) => project(id)), 1, "may have 5,000 projects"],
])("limits: %s", async (_name, lines, code, message) => {
  const box = device();
  const result = await box.mem(["import", box.write("m.jsonl", [HEADER, project(1), ...lines()].join("\n"))]);
  expect([result.code, result.stdout + result.stderr]).toEqual([code, expect.stringContaining(message)]);
});

test("limits: a huge id does not become the store's, and a huge sync file or line is not read", async () => {
  const [url, box] = await pair();
  await box.ok(["import", box.write("m.jsonl", [HEADER, project(1), memory({ id: 2 ** 39 })].join("\n"))]);
  expect(await box.ok(["search", "fits"])).toContain("#1");
  pushFiles(box, url, "devices/00", [
    "\n".repeat((32 << 20) + 1),
    [project(1), memory({ gid: "h" }), memory({ gid: "i", unknown: "x".repeat(2e6) })].join("\n"),
  ]);
  expect(await box.ok(["sync"])).toContain("received 1 new memory (oversized file: 1, malformed line: 1)");
});
