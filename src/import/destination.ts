/** What the importers share: the destination, batched writes that do not hold up hooks, and counts of outcomes. */
import { formatCount } from "../core/text.ts";
import type { Project } from "../projects/projects.ts";
import type { Settings } from "../settings/all.ts";
import type { Db } from "../store/database.ts";
import { indexAfterwards } from "../store/indexing.ts";

/** Few enough that a hook gets the lock before it gives up and spools. */
const ROWS_PER_TRANSACTION = 300;

export interface Destination {
  db: Db;
  settings: Settings;
  /** Puts everything in this project: the one that `--project` names, or that a team's remote is for. */
  project?: Project;
  /** Collects the projects that already had some of the memories. */
  storedIn?: Set<number>;
  /** Called with the number of items imported so far. */
  progress?(items: number): void;
}

type Limit = number | (() => number);

/** Groups items in order, ending a group once its sizes add up to `limit`. A function is called for each group. */
export function* groupBySize<T>(items: Iterable<T>, limit: Limit, measure: (item: T) => number): Generator<T[]> {
  const chooseLimit = (): number => (typeof limit === "number" ? limit : limit());
  let [group, room]: [T[], number] = [[], chooseLimit()];
  for (const item of items) {
    group.push(item);
    room -= measure(item);
    if (room > 0) continue;
    yield group;
    [group, room] = [[], chooseLimit()];
  }
  if (group.length > 0) yield group;
}

/** Stores items in short transactions. `countRows` is for items that are more work than one row. */
export async function storeInBatches<Item>(
  db: Db,
  items: Iterable<Item>,
  store: (batch: Item[]) => void,
  countRows: (item: Item) => number = () => 1,
): Promise<void> {
  let batches = 0;
  for (const batch of groupBySize(items, ROWS_PER_TRANSACTION, countRows)) {
    // SQLite's lock has no queue, so a waiting hook gets it only in a pause.
    if (batches++ > 0) await Bun.sleep(1);
    indexAfterwards(db, () => store(batch));
  }
}

/** How many items had each outcome, such as `added`. */
export type Tally = Map<string, number>;

export function addToTally(tally: Tally, outcome: string, times = 1): void {
  if (times > 0) tally.set(outcome, (tally.get(outcome) ?? 0) + times);
}

/** `already stored: 1,200, forgotten: 3`, without the outcomes in `except`. */
export function formatTally(tally: Tally, except: string[] = []): string {
  const shown = [...tally].filter(([outcome]) => !except.includes(outcome));
  return shown.map(([outcome, count]) => `${outcome}: ${formatCount(count)}`).join(", ");
}
