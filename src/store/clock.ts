/** A logical clock. It dates local changes after synced ones, even those from a device whose clock is ahead. */
import { type Db, run, selectValue } from "./database.ts";

/** Records a time from another device if it is in this device's future. An earlier one cannot affect the order. */
export function noteSeenTime(db: Db, time: number, seenAt: number = Date.now()): void {
  if (time > causalTime(db, seenAt)) run(db, "INSERT INTO future_times VALUES (?, ?)", seenAt, time);
}

/** A local time, raised above every synced time that had arrived by then. Use it to compare with stored times. */
export function causalTime(db: Db, time: number): number {
  return Math.max(time, (selectValue(db, "SELECT max(time) FROM future_times WHERE seen_at <= ?", time) ?? 0) + 1);
}
