import { pipeline } from "node:stream/promises";
import { errorCode, MemError } from "../../core/errors.ts";
import { parseChoice } from "../../core/typed.ts";
import { formatJsonLines } from "../../export/export.ts";
import { formatMarkdown } from "../../export/markdown.ts";
import { groupBySize } from "../../import/destination.ts";
import { listWithheldProjects } from "../../projects/lists.ts";
import { listProjects } from "../../projects/projects.ts";
import { command, requireSettings } from "../context.ts";
import { inform } from "../terminal.ts";

const CHUNK_CHARS = 1 << 18;

command("export", "Write memories to stdout, for `mem import` or for reading")
  .filters()
  .option("--format <format>", "jsonl (the default), which loses nothing, or markdown")
  .example("mem export --all-projects > memory.jsonl", "mem export --format markdown --type decision --since 30d")
  .withStore("read", async ({ db, filter, project, place, flags }) => {
    const format = parseChoice("--format", flags.format ?? "jsonl", ["jsonl", "json", "markdown", "md"]);
    // One transaction sees the store as it was at one moment, while hooks go on writing.
    db.run("BEGIN");
    const withheld = listWithheldProjects(db, requireSettings("exported"));
    if (!project && !flags.allProjects)
      throw new MemError(`nothing has been recorded in ${place.name}. Use --project NAME or --all-projects`);
    if (withheld.includes(filter.projectId ?? 0))
      throw new MemError(`${project?.name} is excluded, so it is not exported`);
    const formatLines = format.startsWith("json") ? formatJsonLines : formatMarkdown;
    const lines = formatLines(db, { ...filter, exceptProjects: withheld });
    const chunks = groupBySize(lines, CHUNK_CHARS, (line) => line.length).map((group) => `${group.join("\n")}\n`);
    // A pipeline waits for a slow reader, so the output is never held in memory.
    await pipeline(chunks, process.stdout).catch((error) => {
      if (errorCode(error) !== "EPIPE") throw error;
    });
    const left = listProjects(db).filter(({ id }) => flags.allProjects && withheld.includes(id));
    if (left.length > 0) inform(`Left out because they are excluded: ${left.map(({ name }) => name).join(", ")}.`);
  });
