/** The checks that need no file of their own. */
import { damagedSpoolFiles, spooledFiles } from "../../capture/spool.ts";
import { quote } from "../../core/frame.ts";
import { clip, plural } from "../../core/text.ts";
import { DAY_MS, duration, formatMinute, HOUR_MS } from "../../core/time.ts";
import { logPaths, readLog } from "../../log/log.ts";
import { clean } from "../../privacy/clean.ts";
import { findDuplicates } from "../../projects/duplicates.ts";
import { formatAddress } from "../../projects/projects.ts";
import { type Config, settingsPath } from "../../settings/load.ts";
import type { Db } from "../../store/database.ts";
import { listRemotes } from "../../store/outbox.ts";
import { backlog } from "../../store/turns.ts";
import { describeStatus, describeUnread } from "../../sync/remotes.ts";
import { type Finding, fail, ok, warn } from "../check.ts";

const ERROR_DAYS = 3;
const SHOWN_ERRORS = 3;
/** Being offline for less than this is normal. */
const OFFLINE_MS = 3 * DAY_MS;

export function checkBacklog(db: Db | undefined): Finding {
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

/** What hooks and drains swallowed. */
export function checkErrors(): Finding {
  const errors = readLog().filter(({ level, time }) => level === "error" && time > Date.now() - ERROR_DAYS * DAY_MS);
  if (errors.length === 0) return ok(`None in the last ${ERROR_DAYS} days.`);
  const last = errors.slice(-SHOWN_ERRORS).map(({ time, message }) => `\n${formatMinute(time)} ${clip(message, 200)}`);
  const count = `${plural(errors.length, "error")} in the last ${ERROR_DAYS} days`;
  return warn(`${count}; ${logPaths()[0]} has them all.${last.join("")}`);
}

export function checkProjects(db: Db): Finding | undefined {
  const offers = findDuplicates(db, true).map(({ from, into }) => {
    const merge = `mem projects merge @${from.id} @${into.id}`;
    return quote(`${formatAddress(from)} may be part of ${formatAddress(into)}. If so: \`${merge}\``);
  });
  return offers.length > 0 ? warn(offers.join("\n")) : undefined;
}

/** Sends a made-up secret in several forms down the path that every event takes. */
export function checkScrubber(): Finding {
  const secret = `${crypto.randomUUID().replaceAll("-", "")}Zq7x`;
  const leak = ["<private>%</private>", "SERVICE_TOKEN=%", "postgres://app:%@db/shop", "ghp_%"]
    .map((form) => form.replace("%", secret))
    .find((text) => clean({ kind: "reply", text, time: 0, host: "", session: "", cwd: "" }, {}).text.includes(secret));
  if (!leak) return ok("Secret redaction works.");
  return fail(`A made-up secret was not redacted in ${leak}. Set disabled to true and install mem again.`);
}

export function checkSettings({ problems, sources, unsure }: Config): Finding {
  if (problems.length === 0) return ok(`${plural(Object.keys(sources).length, "setting")} changed from the defaults.`);
  const effect = unsure ? "events wait in the spool, and nothing is injected" : "the default holds";
  return fail(`${problems.join("\n")}\nCorrect it in ${settingsPath()} or the environment. Until then ${effect}.`);
}

export function checkSync(db: Db): Finding[] {
  return listRemotes(db).map((remote) => {
    const { failure, held } = remote.progress;
    const status = describeStatus(db, remote);
    if (!failure || (failure.offline && Date.now() - failure.since <= OFFLINE_MS))
      return (held || describeUnread(remote) ? warn : ok)(status);
    return (failure.offline ? warn : fail)(`${status}\nRun \`mem sync\` in a terminal, where git can ask for a login.`);
  });
}
