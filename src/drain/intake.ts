/** A drain's first passes. They record the events that hooks could not: those in the spool and in transcripts. */
import { spooledFiles, takeSpool } from "../capture/spool.ts";
import { MemError } from "../core/errors.ts";
import { readUserFile, writeUserFile } from "../core/user-files.ts";
import { grokAgents } from "../hosts/grok-bot.ts";
import { GROK_BOT } from "../hosts/transcripts/formats.ts";
import { backfill } from "../import/backfill.ts";
import { importer, importTranscript } from "../import/transcripts.ts";
import { removeOldExecutables } from "../install/executable.ts";
import { readReceipt } from "../install/receipt.ts";
import { findRulesFile, hasBlock, withBlock } from "../install/rules-files.ts";
import { distil } from "../observe/distil.ts";
import { sweepMarks } from "../privacy/marks.ts";
import { findProject } from "../projects/projects.ts";
import { workingPlace } from "../projects/typed.ts";
import { loadConfig } from "../settings/load.ts";
import type { DrainContext } from "../store/pass.ts";

export async function collectEvents({ db }: DrainContext): Promise<void> {
  sweepMarks(db);
  const { settings, unsure, problems } = loadConfig();
  if (unsure && spooledFiles().length > 0)
    throw new MemError(`events wait until the settings are mended. ${problems.join(" ")}`);
  if (unsure) return;
  takeSpool(db, settings);
  backfill(db, settings);
}

/** Imports from, and writes briefings for, the hosts that `mem install` could not reach through hooks. */
export async function serveHooklessHosts(context: DrainContext): Promise<void> {
  const { db, settings } = context;
  if (loadConfig().unsure || settings.disabled) return;
  removeOldExecutables();
  const { installs } = readReceipt();
  const agents = installs.filter(({ host }) => host === "grok-bot").flatMap(({ root }) => grokAgents(root));
  if (agents.length === 0 && !installs.some(({ rules }) => rules)) return;
  for (const log of agents.flatMap(({ logs }) => logs)) importTranscript(importer(db, settings), log, GROK_BOT);
  await distil(context);
  for (const { memoryFile, folder } of agents) await writeBriefing(context, memoryFile, folder);
  for (const install of installs) {
    const file = findRulesFile(install)?.file;
    // A block that the user deleted from their rules stays deleted.
    if (file && install.rules && hasBlock(readUserFile(file) ?? "")) await writeBriefing(context, file, install.rules);
  }
}

/** The block is left empty when there is nothing to say, or nothing may be said. */
async function writeBriefing({ db, settings }: DrainContext, file: string, cwd: string): Promise<void> {
  const { nextBriefing } = await import("../capture/brief.ts");
  const place = workingPlace(cwd);
  const { text } = await nextBriefing({ db, settings, project: findProject(db, place), place });
  const before = readUserFile(file) ?? "";
  if (withBlock(before, text) !== before) writeUserFile(file, withBlock(before, text));
}
