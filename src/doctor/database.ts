import { accessSync, constants, statSync } from "node:fs";
import type { Check } from "../core/check.ts";
import { codeOf, messageOf } from "../core/errors.ts";
import { dataPath } from "../core/paths.ts";
import { type Db, databasePath, isDamage } from "../store/database.ts";
import { integrityProblems } from "./salvage.ts";

const name = "database";
const REPAIR = "Run `mem doctor --repair`, which recovers what it can and keeps the damaged file.";

export function explainOpenFailure(error: unknown): Check {
  const code = codeOf((error as Error).cause ?? error);
  const disk = /^E[A-Z]+$|CANTOPEN|READONLY|FULL|IOERR/.test(code)
    ? `Check that ${dataPath()} is writable and its disk has room.`
    : "";
  const detail = `${messageOf(error)}. Hooks keep events in the spool meanwhile. ${isDamage(error) ? REPAIR : disk}`;
  return { name, status: "fail", detail: detail.trim() };
}

export function examineDatabase(db: Db): Check {
  const path = databasePath();
  for (const needed of [dataPath(), path]) accessSync(needed, constants.W_OK);
  const [problem] = integrityProblems(db);
  if (problem) return { name, status: "fail", detail: `${path} is damaged: ${problem}. ${REPAIR}` };
  const { size, mode } = statSync(path);
  const detail = `${path} is sound, ${(size / 1e6).toFixed(1)} MB.`;
  const exposed = process.platform !== "win32" && mode & 0o077 && statSync(dataPath()).mode & 0o077;
  return exposed
    ? { name, status: "warn", detail: `${detail} Other users can read it. Run: chmod 700 ${dataPath()}` }
    : { name, status: "ok", detail };
}
