/** What `mem install` offers once the hooks are in place. Nothing here happens without a yes at the terminal. */
import { plural } from "../../core/text.ts";
import { TRANSCRIPT_FORMATS } from "../../hosts/transcripts/formats.ts";
import { transcriptsIn } from "../../import/sources.ts";
import { openDatabase } from "../../store/database.ts";
import { importAll } from "../import/import.ts";
import { confirm, isInteractive, print } from "../terminal.ts";
import { offerClaudeMem } from "./offer-claude-mem.ts";
import { offerObserver } from "./offer-observer.ts";

export interface Installed {
  hosts: string[];
  yes?: boolean;
  provider?: string;
}

async function offerHistory({ hosts, yes }: Installed): Promise<void> {
  for (const format of TRANSCRIPT_FORMATS.filter(({ host }) => hosts.includes(host))) {
    const count = format.folders().flatMap(transcriptsIn).length;
    if (count === 0) continue;
    const found = `${format.host} has ${plural(count, "transcript")} of earlier sessions.`;
    if (yes || !isInteractive()) print(`${found} To import them: mem import ${format.host}`);
    else if (await confirm(`${found} Import them now? They stay on this machine.`)) await importAll([format.host]);
  }
}

export async function offers(installed: Installed): Promise<void> {
  // Created now, so that the first hook does not have to, and a fault shows while someone is watching.
  openDatabase().close();
  // First, since its settings may exclude projects and choose a provider.
  await offerClaudeMem(installed);
  await offerObserver(installed);
  await offerHistory(installed);
}
