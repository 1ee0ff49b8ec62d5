import { expect, test } from "bun:test";
import { loadHost, resumeCommand } from "../../src/hosts/hosts.ts";

const read = async (host, event, payload) => (await loadHost(host)).read(event, payload);

test("Grok Build's payloads on Claude Code's hooks are its own session", async () => {
  const origin = { hookEventName: "post_tool_use", sessionId: "g", cwd: "/a", workspaceRoot: "/a" };
  const toolResult = { output: [110, 111], output_for_prompt: "exit: 2\nno rule", exit_code: 2 };
  const call = { toolName: "run_terminal_command", toolInput: { command: "make" }, toolUseId: "c", toolResult };
  expect(await read("claude-code", "PostToolUse", { ...origin, ...call })).toMatchObject({
    drafts: [{ host: "grok-build", session: "g", ref: "c", text: "no rule", call: { input: "make", exitCode: 2 } }],
  });
  const prompted = await read("claude-code", "UserPromptSubmit", { ...origin, prompt: "<user_query>Go</user_query>" });
  expect(prompted.drafts).toMatchObject([{ kind: "prompt", text: "Go" }]);
});

test("VS Code's Copilot agent is read and answered in Claude Code's form", async () => {
  const call = {
    tool_name: "run_in_terminal",
    tool_input: { command: "make | tail" },
    tool_response: "error: no rule",
  };
  const delivery = await read("copilot", "postToolUse", {
    hook_event_name: "PostToolUse",
    session_id: "v",
    cwd: "/a",
    ...call,
  });
  expect(delivery.drafts).toMatchObject([{ text: "error: no rule", call: { action: "run" } }]);
  const hookSpecificOutput = { hookEventName: "PostToolUse", additionalContext: "Try this" };
  expect(JSON.parse(delivery.render({ context: "Try this" }))).toMatchObject({ hookSpecificOutput });
});

test("Cursor is answered when a command fails", async () => {
  const call = { tool_name: "Shell", tool_input: { command: "make" }, error_message: "no rule" };
  const delivery = await read("cursor", "postToolUseFailure", { conversation_id: "c", cwd: "/a", ...call });
  expect(delivery.render({ context: "Try this" })).toBe('{"additional_context":"Try this"}');
});

test("a command starts in the folder from before its own `cd`", async () => {
  const payload = { session_id: "s", cwd: "/a/src", tool_name: "Bash", tool_input: { command: "cd src && make" } };
  expect((await read("claude-code", "PostToolUse", payload)).drafts[0].call.folder).toBe("/a");
});

test("a resume command is an argument list that no id can turn into an option", () => {
  expect(resumeCommand("codex", "a1")).toEqual(["codex", "resume", "a1"]);
  expect(resumeCommand("copilot", "a1")).toEqual(["copilot", "--resume=a1"]);
  expect([resumeCommand("codex", "--yolo"), resumeCommand("cline", "a1")]).toEqual([undefined, undefined]);
});
