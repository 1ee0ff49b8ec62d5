/** `kill -9` at random moments. Each command is run until it is allowed to finish. */
import { Database } from "bun:sqlite";
import { expect, test } from "bun:test";
import { renameSync } from "node:fs";
import { join } from "node:path";
import { MIGRATIONS } from "../../src/store/migrations/all.ts";
import { transcript } from "../support/transcript.ts";
import { expectSound, killUntilDone, LONG, setUp, TIMEOUT_MS } from "./harness.ts";

const killing = (name, body) => test(`kill -9 during ${name}`, () => body(setUp(name)), TIMEOUT_MS);

/** Puts the store back to the first schema, which has only the journal, with nothing distilled. */
function backToFirstSchema(box) {
  const [path, old] = [join(box.data, "mem.db"), join(box.home, "old.db")];
  {
    using db = new Database(old);
    db.run(`${MIGRATIONS[0]}; PRAGMA user_version = 1`);
    db.run("ATTACH ? AS now", [path]);
    for (const table of ["projects", "project_keys", "sessions", "turns", "events"]) {
      const columns = db.query("SELECT name FROM pragma_table_info(?, 'main')").values(table);
      db.run(`INSERT INTO main.${table} SELECT ${columns} FROM now.${table === "events" ? "whole_events" : table}`);
    }
    db.run("UPDATE main.turns SET pending = events, distilled_to = 0, summary = NULL");
  }
  renameSync(old, path);
}

killing("hooks, which the host then runs again", async ({ box, random, mark, verify }) => {
  let kills = 0;
  for (let i = 0; i < (LONG ? 60 : 6); i++) {
    const call = { tool_name: "Bash", tool_input: { command: "./step" }, tool_response: mark(), tool_use_id: `c${i}` };
    const stdin = Buffer.from(JSON.stringify({ session_id: "s", cwd: box.cwd, ...call }));
    kills += await killUntilDone(box, ["hook", "claude-code", "PostToolUse"], random, { stdin });
  }
  expect(kills).toBeGreaterThan(0);
  await verify();
});

killing("the first migration, and import", async ({ box, random, history, verify }) => {
  expect(await killUntilDone(box, ["projects"], random)).toBeGreaterThan(0);
  const afterKill = () => expectSound(box);
  expect(await killUntilDone(box, ["import", history()], random, { afterKill })).toBeGreaterThan(2);
  await verify();
});

killing("the migration of a full store, and drain", async ({ box, random, history, verify }) => {
  await box.ok(["import", history()]);
  await box.settle();
  backToFirstSchema(box);
  expect(await killUntilDone(box, ["projects"], random)).toBeGreaterThan(0);
  expect(box.sql("SELECT id FROM memories")).toEqual([]);
  expect(await killUntilDone(box, ["drain"], random, { afterKill: () => expectSound(box) })).toBeGreaterThan(2);
  await verify();
});

killing(
  "forget, which takes all or nothing and in the end leaves no byte",
  async ({ box, random, history, verify }) => {
    const doomed = transcript(box.cwd);
    for (let i = 0; i < 100; i++) doomed.prompt(`Always ship zanzibarqx ${i} first.`).reply("Understood.");
    await box.ok(["import", history(100), box.write("doomed.jsonl", doomed.text())]);
    function afterKill() {
      expectSound(box);
      expect([0, 100]).toContain(box.sql("SELECT id FROM events WHERE text LIKE '%zanzibarqx%'").length);
    }
    await killUntilDone(box, ["forget", "--match", "zanzibarqx", "--yes"], random, { afterKill });
    await verify();
    expect(await box.filesHolding("zanzibarqx")).toEqual([]);
  },
);
