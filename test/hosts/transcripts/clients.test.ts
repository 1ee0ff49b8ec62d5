/** The real clients, against scripted models: what their hooks say must be what their transcripts say. */
import { expect } from "bun:test";
import { join } from "node:path";
import { anthropicMock } from "../../support/anthropic-mock.ts";
import { CLAUDE, CODEX } from "../../support/clients.ts";
import { testWith } from "../../support/needs.ts";
import { responsesMock } from "../../support/responses-mock.ts";
import { sandbox } from "../../support/sandbox.ts";
import { scratch } from "../../support/scratch.ts";
import { draftsOf, rowsOf } from "../../support/sessions.ts";

const KINDS = { UserPromptSubmit: "prompt", PostToolUse: "tool", Stop: "reply", SubagentStop: "report" };

function host(hooksFile, transcripts, env) {
  const box = sandbox({ SHELL: "/bin/bash", TMPDIR: scratch(), ...env });
  const log = join(box.home, "payloads.jsonl");
  const handlers = [{ hooks: [{ type: "command", command: `(cat; echo) >> '${log}'` }] }];
  box.write(
    hooksFile,
    JSON.stringify({ hooks: Object.fromEntries(Object.keys(KINDS).map((name) => [name, handlers])) }),
  );

  async function run(...command) {
    const child = Bun.spawn(command, { cwd: box.cwd, env: box.env, stdout: "ignore", stderr: "ignore" });
    expect(await child.exited).toBe(0);
    return rowsOf(log).at(-1).session_id;
  }

  /** Returns the transcripts' events, once each hook's event was found among them. */
  function compare() {
    const paths = new Bun.Glob("**/*.jsonl").scanSync({ cwd: join(box.home, transcripts), absolute: true });
    const drafts = [...paths].flatMap((path) => draftsOf(rowsOf(path), path));
    const found = drafts.map(({ kind, session, turn, agent, call, ref, text }) => [
      kind,
      session,
      turn,
      agent,
      call ? ref : text,
    ]);
    for (const hook of rowsOf(log)) {
      const identity = hook.tool_use_id ?? hook.prompt ?? hook.last_assistant_message;
      const turn = hook.prompt_id ?? hook.turn_id;
      expect(found).toContainEqual([KINDS[hook.hook_event_name], hook.session_id, turn, hook.agent_id, identity]);
    }
    return drafts;
  }

  return { box, run, compare };
}

testWith(CLAUDE, "Claude Code")(
  "Claude Code, through a subagent, a resume and a fork",
  async () => {
    const script = [
      [{ tool: "Agent", input: { description: "Look", prompt: "Look", run_in_background: false } }],
      [{ text: "Looking." }, { tool: "Bash", input: { command: "echo x" } }],
      [{ text: "Found x." }],
      [{ text: "Part one." }, { text: "Part two." }],
    ];
    using model = anthropicMock((_, index) => script[index] ?? [{ text: `Done ${index}.` }]);
    const { box, run, compare } = host(".claude/settings.json", ".claude/projects", model.env);
    box.write(".claude/commands/greet.md", "Greet $ARGUMENTS");
    const ask = (...args) => run(CLAUDE, "-p", ...args, "--permission-mode", "default", "--allowedTools", "Bash,Agent");
    const id = await ask("First");
    await ask("/greet all", "--resume", id);
    const fork = await ask("Forked", "--resume", id, "--fork-session");

    const drafts = compare();
    const prompts = (of) =>
      drafts.filter(({ kind, session }) => kind === "prompt" && session === of).map(({ ref }) => ref);
    expect(prompts(id)).toHaveLength(2);
    expect(prompts(fork)).toEqual([...prompts(id), expect.any(String)]);
    expect(drafts.filter(({ agent }) => agent).map(({ text }) => text)).toEqual(["x", "Found x."]);
  },
  90_000,
);

testWith(CODEX, "Codex")(
  "Codex, through a failure, a resume and a fork",
  async () => {
    const exec = "text(await tools.exec_command({ cmd: 'echo x; exit 2' }))";
    using model = responsesMock((_, index) => (index === 0 ? { exec } : { text: `Done ${index}.` }));
    const { box, run, compare } = host(".codex/hooks.json", ".codex/sessions", model.env);
    box.write(".codex/config.toml", model.config);
    const ask = (...args) => run(CODEX, "exec", "-s", "workspace-write", "--dangerously-bypass-hook-trust", ...args);
    const id = await ask("First");
    await ask("resume", id, "Second");
    await ask("fork", id, "Forked");

    const drafts = compare();
    expect(drafts).toHaveLength(7);
    expect(drafts.find(({ call }) => call)).toMatchObject({ text: "x", call: { exitCode: 2, failed: true } });
  },
  90_000,
);
