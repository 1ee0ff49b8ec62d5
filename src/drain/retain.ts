import { DAY_MS } from "../core/time.ts";
import type { Pass } from "../store/pass.ts";
import { pruneTurns } from "./retention.ts";

const TURNS_PER_TRANSACTION = 100;

export const retain: Pass = async ({ db, settings }) => {
  const before = Date.now() - settings.retentionDays * DAY_MS;
  while (settings.retentionDays > 0 && pruneTurns(db, before, TURNS_PER_TRANSACTION) > 0) await Bun.sleep(1);
};
