import { expect, test } from "bun:test";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { hashParts } from "../../src/core/text.ts";
import { openDatabase } from "../../src/store/database.ts";
import { folderModel } from "../support/embedding.ts";
import { importSessions, replying } from "../support/history.ts";
import { sandbox } from "../support/sandbox.ts";

/** Fails when the index differs from the memories in any entry. */
function expectIndexed(box) {
  box.sql("INSERT INTO keywords (keywords, rank) VALUES ('integrity-check', 1)");
  expect(box.sql("SELECT project_id, memories FROM keyword_counts WHERE memories > 0 ORDER BY 1")).toEqual(
    box.sql("SELECT project_id, count(*) AS memories FROM memories GROUP BY 1 ORDER BY 1"),
  );
  expect(
    box.sql("SELECT * FROM vectors WHERE (memory_id, project_id) NOT IN (SELECT id, project_id FROM memories)"),
  ).toEqual([]);
}

const letters = (seed) =>
  hashParts(seed)
    .replace(/\d/g, (digit) => "ghkmnpqrtv"[digit])
    .slice(0, 12);

test("forgetting leaves no word in any file, not even one that divides the index's pages", async () => {
  const box = sandbox();
  Object.assign(box.env, folderModel(box));
  // A page's first word is kept as far as it differs from the word before, which here is all of it.
  const words = (last) => Array.from({ length: 3000 }, (_, index) => `${letters(String(index))}${last}`);
  const telling = (last) =>
    replying(
      ...words(last)
        .join(" ")
        .match(/.{1,2000}(?: |$)/g),
      `The car ${last} 备份${last}.`,
    );
  await importSessions(box, telling("w"), [telling("z"), { sessionId: "gone" }]);
  await box.settle();
  using db = openDatabase(undefined, join(box.data, "mem.db"));
  db.run("INSERT INTO keywords (keywords) VALUES ('optimize')");
  await box.ok(["forget", "--session", "gone", "--yes"]);
  await box.settle();
  const bytes = readFileSync(join(box.data, "mem.db"), "latin1");
  const left = new Set(bytes.match(/[a-v]{12}z/g));
  expect(words("z").filter((word) => left.has(word))).toEqual([]);
  expect(await box.ok(["search", words("w")[7]])).toContain(words("w")[7]);
  expectIndexed(box);
});

test.each(["keywords_data", "keyword_counts", "vectors", "memories"])(
  "repair rebuilds search after damage to %s",
  async (table) => {
    const box = sandbox();
    Object.assign(box.env, folderModel(box));
    await importSessions(
      box,
      replying(...Array.from({ length: 60 }, (_, index) => `Automobile ${index} is ${letters(`${index}`)}.`)),
    );
    await box.settle();
    const wanted = `Automobile 0 is ${letters("0")}.`;
    const path = join(box.data, "mem.db");
    const [{ pageno }] = box.sql("SELECT pageno FROM dbstat WHERE name = ? AND pagetype = 'leaf' ORDER BY path", table);
    writeFileSync(path, readFileSync(path).fill(0xff, (pageno - 1) * 4096, pageno * 4096));
    await box.mem(["doctor", "--repair"]);
    // A lost passage took its event's only text with it, and the transcript brings that back.
    await box.ok(["import", box.home]);
    await box.settle();
    expectIndexed(box);
    expect(await box.ok(["search", letters("0")])).toContain(wanted);
    expect(await box.ok(["search", "car", "--limit", 200])).toContain(wanted);
    await box.ok(["forget", "--match", letters("0"), "--yes"]);
    expectIndexed(box);
  },
);
