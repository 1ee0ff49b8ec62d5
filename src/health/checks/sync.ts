import type { Check } from "../../core/check.ts";
import { DAY_MS } from "../../core/time.ts";
import { listRemotes } from "../../store/remotes.ts";
import { statusOf } from "../../transfer/sync/remotes.ts";
import type { Patient } from "../check.ts";

/** Being offline for less than this is normal. */
const OFFLINE_MS = 3 * DAY_MS;

export default function examine({ db }: Patient): Check[] {
  if (!db) return [];
  return listRemotes(db).map((remote) => {
    const { failure } = remote.progress;
    const status = !failure
      ? "ok"
      : !failure.offline
        ? "fail"
        : Date.now() - failure.since > OFFLINE_MS
          ? "warn"
          : "ok";
    const advice = status === "ok" ? "" : "\nRun `mem sync` in a terminal, where git can ask for a login.";
    return { name: "sync", status, detail: statusOf(db, remote) + advice };
  });
}
