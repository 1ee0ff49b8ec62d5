import { QUICK_LOCK } from "../core/drain-locks.ts";
import { MemError } from "../core/errors.ts";
import { waitForLock } from "../core/lock.ts";
import { log } from "../log/log.ts";
import { distil } from "../observe/distil.ts";
import type { Db } from "../store/database.ts";
import { purgeIndex } from "../store/indexing.ts";
import { forget, type Plan, purgeWal } from "./forget.ts";
import { forgetRemade } from "./unsourced.ts";

/** Forgets, remakes what is left of the turns, and returns once no file in the data folder holds the text. */
export async function forgetNow(db: Db, plan: Plan): Promise<void> {
  using _lock = await waitForLock(QUICK_LOCK);
  forget(db, plan);
  if (plan.projectId) (await import("../code/symbol-cache.ts")).dropSymbolCache();
  await distil({ db, progress() {} });
  purgeIndex(db);
  if (!purgeWal(db)) {
    throw new MemError(
      "it is forgotten, but its bytes stay in mem.db-wal until the program that is reading the database closes it",
    );
  }
}

/** After tombstones from elsewhere: remakes what is left of their turns, and takes the text out of the WAL. */
export async function finishForgetting(db: Db): Promise<void> {
  // A turn that cannot be distilled is the drain's fault to report, and must not hold up a sync.
  await distil({ db, progress() {} }).catch((error) => log("warn", "sync", error));
  forgetRemade(db);
  purgeIndex(db);
  purgeWal(db);
}
