import { expect, test } from "bun:test";
import fc from "fast-check";
import { readPrompt } from "../../src/hosts/prompts.ts";
import { scrub } from "../../src/privacy/scrub/scrub.ts";

const tag = (name, body) => `<${name}>${body}</${name}>`;
const local = (name, args) =>
  `${tag("command-name", `/${name}`)}\n  ${tag("command-message", name)}\n  ${tag("command-args", args)}`;

test.each([
  "Fix the cart",
  "[lint:go] a.go:3: unused value",
  "<div>why is this not centred?</div>",
  "<system-reminder> tags show in the page, hide them",
  "Strip `<system-reminder>x</system-reminder>` from the log",
  "Add a heartbeat to the worker",
  "[mem:begin notes]\nold\n[mem:end]\nGo on",
])("the user's words are left as they are: %j", (text) => {
  expect(readPrompt(` ${text}\r\n`)).toEqual({ kind: "prompt", text });
});

test.each([
  [`${tag("system-reminder", "rules")}\nFix it\n${tag("system-reminder", "more")}`, "Fix it"],
  [`${tag("system-reminder", "a <system-reminder> is ours")}Fix it`, "Fix it"],
  [`Is <system-reminder> a tag?\n${tag("system-reminder", "rules")}`, "Is <system-reminder> a tag?"],
  [`${tag("hook_context", `notes ${tag("skill", "x")} more`)}\n\nFix it`, "Fix it"],
  [`${tag("ide_selection", "lines 1 to 3")}Fix it`, "Fix it"],
  ['<skill name="pdf" location="/s">\nbody\n</skill>\n\nFix it', "Fix it"],
  [`${tag("USER_REQUEST", "\nFix it\n")}\n${tag("ADDITIONAL_METADATA", "time")}`, "Fix it"],
  ["# Context from my IDE setup:\n\n## Open tabs:\n- a.ts\n\n## My request for Codex:\nFix it", "Fix it"],
  [`# AGENTS.md instructions for /a\n\n${tag("INSTRUCTIONS", "Use tabs")}\nFix it`, "Fix it"],
  ["[Request interrupted by user]Fix it", "Fix it"],
  [`Fix it\n${tag("task-notification", "done")}`, "Fix it"],
  [local("compact", "keep the cart fix"), "/compact keep the cart fix"],
  [`${tag("command-message", "review")}\n${tag("command-name", "/review")}`, "/review"],
])("what the host adds is taken off: %j", (prompt, text) => {
  expect(readPrompt(prompt)).toEqual({ kind: "prompt", text });
});

test.each([
  "",
  tag("system-reminder", "rules"),
  "<system-reminder>\nrules that were cut",
  tag("environment_context", tag("cwd", "/a")),
  `# AGENTS.md instructions for /a\n\n${tag("INSTRUCTIONS", "Always use tabs")}`,
  tag("local-command-stdout", "Set model"),
  tag("turn_aborted", "The user interrupted"),
  tag("heartbeat", "check in"),
  "Read HEARTBEAT.md if it exists. Follow it.",
  "[Request interrupted by user for tool use]",
  "This session is being continued from a previous conversation. Summary: <b>always</b>",
  "Base directory for this skill: /s\n\nNever guess.",
  local("doctor", ""),
  local("model", "opus"),
])("nothing is kept of %j", (prompt) => {
  expect(readPrompt(prompt)).toEqual({ kind: "notice", text: "" });
});

test("a notice keeps its outcome and drops its bookkeeping", () => {
  const fields = [tag("task-id", "a1"), tag("summary", "Agent finished"), tag("result", "Fine."), tag("usage", "9")];
  const prompt = `${tag("task-notification", fields.join("\n"))}\nFull transcript available at: /t`;
  expect(readPrompt(prompt)).toEqual({ kind: "notice", text: "Agent finished\nFine." });
  expect(readPrompt("Stop hook feedback:\nAlways lint").kind).toBe("notice");
});

test("what the scrubber would hide in a prompt, it still hides once the prompt is read", () => {
  const names = ["private", "PRIVATE", "system-reminder", "task-notification", "result", "note", "user_query"];
  const tags = [...names, "command-name", "command-message", "command-args"].flatMap((n) => [`<${n}>`, `</${n}>`]);
  const piece = fc.constantFrom(
    ...tags,
    "\n",
    "# Context from my IDE setup:\n",
    "\n## My request for Codex:\n",
    "W",
    "W",
  );
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 14, size: "max" }), (pieces) => {
      const prompt = pieces.map((text, at) => (text === "W" ? `word${at};` : text)).join("");
      for (const word of scrub(readPrompt(prompt).text).match(/word\d+;/g) ?? []) expect(scrub(prompt)).toContain(word);
    }),
    { seed: 1, numRuns: 5000 },
  );
});

test.each(["<system-reminder>", "</skill>", "<skill a", "<private ", "< ", "\n"])(
  "a flood of %j is no hang",
  (unit) => {
    expect(readPrompt(`<skill>${unit.repeat(100_000)}</skill>Go ${unit.repeat(100_000)}`).text).toContain("Go");
  },
);
