import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import fc from "fast-check";
import { TRANSCRIPT_FORMATS } from "../../../src/hosts/transcripts/formats.ts";
import { shared, testWithShared } from "../../support/needs.ts";
import { draftsOf, realSessions, rowsOf } from "../../support/sessions.ts";

const count = (list, matches) => list.filter(matches).length;

/** Calls in the table that give no event: polls join their command, and a message that was cut short runs nothing. */
function callsWithoutEvent(rows) {
  const cut = rows.filter(({ message }) => /aborted|error/.test(message?.stopReason));
  const unrun = cut.flatMap(({ message }) => message.content);
  return (
    count(rows, ({ payload }) => payload?.name === "write_stdin") + count(unrun, ({ type }) => type === "toolCall")
  );
}

testWithShared("every real session gives the calls and prompts that its table states", () => {
  const table = readFileSync(shared("data/README.md"), "utf8");
  expect(realSessions()).toHaveLength(27);
  for (const { name, path, host, drafts } of realSessions()) {
    const [calls, turns] = table.split(`| ${name} |`)[1].split("|").map(Number);
    const rows = rowsOf(path);
    // The table leaves out the user's own commands, hosted searches, slash commands and queued messages.
    const made = drafts.filter(({ call }) => call && !/^(user_shell|web_search)$/.test(call.tool));
    const queued = count(rows, ({ attachment }) => attachment?.commandMode === "prompt");
    const typed = count(drafts, ({ kind, text }) => kind === "prompt" && !(host !== "pi" && /^\/[\w-]+$/.test(text)));
    const ids = new Set(made.map(({ ref }) => ref.replace("/unfinished", "")));
    expect([name, ids.size + callsWithoutEvent(rows), typed - queued]).toEqual([name, calls, turns]);
    expect(new Set(made.map(({ ref }) => ref)).size).toBe(made.length);
    const misplaced = drafts.filter(
      (draft) =>
        draft.host !== host ||
        draft.transcript !== path ||
        !draft.cwd.startsWith("/") ||
        !draft.session.includes(name.slice(-14, -6)) ||
        !(draft.time > Date.UTC(2025, 0) && draft.time < Date.UTC(2026, 11)),
    );
    expect(misplaced).toEqual([]);
  }
});

test.each([
  "2026-03-01T10:00:00Z",
  "2026-03-01T11:00:00.000+01:00",
  "2026-03-01 10:00:00",
  1772359200,
  "1772359200000",
  1772359200000000,
])("the time %j is read, and serves the next row if that has none", (timestamp) => {
  const row = (at) => ({ type: "user", uuid: "u", message: { content: "Go" }, timestamp: at });
  const times = draftsOf([timestamp, "soon", 0, undefined].map(row)).map(({ time }) => time);
  expect(times).toEqual(Array(4).fill(Date.UTC(2026, 2, 1, 10)));
});

test("folders follow each host's variable", () => {
  const formats = JSON.stringify(Bun.resolveSync("../../../src/hosts/transcripts/formats.ts", import.meta.dir));
  const script = `console.log(require(${formats}).TRANSCRIPT_FORMATS.slice(0, 4).map((format) => format.folders()[0]).join(" "))`;
  const folders = (env) => `${Bun.spawnSync([process.execPath, "-e", script], { env: { HOME: "/h", ...env } }).stdout}`;
  expect(folders({ CODEX_HOME: "" })).toBe(
    "/h/.claude/projects /h/.codex/sessions /h/.pi/agent/sessions /h/.omp/agent/sessions\n",
  );
  expect(folders({ CLAUDE_CONFIG_DIR: "/c", CODEX_HOME: "~/x", PI_CODING_AGENT_DIR: "/p" })).toBe(
    "/c/projects /h/x/sessions /p/sessions /p/sessions\n",
  );
});

test("other JSON is in no format", () => {
  const rows = [{}, { type: "user" }, { id: "1", timestamp: 1 }, { type: "message", message: "hi" }];
  expect(TRANSCRIPT_FORMATS.filter((format) => rows.some(format.recognises))).toEqual([]);
});

/** A copy with one value, found by following `steps`, replaced. */
function damaged(value, [step, ...steps], replacement) {
  const keys = typeof value === "object" && value ? Object.keys(value) : [];
  if (step === undefined || keys.length === 0) return replacement;
  const key = keys[step % keys.length];
  return Object.assign(Array.isArray(value) ? [] : {}, value, { [key]: damaged(value[key], steps, replacement) });
}

testWithShared("damaged and shuffled rows give well-formed events", () => {
  const paths = ["claude-code/transcript.jsonl", "codex/rollout.jsonl"].map((name) => shared("hosts", name));
  const sessions = ["codex", "pi"].map((name) => realSessions().find(({ host }) => host === name).path);
  for (const path of [...paths, ...sessions]) {
    const rows = rowsOf(path).slice(0, 150);
    const format = TRANSCRIPT_FORMATS.find(({ recognises }) => rows.some(recognises));
    const junk = fc.oneof(fc.jsonValue({ maxDepth: 2 }), fc.constant({ toString: 1 }));
    const damage = fc.tuple(fc.array(fc.nat(), { minLength: 1, maxLength: 5 }), junk);
    fc.assert(
      fc.property(fc.array(damage, { minLength: 1 }), fc.nat(rows.length), (damages, cut) => {
        const parser = format.parser(path);
        const strange = [...rows.slice(cut), ...rows.slice(0, cut)].map((row, at) =>
          damaged(row, ...damages[at % damages.length]),
        );
        for (const draft of [...strange.flatMap((row) => parser.read(row)), ...parser.finish()]) {
          const { text, session, cwd, turn = "", ref = "", time, kind, call } = draft;
          expect([text, session, cwd, turn, ref].every((field) => typeof field === "string")).toBe(true);
          expect(Number.isSafeInteger(time) && (kind === "tool") === Boolean(call)).toBe(true);
        }
      }),
      { seed: 1, numRuns: 150 },
    );
  }
});

test("calls that never return are not held without bound", () => {
  const use = (id) => ({ type: "tool_use", id: `c${id}`, name: "Bash", input: { command: "x" } });
  const rows = Array.from({ length: 3000 }, (_, id) => ({
    type: "assistant",
    uuid: "u",
    message: { content: [use(id)] },
  }));
  expect(draftsOf(rows)).toHaveLength(1000);
});
