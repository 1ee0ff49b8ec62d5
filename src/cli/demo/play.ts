/** Plays the demo session through this executable's own hooks, in a scratch folder that shares nothing with the user's data. */
import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { selfCommand } from "../../capture/wake.ts";
import { MemError } from "../../core/errors.ts";
import { writeAtomic } from "../../core/files.ts";
import { FILES, STEPS, type Step } from "./script.ts";

export interface Stage extends Disposable {
  /** The project's folder and the variables under which `mem` sees the demo's data. */
  cwd: string;
  env: Record<string, string>;
  mem(args: string[], stdin?: string): string;
}

/** In `folder` it stays; otherwise it is removed on disposal. */
export function setStage(folder?: string): Stage {
  const home = folder ?? realpathSync(mkdtempSync(join(tmpdir(), "mem-demo-")));
  const cwd = join(home, "shop");
  const env = {
    HOME: home,
    USERPROFILE: home,
    MEM_DATA_DIR: join(home, "data"),
    ...(process.env.TZ && { TZ: process.env.TZ }),
  };
  const files = { ...FILES, ".git/HEAD": "ref: refs/heads/main\n" };
  for (const [path, text] of Object.entries(files)) writeAtomic(join(cwd, path), text);
  // The demo makes no traffic, so it does without the embedding model.
  writeAtomic(join(env.MEM_DATA_DIR, "settings.json"), JSON.stringify({ embedding: "none" }));
  return {
    cwd,
    env,
    mem(args, stdin = "") {
      const result = Bun.spawnSync([...selfCommand(), ...args], { cwd, env, stdin: Buffer.from(stdin) });
      if (!result.success) throw new MemError(`\`mem ${args.join(" ")}\` failed in the demo: ${result.stderr}`);
      return result.stdout.toString().trimEnd();
    },
    [Symbol.dispose]() {
      if (!folder) rmSync(home, { recursive: true, force: true, maxRetries: 5 });
    },
  };
}

export function play(stage: Stage, onStep: (step: Step) => void): void {
  const session = { session_id: crypto.randomUUID(), cwd: stage.cwd };
  for (const [event, fields] of STEPS) {
    stage.mem(
      ["hook", "claude-code", event],
      JSON.stringify({ ...session, tool_use_id: crypto.randomUUID(), ...fields }),
    );
    onStep([event, fields]);
  }
  stage.mem(["drain"]);
}

/** What the hook gives a new session. */
export function briefingOn(stage: Stage): string {
  const payload = JSON.stringify({ session_id: crypto.randomUUID(), cwd: stage.cwd, source: "startup" });
  const answer = JSON.parse(stage.mem(["hook", "claude-code", "SessionStart"], payload)) as {
    hookSpecificOutput: { additionalContext: string };
  };
  return answer.hookSpecificOutput.additionalContext;
}
