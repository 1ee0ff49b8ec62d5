import { Database } from "bun:sqlite";
import { expect, test } from "bun:test";
import { existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { refugePath } from "../../src/core/refuge.ts";
import { MIGRATIONS } from "../../src/store/migrations/all.ts";
import { testWith } from "../support/needs.ts";
import { sandbox } from "../support/sandbox.ts";
import { scratch } from "../support/scratch.ts";
import { session } from "../support/session.ts";
import { transcript } from "../support/transcript.ts";
import { expectSound, killUntilDone, LONG, ledger, seeded, TIMEOUT_MS } from "./harness.ts";

function setUp(name) {
  const [box, random] = [sandbox(), seeded(name)];
  return { box, random, ...ledger(box, random) };
}

function history({ box, mark }, turns = LONG ? 3000 : 300) {
  const log = transcript(box.cwd);
  for (let i = 0; i < turns; i++) log.prompt(mark()).run("./step", mark()).reply(mark());
  return box.write("history.jsonl", log.text());
}

test(
  "32 sessions at once, starting from no database",
  async () => {
    const { work, verify } = setUp("swarm");
    await Promise.all(Array.from({ length: 32 }, () => work(LONG ? 625 : 16)));
    await verify();
  },
  TIMEOUT_MS,
);

test(
  "kill -9 during migration, import and drain",
  async () => {
    const run = setUp("kill");
    expect(await killUntilDone(run.box, ["projects"], run.random)).toBeGreaterThan(0);
    expect(
      await killUntilDone(run.box, ["import", history(run)], run.random, () => expectSound(run.box)),
    ).toBeGreaterThan(2);
    await run.box.settle();
    run.box.sql("UPDATE turns SET pending = events, distilled_to = 0");
    expect(await killUntilDone(run.box, ["drain"], run.random, () => expectSound(run.box))).toBeGreaterThan(2);
    await run.verify();
  },
  TIMEOUT_MS,
);

test(
  "kill -9 during forget takes all or nothing, and a rerun leaves no byte",
  async () => {
    const run = setUp("forget");
    const { box } = run;
    const doomed = transcript(box.cwd);
    for (let i = 0; i < 100; i++) doomed.prompt(`Always ship zanzibarqx ${i} first.`).reply("Understood.");
    await box.ok(["import", history(run, 100), box.write("doomed.jsonl", doomed.text())]);
    await killUntilDone(box, ["forget", "--match", "zanzibarqx", "--yes"], run.random, () => {
      expectSound(box);
      expect([0, 100]).toContain(box.sql("SELECT id FROM events WHERE text LIKE '%zanzibarqx%'").length);
    });
    await run.verify();
    expect(await box.filesHolding("zanzibarqx")).toEqual([]);
  },
  TIMEOUT_MS,
);

test(
  "a write lock held for seconds",
  async () => {
    const { box, work, verify } = setUp("lock");
    await work(8);
    {
      using db = new Database(join(box.data, "mem.db"));
      db.run("PRAGMA busy_timeout = 30000; BEGIN IMMEDIATE");
      await Promise.all([work(16), work(16), Bun.sleep(2000)]);
    }
    await verify();
    expect((await box.json(["doctor"])).ok).toBe(true);
  },
  TIMEOUT_MS,
);

test(
  "an upgrade in mid-session, and an older executable on a newer database",
  async () => {
    const { box, work, verify } = setUp("versions");
    {
      using db = new Database(box.write(".mem/mem.db", ""));
      db.run(`${MIGRATIONS[0]}; PRAGMA user_version = 1`);
    }
    await Promise.all([work(8), work(8), box.ok(["install", "claude-code", "--yes"])]);
    await box.settle();
    box.sql(`PRAGMA user_version = ${MIGRATIONS.length + 1}`);
    await work(16);
    expect((await session(box).start()).systemMessage).toContain("newer mem");
    box.sql(`PRAGMA user_version = ${MIGRATIONS.length}`);
    await verify();
  },
  TIMEOUT_MS,
);

const faketime =
  Bun.which("faketime") && Bun.spawnSync(["faketime", "now", "printenv", "LD_PRELOAD"]).stdout.toString().trim();

testWith(faketime, "faketime")("a clock that jumps years ahead and back", async () => {
  const { box, work, verify } = setUp("clock");
  const id = crypto.randomUUID();
  for (const FAKETIME of ["+3y", "-2y", "+0", "-1h"])
    await work(8, { id, env: { LD_PRELOAD: faketime, FAKETIME, DONT_FAKE_MONOTONIC: "1" } });
  await verify();
  expect(box.sql("SELECT events FROM turns")).toEqual(Array(4).fill({ events: 8 }));
  expect(box.sql("SELECT max(time) - min(time) AS span FROM events")[0].span).toBeGreaterThan(1e11);
});

const mount = (...args) => Bun.spawnSync(["mount", ...args]).success;

function smallDisk(path) {
  mkdirSync(path, { recursive: true });
  const mounted = Bun.which("mount") && mount("-t", "tmpfs", "-o", "size=8m,mode=700", "tmpfs", path);
  return { mounted, [Symbol.dispose]: () => void (mounted && Bun.spawnSync(["umount", "-l", path])) };
}

function canMount() {
  using disk = smallDisk(scratch());
  return disk.mounted;
}

const disks = {
  "a full disk": [
    (data) => expect(() => writeFileSync(join(data, "filler"), Buffer.alloc(9 << 20))).toThrow("ENOSPC"),
    (data) => rmSync(join(data, "filler")),
  ],
  "a read-only folder": [
    (data) => expect(mount("-o", "remount,ro", data)).toBe(true),
    (data) => mount("-o", "remount,rw", data),
  ],
};

for (const [name, [spoil, mend]] of Object.entries(disks)) {
  testWith(canMount(), "the right to mount")(name, async () => {
    const { box, work, verify } = setUp(name);
    using _disk = smallDisk(box.data);
    await work(8);
    await box.settle();
    spoil(box.data);
    await work(16);
    const s = session(box);
    await s.prompt("for <private>Initech</private>");
    await s.stop("Initech it is");
    expect((await session(box).start()).systemMessage).toContain("mem has a problem");
    expect((await box.mem(["doctor"])).code).toBe(1);
    mend(box.data);
    await verify();
    expect(await box.filesHolding("Initech")).toEqual([]);
    expect(existsSync(refugePath(box.data))).toBe(true);
    rmSync(refugePath(box.data), { recursive: true });
  });
}
