import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../../build/compile.ts";
import { MEM } from "../support/sandbox.ts";

export const HOOK_TARGETS = {
  "PostToolUse, 2 KB": 3,
  "PostToolUse, 100 KB": 4,
  SessionStart: 5,
  "SessionStart, all drained": 5,
  UserPromptSubmit: 8,
  PostToolUseFailure: 8,
  "PreToolUse, Read": 8,
};

/** Real source text, which has the words that send a scrubber down its slower paths. */
const TEXT = readdirSync(join(ROOT, "src"), { recursive: true })
  .filter((path) => path.endsWith(".ts") && !path.includes("scrub") && !path.includes("demo"))
  .sort()
  .map((path) => readFileSync(join(ROOT, "src", path), "utf8"))
  .join("\n")
  .replaceAll("private>", "hidden>");

const slice = (run, chars) => TEXT.slice((run * 7919) % (TEXT.length - chars)).slice(0, chars);

const PROMPTS = [
  "why does the push fail with too many ref updates on large repositories",
  "add a flag that limits the pack size and update the readme",
  "the lint job is failing again, can you look at the wrapcheck errors",
];

/** Each hook's event and payload, by the name that it has in the tables. Every run has new ids and other text. */
export function hookPayloads(cwd) {
  const common = (session = "bench") => ({
    session_id: session,
    cwd,
    prompt_id: "turn",
    tool_use_id: crypto.randomUUID(),
  });
  const bash = (command) => ({ ...common(), tool_name: "Bash", tool_input: { command } });
  const output = (chars) => (run) => ({
    ...bash(`git show HEAD~${run}`),
    tool_response: { stdout: slice(run, chars), stderr: "" },
  });
  const error =
    "Exit code 1\ninternal/gitproto/push.go:41:9: error returned from external package is unwrapped (wrapcheck)";
  return {
    "PostToolUse, 2 KB": ["PostToolUse", output(2000)],
    "PostToolUse, 100 KB": ["PostToolUse", output(100_000)],
    SessionStart: ["SessionStart", () => ({ session_id: crypto.randomUUID(), cwd, source: "startup" })],
    UserPromptSubmit: [
      "UserPromptSubmit",
      (run) => ({ ...common(crypto.randomUUID()), prompt: PROMPTS[run % PROMPTS.length] }),
    ],
    PostToolUseFailure: [
      "PostToolUseFailure",
      () => ({ ...bash("mise run lint"), session_id: crypto.randomUUID(), error }),
    ],
    "PreToolUse, Read": [
      "PreToolUse",
      () => ({
        ...common(crypto.randomUUID()),
        tool_name: "Read",
        tool_input: { file_path: `${cwd}/internal/gitproto/push.go` },
      }),
    ],
    Stop: [
      "Stop",
      (run) => ({ ...common(), last_assistant_message: `Reviewed commit ${run}; nothing needs to change.` }),
    ],
  };
}

/** Cases for `race`. The drain that a hook wakes is waited for outside the timing, so that it slows no other case. */
export function hookCases(box, cwd, settle = () => box.ok(["drain"])) {
  const cases = Object.entries(hookPayloads(cwd)).map(([name, [event, payload]]) => {
    const stdin = (run) => JSON.stringify({ hook_event_name: event, ...payload(run) });
    const after = ["PostToolUseFailure", "SessionStart", "Stop"].includes(event) ? settle : undefined;
    return [name, { cmd: [MEM, "hook", "claude-code", event], cwd, env: box.env, stdin, after }];
  });
  // The first start finds a long turn of another session that no drain has reached. This one comes after a drain.
  const byName = Object.fromEntries(cases);
  return { ...byName, "SessionStart, all drained": byName.SessionStart };
}
