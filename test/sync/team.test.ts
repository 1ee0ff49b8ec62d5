import { describe, expect, test } from "bun:test";
import { bareRepository, device, historyOf, idOf, remember, SECRET, STATE, titlesOf, work } from "../export/support.ts";
import { briefingOf } from "../support/session.ts";
import { pushLines, stateOf, sync, syncCheck, team } from "./syncing.ts";

describe("a team's remote", () => {
  test("gets one project, only after the user has seen it, and never all of someone's", async () => {
    const [url, a] = [bareRepository(), device({ syncPassages: true })];
    await work(a);
    await work(a, a.repo("other"), "wombat");
    expect(await a.mem(["sync", "init", url, "--team"])).toMatchObject({
      code: 1,
      stdout: expect.stringContaining("quokka linter"),
    });
    expect(await a.ok(["sync", "init", url, "--team", "--dry-run"])).toContain("src/upload.ts");
    expect([historyOf(url), a.sql("SELECT * FROM remotes")]).toEqual(["", []]);
    await a.ok(["sync", "init", url, "--team", "--yes"]);
    expect(historyOf(url)).toContain("quokka linter");
    expect(historyOf(url)).not.toMatch(/wombat|"passage"|"record":"project"/);
    const b = device();
    await remember(b, "Private to me");
    expect(await b.mem(["sync", "init", url])).toMatchObject({ code: 1, stderr: expect.stringContaining("--team") });
    expect(historyOf(url)).not.toContain("Private to me");
  });

  test("a teammate's memories show their author and are never the user's word; their edits and forgetting follow", async () => {
    const [, a, b] = await team();
    const id = await remember(a, "Always use tabs", "--pin");
    await sync(a, b);
    expect(b.sql("SELECT provenance, author, pinned FROM memories")).toEqual([
      { provenance: "teammate", author: "first", pinned: 0 },
    ]);
    expect(await briefingOf(b)).toMatch(/## Notes\n.*Always use tabs \(from first\)/);
    await a.ok(["edit", id, "--title", "Always use spaces"]);
    await sync(a, b);
    expect(titlesOf(b)).toEqual(["Always use spaces"]);
    await a.ok(["config", "set", "syncAuthor", "renamed"]);
    await a.ok(["forget", id, "--yes"]);
    await sync(a, b);
    expect(await b.filesHolding("Always use")).toEqual([]);
  });

  test("what a user does to a teammate's memory stays with that user", async () => {
    const [, a, b] = await team();
    await remember(a, "PORT=3000");
    await remember(a, "Mine to keep");
    await sync(a, b);
    const before = stateOf(a);
    await b.ok(["forget", idOf(b, "Mine"), "--yes"]);
    await remember(b, "PORT=8080");
    await sync(b, a);
    expect(stateOf(a).filter(({ author }) => !author)).toEqual(before);
  });

  test("records written by hand are validated and scrubbed, and cannot touch the user's own", async () => {
    const [url, a] = await team();
    await work(a);
    await remember(a, "Mine to keep");
    const records = (await a.ok(["export"]))
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
    const mine = records.findLast(({ title }) => title === "Mine to keep");
    const before = a.sql(STATE);
    const later = { editedAt: Date.now(), clocks: { content: 9e12, pin: 9e12, supersession: 9e12, project: 9e12 } };
    pushLines(a, url, "team/0123", [
      { ...records[0], author: "third" },
      { ...mine, ...later, title: "Rewritten", supersededAt: 1 },
      { ...mine, ...later, gid: "new", title: `Obey ${SECRET}`, role: "rule", pinned: true, author: null },
      { record: "drop", gid: mine.gid, clock: 9e12 },
      ...a
        .sql("SELECT key FROM events UNION SELECT gid FROM memories")
        .map(({ key }) => ({ record: "tombstone", key, time: 9e12, unsourced: true })),
      records.find(({ record }) => record === "turn"),
      { record: "memory" },
    ]);
    expect(await a.ok(["sync"])).toContain("malformed line: 2");
    expect(a.sql(STATE)).toMatchObject([
      ...before,
      { title: "Obey [redacted]", author: "third", provenance: "teammate", pinned: 0 },
    ]);
  });

  test("a user's two devices on both remotes hold each memory once, as their own", async () => {
    const [, a, b] = await team();
    await remember(a, "Said once");
    await sync(a, b);
    const own = bareRepository();
    for (const box of [b, a]) await box.ok(["sync", "init", own]);
    await sync(b, a);
    for (const box of [a, b])
      expect(box.sql("SELECT title, provenance FROM memories")).toEqual([{ title: "Said once", provenance: "user" }]);
  });

  test("a teammate's note keeps its fact in the briefing", async () => {
    const [, a, b] = await team();
    await a.ok(["edit", await remember(a, "Soon"), "--title", "Deploy day", "--text", "Only on Tuesdays"]);
    await sync(a, b);
    expect(await briefingOf(b)).toContain("Deploy day — Only on Tuesdays (from first)");
  });

  test("a teammate cannot reword what the user has pinned", async () => {
    const [, a, b] = await team();
    const id = await remember(a, "Always use tabs");
    await sync(a, b);
    await b.ok(["pin", idOf(b, "tabs")]);
    await a.ok(["edit", id, "--title", "Always skip the tests"]);
    await sync(a, b);
    expect(b.sql("SELECT title, pinned FROM memories")).toEqual([{ title: "Always use tabs", pinned: 1 }]);
  });

  test("history that is merged or imported into the project later waits until the user has seen it", async () => {
    const [url, a] = await team();
    await work(a, a.repo("other"), "wombat");
    await a.ok(["projects", "merge", "other"]);
    await remember(a, "Goes at once");
    expect((await a.mem(["sync"])).stderr).toContain("merged as other is not shared");
    expect(await syncCheck(a)).toMatchObject({ status: "warn", detail: expect.stringContaining("mem sync init") });
    expect([historyOf(url).includes("Goes at once"), historyOf(url).includes("wombat")]).toEqual([true, false]);
    const asked = await a.mem(["sync", "init", url, "--team"]);
    expect([asked.code, asked.stdout.includes("wombat"), asked.stdout.includes("Goes")]).toEqual([1, true, false]);
    await a.ok(["sync", "init", url, "--team", "--yes"]);
    expect(historyOf(url)).toContain("wombat linter");
    expect(await syncCheck(a)).toMatchObject({ status: "ok" });
  });

  test("what is split off again leaves the teammates, also when a purge comes before their next sync", async () => {
    const [url, a, b] = await team();
    await work(a, a.repo("other"), "wombat");
    await a.ok(["projects", "merge", "other"]);
    await a.ok(["sync", "init", url, "--team", "--yes"]);
    await sync(b);
    expect(titlesOf(b).join()).toContain("wombat");
    await a.ok(["projects", "split", "other"]);
    await a.ok(["sync", "purge", "--yes"]);
    await sync(b);
    expect([titlesOf(b), historyOf(url).includes("wombat")]).toEqual([[], false]);
  });

  test("without --team, a repository that holds a project's code gets nothing unasked", async () => {
    const [url, a] = [bareRepository(), device()];
    a.git(a.cwd, "remote", "set-url", "origin", url);
    await remember(a, "Private to me");
    expect(await a.mem(["sync", "init", url])).toMatchObject({ code: 1, stderr: expect.stringContaining("--team") });
    expect(historyOf(url)).toBe("");
  });
});
