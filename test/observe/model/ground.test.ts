import { expect, test } from "bun:test";
import fc from "fast-check";
import { groundClaim } from "../../../src/observe/model/ground.ts";
import { loadMode } from "../../../src/observe/model/modes.ts";
import { readReply } from "../../../src/observe/model/reply.ts";
import { NOTE_ROLES } from "../../../src/observe/model/request.ts";

const call = { tool: "Edit", action: "edit", input: "+ RETRY_LIMIT = maxRetries", files: ["src/cart.ts"] };
const entries = [
  { event: { id: 1, kind: "prompt", time: 1, text: "Use --dry-run" }, text: "[1] user: Use --dry-run" },
  { event: { id: 2, kind: "tool", time: 2, text: "", call }, text: "[2] edit: src/cart.ts" },
];
const notes = ["todo"].map((role, i) => ({
  ...{ id: i + 1, role, title: "A note" },
  ...{ time: 1, weight: 0.5, pinned: false, author: null },
}));
const mode = loadMode("code");
const ground = { mode, entries, notes, text: "use --dry-run + retry_limit = maxretries src/cart.ts" };
const grounded = (text) => readReply(text)?.claims.map((claim) => groundClaim(claim, ground)) ?? [];

test.each([
  ["retry_limit comes from max_retries, in ./src/cart.ts", false],
  ["dry_run works on macOS, with JavaScript, gRPC and GitHub, for $5", false],
  ["RETRY_DELAY is 5", true],
  ["See lib/cart.ts", true],
])("%s is doubted: %p", (title, doubted) => {
  expect(grounded(JSON.stringify({ title, evidence: [1] }))).toMatchObject([{ doubted }]);
});

test("whatever a model writes, what is kept is bounded and rests on the events", () => {
  const words = fc.constantFrom(
    ...'src/cart.ts cart.ts ../x.ts ( [ * \\ " \ud800 备份 __proto__ rule #2 [1] 9'.split(" "),
  );
  const text = fc.array(words, { maxLength: 4 }).map((parts) => parts.join(" "));
  const value = fc.oneof(text, fc.array(fc.oneof(text, fc.nat(4))), fc.jsonValue({ maxDepth: 2 }));
  const keys = "type facts narrative concepts files evidence supersedes role".split(" ");
  const item = fc.record({ title: text, ...Object.fromEntries(keys.map((key) => [key, value])) });
  const splice = fc.tuple(fc.nat(3000), fc.nat(20), fc.constantFrom("", '"', "}", "]", "{", "\n", "```", "</think>"));
  let kept = 0;
  fc.assert(
    fc.property(fc.array(item, { maxLength: 4 }), value, splice, (observations, summary, [at, length, insert]) => {
      const whole = JSON.stringify({ observations, summary });
      for (const each of grounded(whole.slice(0, at) + insert + whole.slice(at + length))) {
        kept++;
        expect(each.title).toMatch(/^.{1,400}$/);
        expect([each.title, each.narrative, ...each.facts].every((part) => part.isWellFormed())).toBe(true);
        expect(Object.keys(mode.types)).toContain(each.type);
        expect(NOTE_ROLES).toContain(each.role);
        expect([[1], [2], [1, 2], [2, 1]]).toContainEqual(each.evidence);
        expect([[], ["src/cart.ts"]]).toContainEqual(each.files);
        expect([[], [notes[0]]]).toContainEqual(each.replaces);
      }
    }),
    { seed: 7, numRuns: 500 },
  );
  expect(kept).toBeGreaterThan(200);
});
