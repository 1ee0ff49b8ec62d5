import { expect, test } from "bun:test";
import { draftsOf, outline } from "../../support/sessions.ts";

const message = (role, more) => ({ type: "message", message: { role, timestamp: 1_760_000_000_000, ...more } });
const bash = (id) => ({ type: "toolCall", id, name: "bash", arguments: { command: "make" } });

const ROWS = [
  message("user", { content: "Go" }),
  message("assistant", {
    content: [{ type: "thinking", thinking: "Hm" }, { type: "text", text: "Building" }, bash("1")],
  }),
  message("toolResult", { toolCallId: "1", content: [{ type: "text", text: "ok" }] }),
  message("assistant", { content: [bash("2")], stopReason: "aborted" }),
  message("assistant", { content: [], stopReason: "error", errorMessage: "overloaded" }),
  message("bashExecution", { command: "ls", output: "a.ts", exitCode: 0 }),
  message("bashExecution", { command: "cat diary", output: "x", excludeFromContext: true }),
  message("custom", { content: "injected" }),
  { type: "custom_message", content: "injected" },
  { type: "compaction", summary: "Built." },
];

test("the list and the tree give the same events", () => {
  const header = { type: "session", id: "s", cwd: "/a" };
  const drafts = draftsOf([header, ...ROWS]);
  expect(outline(drafts)).toEqual([
    "prompt: Go",
    "reply: Building",
    "tool: make => ok",
    "stop: interrupted",
    "stop: overloaded",
    "tool: ls => a.ts",
    "compact: Built.",
  ]);
  expect(drafts[0]).toMatchObject({ host: "pi", session: "s", cwd: "/a" });
  const tree = ROWS.map((row, at) => ({ ...row, id: `e${at}`, parentId: `e${at - 1}` }));
  expect(draftsOf([{ ...header, version: 3 }, ...tree])).toEqual(drafts);
});
