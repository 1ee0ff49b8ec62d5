import type { CAC } from "cac";
import { UsageError } from "../../core/errors.ts";
import { waitForLock } from "../../core/lock.ts";
import { openDatabase } from "../../store/database.ts";
import { SYNC_LOCK } from "../../sync/sync.ts";
import { PROJECT_OPTION } from "../context.ts";
import { initRemote } from "../sync/init.ts";
import { printStatus, remove, type SyncFlags, syncAll } from "../sync/sync.ts";

export default function register(cli: CAC): void {
  cli
    .command("sync [action] [url]", "Sync through git now; or init, status, remove or purge a remote")
    .option("--team", "For init: share one project with a team, after showing what that shares")
    .option(...PROJECT_OPTION)
    .option("--dry-run", "For init --team: only print all that would be shared")
    .option("-y, --yes", "Do not ask")
    .example("  $ mem sync init git@github.com:me/my-memory.git")
    .example("  $ mem sync init git@github.com:acme/shop-memory.git --team")
    .example("  $ mem sync")
    .action(async (action: string | undefined, url: string | undefined, flags: SyncFlags) => {
      using db = openDatabase();
      if (action === "status") return printStatus(db);
      using _lock = await waitForLock(SYNC_LOCK);
      if (action === "init" && url) await initRemote(db, String(url), flags);
      else if (action === "remove") remove(db, url, flags);
      else if ((action === undefined || action === "purge") && !flags.dryRun)
        await syncAll(db, action === "purge", flags);
      else throw new UsageError("use `mem sync`, `sync init URL`, `sync status`, `sync remove [URL]` or `sync purge`");
    });
}
