/** What the importers share: where history goes, and how it is stored without holding up hooks. */
import type { Project } from "../projects/projects.ts";
import type { Settings } from "../settings/all.ts";
import type { Db } from "../store/database.ts";
import { indexAfterwards } from "../store/indexing.ts";

/** Few enough that a hook gets the lock before it gives up and spools. */
const ROWS_PER_TRANSACTION = 300;

export interface Destination {
  db: Db;
  settings: Settings;
  /** Files everything under this project: that of `--project`, or of a team's remote. */
  project?: Project;
  /** Collects the projects that already had some of the memories. */
  storedIn?: Set<number>;
  /** Is told how many items have come in so far. */
  progress?(items: number): void;
}

/** Groups items in order. A group ends as soon as the sizes of its items add up to `limit`. */
export function* groupBySize<T>(items: Iterable<T>, limit: number, measure: (item: T) => number): Generator<T[]> {
  let [group, size]: [T[], number] = [[], 0];
  for (const item of items) {
    group.push(item);
    size += measure(item);
    if (size < limit) continue;
    yield group;
    [group, size] = [[], 0];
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
