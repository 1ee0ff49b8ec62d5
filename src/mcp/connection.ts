/**
 * Calls come in bursts, and a new connection costs as much as a search. So one is kept for a short while, and only
 * as long as the store's files stay as they are: a repair, a restore or an upgrade needs no restart.
 */
import { statIfExists } from "../core/files.ts";
import { type Db, databasePath, openForReading } from "../store/database.ts";

const IDLE_MS = 30_000;
const idleTimer = setTimeout(closeIdle, IDLE_MS).unref();
let idle: { db: Db; stamp: string } | undefined;

function closeIdle(): void {
  idle?.db.close();
  idle = undefined;
}

function stampStore(): string {
  const files = ["", "-wal"].map((suffix) => statIfExists(databasePath() + suffix));
  return files.map((file) => `${file?.ino} ${file?.size} ${file?.ctimeMs}`).join();
}

/** Overlapping calls each get their own connection. A connection is not reused after a call has failed on it. */
export async function withConnection(work: (db: Db) => string | Promise<string>): Promise<string> {
  if (idle?.stamp !== stampStore()) closeIdle();
  const connection = idle ?? { db: openForReading(), stamp: stampStore() };
  idle = undefined;
  try {
    const reply = await work(connection.db);
    closeIdle();
    idle = connection;
    idleTimer.refresh();
    return reply;
  } finally {
    if (idle !== connection) connection.db.close();
  }
}
