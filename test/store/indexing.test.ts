import { expect, test } from "bun:test";
import { sandbox } from "../support/sandbox.ts";
import { transcript } from "../support/transcript.ts";
import { expectSound } from "../survival/harness.ts";

test.each([150, 1100])(
  "many memories are moved and forgotten beside %d turns, and their words leave the index",
  async (kept) => {
    const box = sandbox();
    for (const [cwd, word] of [
      [box.cwd, "kestrel"],
      [box.repo("old"), "zanzibarqx"],
    ]) {
      const log = transcript(cwd);
      for (let i = 0; i < (cwd === box.cwd ? kept : 150); i++)
        log.prompt(`Look at ${word} ${i}`).reply(`It is ${word} number ${i}.`);
      await box.ok(["import", box.write(`${log.sessionId}.jsonl`, log.text())]);
    }
    await box.ok(["projects", "merge", "old"]);
    expect(await box.ok(["search", "zanzibarqx"])).toContain("zanzibarqx");
    await box.ok(["projects", "split", "old"]);
    expectSound(box);
    await box.ok(["forget", "--project", "old", "--yes"]);
    await box.settle();
    expectSound(box);
    expect(await box.filesHolding("anzibarqx")).toEqual([]);
    // The option is on again, or was never there: SQLite 3.39 lacks it.
    const option = box.sql("SELECT v FROM keywords_config WHERE k = 'secure-delete'");
    expect(option).toEqual(process.env.MEM_TEST_SQLITE?.includes("3.39") ? [] : [{ v: 1 }]);
    expect(await box.ok(["search", "kestrel"])).toContain("kestrel");
  },
);
