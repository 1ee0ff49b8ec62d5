import type { Check } from "../../core/check.ts";
import { DAY_MS } from "../../core/time.ts";
import type { Db } from "../../store/database.ts";
import { listRemotes, type Remote } from "../../store/outbox.ts";
import { describeStatus, unreadNotice } from "../../sync/remotes.ts";
import type { Patient } from "../check.ts";

/** Being offline for less than this is normal. */
const OFFLINE_MS = 3 * DAY_MS;

function checkRemote(db: Db, remote: Remote): Check {
  const { failure, held } = remote.progress;
  const detail = describeStatus(db, remote);
  if (!failure || (failure.offline && Date.now() - failure.since <= OFFLINE_MS))
    return { name: "sync", status: held || unreadNotice(remote) ? "warn" : "ok", detail };
  const advice = "Run `mem sync` in a terminal, where git can ask for a login.";
  return { name: "sync", status: failure.offline ? "warn" : "fail", detail: `${detail}\n${advice}` };
}

export default function examine({ db }: Patient): Check[] {
  return db ? listRemotes(db).map((remote) => checkRemote(db, remote)) : [];
}
