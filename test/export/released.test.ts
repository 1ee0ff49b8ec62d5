/** The files in release-0.1.0/ were written by that release: one store, its export, and the remote of two devices. */
import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { transcript } from "../support/transcript.ts";
import { bareRepository, device, idOf } from "./support.ts";

const fixture = (name) => join(import.meta.dir, "release-0.1.0", name);
const SHOP = ["--project", "shop"];

function releasedStore() {
  const box = device();
  box.write(".mem/mem.db", Bun.gunzipSync(readFileSync(fixture("mem.db.gz"))));
  return box;
}

function releasedRemote(box) {
  const url = bareRepository();
  box.git(url, "fetch", "-q", fixture("remote.bundle"), "refs/*:refs/*");
  return url;
}

async function fromExport() {
  const box = device();
  await box.ok(["import", fixture("export.jsonl")]);
  return box;
}

async function fromRemote() {
  const box = device();
  await box.ok(["sync", "init", releasedRemote(box)]);
  return box;
}

test.each([
  ["database", releasedStore],
  ["export", fromExport],
  ["sync remote", fromRemote],
])("a released %s opens whole, and its edits, pins and tombstones hold", async (_, open) => {
  const box = await open();
  await box.ok(["import", fixture("forgotten-session.jsonl"), ...SHOP]);
  await box.ok(["import", fixture("export.jsonl")]);
  const facts = "SELECT role, title, pinned, status FROM memories WHERE kind = 'observation' ORDER BY title";
  expect(box.sql(facts).map((row) => Object.values(row).join(" | "))).toEqual([
    "rule | Always use pnpm. | 0 | current",
    "rule | Never push to main. | 1 | current",
    "command | Tests must run with `make test` | 0 | current",
    "todo | To do: Add retries to the upload client | 0 | current",
    "note | We use library A | 0 | retired",
    "note | We use library B | 0 | current",
  ]);
  const acts = box.sql("SELECT a.kind FROM acts a JOIN memories USING (gid) WHERE a.kind != 'status' ORDER BY title");
  expect(acts.map(({ kind }) => kind)).toEqual(["pin", "pin", "edit"]);
  expect([await box.filesHolding("zanzibar"), await box.filesHolding("passing thought")]).toEqual([[], []]);
  expect(await box.ok(["briefing", ...SHOP])).toContain("Never push to main.");
  const later = transcript("/gone/shop", { time: Date.now() - 60_000 })
    .prompt("Test")
    .run("go test ./...", "ok");
  await box.ok(["import", box.write("later.jsonl", later.text()), ...SHOP]);
  expect((await box.ok(["briefing", ...SHOP])).match(/Tests (must )?run with .*/g)).toEqual([
    "Tests must run with `make test`",
  ]);
});

test("a released export gives the same ids and facts as its database", async () => {
  const [store, copy] = [releasedStore(), await fromExport()];
  await store.ok(["stats"]);
  const rows = "SELECT id, gid, role, title, text, pinned, status, superseded_by FROM memories";
  const fields = "SELECT fields FROM memories WHERE role IN ('rule', 'todo')";
  for (const query of [rows, fields, "SELECT key, text, call ->> 'input' FROM whole_events"])
    expect(copy.sql(query)).toEqual(store.sql(query));
});

test("an upgraded store goes on syncing with its remote, and the upgrade itself sends nothing", async () => {
  const [box, other] = [releasedStore(), device()];
  const url = releasedRemote(box);
  box.sql("UPDATE remotes SET url = ?", url);
  expect(await box.ok(["sync"])).toContain("sent 0 changes");
  await box.ok(["unpin", idOf(box, "Never push")]);
  await box.ok(["sync"]);
  await other.ok(["sync", "init", url]);
  const pins = "SELECT title, pinned, status FROM memories WHERE kind = 'observation' ORDER BY title";
  expect(other.sql(pins)).toEqual(box.sql(pins));
  expect(other.sql("SELECT id FROM memories WHERE pinned")).toEqual([]);
});

test.each(["forget", "retire"])("a command or value that 0.1.0 stored stays gone after %s", async (act) => {
  const box = releasedStore();
  const wordings = [
    ["command", "command:go vet ./...", "Checks run with `go vet ./...`"],
    ["command", "command:web: npm build", "Builds with `cd web && npm run build`"],
    ["value", "value:BUILD_TAG", "BUILD_TAG=a81f3 (printed by `./tag.sh`)"],
    ["value", "value:DEPLOYED_TO", "Deployed to: https://x1.example.com (printed by `./tag.sh`)"],
    ["value", "value:mkid.sh", "`./mkid.sh` printed ab12cd34ef"],
  ];
  const insert = `INSERT INTO memories (role, subject, title, gid, kind, type, project_id, time, provenance, observer, device, weight, spent_tokens, fingerprint, text, facts, concepts, files, terms)
    SELECT ?, ?, ?, hex(randomblob(8)), kind, type, project_id, time, 'tool', observer, device, weight, 0, 7, '', '[]', '[]', '[]', '' FROM memories WHERE role = 'todo' RETURNING id`;
  const ids = wordings.map((row) => String(box.sql(insert, ...row)[0].id));
  await box.ok([act, ...ids, ...(act === "forget" ? ["--yes"] : [])]);
  const later = transcript("/gone/shop", { time: Date.now() - 60_000 })
    .prompt("Release")
    .run("go vet ./...", "")
    .run("cd web && npm run build", "built in 2s")
    .run("./tag.sh", "BUILD_TAG=a81f3\nOTHER_TAG=a81f3\nDeployed to: https://x1.example.com")
    .run("./mkid.sh", "ab12cd34ef");
  await box.ok(["import", box.write("later.jsonl", later.text()), ...SHOP]);
  const told =
    "SELECT title FROM memories WHERE role IN ('command', 'value') AND status = 'current' AND edited_at IS NULL";
  expect(box.sql(told)).toEqual([{ title: "OTHER_TAG=a81f3, printed by `./tag.sh`" }]);
});
