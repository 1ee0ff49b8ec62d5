/** What a drain does for the hosts that `mem install` could not reach through hooks. */

import { readUserFile, writeUserFile } from "../core/user-files.ts";
import { grokAgents } from "../hosts/grok-bot.ts";
import type { TranscriptFormat } from "../hosts/host.ts";
import { GROK_BOT } from "../hosts/transcripts/formats.ts";
import { removeOldExecutables } from "./executable.ts";
import { readReceipt } from "./receipt.ts";
import { findRulesFile, hasBlock, withBlock } from "./rules-files.ts";

export interface Services {
  importFile(path: string, format: TranscriptFormat): void;
  /** Turns what was imported into memories. */
  distil(): Promise<void>;
  /** Empty when there is nothing to say, or nothing may be said. */
  briefing(cwd: string): Promise<string>;
}

export async function serveHookless({ importFile, distil, briefing }: Services): Promise<void> {
  removeOldExecutables();
  const { installs } = readReceipt();
  const agents = installs.filter(({ host }) => host === "grok-bot").flatMap(({ root }) => grokAgents(root));
  const withRules = installs.filter(({ rules }) => rules);
  if (agents.length + withRules.length === 0) return;
  for (const log of agents.flatMap(({ logs }) => logs)) importFile(log, GROK_BOT);
  await distil();

  async function refresh(file: string, cwd: string, create: boolean): Promise<void> {
    const before = readUserFile(file) ?? "";
    // A block that the user deleted from their rules stays deleted.
    if (!create && !hasBlock(before)) return;
    const after = withBlock(before, await briefing(cwd));
    if (after !== before) writeUserFile(file, after);
  }
  for (const { memoryFile, folder } of agents) await refresh(memoryFile, folder, true);
  for (const install of withRules) {
    const rules = findRulesFile(install);
    if (rules && install.rules) await refresh(rules.file, install.rules, false);
  }
}
