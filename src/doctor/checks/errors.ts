import type { Check } from "../../core/check.ts";
import { clip, plural } from "../../core/text.ts";
import { DAY_MS, minuteOf } from "../../core/time.ts";
import { logPaths, readLog } from "../../log/log.ts";

const DAYS = 3;
const SHOWN = 3;

/** What hooks and drains swallowed. */
export default function examine(): Check[] {
  const errors = readLog().filter(({ level, time }) => level === "error" && time > Date.now() - DAYS * DAY_MS);
  if (errors.length === 0) return [{ name: "errors", status: "ok", detail: `None in the last ${DAYS} days.` }];
  const last = errors.slice(-SHOWN).map(({ time, message }) => `\n${minuteOf(time)} ${clip(message, 200)}`);
  const detail = `${plural(errors.length, "error")} in the last ${DAYS} days; ${logPaths()[0]} has them all.${last.join("")}`;
  return [{ name: "errors", status: "warn", detail }];
}
