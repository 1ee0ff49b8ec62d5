import type { CAC } from "cac";
import { MemError } from "../../core/errors.ts";
import { locate } from "../../core/place.ts";
import { recordJson, recordsOf, renderRecords } from "../../history/record.ts";
import { openForReading } from "../../store/database.ts";
import { memoriesById, parseId } from "../../store/memories.ts";
import { print, printJson } from "../terminal.ts";

/** Agents' shells cut longer output at a place of their own choosing. */
const PAGE_BYTES = 10_000;

function run(typed: string[], flags: { full?: boolean; json?: boolean }): void {
  const ids = [...new Set(typed.flatMap((word) => String(word).split(/,(?=.)/)).map(parseId))];
  using db = openForReading();
  const records = recordsOf(db, memoriesById(db, ids), locate(process.cwd()));
  const more = (cut: number[]): string => `In full: mem show --full ${cut.join(" ")}`;
  if (flags.json) printJson({ records: records.map(recordJson) });
  else if (records.length > 0) print(renderRecords(records, { budgetBytes: flags.full ? Infinity : PAGE_BYTES, more }));
  const missing = ids.filter((id) => !records.some(({ memory }) => memory.id === id));
  if (missing.length > 0) throw new MemError(`there is no memory #${missing.join(", #")}`);
}

export default function register(cli: CAC): void {
  cli
    .command("show <...ids>", "Print memories in full, with the events that they rest on")
    .option("--full", "Print everything, instead of about 10,000 characters")
    .option("--json", "Print the records as JSON")
    .example("  $ mem show 42 57")
    .action(run);
}
