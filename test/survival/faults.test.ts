import { Database } from "bun:sqlite";
import { expect, test } from "bun:test";
import { existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fallbackFolder } from "../../src/core/fallback-folder.ts";
import { MIGRATIONS } from "../../src/store/migrations/all.ts";
import { testWith } from "../support/needs.ts";
import { scratch } from "../support/scratch.ts";
import { session } from "../support/session.ts";
import { LONG, setUp, TIMEOUT_MS } from "./harness.ts";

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
    await box.ok(["remember", "Deploys need the VPN"]);
    await box.settle();
    spoil(box.data);
    await work(16);
    const s = session(box);
    await s.prompt("for <private>Initech</private>");
    await s.stop("Initech it is");
    const { systemMessage, context } = await session(box).start();
    expect(systemMessage).toContain("mem has a problem");
    if (name === "a read-only folder") expect(context).toContain("VPN");
    if (name === "a read-only folder") {
      expect(await box.ok(["rules"])).toContain("no rules here");
      expect(await box.ok(["projects"])).toContain("shop");
      expect(await box.ok(["sync", "status"])).toContain("no remote");
      expect(await box.ok(["folders"])).toBe("");
    }
    expect((await box.mem(["doctor"])).code).toBe(1);
    mend(box.data);
    await verify();
    expect(await box.filesHolding("Initech")).toEqual([]);
    expect(existsSync(fallbackFolder(box.data))).toBe(true);
    rmSync(fallbackFolder(box.data), { recursive: true });
  });
}

testWith(canMount(), "the right to mount")("a disk that fills in the middle of an import", async () => {
  const { box, history, verify } = setUp("filling");
  using _disk = smallDisk(box.data);
  const path = history(1000);
  let failures = 0;
  for (let kilobytes = 600; ; kilobytes *= 1.6, failures++) {
    expect(mount("-o", `remount,size=${Math.round(kilobytes)}k`, box.data)).toBe(true);
    const { code, stderr } = await box.mem(["import", path]);
    if (code === 0) break;
    expect(stderr).toMatch(/full|no space|I\/O/i);
  }
  expect(failures).toBeGreaterThan(2);
  mount("-o", "remount,size=64m", box.data);
  await verify();
  rmSync(fallbackFolder(box.data), { recursive: true, force: true });
});
