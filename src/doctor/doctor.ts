import { accessSync, constants, statSync } from "node:fs";
import { basename } from "node:path";
import { nextBriefing } from "../capture/brief.ts";
import type { Check } from "../core/check.ts";
import { codeOf, messageOf } from "../core/errors.ts";
import { dataPath } from "../core/paths.ts";
import type { Place } from "../core/place.ts";
import { byteLength, clip, grouped, oneLine, plural } from "../core/text.ts";
import { listFaults } from "../log/faults.ts";
import { whyExcluded } from "../privacy/exclusion.ts";
import { findProject } from "../projects/projects.ts";
import { CONTEXT_CEILING_BYTES } from "../settings/briefing.ts";
import { loadConfig } from "../settings/load.ts";
import { type Db, databasePath, isDamage, openDatabase } from "../store/database.ts";
import type { Examine, Patient } from "./check.ts";
import { integrityProblems } from "./salvage.ts";

const SHOWN_DROPS = 3;
const REPAIR = "Run `mem doctor --repair`, which recovers what it can and keeps the damaged file.";

const examinations = import.meta.glob<{ default: Examine }>("./checks/*.ts");

export interface Report {
  ok: boolean;
  checks: Check[];
  context: { bytes: number; limit: number; budget: number; dropped: number };
}

function explainOpenFailure(error: unknown): Check {
  const code = codeOf((error as Error).cause ?? error);
  const diskFailed = /^E[A-Z]+$|CANTOPEN|READONLY|FULL|IOERR/.test(code);
  const disk = diskFailed ? `Check that ${dataPath()} is writable and its disk has room.` : "";
  const detail = `${messageOf(error)}. Hooks keep events in the spool meanwhile. ${isDamage(error) ? REPAIR : disk}`;
  return { name: "database", status: "fail", detail: detail.trim() };
}

function examineDatabase(db: Db): Check {
  const path = databasePath();
  for (const needed of [dataPath(), path]) accessSync(needed, constants.W_OK);
  const [problem] = integrityProblems(db);
  if (problem) return { name: "database", status: "fail", detail: `${path} is damaged: ${problem}. ${REPAIR}` };
  const { size, mode } = statSync(path);
  const detail = `${path} is sound, ${(size / 1e6).toFixed(1)} MB.`;
  const exposed = process.platform !== "win32" && mode & 0o077 && statSync(dataPath()).mode & 0o077;
  return exposed
    ? { name: "database", status: "warn", detail: `${detail} Other users can read it. Run: chmod 700 ${dataPath()}` }
    : { name: "database", status: "ok", detail };
}

async function examineBriefing(
  { db, config: { settings }, place }: Patient,
  context: Report["context"],
): Promise<Check[]> {
  const exclusion = whyExcluded(place, settings);
  if (exclusion) return [{ name: "briefing", status: "warn", detail: `mem is off in ${place.name}: ${exclusion}.` }];
  const project = db && findProject(db, place);
  const briefing = db && project && (await nextBriefing(db, settings, project, place));
  const { text = "", dropped = [], leftOut = 0 } = briefing ?? {};
  Object.assign(context, { bytes: byteLength(text), dropped: dropped.length });
  const size = `${grouped(context.bytes)} bytes for ${place.name}, of a budget of ${grouped(context.budget)}.`;
  const first = dropped.slice(0, SHOWN_DROPS).map(({ id, text }) => `\n#${id} ${clip(oneLine(text), 100)}`);
  const lost =
    leftOut > 0
      ? `${plural(dropped.length, "item")} dropped to fit, ${leftOut} of them your pins, rules or notes. Raise contextBudget (up to ${grouped(context.limit)}), or \`mem retire\` some.`
      : `${plural(dropped.length, "item")} dropped to fit; contextBudget gives more room.`;
  const detail = dropped.length > 0 ? `${size} ${lost} First:${first.join("")}` : size;
  return [{ name: "briefing", status: leftOut > 0 ? "warn" : "ok", detail }];
}

/** A lasting fault fails the check of its name, unless that check has failed by itself and says more. */
function withFaults(checks: Check[]): Check[] {
  // The settings were read just now, so what an earlier hook thought of them is no news.
  const faults = listFaults().filter(
    ({ name }) => name !== "settings" && !checks.some((c) => c.name === name && c.status === "fail"),
  );
  const remedy = "Once the cause is mended, `mem drain` clears this.";
  return [
    ...checks.filter((check) => !faults.some(({ name }) => name === check.name)),
    ...faults.map(({ name, message }): Check => ({ name, status: "fail", detail: `${message}\n${remedy}` })),
  ];
}

export async function examine(place: Place): Promise<Report> {
  const config = loadConfig();
  const context = { bytes: 0, limit: CONTEXT_CEILING_BYTES, budget: config.settings.contextBudget, dropped: 0 };
  const checks: Check[] = [];
  let db: Db | undefined;
  try {
    db = openDatabase();
    checks.push(examineDatabase(db));
  } catch (error) {
    checks.push(explainOpenFailure(error));
  }
  const patient: Patient = { db: checks[0]?.status === "fail" ? undefined : db, config, place };
  async function run(name: string, step: () => Promise<Check[]>): Promise<void> {
    const failed = (error: unknown): Check[] => [
      { name, status: "fail", detail: `The check itself failed: ${messageOf(error)}` },
    ];
    checks.push(...(await step().catch(failed)));
  }
  await run("briefing", () => examineBriefing(patient, context));
  for (const [path, load] of Object.entries(examinations))
    await run(basename(path, ".ts"), async () => (await load()).default(patient));
  db?.close();
  const all = withFaults(checks);
  return { ok: all.every(({ status }) => status !== "fail"), checks: all, context };
}
