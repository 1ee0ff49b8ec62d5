import { accessSync, constants, statSync } from "node:fs";
import { nextBriefing } from "../capture/brief.ts";
import { errorCode, errorMessage, MemError } from "../core/errors.ts";
import { dataPath } from "../core/paths.ts";
import type { Place } from "../core/place.ts";
import { byteLength, clip, grouped, oneLine, plural } from "../core/text.ts";
import { listFaults } from "../log/faults.ts";
import { whyExcluded } from "../privacy/exclusion.ts";
import { findProject } from "../projects/projects.ts";
import type { Settings } from "../settings/all.ts";
import { CONTEXT_CEILING_BYTES } from "../settings/briefing.ts";
import { loadConfig } from "../settings/load.ts";
import { type Db, databasePath, isDamage, openDatabase } from "../store/database.ts";
import { type Finding, fail, ok, warn } from "./check.ts";
import { checkBacklog, checkErrors, checkProjects, checkScrubber, checkSettings, checkSync } from "./checks/basics.ts";
import { checkClaudeMem, checkHosts } from "./checks/hosts.ts";
import { checkEmbedding, checkObserver } from "./checks/models.ts";
import { findDamage } from "./salvage.ts";

const SHOWN_DROPS = 3;
const REPAIR = "Run `mem doctor --repair`, which recovers what it can and keeps the damaged file.";

type Check = Required<Finding>;
type Found = Finding | Finding[] | undefined;
type BriefingSize = Record<"bytes" | "limit" | "budget" | "dropped", number>;

/** Opens the database, which the other checks get only if it is sound. */
function checkDatabase(cleanup: DisposableStack): [Finding, Db?] {
  const path = databasePath();
  try {
    const db = cleanup.use(openDatabase());
    for (const needed of [dataPath(), path]) accessSync(needed, constants.W_OK);
    const damage = findDamage(db);
    if (damage) return [fail(`${path} is damaged: ${damage}. ${REPAIR}`)];
    const { size, mode } = statSync(path);
    const detail = `${path} is sound, ${(size / 1e6).toFixed(1)} MB.`;
    const exposed = process.platform !== "win32" && mode & 0o077 && statSync(dataPath()).mode & 0o077;
    return [exposed ? warn(`${detail} Other users can read it. Run: chmod 700 ${dataPath()}`) : ok(detail), db];
  } catch (error) {
    const diskFailed = /^E[A-Z]+$|CANTOPEN|READONLY|FULL|IOERR/.test(errorCode((error as Error).cause ?? error));
    const disk = diskFailed ? `Check that ${dataPath()} is writable and its disk has room.` : "";
    const remedy = isDamage(error) ? REPAIR : disk;
    return [fail(`${errorMessage(error)}. Hooks keep events in the spool meanwhile. ${remedy}`.trim())];
  }
}

/** It also fills in `size`, for `--json`. */
async function checkBriefing(settings: Settings, place: Place, size: BriefingSize, db?: Db): Promise<Finding> {
  const exclusion = whyExcluded(place, settings);
  if (exclusion) return warn(`mem is off in ${place.name}: ${exclusion}.`);
  const briefing = db && (await nextBriefing(db, settings, findProject(db, place), place));
  const { text = "", dropped = [], leftOut = 0 } = briefing ?? {};
  Object.assign(size, { bytes: byteLength(text), dropped: dropped.length });
  const used = `${grouped(size.bytes)} bytes for ${place.name}, of a budget of ${grouped(size.budget)}.`;
  if (dropped.length === 0) return ok(used);
  const cut = `${used} ${plural(dropped.length, "item")} dropped to fit`;
  const first = dropped.slice(0, SHOWN_DROPS).map(({ id, text }) => `\n#${id} ${clip(oneLine(text), 100)}`);
  if (leftOut === 0) return ok(`${cut}; contextBudget gives more room. First:${first.join("")}`);
  const remedy = `Raise contextBudget (up to ${grouped(size.limit)}), or \`mem retire\` some.`;
  return warn(`${cut}, ${leftOut} of them your pins, rules or notes. ${remedy} First:${first.join("")}`);
}

const explainCheckError = (error: unknown): Finding =>
  fail(error instanceof MemError ? error.message : `The check itself failed: ${errorMessage(error)}`);

/** A lasting fault fails the check of its name, unless that check has failed by itself and says more. */
function withFaults(checks: Check[]): Check[] {
  // The settings were checked just now, so a fault that a hook recorded about them is out of date.
  const explained = ["settings", ...checks.filter(({ status }) => status === "fail").map(({ name }) => name)];
  const faults = listFaults().filter(({ name }) => !explained.includes(name));
  const remedy = "Once the cause is mended, `mem drain` clears this.";
  return [
    ...checks.filter((check) => !faults.some(({ name }) => name === check.name)),
    ...faults.map(({ name, message }): Check => ({ name, status: "fail", detail: `${message}\n${remedy}` })),
  ];
}

export async function examine(place: Place): Promise<{ ok: boolean; checks: Check[]; context: BriefingSize }> {
  const config = loadConfig();
  const { settings } = config;
  const context = { bytes: 0, limit: CONTEXT_CEILING_BYTES, budget: settings.contextBudget, dropped: 0 };
  using cleanup = new DisposableStack();
  const [database, db] = checkDatabase(cleanup);
  const checks: Record<string, () => Found | Promise<Found>> = {
    briefing: () => checkBriefing(settings, place, context, db),
    backlog: () => checkBacklog(db),
    "claude-mem": checkClaudeMem,
    embedding: () => db && checkEmbedding(db, settings),
    errors: checkErrors,
    hosts: () => checkHosts(db),
    observer: () => db && checkObserver(db, settings),
    projects: () => db && checkProjects(db),
    scrubber: checkScrubber,
    settings: () => checkSettings(config),
    sync: () => db && checkSync(db),
  };
  const results: Check[] = [{ name: "database", ...database }];
  for (const [name, check] of Object.entries(checks)) {
    const found = await Promise.try(check).catch(explainCheckError);
    results.push(...[found ?? []].flat().map((finding) => ({ name, ...finding })));
  }
  const all = withFaults(results);
  return { ok: all.every(({ status }) => status !== "fail"), checks: all, context };
}
