import { beforeAll, describe, expect, test } from "bun:test";
import { join } from "node:path";
import fc from "fast-check";
import { listMatched } from "../../src/recall/search/matches.ts";
import { ORDERS, renderHits, search } from "../../src/recall/search/search.ts";
import { loadConfig } from "../../src/settings/load.ts";
import { openDatabase } from "../../src/store/database.ts";
import { found, importSessions, replying } from "../support/history.ts";
import { connect, idsIn } from "../support/mcp.ts";
import { sandbox } from "../support/sandbox.ts";

/** A query, and the one memory that it must find first. */
const CASES = [
  ["pre-commit", "The pre-commit hook runs the formatter."],
  ["TODO: fix", "TODO: fix the rounding of prices."],
  ["2026-03-31", "The certificate expires on 2026-03-31."],
  ["C++", "The decoder is written in C++ for speed."],
  ['say "hi', "The bot will say hi to newcomers."],
  ["(a AND ranges", "Ranges are half open."],
  ["NEAR(shelf NOT* ^", "Keep the manual on the shelf."],
  ["why did we drop the redis cache", "Redis was removed because it served stale prices."],
  ["备份", "数据库迁移前先备份"],
  ["迁", "数据库迁移前先备份"],
  ["設定", "デプロイの前に設定を確認する"],
  ["배포", "금요일에는 배포하지 않는다"],
  ["refresh token", "Call refreshAuthToken before each upload."],
  ["refreshauthtoken", "Call refreshAuthToken before each upload."],
  ["pending queue", "Flush this._pendingQueue on exit."],
  ["maxRetryCount", "The limit is max_retry_count in the config."],
  ["--force-with-lease", "Push with --force-with-lease only."],
  ["billing/invoice.ts", "Totals come from src/billing/invoice.ts alone."],
  ["repositories", "Each repo has one owner."],
  ["env", "The environment is read once."],
  ["migrating schemas", "We migrated the schema by hand."],
  ["cafe resume", "The café résumé page is static."],
  ["ÜBER", "The uber jar is built last."],
  ["C#", "The installer is written in C#."],
  ["миграция", "Управляем миграцией вручную."],
  ["мигарция", "Управляем миграцией вручную."],
  ["отчет", "Отчёт готов к пятнице."],
  ["отчёты", "Отчёт готов к пятнице."],
  ["strasse", "Die Straße steht im Formular."],
  ["μεταφορα", "Οι μεταφορές γίνονται τη νύχτα."],
  ["हिन्दी", "यह पन्ना हिन्दी में है"],
  ["warning", "⚠️Warning signs are yellow."],
  ["kuberntes", "Kubernetes runs the workers."],
  ["kubrenetes workers", "Kubernetes runs the workers."],
  ["batc", "Each BATCH has ten rows."],
  ['"green build"', "Only a green build may ship."],
];
const DECOYS = [
  "The build turned green, so build it green again.",
  "A lease is kept with force.",
  "Commit it, pre or not.",
];

const box = sandbox();
beforeAll(() => importSessions(box, replying(...new Set(CASES.map(([, text]) => text)), ...DECOYS)));

test.each(CASES)("%s finds its memory first", async (query, text) => {
  expect((await found(box, query))[0]).toBe(text);
});

test("C# and C++ are different words", async () => {
  expect(await found(box, "c#")).toEqual(["The installer is written in C#."]);
});

test("a page names the word that it mended", async () => {
  expect(await box.ok(["search", "batc"])).toStartWith("Showing results for: batch\n");
  expect(await box.ok(["search", "redis", "--or", "batc"])).toStartWith("Showing results for: redis or batch\n");
});

test("an id finds its memory", async () => {
  const [{ id }] = (await box.json(["search", "kubernetes"])).results;
  expect(await found(box, `#${id}`)).toEqual(["Kubernetes runs the workers."]);
  const [other] = (await box.json(["search", "formatter", "--kind", "passage"])).results;
  const both = ["Kubernetes runs the workers.", other.text];
  expect(await found(box, `#${id}, #${other.id} #${id}`)).toEqual(both);
  expect(await found(box, `#${id}`, "--or", `#${other.id}`)).toEqual(both);
});

test("a page past the last says that there is no more", async () => {
  expect((await box.mem(["search", "kubernetes", "--offset", "50"])).stderr).toContain("Nothing more found");
});

test("several wordings give one page, through the command line and MCP", async () => {
  const page = await box.ok(["search", "zebra", "--or", "redis stale prices", "--or", "kubernetes"]);
  expect(page).toContain("Redis was removed");
  expect(page).toContain("Kubernetes runs");
  await using mcp = await connect(box);
  for (const queries of [["redis stale prices", "kubernetes"], '["redis stale prices", "kubernetes"]'])
    expect(idsIn(await mcp.call("search", { query: "zebra", queries }))).toEqual(idsIn(page));
});

test("a page ends when relevance falls off, and says when nothing matches well", async () => {
  const page = await box.ok(["search", "redis stale prices"]);
  expect(page).toMatch(/^#.*Redis was removed.*\nMore: --offset 1\./);
  expect(await box.ok(["search", "zebra giraffe okapi shelf"])).toStartWith("Nothing matches well");
});

test("a failed command is one row, which holds its error", async () => {
  const own = sandbox();
  const checks = Array.from({ length: 150 }, (_, index) => `commit hook ${index}: formatter passed`);
  checks.splice(75, 0, "fatal: signing key not found");
  await importSessions(own, (log) => log.prompt("Go on").run("git commit -m tidy", checks.join("\n"), undefined, true));
  const page = await own.ok(["search", "commit hook formatter", "--kind", "passage"]);
  expect(idsIn(page)).toHaveLength(1);
  expect(page).toContain("fatal: signing key not found");
});

test("--type takes a role, and keeps the user's rules apart from decisions", async () => {
  const own = sandbox();
  await own.ok(["rules", "add", "Deploy only on weekdays"]);
  await own.ok(["remember", "Deploy the docs too", "--role", "todo"]);
  await own.ok(["remember", "Deploy with rsync", "--role", "decision"]);
  await using mcp = await connect(own);
  for (const [type, word] of Object.entries({ rule: "weekdays", todo: "docs", decision: "rsync" })) {
    const page = await own.ok(["search", "deploy", "--type", type]);
    expect(page).toContain(word);
    expect(idsIn(page)).toHaveLength(1);
    for (const key of ["type", "obs_type"])
      expect(idsIn(await mcp.call("search", { query: "deploy", [key]: type }))).toEqual(idsIn(page));
  }
});

test("a quoted phrase is required when anything holds it, and is plain words when nothing does", async () => {
  expect(await found(box, '"green build"')).toEqual(["Only a green build may ship."]);
  expect(await found(box, '"ship green"')).toContain("Only a green build may ship.");
});

test("the excerpt for a single quoted word shows that word", async () => {
  const own = sandbox();
  const filler = Array.from({ length: 16 }, (_, index) => `Step ${index} went as planned, with no delay.`).join(" ");
  await importSessions(own, replying(`${filler} A zebra is here.`));
  for (const order of ORDERS)
    expect(await own.ok(["search", '"zebra"', "--order", order])).toContain("A zebra is here.");
});

test("any query gives a page that fits, without an error or a repeated hit", async () => {
  using db = openDatabase(undefined, join(box.data, "mem.db"));
  const syntax = fc.constantFrom(
    ...'" “ ” * ^ ( ) : - + { } \\ \0 \ud800 İ ß 备 ́ 🙂 AND OR NOT NEAR title: in may 2026-13 9999'.split(" "),
  );
  const words = fc.constantFrom(...CASES.flatMap(([, text]) => text.split(" ")), " ", " ", "last week");
  const queries = fc.array(fc.oneof(syntax, words, fc.string({ unit: "binary" })), { maxLength: 60, size: "large" });
  const property = fc.asyncProperty(
    queries,
    fc.constantFrom(...ORDERS),
    fc.constantFrom("", " "),
    async (parts, order, gap) => {
      const results = await search(db, loadConfig().settings, { text: parts.join(gap), order });
      const page = renderHits(results, { budgetBytes: 600, more: (offset) => `More: ${offset}` });
      expect(Buffer.byteLength(page)).toBeLessThanOrEqual(600);
      expect(new Set(results.hits.map(({ memory }) => memory.id)).size).toBe(results.hits.length);
      for (const hit of results.hits) expect(listMatched(hit)).not.toContain("");
    },
  );
  await fc.assert(property, { seed: 4, numRuns: 400 });
});

test("hits keep their ranking, and a question finds the reply that answered it", async () => {
  const own = sandbox();
  await importSessions(
    own,
    replying("The ledger is slow.", "The ledger export uses gzip.", "An export is due."),
    (log) => log.prompt("Which port does staging listen on?").run("true", "").run("false", "").reply("It is 8443."),
  );
  expect((await found(own, "ledger export gzip"))[0]).toBe("The ledger export uses gzip.");
  expect(await found(own, "staging port")).toEqual(["Which port does staging listen on?", "It is 8443."]);
});

test("a question about what the user said prefers their words, and one about a month prefers that month", async () => {
  const own = sandbox();
  await importSessions(
    own,
    [(log) => log.prompt("Tabs in makefiles, thanks"), { time: Date.parse("2025-01-10") }],
    [replying("Makefiles have tabs."), { time: Date.parse("2025-06-10") }],
    [replying("Makefiles need tabs."), { time: Date.parse("2025-09-10") }],
  );
  expect((await found(own, "what did I want, makefiles tabs"))[0]).toBe("Tabs in makefiles, thanks");
  expect((await found(own, "makefiles tabs in June 2025"))[0]).toBe("Makefiles have tabs.");
  const listed = (await own.json(["search", "what did we do on 2025-06-10"])).results;
  expect(new Set(listed.map(({ time }) => time.slice(0, 10)))).toEqual(new Set(["2025-06-10"]));
});

test("a line that introduces a list stays with the list", async () => {
  const own = sandbox();
  const list = `- ${"Blue paint dries first. ".repeat(12)}`.trim();
  await importSessions(own, replying(`${"It went well. ".repeat(25)}\n\nThe reasons are:\n\n${list}`));
  expect((await found(own, "reasons"))[0]).toBe(`The reasons are:\n\n${list}`);
});

describe("among hundreds of better matches", () => {
  const own = sandbox();
  const OLD = "Long ago, among many other things, somebody mentioned a widget.";
  beforeAll(async () => {
    await importSessions(
      own,
      replying(...Array.from({ length: 300 }, (_, index) => `Widget cache number ${index} is warm.`)),
      [replying(OLD), { time: Date.parse("2015-05-05T12:00:00Z"), sessionId: "old-session" }],
      [replying("Another project has a widget."), { cwd: own.repo("other") }],
    );
    await using mcp = await connect(own);
    await mcp.call("remember", { type: "decision", files: "src/deep/widget.ts", text: "Each widget is frozen" });
  });

  test.each([
    [["--until", "2015-05-05"], OLD],
    [["--since", "2015-05", "--until", "2015-05"], OLD],
    [["--session", "old-s"], OLD],
    [["--project", "other"], "Another project has a widget."],
    [["--type", "decision"], "Each widget is frozen"],
    [["--file", "src/**/*.ts"], "Each widget is frozen"],
    [["--file", "deep/widget.ts"], "Each widget is frozen"],
    [["--file", "widget.ts"], "Each widget is frozen"],
    [["--order", "oldest", "--kind", "passage"], OLD, "widget"],
  ])("%j is applied first", async (flags, text, query = "widget cache warm") => {
    const [first] = (await own.json(["search", query, ...flags])).results;
    expect(`${first.title} ${first.text}`).toContain(text);
  });

  test.each([
    ["--host", "codex"],
    ["--branch", "next"],
    ["--concept", "nonesuch"],
  ])("%s %s leaves nothing", async (...flags) => {
    expect(await own.mem(["search", "widget", ...flags])).toMatchObject({ code: 0, stdout: "" });
  });

  test("a page is at most 4,000 characters and says where the next starts", async () => {
    const page = await own.ok(["search", "widget cache"]);
    expect(page.length).toBeWithin(1000, 4001);
    const next = await own.ok(["search", "widget cache", "--offset", /--offset (\d+)/.exec(page)[1]]);
    const all = idsIn(await own.ok(["search", "widget cache", "--limit", 300]));
    const paged = idsIn(page + next);
    expect(paged).toEqual(all.slice(0, paged.length));
  });

  test("with no query it lists recent work, and a note is found before any drain", async () => {
    expect(await own.ok(["search"])).toMatch(/^#\d+ \S+ decision.*Each widget is frozen/);
  });
});

test("thousands of matches are listed by time, with filters and pages", async () => {
  const own = sandbox();
  const lines = (from) => Array.from({ length: 1100 }, (_, index) => `Gadget ${from + index} is ready.`);
  await importSessions(
    own,
    [replying(...lines(2000)), { time: Date.parse("2025-06-01") }],
    [replying(...lines(0)), { time: Date.parse("2025-01-01") }],
  );
  const first = async (...flags) => (await found(own, "gadget", "--kind", "passage", "--limit", 2, ...flags))[0];
  expect(await first("--order", "oldest")).toBe("Gadget 0 is ready.");
  expect(await first("--order", "oldest", "--offset", 3)).toBe("Gadget 3 is ready.");
  expect(await first("--order", "oldest", "--since", "2025-05")).toBe("Gadget 2000 is ready.");
  expect(await first("--order", "newest")).toBe("Gadget 3099 is ready.");
});

test("a topic's quoted phrase is required, as a query's is", async () => {
  await box.ok(["topics", "save", "green", '"green build"']);
  expect(await found(box, "build", "--topic", "green")).toEqual(["Only a green build may ship."]);
});

test("a topic that is saved from another keeps that one's words and filters", async () => {
  await box.ok(["topics", "save", "base", "lease", "--type", "reply"]);
  expect(await box.ok(["topics", "save", "narrow", "--topic", "base", "--since", "2020"])).toContain(
    "Saved narrow: lease --type reply --since 2020.",
  );
});

test("a row holds whole sentences, and a page says nothing twice", async () => {
  const own = sandbox();
  const filler = (word) =>
    Array.from({ length: 12 }, (_, index) => `The ${word} step ${index} went as planned.`).join(" ");
  const fact = "The quota is 42 in [limits.ts](/home/dev/shop/src/limits.ts:7).";
  await importSessions(
    own,
    replying(`${filler("first")} ${fact} ${filler("last")}`),
    replying(fact, "The quota is 43 in limits.ts."),
    (log) => log.prompt("check").run("./quota --check", "quota check failed after 1.25s"),
    (log) => log.prompt("check").run("./quota --check", "quota check failed after 1.31s"),
  );
  const page = await own.ok(["search", "quota", "--kind", "passage"]);
  for (const once of ["The quota is 42 in limits.ts.", "The quota is 43", "quota check failed", "./quota --check"])
    expect(page.split(once)).toHaveLength(2);
  for (const [, text] of page.matchAll(/reply: (.*)/g)) expect(text).toMatch(/^The .*\.$/);
});

test("a search that fails says so, and only one that ran finds nothing", async () => {
  const own = sandbox();
  await own.ok(["remember", "The port is 8443"]);
  await own.settle();
  expect(await own.mem(["search", "zebra"])).toMatchObject({
    code: 0,
    stderr: expect.stringContaining("Nothing found"),
  });
  own.sql("DROP TABLE keywords");
  expect(await own.mem(["search", "port"])).toMatchObject({ code: 1, stderr: expect.stringContaining("keywords") });
});

test.each([
  [["--limit", "0"], "--limit"],
  [["--order", "best"], "relevance, newest, oldest"],
  [["--since", "2026-02", "--until", "2026-01"], "is after"],
])("%j is refused", async (flags, cause) => {
  expect(await box.mem(["search", "x", ...flags])).toMatchObject({ code: 2, stderr: expect.stringContaining(cause) });
});
