/** A seeded workload of hooks, and the ledger that says what the store must hold afterwards. */
import { expect } from "bun:test";
import { MEM } from "../support/sandbox.ts";
import { session } from "../support/session.ts";

/** `MEM_TEST_LONG=1` runs the full sizes, and `MEM_TEST_SEED` another sequence. */
export const LONG = Boolean(process.env.MEM_TEST_LONG);
export const TIMEOUT_MS = LONG ? 3_600_000 : 120_000;
const TURN_EVENTS = 8;

export function seeded(salt) {
  let count = 0;
  return () => Bun.hash.xxHash32(`${process.env.MEM_TEST_SEED ?? 1} ${salt} ${count++}`) / 2 ** 32;
}

export function ledger(box, random) {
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
    expect(marksIn("SELECT text FROM events")).toEqual(sent.toSorted());
    expect(marksIn("SELECT text FROM memories WHERE kind = 'passage'")).toEqual(sent.toSorted());
    expectSound(box);
    expect(await box.ok(["search", sent.at(-1)])).toContain(sent.at(-1));
    expect((await box.json(["stats"])).pending).toBe(0);
  }

  return { mark, work, verify };
}

export function expectSound(box) {
  expect(box.sql("PRAGMA integrity_check")).toEqual([{ integrity_check: "ok" }]);
  expect(box.sql("PRAGMA foreign_key_check")).toEqual([]);
  expect(
    box.sql("SELECT id FROM turns WHERE events != (SELECT count(*) FROM events WHERE turn_id = turns.id)"),
  ).toEqual([]);
}

/** Runs a command again and again, killing it a little later each time, until a run is allowed to finish. Returns the kills. */
export async function killUntilDone(box, args, random, afterKill = () => {}) {
  for (let kills = 0, ms = 4; ; kills++, ms *= LONG ? 1.05 : 1.4) {
    const child = Bun.spawn([MEM, ...args], { cwd: box.cwd, env: box.env, stdout: "ignore", stderr: "pipe" });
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
