import { UsageError } from "../../core/errors.ts";
import { parseCount } from "../../core/typed.ts";
import { drainQuick } from "../../drain/drain.ts";
import { type ProjectFlags, requireProject, workingPlace } from "../../projects/typed.ts";
import { openForReading } from "../../store/database.ts";
import { command, currentSettings, PROJECT_OPTION } from "../context.ts";
import { drainInForeground } from "../draining.ts";
import { note, print } from "../terminal.ts";

const HIGHEST_PORT = 65_535;

interface Flags extends ProjectFlags {
  open: boolean;
  port?: string | number;
}

function findProjectId(name: string): number {
  using db = openForReading();
  return requireProject(db, name).id;
}

async function run(flags: Flags): Promise<void> {
  const port = parseCount("--port", flags.port, 1) ?? 0;
  if (port > HIGHEST_PORT) throw new UsageError(`--port cannot be ${port}. The highest is ${HIGHEST_PORT}`);
  const { serve } = await import("../../viewer/server.ts");
  const { openInBrowser } = await import("../../viewer/opener.ts");
  const url = serve(port, {
    here: workingPlace(),
    projectId: flags.project === undefined ? undefined : findProjectId(String(flags.project)),
    catchUp: (db) => drainInForeground(db, currentSettings(), drainQuick),
  });
  print(url);
  note("This address holds a secret, and works until you press Ctrl-C.");
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => process.exit());
  if (flags.open && !(await openInBrowser(url))) note("No browser could be started. Open the address yourself.");
}

command("view", "Browse, search and correct memory in the browser, until Ctrl-C")
  .option(...PROJECT_OPTION)
  .option("--no-open", "Only print the address")
  .option("--port <port>", "Listen on this loopback port instead of a free one")
  .example("  $ mem view")
  .example("  $ mem view --no-open --port 7700")
  .action(run);
