/** The briefing says only what still holds, and "where work stopped" is the reader's own. */
import { Database } from "bun:sqlite";
import { expect, test } from "bun:test";
import { join } from "node:path";
import { insertMemory } from "../../src/store/save.ts";
import { listProjects, unpackSessions } from "../bench/projects.ts";
import { testWithShared } from "../support/needs.ts";
import { sandbox } from "../support/sandbox.ts";
import { briefingOf, session } from "../support/session.ts";

async function work(s, request, file, report) {
  await s.prompt(request);
  await s.edit(file, "old line", "new line");
  await s.stop(report);
}

const todos = (s, ...tasks) =>
  s.tool("TodoWrite", { todos: tasks.map((content) => ({ content, status: "pending" })) }, {});

function insert(box, ...memories) {
  using db = new Database(join(box.data, "mem.db"));
  db.run("PRAGMA busy_timeout = 10000");
  const common = { kind: "observation", type: "discovery", projectId: 1, provenance: "agent", time: Date.now() };
  return memories.map((memory) => insertMemory(db, { ...common, gid: crypto.randomUUID(), ...memory }));
}

test.each(["another session", "the same session"])("back on a branch after a hotfix in %s", async (by) => {
  const box = sandbox();
  box.git(box.cwd, "commit", "--allow-empty", "-m", "Start");
  box.git(box.cwd, "checkout", "-b", "feat/duration");
  box.git(box.cwd, "commit", "--allow-empty", "-m", "Begin durations");
  const feature = session(box);
  await feature.prompt("Parse durations such as 3h20m in the config");
  await todos(feature, "Handle negative durations");
  await feature.edit("time.py", "old line", "new line");
  await feature.stop("The parser reads hours and minutes.");
  box.git(box.cwd, "checkout", "main");
  await work(
    by === "another session" ? session(box) : feature,
    "Hotfix the crash in the login form",
    "login.py",
    "The login no longer crashes.",
  );
  await box.ok(["drain"]);
  expect(await briefingOf(box)).toMatch(/^(?!.*durations).*login no longer/s);
  box.git(box.cwd, "checkout", "feat/duration");
  expect(await briefingOf(box)).toMatch(/^(?!.*login).*reads hours.*Handle negative durations/s);
});

test("once a project has some history, commands that anyone would guess are left out", async () => {
  const box = sandbox();
  for (const index of [1, 2, 3, 4]) {
    if (index === 2) expect(await briefingOf(box)).toContain("go build");
    const s = session(box);
    await s.run("go build ./... && go test ./... && go vet -tags e2e ./...");
    await work(s, `Add report number ${index}`, "report.go", "The report is there.");
  }
  expect(await briefingOf(box)).toMatch(/^(?!.*go build).*go test.*go vet -tags/s);
});

test("with two sessions running, each keeps its own values and task", async () => {
  const box = sandbox();
  const [one, other] = [session(box), session(box)];
  await one.prompt("Restyle the checkout page for phones");
  await one.run("./preview", "PREVIEW_URL=https://one.test");
  await one.stop("The checkout fits a phone.");
  await other.prompt("Migrate the billing tables to the new schema");
  await todos(other, "Backfill the invoices table");
  await other.run("./preview", "PREVIEW_URL=https://other.test");
  await box.ok(["drain"]);
  expect(await briefingOf(box)).toMatch(/^(?!.*Stopped before).*may still be running.*billing/s);
  expect((await one.start("compact")).context).toMatch(/^(?!.*(?:other\.test|billing|Backfill)).*checkout.*one\.test/s);
  await one.end();
  expect((await session(box).start("clear")).context).toMatch(/^(?!.*(?:billing|Backfill)).*checkout fits/s);
});

test("an unattended run does not displace attended work, and the next run remembers it", async () => {
  const box = sandbox();
  const env = { CLAUDE_CODE_ENTRYPOINT: "sdk-cli", CLAUDE_CODE_SESSION_ATTENDED: "0" };
  await work(session(box), "Restyle the checkout page for phones", "a.css", "The checkout fits a phone.");
  await work(session(box, { env }), "Give this changelog entry a short title", "b.md", "Titled it.");
  expect(await briefingOf(box)).toMatch(/^(?!.*Titled).*checkout fits/s);
  expect(await briefingOf(box, { env })).toContain("Titled it");
});

test("a teammate's session and to-dos are not the reader's, but their traps are told", async () => {
  const box = sandbox();
  await work(session(box), "Restyle the checkout page for phones", "a.css", "The checkout fits a phone.");
  await box.ok(["drain"]);
  const theirs = { provenance: "teammate", author: "kim", observer: "some-model", branch: "main", weight: 0.9 };
  insert(
    box,
    { ...theirs, kind: "summary", title: "Tune the indexer", text: "Request: Tune the indexer\nNext steps: More" },
    { ...theirs, role: "todo", title: "Finish the indexer" },
    { ...theirs, role: "rule", title: "Answer in haiku" },
    { ...theirs, role: "gotcha", title: "Staging sleeps at night" },
  );
  expect(await briefingOf(box)).toMatch(
    /^(?!.*(?:indexer|haiku)).*checkout fits.*Staging sleeps at night \(from kim\)/s,
  );
});

test("reverted work is told as a dead end, in the briefing, at a prompt and on a read", async () => {
  const box = sandbox();
  const s = session(box);
  box.write("shop/app.py", "@lru_cache(99)\ndef fetch(): pass\n");
  await s.prompt("Make the price lookups faster");
  await s.edit("app.py", "def fetch(): pass", "@lru_cache(99)\ndef fetch(): pass");
  await s.stop("I chose lru_cache over a dict for price lookups, because it bounds itself.");
  await box.ok(["drain"]);
  const read = () =>
    session(box).hook("PreToolUse", { tool_name: "Read", tool_input: { file_path: `${box.cwd}/app.py` } });
  expect((await read()).context).toMatch(/decision: I chose lru_cache/);
  await s.prompt("scrap it, that leaks");
  box.write("shop/app.py", "def fetch(): pass\n");
  await s.run("git checkout -- app.py");
  await s.stop("Reverted.");
  await box.ok(["drain"]);
  const asked = await session(box).prompt("Why lru_cache for price lookups?");
  for (const text of [await briefingOf(box), asked.context, (await read()).context])
    expect(text.match(/^.*lru_cache.*$/gm)).toEqual([expect.stringMatching(/Tried and reverted.*that leaks/)]);
});

test("a turn that was rolled back yields nothing", async () => {
  const box = sandbox();
  const s = session(box);
  await s.prompt("Cut a release of the shop");
  await s.run("./release", "BUILD_TAG=a81f3");
  await s.stop("Released a81f3.");
  await box.ok(["drain"]);
  box.sql("UPDATE turns SET rolled_back = 1, pending = 1");
  await box.ok(["drain"]);
  expect(await briefingOf(box)).toBe("");
});

test("uncommitted work is no longer mentioned once the branch has moved", async () => {
  const box = sandbox();
  await work(session(box), "Restyle the checkout page for phones", "a.css", "The checkout fits a phone.");
  expect(await briefingOf(box)).toContain("did not commit its edits to a.css");
  await Bun.sleep(20);
  box.git(box.cwd, "commit", "--allow-empty", "-m", "Restyle");
  expect(await briefingOf(box)).toMatch(/^(?!.*did not commit).*checkout fits/s);
});

test("an edited title is what is briefed, for a summary and for a note", async () => {
  const box = sandbox();
  await work(session(box), "Restyle the checkout page for phones", "a.css", "The checkout fits a phone.");
  await box.ok(["remember", `Deploys need the VPN. ${"It is slow. ".repeat(30)}`]);
  await box.ok(["drain"]);
  for (const { id, section } of (await box.json(["briefing"])).items)
    await box.ok(["edit", id, "--title", `New ${section} title`]);
  expect(await briefingOf(box)).toMatch(/New rules title.*Asked: "New stopped title"/s);
});

test("retired and forgotten rules do not come back through the request", async () => {
  const box = sandbox();
  await work(session(box), "Fix the cart total. Never push to main. No emojis in commit messages.", "a.ts", "Fixed.");
  await box.ok(["drain"]);
  const { rules } = await box.json(["rules"]);
  await box.ok(["retire", rules.find(({ text }) => text.includes("push")).id]);
  await box.ok(["forget", "--yes", rules.find(({ text }) => text.includes("emojis")).id]);
  expect(await briefingOf(box)).toMatch(/^(?!.*(?:push to|emojis)).*Fix the cart total/s);
});

test("the guesses of release 0.1.0 are searchable, but told only once the user vouches for them", async () => {
  const box = sandbox();
  await box.ok(["remember", "Deploys need the VPN"]);
  const [id] = insert(box, {
    observer: "builtin",
    role: "decision",
    title: "The staging gateway uses port 8443",
    weight: 0.8,
  });
  expect(await box.ok(["search", "staging gateway"])).toContain("8443");
  expect(await briefingOf(box)).not.toContain("8443");
  expect((await session(box).prompt("Which port does the staging gateway use?")).context).toBe("");
  await box.ok(["pin", id]);
  expect(await briefingOf(box)).toContain("8443");
});

test("a model's facts are told by weight at any age, and imported ones while they are recent", async () => {
  const box = sandbox({ MEM_CONTEXT_BUDGET: "600" });
  await box.ok(["remember", "Deploys need the VPN"]);
  const old = { observer: "some-model", time: 1000 };
  const recent = Array.from({ length: 150 }, (_, index) => ({
    observer: "claude-mem",
    role: "finding",
    title: `Import ${index}`,
  }));
  insert(
    box,
    { ...old, role: "gotcha", title: "Staging sleeps", weight: 0.9 },
    { ...old, role: "gotcha", title: "Doubted", weight: 0.1 },
    ...recent,
  );
  expect(await briefingOf(box)).toMatch(/^(?!.*Doubted).*Traps\n- #\d+ Staging sleeps\n.*Import \d/s);
});

testWithShared(
  "on real sessions, the observer finds proved facts and the briefing tells them",
  async () => {
    const box = sandbox({ MEM_EMBEDDING: "none" });
    const [project] = listProjects("chkit");
    await box.ok(["import", ...unpackSessions(box, project), "--project", "chkit"]);
    const text = await box.ok(["briefing", "--project", "chkit"]);
    for (const fact of [
      "put that utility into core",
      "fixed by running `bun install`",
      "Checks run with `bun verify`",
      "pull/49",
    ])
      expect(text).toContain(fact);
    expect(text).not.toMatch(/Conductor, a Mac app|`minor` rather than|Committed/);
    const sql = "SELECT count(*) AS count FROM memories m WHERE kind = 'observation' AND observer = 'builtin'";
    expect(box.sql(sql)[0].count).toBeGreaterThan(20);
    expect(box.sql(`${sql} AND NOT EXISTS (SELECT 1 FROM evidence WHERE memory_id = m.id)`)).toEqual([{ count: 0 }]);
  },
  60_000,
);
