import { UsageError } from "../../core/errors.ts";
import { requireProject, workingPlace } from "../../projects/typed.ts";
import { openForReading } from "../../store/database.ts";
import { command, currentSettings, drainInForeground, PROJECT } from "../context.ts";
import { inform, print } from "../terminal.ts";

const HIGHEST_PORT = 65_535;

function findProjectId(name: string): number {
  using db = openForReading();
  return requireProject(db, name).id;
}

command("view", "Browse, search and correct memory in the browser, until Ctrl-C")
  .option(...PROJECT)
  .flag("--no-open", "Only print the address")
  .count("--port <port>", "Listen on this loopback port instead of a free one")
  .example("mem view", "mem view --no-open --port 7700")
  .action(async ({ project, open, port = 0 }) => {
    if (port > HIGHEST_PORT) throw new UsageError(`--port cannot be ${port}. The highest is ${HIGHEST_PORT}`);
    const { serve } = await import("../../viewer/server.ts");
    const { openInBrowser } = await import("../../viewer/opener.ts");
    const url = serve(port, {
      here: workingPlace(),
      projectId: project === undefined ? undefined : findProjectId(project),
      catchUp: (db) => drainInForeground(db, currentSettings()),
    });
    print(url);
    inform("This address holds a secret, and works until you press Ctrl-C.");
    for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => process.exit());
    if (open && !(await openInBrowser(url))) inform("No browser could be started. Open the address yourself.");
  });
