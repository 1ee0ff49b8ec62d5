import { accessSync, constants, statSync } from "node:fs";
import { nextBriefing } from "../capture/brief.ts";
import type { Check } from "../core/check.ts";
import { errorCode, errorMessage } from "../core/errors.ts";
import { dataPath } from "../core/paths.ts";
import type { Place } from "../core/place.ts";
import { byteLength, clip, grouped, oneLine, plural } from "../core/text.ts";
import { listFaults } from "../log/faults.ts";
import { whyExcluded } from "../privacy/exclusion.ts";
import { findProject } from "../projects/projects.ts";
import { CONTEXT_CEILING_BYTES } from "../settings/briefing.ts";
import { loadConfig } from "../settings/load.ts";
import { type Db, databasePath, isDamage, openDatabase } from "../store/database.ts";
import { type CheckContext, type Finding, fail, ok, warn } from "./check.ts";
import { checkBacklog, checkErrors, checkProjects, checkScrubber, checkSettings, checkSync } from "./checks/basics.ts";
import checkEmbedding from "./checks/embedding.ts";
import { checkClaudeMem, checkHosts } from "./checks/hosts.ts";
import checkObserver from "./checks/observer.ts";
import { integrityProblems } from "./salvage.ts";

const SHOWN_DROPS = 3;
const REPAIR = "Run `mem doctor --repair`, which recovers what it can and keeps the damaged file.";

type ContextSize = Record<"bytes" | "limit" | "budget" | "dropped", number>;

function explainOpenFailure(error: unknown): Finding {
  const code = errorCode((error as Error).cause ?? error);
  const diskFailed = /^E[A-Z]+$|CANTOPEN|READONLY|FULL|IOERR/.test(code);
  const disk = diskFailed ? `Check that ${dataPath()} is writable and its disk has room.` : "";
  const detail = `${errorMessage(error)}. Hooks keep events in the spool meanwhile. ${isDamage(error) ? REPAIR : disk}`;
  return fail(detail.trim());
}

function checkDatabase(db: Db): Finding {
  const path = databasePath();
  for (const needed of [dataPath(), path]) accessSync(needed, constants.W_OK);
  const [problem] = integrityProblems(db);
  if (problem) return fail(`${path} is damaged: ${problem}. ${REPAIR}`);
  const { size, mode } = statSync(path);
  const detail = `${path} is sound, ${(size / 1e6).toFixed(1)} MB.`;
  const exposed = process.platform !== "win32" && mode & 0o077 && statSync(dataPath()).mode & 0o077;
  return exposed ? warn(`${detail} Other users can read it. Run: chmod 700 ${dataPath()}`) : ok(detail);
}

async function checkBriefing(
  { db, config: { settings }, place }: CheckContext,
  context: ContextSize,
): Promise<Finding> {
  const exclusion = whyExcluded(place, settings);
  if (exclusion) return warn(`mem is off in ${place.name}: ${exclusion}.`);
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
  return leftOut > 0 ? warn(detail) : ok(detail);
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

export async function examine(place: Place): Promise<{ ok: boolean; checks: Check[]; context: ContextSize }> {
  const config = loadConfig();
  const context = { bytes: 0, limit: CONTEXT_CEILING_BYTES, budget: config.settings.contextBudget, dropped: 0 };
  let db: Db | undefined;
  let database: Finding;
  try {
    db = openDatabase();
    database = checkDatabase(db);
  } catch (error) {
    database = explainOpenFailure(error);
  }
  const patient = { db: database.status === "fail" ? undefined : db, config, place };
  const steps: Record<string, (patient: CheckContext) => Finding | Finding[] | Promise<Finding | Finding[]>> = {
    database: () => database,
    briefing: () => checkBriefing(patient, context),
    backlog: checkBacklog,
    "claude-mem": checkClaudeMem,
    embedding: checkEmbedding,
    errors: checkErrors,
    hosts: checkHosts,
    observer: checkObserver,
    projects: checkProjects,
    scrubber: checkScrubber,
    settings: checkSettings,
    sync: checkSync,
  };
  const checks: Check[] = [];
  for (const [name, step] of Object.entries(steps)) {
    const found = await Promise.try(step, patient).catch((error) =>
      fail(`The check itself failed: ${errorMessage(error)}`),
    );
    checks.push(...[found].flat().map((finding) => ({ name, ...finding })));
  }
  db?.close();
  const all = withFaults(checks);
  return { ok: all.every(({ status }) => status !== "fail"), checks: all, context };
}
