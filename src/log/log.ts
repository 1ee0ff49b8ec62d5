/** The log is scrubbed, and keeps one rotated file. Logging never throws: its callers are already handling a fault. */
import { appendFileSync, renameSync } from "node:fs";
import { errorMessage } from "../core/errors.ts";
import { dataPath, makePrivateDir, PRIVATE_FILE, readText, statIfExists } from "../core/files.ts";
import { clip, oneLine } from "../core/text.ts";
import { scrub } from "../privacy/scrub/scrub.ts";
import { LOG_LEVELS } from "../settings/all.ts";
import { loadConfig } from "../settings/load.ts";

const LOG_BYTES = 512 * 1024;
const MESSAGE_CHARS = 1000;

export const logPath = (): string => dataPath("mem.log");

export function log(level: (typeof LOG_LEVELS)[number], source: string, what: unknown): void {
  if (LOG_LEVELS.indexOf(level) < LOG_LEVELS.indexOf(loadConfig().settings.logLevel)) return;
  const message = clip(oneLine(scrub(`${source}: ${errorMessage(what)}`)), MESSAGE_CHARS);
  const path = logPath();
  try {
    makePrivateDir(dataPath());
    if ((statIfExists(path)?.size ?? 0) > LOG_BYTES) renameSync(path, `${path}.1`);
    appendFileSync(path, `${new Date().toISOString()} ${level} ${message}\n`, { mode: PRIVATE_FILE });
  } catch {
    // The log cannot be written, so use stderr, which the host keeps in its own debug log.
    process.stderr.write(`mem: ${message}\n`);
  }
}

/** The errors in the rotated log and the current one, oldest first. */
export function readErrors(): { time: number; message: string }[] {
  const text = [`${logPath()}.1`, logPath()].map(readText).join("\n");
  const lines = [...text.matchAll(/^(\S+) error (.+)$/gm)];
  return lines.map(([, time = "", message = ""]) => ({ time: Date.parse(time), message }));
}
