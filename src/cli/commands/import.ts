import type { CAC } from "cac";
import { serveReads } from "../../import/reader.ts";
import type { ProjectFlags } from "../../projects/typed.ts";
import { transferSettings } from "../context.ts";
import { chooseHistory } from "../import/choose.ts";
import { importAll } from "../import/import.ts";

export default function register(cli: CAC): void {
  cli
    .command("import [...sources]", "Import history from files, folders, or the usual place of a host or of claude-mem")
    .option("--project <name>", "File all of it under the repository of this name, known now or first seen later")
    .option("-y, --yes", "With no source, import all the history on this machine without asking")
    .option("--reader", "As mem import runs it: read files for the process that started this one")
    .example("  $ mem import")
    .example("  $ mem import claude-code")
    .example("  $ mem import claude-mem")
    .example("  $ mem import memory.jsonl")
    .example("  $ mem import old-sessions/ --project shop")
    .action(async (given: string[], flags: ProjectFlags & { yes?: boolean; reader?: boolean }) => {
      if (flags.reader && process.send) return serveReads(transferSettings("imported"));
      const sources = given.length > 0 ? given : await chooseHistory(flags.yes === true);
      if (sources.length > 0) await importAll(sources, flags.project?.toString());
    });
}
