/** Ordering what happens here after what was synced from a device whose clock is ahead. */
import { type Db, run, selectValue } from "./database.ts";

/** Notes a time from another device. Only one that lies in this device's future changes any order. */
export function noteSeenTime(db: Db, time: number, seenAt: number = Date.now()): void {
  if (time > causalTime(db, seenAt)) run(db, "INSERT INTO future_times VALUES (?, ?)", seenAt, time);
}

/** A time on this device's clock, moved past everything that had arrived by then. Compare it with stored times. */
export function causalTime(db: Db, time: number): number {
  return Math.max(time, (selectValue(db, "SELECT max(time) FROM future_times WHERE seen_at <= ?", time) ?? 0) + 1);
}
