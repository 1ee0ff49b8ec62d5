/** Plays a Claude Code session through the real hooks of a sandbox. */
export function session(box, options = {}) {
  const id = options.id ?? crypto.randomUUID();
  const cwd = options.cwd ?? box.cwd;
  let promptId: string | undefined;

  /** Every hook must exit 0. Returns its parsed answer, with `context` as "" when there is none. */
  async function hook(event, fields = {}) {
    const payload = {
      session_id: id,
      cwd,
      prompt_id: promptId,
      transcript_path: options.transcript,
      hook_event_name: event,
      ...fields,
    };
    const stdout = await box.ok(["hook", "claude-code", event], {
      cwd,
      env: options.env,
      stdin: JSON.stringify(payload),
    });
    const answer = stdout ? JSON.parse(stdout) : {};
    return { stdout, ...answer, context: answer.hookSpecificOutput?.additionalContext ?? "" };
  }

  const call = (tool_name, tool_input) => ({ tool_name, tool_input, tool_use_id: `toolu_${crypto.randomUUID()}` });
  const tool = (name, input, response, fields = {}) =>
    hook("PostToolUse", { ...call(name, input), tool_response: response, ...fields });

  return {
    id,
    hook,
    tool,
    start: (source = "startup") => hook("SessionStart", { source }),
    prompt(prompt, turn = crypto.randomUUID()) {
      promptId = turn;
      return hook("UserPromptSubmit", { prompt });
    },
    run: (command, stdout = "") => tool("Bash", { command }, { stdout, stderr: "" }),
    fail: (command, output) =>
      hook("PostToolUseFailure", { ...call("Bash", { command }), error: `Exit code 1\n${output}` }),
    edit: (file, before, after) =>
      tool("Edit", { file_path: `${cwd}/${file}`, old_string: before, new_string: after }, {}),
    stop: (reply = "Done.") => hook("Stop", { last_assistant_message: reply }),
    end: () => hook("SessionEnd", { reason: "other" }),
  };
}

/** What a new session in this folder is told. */
export async function briefingOf(box, options = {}) {
  return (await session(box, options).start()).context;
}
