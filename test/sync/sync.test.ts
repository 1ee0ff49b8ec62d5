import { describe, expect, test } from "bun:test";
import { chmodSync, copyFileSync, existsSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { bareRepository, device, historyOf, idOf, remember, titlesOf, work } from "../export/support.ts";
import { sandbox } from "../support/sandbox.ts";
import { briefingOf, session } from "../support/session.ts";
import { transcript } from "../support/transcript.ts";
import { pair, pushLines, stateOf, sync, syncCheck } from "./syncing.ts";

describe("your own devices", () => {
  test("observations and summaries travel, and passages only by the setting", async () => {
    const [url, a, b] = await pair();
    await work(a);
    await sync(a, b);
    expect(stateOf(b)).toEqual(stateOf(a));
    expect(await briefingOf(b)).toContain("quokka linter");
    expect(b.sql("SELECT id FROM memories WHERE kind = 'passage'")).toEqual([]);
    expect(historyOf(url)).not.toContain('"kind":"passage"');
    await a.ok(["config", "set", "syncPassages", "true"]);
    await sync(a, b);
    expect(await b.ok(["search", "raw-quokka-output", "--kind", "passage"])).toContain("raw-quokka-output");
    expect(await b.ok(["sync"])).toContain("sent 0 changes");
  });

  test("an edit on one device and a pin on the other both hold, and a newer value supersedes", async () => {
    const [, a, b] = await pair();
    const id = await remember(a, "Deploy on Tuesdays");
    await remember(a, "PORT=3000");
    await remember(b, "PORT=8080");
    await sync(a, b);
    await a.ok(["edit", id, "--title", "Deploy on Fridays"]);
    await b.ok(["pin", idOf(b, "Tuesdays")]);
    await sync(a, b, a);
    expect(stateOf(a)).toEqual(stateOf(b));
    const current = a.sql("SELECT title, pinned FROM memories WHERE superseded_at IS NULL ORDER BY title");
    expect(current).toEqual([
      { title: "Deploy on Fridays", pinned: 1 },
      { title: "PORT=8080", pinned: 0 },
    ]);
  });

  test("a value that another device superseded takes its passage with it", async () => {
    const [, a, b] = await pair();
    for (const [box, port] of [
      [a, 1000],
      [b, 2000],
    ]) {
      await session(box).run("./info.sh", `A_PORT=${port}`);
      await box.settle();
    }
    await sync(a, b, a);
    expect(a.sql("SELECT title FROM memories WHERE superseded_at IS NULL AND title || text LIKE '%=1000%'")).toEqual(
      [],
    );
  });

  test("the same transcript on two devices gives one set of memories", async () => {
    const [, a, b] = await pair();
    const { path } = await work(a);
    await b.ok(["import", path, "--project", "shop"]);
    const before = titlesOf(a);
    await sync(a, b, a);
    expect([titlesOf(a), stateOf(a)]).toEqual([before, stateOf(b)]);
  });

  test("forgetting on the other device takes its words from the events too, and a purge clears the history", async () => {
    const [url, a, b] = await pair();
    await work(a, a.cwd, "wombat");
    await remember(a, "Keep this one");
    await sync(a, b);
    const quoting = b.sql("SELECT id FROM memories WHERE instr(title || text || fields, 'wombat linter')");
    await b.ok(["forget", ...quoting.map(({ id }) => id), "--yes"]);
    await sync(b, a, b);
    for (const box of [a, b]) expect(await box.filesHolding("wombat linter")).toEqual([]);
    expect(historyOf(url)).toContain("wombat linter");
    expect((await a.mem(["sync", "purge"])).stderr).toContain("--yes");
    for (const box of [a, b]) await box.ok(["sync", "purge", "--yes"]);
    expect(historyOf(url)).not.toContain("wombat linter");
    const c = device();
    await c.ok(["sync", "init", url]);
    expect(stateOf(c)).toEqual(stateOf(a));
    expect(titlesOf(c)).toContain("Keep this one");
  });

  test("a project that is forgotten where there are only copies is not made again from the events", async () => {
    const [, a, b] = await pair();
    const log = transcript(a.cwd)
      .prompt("Always run the wombat linter before committing.")
      .reply("Noted.")
      .prompt("What is the wombat?")
      .reply("It is the name of the next release.");
    await a.ok(["import", a.write("t.jsonl", log.text())]);
    await work(a, a.repo("other"));
    await sync(a, b);
    await b.ok(["forget", "--project", "shop", "--yes"]);
    expect((await b.mem(["sync"])).stderr).toContain("stays in the remote's git history");
    await sync(a, b);
    await a.ok(["import", a.write("again.jsonl", log.text())]);
    for (const box of [a, b]) expect(await box.filesHolding("wombat")).toEqual([]);
    expect(titlesOf(b).join()).toContain("quokka");
    expect(stateOf(a)).toEqual(stateOf(b));
  });

  test("a summary that is forgotten for its text gets no successor, and the rest of its session stays", async () => {
    const [, a, b] = await pair();
    const log = transcript(a.cwd)
      .prompt("Always run the wombat linter before committing.")
      .reply("Noted.")
      .prompt("Never push to main directly.")
      .reply("Understood, and the wombat linter passes.");
    await a.ok(["import", a.write("t.jsonl", log.text())]);
    await sync(a, b);
    await b.ok(["forget", "--match", "wombat", "--yes"]);
    await sync(b, a, b);
    expect(await b.filesHolding("wombat")).toEqual([]);
    expect(stateOf(a)).toEqual(stateOf(b));
    expect(titlesOf(a).join()).toContain("Never push");
    await b.ok(["forget", "--project", "shop", "--yes"]);
    await sync(b, a);
    expect(a.sql("SELECT id FROM events UNION SELECT id FROM memories")).toEqual([]);
  });

  test("a device that gets a transcript or an old export only after the tombstone erases the words too", async () => {
    const [url, a] = await pair();
    const { path } = await work(a, a.cwd, "wombat");
    const old = a.write("old.jsonl", await a.ok(["export"]));
    await a.ok(["forget", a.sql("SELECT id FROM memories WHERE role = 'rule'")[0].id, "--yes"]);
    await sync(a);
    for (const file of [path, old]) {
      const late = device();
      await late.ok(["sync", "init", url]);
      await late.ok(["import", file, "--project", "shop"]);
      const said =
        "SELECT text FROM whole_events WHERE kind = 'prompt' UNION SELECT text FROM memories WHERE type = 'prompt' OR role = 'rule'";
      expect(late.sql(said)).toEqual([{ text: "[forgotten]. Now raise the upload limit." }]);
    }
  });

  test("a project that is forgotten from copies leaves the same session's work in another project", async () => {
    const [, a, b] = await pair();
    const other = a.repo("other");
    const id = crypto.randomUUID();
    for (const [cwd, word] of [
      [a.cwd, "wombat"],
      [other, "quokka"],
    ]) {
      const s = session(a, { id, cwd });
      await s.prompt(`Always run the ${word} linter.`);
      await s.run("go test ./...", "ok");
      await s.stop();
    }
    await sync(a, b);
    await b.ok(["forget", "--project", "shop", "--yes"]);
    await sync(b, a);
    expect(a.sql("SELECT text FROM whole_events WHERE kind = 'prompt'")).toEqual([
      { text: "Always run the quokka linter." },
    ]);
    expect(titlesOf(a)).toContain("Always run the quokka linter.");
  });

  test("a remote that names its objects by SHA-256 works, empty or not", async () => {
    const [a, b] = [device(), device()];
    const url = join(a.home, "remote.git");
    a.git(a.home, "init", "-q", "--bare", "--object-format=sha256", url);
    await remember(a, "From the first");
    await remember(b, "From the second");
    for (const box of [a, b]) await box.ok(["sync", "init", url]);
    await sync(a);
    for (const box of [a, b]) expect(titlesOf(box)).toEqual(["From the first", "From the second"]);
  });

  test("a project with only a name stays one project", async () => {
    const [, a, b] = await pair();
    await remember(a, "First");
    await remember(a, "Second");
    a.sql("UPDATE memories SET origin = 'old'");
    await a.ok(["projects", "split", "old"]);
    await sync(a, b);
    await b.ok(["edit", idOf(b, "First"), "--title", "Edited"]);
    await a.ok(["edit", idOf(a, "Second"), "--title", "Edited too"]);
    await sync(a, b, a);
    for (const box of [a, b]) expect(box.sql("SELECT id FROM projects WHERE name = 'old'")).toHaveLength(1);
  });

  test("a branch in a newer format holds up nothing else, and doctor tells of lines that were skipped", async () => {
    const [url, a] = await pair();
    pushLines(a, url, "devices/00", [{ record: "memory" }]);
    await sync(a);
    expect(await syncCheck(a)).toMatchObject({ status: "warn", detail: expect.stringContaining("0.jsonl:1") });
    pushLines(a, url, "devices/01", [{ record: "header", format: "mem", version: 3 }]);
    await remember(a, "Still goes");
    expect(await a.mem(["sync"])).toMatchObject({ code: 1, stderr: expect.stringContaining("Upgrade mem") });
    expect(historyOf(url)).toContain("Still goes");
  });

  test("an excluded project neither leaves nor arrives, until the exclusion is lifted", async () => {
    const [url, a, b] = await pair({}, { excludedProjects: "shop" });
    await remember(a, "Held back");
    await a.ok(["sync"], { env: { MEM_EXCLUDED_PROJECTS: "shop" } });
    expect(historyOf(url)).not.toContain("Held back");
    await sync(a, b);
    expect(titlesOf(b)).toEqual([]);
    await b.ok(["config", "unset", "excludedProjects"]);
    await sync(b);
    expect(titlesOf(b)).toEqual(["Held back"]);
  });

  test("a repository with no remote is found by its files, and each device keeps its own folder", async () => {
    const [url, a, b] = [bareRepository(), sandbox(), sandbox()];
    await work(a);
    await a.ok(["sync", "init", url]);
    renameSync(a.cwd, `${a.cwd}-away`);
    b.write("shop/src/upload.ts", "");
    expect(await b.ok(["sync", "init", url])).toContain(`now belongs to ${b.cwd}`);
    renameSync(`${a.cwd}-away`, a.cwd);
    await remember(b, "From the second device");
    await sync(b, a);
    for (const box of [a, b])
      expect(await briefingOf(box)).toMatch(/second device[\s\S]*quokka|quokka[\s\S]*second device/);
  });

  test("an emptied remote is filled again, a damaged clone is replaced, and an old backup catches up", async () => {
    const [url, a] = await pair();
    await remember(a, "First");
    const backup = (await a.ok(["backup"])).trim();
    await remember(a, "Second");
    await sync(a);
    rmSync(url, { recursive: true });
    a.git(a.home, "init", "-q", "--bare", url);
    a.write(".mem/sync/1.git/HEAD", "");
    await sync(a);
    const restored = device();
    copyFileSync(backup, join(restored.data, "mem.db"));
    await sync(restored);
    expect(titlesOf(restored)).toEqual(["First", "Second"]);
  });
});

describe("from the drain", () => {
  const auto = { env: { MEM_SYNC_INTERVAL_MINUTES: "15" } };

  test("it syncs at a bounded rate", async () => {
    const [url, a] = await pair();
    await remember(a, "Goes now");
    await a.ok(["drain"], auto);
    await remember(a, "Goes later");
    expect((await a.mem(["drain"], auto)).stderr).toContain("wait for the next automatic sync");
    expect(historyOf(url).match(/"title":"Goes \w+/g)).toEqual(['"title":"Goes now']);
  });

  test("what is left when a session ends goes sooner", async () => {
    const [url, a] = await pair();
    await remember(a, "Last words");
    a.sql("UPDATE remotes SET progress = json_set(progress, '$.triedAt', ?)", Date.now() - 120_000);
    await a.ok(["drain"], auto);
    expect(historyOf(url)).not.toContain("Last words");
    await session(a).end();
    await a.ok(["drain"], auto);
    expect(historyOf(url)).toContain("Last words");
  });

  test("being offline is no fault, and loses nothing", async () => {
    const [url, a, b] = await pair();
    await remember(a, "Written on a train");
    renameSync(url, `${url}-away`);
    expect(await a.mem(["drain"], auto)).toMatchObject({ code: 0, stderr: expect.stringContaining("cannot reach") });
    expect(await syncCheck(a)).toMatchObject({ status: "ok" });
    renameSync(`${url}-away`, url);
    await sync(a, b);
    expect(titlesOf(b)).toEqual(["Written on a train"]);
  });

  test("a remote that wants a login gets no prompt, and doctor tells", async () => {
    const [, a] = await pair();
    using server = Bun.serve({
      hostname: "127.0.0.1",
      port: 0,
      fetch: () => new Response("", { status: 401, headers: { "www-authenticate": "Basic" } }),
    });
    a.sql("UPDATE remotes SET url = ?", `${server.url}memory.git`);
    const askpass = a.write("askpass", `#!/bin/sh\ntouch ${a.home}/asked\n`);
    chmodSync(askpass, 0o755);
    a.git(a.home, "config", "--global", "core.askPass", askpass);
    expect((await a.mem(["drain", "--background"], auto)).code).toBe(0);
    expect(existsSync(join(a.home, "asked"))).toBe(false);
    await a.mem(["drain"], auto);
    expect(await syncCheck(a)).toMatchObject({ status: "fail", detail: expect.stringContaining("Username") });
  });
});

test("a push that the remote refuses is an error, and goes through later", async () => {
  const [url, a, b] = await pair();
  await remember(a, "Patient");
  writeFileSync(join(url, "hooks/pre-receive"), "#!/bin/sh\necho over quota\nexit 1\n", { mode: 0o755 });
  expect(await a.mem(["sync"])).toMatchObject({ code: 1, stderr: expect.stringContaining("over quota") });
  rmSync(join(url, "hooks/pre-receive"));
  await sync(a, b);
  expect(titlesOf(b)).toEqual(["Patient"]);
});

test.each([
  [["sync"], 1, "mem sync init"],
  [["sync", "init"], 2, "sync init URL"],
  [["sync", "init", "nowhere"], 2, "not a git URL"],
  [["sync", "init", "ext::sh"], 2, "not a git URL"],
  [["sync", "init", ["https://me", "pw@127.0.0.1/x.git"].join(":")], 2, "password"],
  [["sync", "remove"], 1, "no such remote"],
  [["sync", "remove", "--dry-run"], 2, "--dry-run goes only"],
])("%j is refused", async (args, code, message) => {
  expect(await device().mem(args)).toMatchObject({ code, stderr: expect.stringContaining(message) });
});

test("a rule that was said on two devices is forgotten on both, with the copy that it stood for", async () => {
  const [, a, b] = await pair();
  for (const box of [a, b]) await work(box);
  for (const box of [a, b, a]) await box.ok(["sync"]);
  const [{ id }] = a.sql("SELECT id FROM memories WHERE role = 'rule' AND status = 'current'");
  await a.ok(["forget", String(id), "--yes"]);
  for (const box of [a, b]) await box.ok(["sync"]);
  for (const box of [a, b]) expect(box.sql("SELECT title FROM memories WHERE role = 'rule'")).toEqual([]);
});
