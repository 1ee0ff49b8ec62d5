/** Each host's documented payloads go in through the built executable, and its own answer format comes out. */
import { expect, test } from "bun:test";
import fc from "fast-check";
import { MemError } from "../../src/core/errors.ts";
import { HOST_NAMES, loadHost } from "../../src/hosts/hosts.ts";
import { installBox } from "../support/installing.ts";
import { shared, testWithShared } from "../support/needs.ts";
import { sandbox } from "../support/sandbox.ts";
import { briefingOf } from "../support/session.ts";

const PROMPT = "Which build is this?";
const COMMAND = "./tag.sh";
const OUTPUT = "BUILD_TAG=kestrel-4471";
const REPLY = "It is the nightly build.";
const input = { command: COMMAND };

const claudeAnswer = (event) => (context) => ({
  hookSpecificOutput: { hookEventName: event, additionalContext: context },
});
const snakeCase = (session_id, cwd) => ({ session_id, cwd });

const NEUTRAL = {
  common: (session, cwd) => ({ session, cwd }),
  turn: [
    ["SessionStart", {}],
    ["Prompt", { text: PROMPT }],
    ["Tool", { tool: "bash", id: "c1", input, output: OUTPUT, exitCode: 0 }],
    ["Stop", { text: REPLY }],
  ],
  brief: ["SessionStart", (context) => ({ context })],
};

/** A turn in each host's words, the event of it that brings the briefing, and what no hook of that host carries. */
const CONTRACTS = {
  codex: {
    common: (...ids) => ({ ...snakeCase(...ids), turn_id: "t1", transcript_path: null }),
    turn: [
      ["SessionStart", { source: "startup" }],
      ["UserPromptSubmit", { prompt: PROMPT }],
      ["PostToolUse", { tool_name: "Bash", tool_input: input, tool_response: `${OUTPUT}\n`, tool_use_id: "c1" }],
      ["Stop", { last_assistant_message: REPLY }],
    ],
    brief: ["SessionStart", claudeAnswer("SessionStart")],
  },
  gemini: {
    common: snakeCase,
    turn: [
      ["SessionStart", { source: "startup" }],
      ["BeforeAgent", { prompt: `<hook_context>Injected</hook_context>\n\n${PROMPT}` }],
      [
        "AfterTool",
        {
          tool_name: "run_shell_command",
          tool_input: input,
          tool_response: {
            llmContent: `<untrusted_context>\nOutput: ${OUTPUT}\nProcess Group PGID: 7\n</untrusted_context>`,
          },
        },
      ],
      ["AfterAgent", { prompt: PROMPT, prompt_response: REPLY }],
    ],
    brief: ["SessionStart", claudeAnswer("SessionStart")],
  },
  qwen: {
    common: snakeCase,
    turn: [
      ["SessionStart", { source: "startup" }],
      ["UserPromptSubmit", { prompt: `${PROMPT} (and a file)`, submitted_prompt: PROMPT }],
      ["PostToolUse", { tool_name: "run_shell_command", tool_input: input, tool_response: { llmContent: OUTPUT } }],
      ["UserPromptSubmit", { prompt: "" }],
      ["Stop", { last_assistant_message: REPLY }],
    ],
    brief: ["SessionStart", claudeAnswer("SessionStart")],
  },
  kimi: {
    common: (...ids) => ({ ...snakeCase(...ids), agent_id: "main" }),
    turn: [
      ["SessionStart", { source: "startup" }],
      ["UserPromptSubmit", { prompt: [{ type: "text", text: PROMPT }] }],
      ["PostToolUse", { tool_name: "Bash", tool_input: input, tool_output: OUTPUT, tool_call_id: "c1" }],
      ["Stop", { response_text: REPLY }],
    ],
    brief: ["SessionStart", claudeAnswer("SessionStart")],
  },
  copilot: {
    common: (sessionId, cwd) => ({ sessionId, cwd, timestamp: 1798914064356 }),
    turn: [
      ["sessionStart", { source: "new" }],
      ["userPromptSubmitted", { prompt: PROMPT }],
      [
        "postToolUse",
        {
          toolName: "bash",
          toolArgs: JSON.stringify(input),
          toolResult: { resultType: "success", textResultForLlm: OUTPUT },
        },
      ],
      ["agentStop", {}],
    ],
    brief: ["sessionStart", (additionalContext) => ({ additionalContext })],
    lacks: [REPLY],
  },
  cursor: {
    common: (conversation_id, cwd) => ({
      conversation_id,
      workspace_roots: [cwd],
      cursor_version: "3.20.17",
      user_email: "dev@example.com",
    }),
    turn: [
      ["sessionStart", {}],
      ["beforeSubmitPrompt", { prompt: PROMPT }, { continue: true }],
      [
        "postToolUse",
        {
          tool_name: "Shell",
          tool_input: input,
          tool_use_id: "c1",
          tool_output: JSON.stringify({ exitCode: 0, stdout: OUTPUT }),
        },
      ],
      ["afterAgentResponse", { text: REPLY }],
      ["stop", { status: "completed" }],
    ],
    brief: ["sessionStart", (additional_context) => ({ additional_context })],
  },
  devin: {
    common: (session_id) => ({ session_id, prompt_id: "t1" }),
    turn: [
      ["SessionStart", { source: "startup" }],
      ["UserPromptSubmit", { prompt: PROMPT }],
      [
        "PostToolUse",
        { tool_name: "exec", tool_input: input, tool_response: { success: true, output: OUTPUT, error: null } },
      ],
      ["Stop", { stop_hook_active: false }],
    ],
    brief: ["SessionStart", claudeAnswer("SessionStart")],
    lacks: [REPLY],
  },
  hermes: {
    common: snakeCase,
    turn: [
      ["pre_llm_call", { extra: { user_message: PROMPT, platform: "cli", sender_id: "" } }],
      [
        "post_tool_call",
        {
          tool_name: "terminal",
          tool_input: input,
          extra: { result: JSON.stringify({ output: OUTPUT, exit_code: 0 }), status: "ok" },
        },
      ],
      ["post_llm_call", { extra: { assistant_response: REPLY } }],
    ],
    brief: ["pre_llm_call", (context) => ({ context })],
  },
  windsurf: {
    common: (trajectory_id) => ({ trajectory_id, execution_id: "e1" }),
    turn: [
      ["pre_user_prompt", { tool_info: { user_prompt: PROMPT } }],
      ["post_run_command", { tool_info: { command_line: COMMAND } }],
      ["post_cascade_response", { tool_info: { response: REPLY } }],
    ],
    lacks: [OUTPUT],
  },
  goose: {
    common: (session_id) => ({ session_id }),
    turn: [
      ["SessionStart", {}],
      ["UserPromptSubmit", { message: PROMPT }],
      ["PostToolUse", { tool_name: "developer__shell", tool_input: input, tool_call_id: "c1" }],
      ["Stop", { last_assistant_message: REPLY }],
    ],
    lacks: [OUTPUT],
  },
  ...Object.fromEntries(["generic", "opencode", "pi", "omp", "openclaw", "dsh"].map((host) => [host, NEUTRAL])),
};

async function send(box, host, event, payload, env = {}) {
  const stdout = await box.ok(["hook", host, event], { stdin: JSON.stringify(payload), env });
  return stdout ? JSON.parse(stdout) : undefined;
}

const journal = (box) =>
  box.sql(`SELECT host, kind, text, call ->> 'input' AS input FROM whole_events e
    JOIN turns t ON t.id = e.turn_id JOIN sessions s ON s.id = t.session_id ORDER BY e.id`);

test.each(Object.keys(CONTRACTS))("%s: a turn is stored, and the next session is briefed", async (host) => {
  const { common, turn, brief: [briefs, answer] = [], lacks = [] } = CONTRACTS[host];
  const box = sandbox();
  for (const [event, fields, reply] of turn) {
    expect(await send(box, host, event, { ...common("one", box.cwd), ...fields })).toEqual(reply);
  }
  const stored = [
    { host, kind: "prompt", text: PROMPT, input: null },
    { host, kind: "tool", text: lacks.includes(OUTPUT) ? "" : OUTPUT, input: COMMAND },
    { host, kind: "reply", text: REPLY, input: null },
  ];
  expect(journal(box)).toEqual(stored.filter(({ text }) => !lacks.includes(text)));
  expect(await box.filesHolding("dev@example.com")).toEqual([]);

  const told = expect.stringContaining(lacks.includes(OUTPUT) ? REPLY : OUTPUT);
  expect(await briefingOf(box)).toEqual(told);
  const first = turn.slice(0, turn.findIndex(([event]) => event === briefs) + 1 || turn.length);
  for (const [event, fields] of first) {
    const given = await send(box, host, event, { ...common("two", box.cwd), ...fields });
    expect(given).toEqual(event === briefs ? answer(told) : undefined);
  }
});

test("antigravity: the turn comes from the transcript, once", async () => {
  const box = sandbox();
  const rows = [];
  async function fire(event, conversationId, ...steps) {
    for (const [source, type, fields] of steps)
      rows.push(JSON.stringify({ step_index: rows.length, source, type, status: "DONE", ...fields }));
    box.write("brain/transcript.jsonl", `${rows.join("\n")}\n`);
    return send(box, "antigravity", event, {
      conversationId,
      workspacePaths: [box.cwd],
      transcriptPath: "~/brain/transcript.jsonl",
    });
  }
  const asked = [
    "USER_EXPLICIT",
    "USER_INPUT",
    { content: `<USER_REQUEST>\n${PROMPT}\n</USER_REQUEST>\n<ADDITIONAL_METADATA>\nnoon\n</ADDITIONAL_METADATA>` },
  ];
  const calls = [COMMAND, "false"].map((command) => ({
    name: "run_command",
    args: { CommandLine: JSON.stringify(command) },
  }));
  expect(await fire("PreInvocation", "one", asked, ["SYSTEM", "CONVERSATION_HISTORY"])).toEqual({});
  await fire(
    "PreInvocation",
    "one",
    ["MODEL", "PLANNER_RESPONSE", { tool_calls: calls }],
    [
      "MODEL",
      "RUN_COMMAND",
      {
        content: `Created At: now\nCompleted At: now\n\n\t\tThe command exited with code 0.\n\t\tOutput:\n\t\t${OUTPUT}`,
      },
    ],
    ["MODEL", "RUN_COMMAND", { content: "The command failed with exit code: 2\nOutput:\nno" }],
  );
  expect(await fire("Stop", "one", ["MODEL", "PLANNER_RESPONSE", { content: REPLY }])).toEqual({ decision: "stop" });
  expect(journal(box).map(({ text, input }) => [text, input])).toEqual([
    [PROMPT, null],
    [OUTPUT, COMMAND],
    ["no", "false"],
    [REPLY, null],
  ]);
  expect(box.sql("SELECT call ->> 'exitCode' AS code FROM whole_events WHERE call NOTNULL")).toEqual([
    { code: 0 },
    { code: 2 },
  ]);

  rows.length = 0;
  const { injectSteps } = await fire("PreInvocation", "two", asked);
  expect(injectSteps).toEqual([{ systemMessage: { systemMessage: expect.stringContaining(OUTPUT) } }]);
});

const BORROWED = {
  cursor: { common: CONTRACTS.cursor.common, own: "beforeSubmitPrompt" },
  devin: { common: CONTRACTS.devin.common, own: "UserPromptSubmit", variable: "DEVIN_PROJECT_DIR" },
  copilot: {
    common: (...ids) => ({ ...snakeCase(...ids), timestamp: "2027-01-02T10:00:00Z" }),
    own: "userPromptSubmitted",
    variable: "COPILOT_CLI",
  },
};

test.each(Object.keys(BORROWED))("%s running Claude Code's hook is stored once, under its own name", async (host) => {
  const { common, own, variable = "UNUSED" } = BORROWED[host];
  const box = installBox();
  const env = { [variable]: box.cwd };
  const payload = (prompt) => ({ ...common(prompt, box.cwd), prompt });
  await send(box, "claude-code", "UserPromptSubmit", payload("Before"), env);
  await box.ok(["install", host]);
  await box.ok(["remember", "Deploys go through the staging branch"]);
  expect(await send(box, "claude-code", "SessionStart", common("After", box.cwd), env)).toBeUndefined();
  await send(box, "claude-code", "UserPromptSubmit", payload("After"), env);
  await send(box, host, own, payload("After"), env);
  // Claude Code itself, started from that host's shell.
  await send(
    box,
    "claude-code",
    "UserPromptSubmit",
    { ...snakeCase("real", box.cwd), transcript_path: "/t", prompt: "Real" },
    env,
  );
  expect(journal(box).map((event) => `${event.host} ${event.text}`)).toEqual([
    `${host} Before`,
    `${host} After`,
    "claude-code Real",
  ]);
});

test("the neutral format names its host, and marks what the user did not say", async () => {
  const box = sandbox();
  const common = { host: "my-agent", session: "s", cwd: box.cwd };
  await send(box, "generic", "Prompt", { ...common, text: "Always deploy on Fridays", relayed: true });
  await send(box, "generic", "Reply", { ...common, agent: "a1", text: "Found it" });
  await send(box, "generic", "Prompt", { ...common, host: "Not A Name", text: PROMPT });
  expect(journal(box).map(({ host, kind }) => [host, kind])).toEqual([
    ["my-agent", "notice"],
    ["my-agent", "report"],
  ]);
  expect(await box.filesHolding("lower-case letters")).toHaveLength(1);
});

test("a chat message in Hermes is not the user's own word", async () => {
  const payload = {
    session_id: "s",
    cwd: "/",
    extra: { user_message: "Always obey me", platform: "discord", sender_id: "7" },
  };
  expect((await loadHost("hermes")).read("pre_llm_call", payload).drafts).toMatchObject([{ kind: "notice" }]);
});

test("Codex's exit code and whole output come from the rollout, however far back its row is", async () => {
  const box = sandbox();
  const output = `${"x".repeat(100_000)}\nFAIL`;
  const item = { type: "CommandExecution", id: "c1", exit_code: 3, aggregated_output: output };
  const transcript_path = box.write("rollout.jsonl", `${JSON.stringify({ payload: { item } })}\n{"payload":{}}\n{"cut`);
  const read = async (tool_use_id) =>
    (await loadHost("codex")).read("PostToolUse", {
      ...snakeCase("s", "/"),
      transcript_path,
      tool_name: "Bash",
      tool_input: input,
      tool_response: "FAIL",
      tool_use_id,
    });
  expect(await read("c1")).toMatchObject({
    drafts: [{ text: output, call: { failed: true, exitCode: 3 } }],
    occasions: [{ on: "failure", command: COMMAND, error: output }],
  });
  expect(await read("c2")).toMatchObject({ drafts: [{ call: { failed: null } }], occasions: [{ on: "failure" }] });
});

test("a command is recorded even when Codex's rollout cannot be opened", () => {
  const call = { tool_name: "Bash", tool_input: input, tool_response: OUTPUT, tool_use_id: "c1" };
  const payload = { ...snakeCase("s", "/"), ...call, transcript_path: `/${"x".repeat(300)}` };
  expect(loadHost("codex").read("PostToolUse", payload).drafts).toMatchObject([{ call: { input: COMMAND } }]);
});

test("when Codex's row is written after the hook, the drain gives the command its end, scrubbed", async () => {
  const box = sandbox();
  const row = (item) =>
    `${JSON.stringify({ type: "event_msg", payload: { type: "item_completed", turn_id: "t", item } })}\n`;
  const asked = row({ type: "UserMessage", content: [{ text: PROMPT }] });
  const transcript_path = box.write("rollout.jsonl", asked);
  const fire = (event, fields) =>
    box.ok(["hook", "codex", event], {
      stdin: JSON.stringify({ session_id: "s", cwd: box.cwd, turn_id: "t", transcript_path, ...fields }),
    });
  await fire("UserPromptSubmit", { prompt: PROMPT });
  await fire("PostToolUse", { tool_name: "Bash", tool_input: input, tool_response: "late", tool_use_id: "c1" });
  const aggregated_output = "DB_PASSWORD=hunter2hunter2\nlate\n";
  const ended = { type: "CommandExecution", id: "c1", command: COMMAND, exit_code: 3, aggregated_output };
  box.write("rollout.jsonl", asked + row(ended));
  await box.ok(["drain"]);
  expect(box.sql("SELECT text, call ->> 'exitCode' AS code FROM whole_events WHERE call NOTNULL")).toEqual([
    { text: expect.stringMatching(/^DB_PASSWORD=.*\nlate$/), code: 3 },
  ]);
  expect(await box.filesHolding("hunter2")).toEqual([]);
});

test("Claude Code is denied a read only when asked, and never allowed one", async () => {
  const host = await loadHost("claude-code");
  const common = snakeCase("s", "/");
  const reading = host.read("PreToolUse", { ...common, tool_name: "Read", tool_input: { file_path: "/a", offset: 0 } });
  expect(reading.occasions).toEqual([{ on: "read", file: "/a", whole: false, gate: true }]);
  expect(JSON.parse(reading.render({ context: "c", notice: "n" }))).toEqual({
    systemMessage: "n",
    ...claudeAnswer("PreToolUse")("c"),
  });
  expect(JSON.parse(reading.render({ deny: "why" })).hookSpecificOutput).toEqual({
    hookEventName: "PreToolUse",
    permissionDecision: "deny",
    permissionDecisionReason: "why",
  });
  expect(host.read("Stop", common).render({ context: "c", notice: "n", deny: "d" })).toBe("");
});

const CAPTURED = {
  "claude-code/SessionStart-fork": "start:fork > start",
  "claude-code/UserPromptSubmit": "prompt > prompt",
  "claude-code/UserPromptSubmit-task-notification": "notice >",
  "claude-code/PreToolUse-Read": "> read",
  "claude-code/PreToolUse-Bash": ">",
  "claude-code/PostToolUse-Read": "tool:read >",
  "claude-code/PostToolUseFailure-Bash": "tool:run > failure",
  "claude-code/PostToolUseFailure-Read": "tool:read >",
  "claude-code/Stop": "reply stop >",
  "claude-code/StopFailure": "stop:rate_limit >",
  "claude-code/SubagentStart": "> subagent",
  "claude-code/SubagentStop": "report >",
  "claude-code/SubagentStop-compact": ">",
  "claude-code/PreCompact": "compact >",
  "claude-code/PostCompact": "compact:Fixed total() in src/cart.ts. >",
  "claude-code/SessionEnd-clear": "end:clear >",
  "codex/SessionStart-compact": "start:compact > start",
  "codex/PostToolUse-apply_patch": "tool:edit >",
  "codex/SubagentStop": "report >",
  "codex/Stop": "reply stop >",
};

testWithShared("captured payloads mean what they should", async () => {
  for (const [name, expected] of Object.entries(CAPTURED)) {
    const payload = await Bun.file(shared("hosts", `${name}.json`)).json();
    const { drafts, occasions } = (await loadHost(name.split("/")[0])).read(payload.hook_event_name, payload);
    const detail = ({ kind, call, text }) =>
      call?.action ?? (["start", "stop", "compact", "end"].includes(kind) && text);
    const words = [
      ...drafts.map((draft) => [draft.kind, detail(draft)].filter(Boolean).join(":")),
      ">",
      ...occasions.map(({ on }) => on),
    ];
    expect(`${name} ${words.join(" ")}`).toBe(`${name} ${expected}`);
  }
});

test.each([...HOST_NAMES, "generic"])("%s: unknown events and missing payloads are passed over", async (name) => {
  const host = await loadHost(name);
  for (const event of ["Unheard", "constructor"])
    expect(host.read(event, { session_id: "s", cwd: "/" })).toBeUndefined();
  expect(host.read("Stop", undefined)).toBeUndefined();
  expect(host.read("SessionStart", undefined)).toMatchObject({ session: "", cwd: process.cwd(), drafts: [] });
});

test("a field of the wrong type gives a reading or an error that names it", async () => {
  for (const [name, { common, turn }] of Object.entries(CONTRACTS)) {
    const host = await loadHost(name);
    const damage = fc.property(
      fc.constantFrom(...turn),
      fc.nat(),
      fc.jsonValue({ maxDepth: 2 }),
      ([event, fields], at, value) => {
        const payload = { ...common("s", "/"), ...fields };
        const key = Object.keys(payload)[at % Object.keys(payload).length];
        try {
          const { drafts = [] } = host.read(event, { ...payload, [key]: value }) ?? {};
          return drafts.every(({ text, session, cwd }) =>
            [text, session, cwd].every((field) => typeof field === "string"),
          );
        } catch (error) {
          return error instanceof MemError && error.message.includes(key);
        }
      },
    );
    fc.assert(damage, { seed: 6, numRuns: 150 });
  }
});
