import { installedFiles } from "../../import/claude-mem/source.ts";
import { importAll } from "../import/import.ts";
import { confirm, isInteractive, print } from "../terminal.ts";

/** Nothing is imported without a yes at the terminal. */
export async function offerClaudeMem({ yes }: { yes?: boolean }): Promise<void> {
  const { database } = installedFiles();
  if (!database) return;
  const found = `claude-mem has memories in ${database}.`;
  if (yes || !isInteractive()) print(`${found} To import them and its settings: mem import claude-mem`);
  else if (await confirm(`${found} Import them and its settings now? Its files stay as they are.`))
    await importAll(["claude-mem"]);
}
