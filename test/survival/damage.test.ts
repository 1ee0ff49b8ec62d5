/** Random damage to the database. `test/health/repair.test.ts` has the particular kinds. */
import { expect, test } from "bun:test";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expectSound, killUntilDone, LONG, setUp, TIMEOUT_MS } from "./harness.ts";

const PAGE = 4096;

async function damaged(name, pagesOf) {
  const run = setUp(name);
  const history = run.history(300);
  await run.box.ok(["import", history]);
  await run.box.settle();
  const path = join(run.box.data, "mem.db");
  const bytes = readFileSync(path);
  for (const page of pagesOf(bytes.length / PAGE, run.random))
    bytes.fill(run.random() < 0.5 ? 0 : 0x58, page * PAGE, (page + 1) * PAGE);
  writeFileSync(path, bytes);
  return { ...run, history };
}

const some = (pages, random) => Array.from({ length: 6 }, () => Math.floor(random() * pages));

for (let round = 0; round < (LONG ? 40 : 3); round++) {
  test(
    `six lost pages (${round}): after repair and a second import, nothing is missing or doubled`,
    async () => {
      const { box, history, work, verify } = await damaged(`pages ${round}`, some);
      await work(7);
      expect(await box.mem(["doctor"])).toMatchObject({ code: 1, stdout: expect.stringContaining("--repair") });
      await box.ok(["doctor", "--repair"]);
      expectSound(box);
      await box.ok(["import", history]);
      await verify();
    },
    TIMEOUT_MS,
  );
}

test(
  "kill -9 during repair",
  async () => {
    const { box, random, work, verify } = await damaged("repair", () => [0]);
    await work(8);
    expect(await killUntilDone(box, ["doctor", "--repair"], random)).toBeGreaterThan(2);
    await verify();
  },
  TIMEOUT_MS,
);
