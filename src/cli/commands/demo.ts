import type { CAC } from "cac";
import { MemError } from "../../core/errors.ts";
import { listDir } from "../../core/files.ts";
import { expandPath } from "../../core/paths.ts";
import { play, setStage } from "../../demo/play.ts";
import { QUESTION, type Step } from "../../demo/script.ts";
import { paint, print } from "../terminal.ts";

function narrate([event, fields]: Step): void {
  const input = fields.tool_input as Record<string, string> | undefined;
  if (fields.prompt) print(`${paint("cyan", "you  ")}  ${fields.prompt}`);
  else if (fields.last_assistant_message) print(`${paint("green", "agent")}  ${fields.last_assistant_message}`);
  else if (input) {
    const failed = event === "PostToolUseFailure" ? " (fails)" : "";
    print(paint("dim", `       ${input.command ? `$ ${input.command}${failed}` : `edits ${input.file_path}`}`));
  }
}

export default function register(cli: CAC): void {
  cli
    .command("demo", "Play a short session in a scratch folder, then show what the next one is told")
    .option("--keep <folder>", "Play it in this new folder and leave it there, to try other commands on")
    .example("  $ mem demo")
    .action((flags: { keep?: string | number }) => {
      const keep = flags.keep === undefined ? undefined : expandPath(String(flags.keep));
      if (keep && listDir(keep).length > 0) throw new MemError(`${keep} is not empty`);
      using stage = setStage(keep);
      print(paint("bold", "1. A session, played through the real hooks\n"));
      play(stage, narrate);
      print(
        paint("bold", "\n2. What the next session is told. The deploy token and the private text were never stored\n"),
      );
      const payload = JSON.stringify({ session_id: crypto.randomUUID(), cwd: stage.cwd, source: "startup" });
      const answer = JSON.parse(stage.mem(["hook", "claude-code", "SessionStart"], payload)) as {
        hookSpecificOutput: { additionalContext: string };
      };
      print(answer.hookSpecificOutput.additionalContext);
      print(paint("bold", `\n3. mem search ${QUESTION}\n`));
      print(stage.mem(["search", QUESTION, "--limit", "2"]));
      // Waits for the drain that the last hook woke, so that nothing outlives the demo.
      stage.mem(["drain"]);
      if (keep) print(`\nTo look around: cd ${stage.cwd} && MEM_DATA_DIR=${stage.env.MEM_DATA_DIR} mem view`);
      else print("\nYour own data was not touched. To use mem with your agents: mem install");
    });
}
