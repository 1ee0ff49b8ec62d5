import { examine } from "../../doctor/doctor.ts";
import { repair } from "../../doctor/repair.ts";
import { requireScope, workingPlace } from "../../projects/typed.ts";
import { openDatabase } from "../../store/database.ts";
import { command, currentSettings, drainInForeground, PROJECT } from "../context.ts";
import { inform, paint, table } from "../terminal.ts";

const COLOURS = { ok: "green", warn: "yellow", fail: "red" } as const;

async function repairAndDrain(): Promise<void> {
  const result = await repair();
  if (!result) return inform("The database is sound, so it was left as it is.");
  const lost = result.damaged.join(", ");
  inform(`Rebuilt the database. ${lost ? `Some rows could not be read from: ${lost}.` : "Every row was read."}`);
  inform(`The damaged file is kept as ${result.kept}; \`mem forget\` does not reach into it.`);
  using db = openDatabase();
  await drainInForeground(db, currentSettings());
}

command("doctor", "Check that everything works, and say what to do where it does not")
  .option(...PROJECT)
  .flag("--json", "Print the checks as JSON")
  .flag("--repair", "First rebuild a damaged database from what can be read, keeping the damaged file")
  .example("mem doctor")
  .action(async (flags) => {
    if (flags.repair) await repairAndDrain();
    using db = flags.project === undefined ? undefined : openDatabase();
    const report = await examine(db ? requireScope(db, flags).place : workingPlace());
    if (!report.ok) process.exitCode = 1;
    if (flags.json) return report;
    return table(report.checks.map(({ name, status, detail }) => [paint(COLOURS[status], status), name, detail]));
  });
