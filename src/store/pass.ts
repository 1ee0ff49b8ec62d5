import type { Settings } from "../settings/all.ts";
import type { Db } from "./database.ts";

export interface DrainContext {
  db: Db;
  settings: Settings;
  /** Run by a user, cron or CI: finish everything, open turns and part batches included. */
  foreground: boolean;
  progress(text: string): void;
  /** Reports work that was put off on purpose, which is no failure. */
  defer(reason: string): void;
}

/** One kind of work in a drain. An error that it throws is a fault until it next succeeds. Other passes still run. */
export type Pass = (context: DrainContext) => Promise<void>;
