/** The checks of `mem doctor`. Those of hosts and of models have files of their own. */
import { accessSync, constants, statSync } from "node:fs";
import { nextBriefing } from "../capture/brief.ts";
import { damagedSpoolFiles, spooledFiles } from "../capture/spool.ts";
import { errorCode, errorMessage } from "../core/errors.ts";
import { dataPath } from "../core/files.ts";
import { quote } from "../core/frame.ts";
import type { Place } from "../core/place.ts";
import { clip, formatCount, oneLine, plural } from "../core/text.ts";
import { DAY_MS, duration, formatMinute, HOUR_MS } from "../core/time.ts";
import { listFaults } from "../log/faults.ts";
import { logPath, readErrors } from "../log/log.ts";
import { clean } from "../privacy/clean.ts";
import { whyExcluded } from "../privacy/exclusion.ts";
import { findDuplicates } from "../projects/duplicates.ts";
import { findProject, formatAddress } from "../projects/projects.ts";
import { CONTEXT_CEILING_BYTES, type Settings } from "../settings/all.ts";
import { type Config, loadConfig, settingsPath } from "../settings/load.ts";
import { type Db, databasePath, isDamage, openDatabase } from "../store/database.ts";
import { listRemotes } from "../store/outbox.ts";
import { backlog } from "../store/turns.ts";
import { describeStatus, describeUnread } from "../sync/remotes.ts";
import { type Check, type CheckResult, type Finding, fail, ok, runCheck, warn } from "./check.ts";
import { checkClaudeMem, checkHosts } from "./hosts.ts";
import { checkEmbedding, checkObserver } from "./models.ts";
import { findDamage } from "./salvage.ts";

const ERROR_DAYS = 3;
const SHOWN_ERRORS = 3;
/** Being offline for less than this is normal. */
const OFFLINE_MS = 3 * DAY_MS;
const SHOWN_DROPS = 3;
const REPAIR = "Run `mem doctor --repair`, which recovers what it can and keeps the damaged file.";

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

/** Checks what fits in the briefing, and fills in `size` for `--json`. */
async function checkBriefing(settings: Settings, place: Place, size: BriefingSize, db?: Db): Promise<Finding> {
  const exclusion = whyExcluded(place, settings);
  if (exclusion) return warn(`mem is off in ${place.name}: ${exclusion}.`);
  const briefing = db && (await nextBriefing({ db, settings, project: findProject(db, place), place }));
  const { text = "", dropped = [], leftOut = 0 } = briefing ?? {};
  Object.assign(size, { bytes: Buffer.byteLength(text), dropped: dropped.length });
  const used = `${formatCount(size.bytes)} bytes for ${place.name}, of a budget of ${formatCount(size.budget)}.`;
  if (dropped.length === 0) return ok(used);
  const cut = `${used} ${plural(dropped.length, "item")} dropped to fit`;
  const first = dropped.slice(0, SHOWN_DROPS).map(({ id, text }) => `\n#${id} ${clip(oneLine(text), 100)}`);
  if (leftOut === 0) return ok(`${cut}; contextBudget gives more room. First:${first.join("")}`);
  const remedy = `Raise contextBudget (up to ${formatCount(size.limit)}), or \`mem retire\` some.`;
  return warn(`${cut}, ${leftOut} of them your pins, rules or notes. ${remedy} First:${first.join("")}`);
}

function checkBacklog(db: Db | undefined): Finding {
  const journal = db && backlog(db);
  const spooled = spooledFiles();
  const [damaged] = damagedSpoolFiles();
  if (journal?.setAside)
    return fail(`${plural(journal.setAside, "turn")} set aside: ${journal.lastError}. \`mem drain\` tries them again.`);
  if (damaged) return warn(`${damaged} was cut short and cannot be taken in. Read it, then delete it.`);
  const events = (journal?.events ?? 0) + spooled.length;
  if (events === 0) return ok("Nothing is waiting.");
  const age = Date.now() - Math.min(journal?.since ?? Date.now(), Number.parseInt(spooled[0] ?? "", 10) || Date.now());
  const detail = `${plural(events, "event")} waiting (${spooled.length} in the spool), the oldest for ${duration(age)}.`;
  return age > HOUR_MS ? warn(`${detail} Run \`mem drain\`.`) : ok(detail);
}

/** Reports recent errors from the log, since hooks and drains do not show theirs. */
function checkErrors(): Finding {
  const errors = readErrors().filter(({ time }) => time > Date.now() - ERROR_DAYS * DAY_MS);
  if (errors.length === 0) return ok(`None in the last ${ERROR_DAYS} days.`);
  const last = errors.slice(-SHOWN_ERRORS).map(({ time, message }) => `\n${formatMinute(time)} ${clip(message, 200)}`);
  const count = `${plural(errors.length, "error")} in the last ${ERROR_DAYS} days`;
  return warn(`${count}; ${logPath()} has them all.${last.join("")}`);
}

function checkProjects(db: Db): Finding | undefined {
  const offers = findDuplicates(db, true).map(({ from, into }) => {
    const merge = `mem projects merge @${from.id} @${into.id}`;
    return quote(`${formatAddress(from)} may be part of ${formatAddress(into)}. If so: \`${merge}\``);
  });
  return offers.length > 0 ? warn(offers.join("\n")) : undefined;
}

/** Sends a made-up secret in several forms down the path that every event takes. */
function checkScrubber(): Finding {
  const secret = `${crypto.randomUUID().replaceAll("-", "")}Zq7x`;
  const leak = ["<private>%</private>", "SERVICE_TOKEN=%", "postgres://app:%@db/shop", "ghp_%"]
    .map((form) => form.replace("%", secret))
    .find((text) => clean({ kind: "reply", text, time: 0, host: "", session: "", cwd: "" }, {}).text.includes(secret));
  if (!leak) return ok("Secret redaction works.");
  return fail(`A made-up secret was not redacted in ${leak}. Set disabled to true and install mem again.`);
}

function checkSettings({ problems, sources, unsure }: Config): Finding {
  if (problems.length === 0) return ok(`${plural(Object.keys(sources).length, "setting")} changed from the defaults.`);
  const effect = unsure ? "events wait in the spool, and nothing is injected" : "the default holds";
  return fail(`${problems.join("\n")}\nCorrect it in ${settingsPath()} or the environment. Until then ${effect}.`);
}

function checkSync(db: Db): Finding[] {
  return listRemotes(db).map((remote) => {
    const { failure, held } = remote.progress;
    const status = describeStatus(db, remote);
    if (!failure || (failure.offline && Date.now() - failure.since <= OFFLINE_MS))
      return (held || describeUnread(remote) ? warn : ok)(status);
    return (failure.offline ? warn : fail)(`${status}\nRun \`mem sync\` in a terminal, where git can ask for a login.`);
  });
}

/** A recorded fault replaces the check of the same name, unless that check has failed too and so has more detail. */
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
  const checks: Record<string, () => CheckResult | Promise<CheckResult>> = {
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
  for (const [name, check] of Object.entries(checks)) results.push(...(await runCheck(name, check)));
  const all = withFaults(results);
  return { ok: all.every(({ status }) => status !== "fail"), checks: all, context };
}
