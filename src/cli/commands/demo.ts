import { existsSync, statSync } from "node:fs";
import { MemError } from "../../core/errors.ts";
import { listDir } from "../../core/files.ts";
import { expandPath } from "../../core/paths.ts";
import { command } from "../context.ts";
import { briefingOn, play, setStage } from "../demo/play.ts";
import { QUESTION, type Step } from "../demo/script.ts";
import { paint, print, table } from "../terminal.ts";

function speech([event, fields]: Step): string[] | undefined {
  const input = fields.tool_input as Record<string, string> | undefined;
  if (fields.prompt) return [paint("cyan", "you  "), String(fields.prompt)];
  if (fields.last_assistant_message) return [paint("green", "agent"), String(fields.last_assistant_message)];
  const failed = event === "PostToolUseFailure" ? " (fails)" : "";
  return input && ["     ", paint("dim", input.command ? `$ ${input.command}${failed}` : `edits ${input.file_path}`)];
}

const heading = (text: string): void => print(`${paint("bold", text)}\n`);

function run(flags: { keep?: string | number }): void {
  const keep = flags.keep === undefined ? undefined : expandPath(String(flags.keep));
  if (keep && existsSync(keep) && (!statSync(keep).isDirectory() || listDir(keep).length > 0))
    throw new MemError(`--keep needs a new or empty folder, which ${keep} is not`);
  using stage = setStage(keep);
  heading("1. A session, played through the real hooks");
  play(stage, (step) => {
    const row = speech(step);
    if (row) print(table([row]));
  });
  print("");
  heading("2. What the next session is told. The deploy token and the private text were never stored");
  print(`${briefingOn(stage)}\n`);
  heading(`3. mem search ${QUESTION} --limit 2`);
  print(`${stage.mem(["search", QUESTION, "--limit", "2"])}\n`);
  // Waits for the drain that the last hook woke, so that nothing outlives the demo.
  stage.mem(["drain"]);
  const [folder, data] = [stage.cwd, stage.env.MEM_DATA_DIR ?? ""].map((path) => Bun.$.escape(path));
  if (keep) print(`To look around: cd ${folder} && MEM_DATA_DIR=${data} mem view`);
  else print("Your own data was not touched. To use mem with your agents, run `mem install`.");
}

command("demo", "Play a short session in a scratch folder, then show what the next one is told")
  .option("--keep <folder>", "Play it in this new folder and leave it there, to try other commands on")
  .example("  $ mem demo")
  .example("  $ mem demo --keep ~/mem-demo")
  .action(run);
