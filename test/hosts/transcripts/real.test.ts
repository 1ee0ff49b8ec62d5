import { expect } from "bun:test";
import { readFileSync } from "node:fs";
import { detectFormat, readDrafts } from "../../../src/hosts/transcripts/read.ts";
import { shared, testWithShared } from "../../support/needs.ts";

/** How each host marks a call. Counted in the text, so that no parser has a part in it. */
const CALL =
  /"type": ?"(?:tool_use|toolCall|tool|tool\.execution_start|(?:function|custom_tool|local_shell|web_search|tool_search)_call)"|"functionResponse": ?\{/g;

testWithShared(
  "at least 98% of the calls of every real transcript give an event or are counted as skipped",
  () => {
    const names = [...new Bun.Glob("{sessions,projects,other-hosts}/**/*-*-*-*.json*").scanSync(shared("data"))];
    expect(names).toHaveLength(222);
    const total = { calls: 0, events: 0, skipped: 0 };
    const short = names.filter((name) => {
      const path = shared("data", name);
      const text = new TextDecoder().decode(
        name.endsWith(".gz") ? Bun.gunzipSync(readFileSync(path)) : readFileSync(path),
      );
      const calls = text.match(CALL)?.length ?? 0;
      let skipped = 0;
      const drafts = [...readDrafts(path, detectFormat(path).parser(path), { onSkip: () => skipped++ })];
      const events = drafts.filter(({ draft }) => draft.call && draft.call.tool !== "user_shell").length;
      Object.assign(total, {
        calls: total.calls + calls,
        events: total.events + events,
        skipped: total.skipped + skipped,
      });
      return events + skipped < 0.98 * calls;
    });
    console.log(total);
    expect(short).toEqual([]);
    expect(total.skipped).toBeLessThan(0.05 * total.calls);
  },
  120_000,
);
