import type { Db } from "./database.ts";

/** Notes a time from another device. Only one that lies in this device's future changes any order. */
export function noteSeenTime(db: Db, time: number, seenAt: number = Date.now()): void {
  if (time > causalTime(db, seenAt)) db.query("INSERT INTO future_times VALUES (?, ?)").run(seenAt, time);
}

/** A time on this device's clock, moved past everything that had arrived by then. Compare it with stored times. */
export function causalTime(db: Db, time: number): number {
  const sql = "SELECT max(time) AS seen FROM future_times WHERE seen_at <= ?";
  return Math.max(time, (db.query<{ seen: number | null }, [number]>(sql).get(time)?.seen ?? 0) + 1);
}
