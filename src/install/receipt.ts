/** What `mem install` has done, kept in the data folder. It holds nothing from the hosts' own settings. */
import { MemError } from "../core/errors.ts";
import { dataPath, readText, writeAtomic } from "../core/files.ts";
import { parseObject } from "../core/lines.ts";
import type { HostName } from "../hosts/hosts.ts";

export interface Install {
  host: HostName;
  /** dsh's profile. */
  profile?: string;
  /** The project whose rules file holds the briefing. */
  rules?: string;
  /** Grok Bot's data folder, saved because a drain may not inherit `GROK_BOT_AGENT_DATA`. */
  root?: string;
  /** Whether the agent may call mem's tools without asking. Undefined until the user has answered. */
  allowTools?: boolean;
}

export interface Receipt {
  installs: Install[];
  /** Files and containers that were empty before mem filled them, so that uninstalling empties them again. */
  empties: Record<string, unknown>;
  /** The folders that mem made. */
  folders: string[];
}

export function readReceipt(): Receipt {
  const path = dataPath("installed.json");
  const stored = parseObject(readText(path) ?? "{}");
  if (!stored) throw new MemError(`${path} is damaged. Delete it, then run \`mem install\` again`);
  return { installs: [], empties: {}, folders: [], ...stored };
}

export function saveReceipt(receipt: Receipt): void {
  writeAtomic(dataPath("installed.json"), `${JSON.stringify(receipt, null, 2)}\n`);
}
