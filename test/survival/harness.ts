/** A seeded workload of hooks, and the ledger that says what the store must hold afterwards. */
import { expect } from "bun:test";
import { MEM, sandbox } from "../support/sandbox.ts";
import { session } from "../support/session.ts";
import { transcript } from "../support/transcript.ts";

/** `MEM_TEST_LONG=1` runs the full sizes, and `MEM_TEST_SEED` another sequence. */
export const LONG = Boolean(process.env.MEM_TEST_LONG);
export const TIMEOUT_MS = LONG ? 3_600_000 : 120_000;
const TURN_EVENTS = 8;

export function seeded(salt) {
  let count = 0;
  return () => Bun.hash.xxHash32(`${process.env.MEM_TEST_SEED ?? 1} ${salt} ${count++}`) / 2 ** 32;
}

function ledger(box, random) {
  const sent = [];
  const mark = () => sent[sent.push(`mark${sent.length}x`) - 1];

  /** One session's turns, with one delivery in ten made twice. Every other session gives no turn ids. */
  async function work(events, options = {}) {
    const s = session(box, options);
    const withIds = random() < 0.5;
    for (let i = 0; i < events; i++) {
      const [text, id] = [mark(), crypto.randomUUID()];
      const step = i % TURN_EVENTS;
      for (let delivery = random() < 0.1 ? 2 : 1; delivery > 0; delivery--) {
        if (step === 0) await s.prompt(text, withIds ? id : null);
        else if (step === TURN_EVENTS - 1) await s.stop(text);
        else await s.tool("Bash", { command: "./step" }, { stdout: text }, { tool_use_id: id });
      }
    }
  }

  /** Every event is stored once and can be found, nothing waits, and the database is sound. */
  async function verify() {
    await box.settle();
    const marksIn = (query) =>
      box
        .sql(query)
        .flatMap(({ text }) => text.match(/mark\d+x/g) ?? [])
        .sort();
    expect(marksIn("SELECT text FROM whole_events")).toEqual(sent.toSorted());
    expect(marksIn("SELECT text FROM memories WHERE kind = 'passage'")).toEqual(sent.toSorted());
    expectSound(box);
    expect(await box.ok(["search", sent.at(-1)])).toContain(sent.at(-1));
    expect((await box.json(["stats"])).pending).toBe(0);
  }

  /** A transcript of this many turns, to import. */
  function history(turns = LONG ? 3000 : 300) {
    const log = transcript(box.cwd);
    for (let i = 0; i < turns; i++) log.prompt(mark()).run("./step", mark()).reply(mark());
    return box.write("history.jsonl", log.text());
  }

  return { mark, work, history, verify };
}

export function setUp(name) {
  const [box, random] = [sandbox(), seeded(name)];
  return { box, random, ...ledger(box, random) };
}

export function expectSound(box) {
  expect(box.sql("PRAGMA integrity_check")).toEqual([{ integrity_check: "ok" }]);
  expect(box.sql("PRAGMA foreign_key_check")).toEqual([]);
  expect(
    box.sql("SELECT id FROM turns WHERE events != (SELECT count(*) FROM events WHERE turn_id = turns.id)"),
  ).toEqual([]);
  // Throws unless the keyword index says exactly what the memories do.
  box.sql("INSERT INTO keywords (keywords, rank) VALUES ('integrity-check', 1)");
  expect(box.sql("SELECT project_id, memories FROM keyword_counts WHERE memories != 0")).toEqual(
    box.sql("SELECT project_id, count(*) AS memories FROM memories GROUP BY project_id"),
  );
  expect(box.sql("SELECT memory_id FROM vectors WHERE memory_id NOT IN (SELECT id FROM memories)")).toEqual([]);
}

/** Runs a command again and again, killing it a little later each time, until a run is allowed to finish. Returns the kills. */
export async function killUntilDone(box, args, random, { afterKill = () => {}, stdin = undefined } = {}) {
  for (let kills = 0, ms = 4; ; kills++, ms *= LONG ? 1.05 : 1.4) {
    const child = Bun.spawn([MEM, ...args], { cwd: box.cwd, env: box.env, stdin, stdout: "ignore", stderr: "pipe" });
    const timer = setTimeout(() => child.kill("SIGKILL"), ms * (0.5 + random()));
    await child.exited;
    clearTimeout(timer);
    if (!child.signalCode) {
      expect([child.exitCode, child.exitCode && (await child.stderr.text())]).toEqual([0, 0]);
      return kills;
    }
    afterKill();
  }
}
