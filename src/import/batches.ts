import type { Db } from "../store/database.ts";
import { indexingTogether } from "../store/indexing.ts";

/** Few enough that a hook gets the lock before it gives up and spools. */
const ROWS_PER_TRANSACTION = 300;

/** Stores items in short transactions. `countRows` is for items that are more work than one row. */
export async function storeInBatches<Item>(
  db: Db,
  items: Iterable<Item>,
  store: (batch: Item[]) => void,
  countRows: (item: Item) => number = () => 1,
): Promise<void> {
  let [batch, rows]: [Item[], number] = [[], 0];
  for (const item of items) {
    batch.push(item);
    rows += countRows(item);
    if (rows < ROWS_PER_TRANSACTION) continue;
    indexingTogether(db, () => store(batch));
    [batch, rows] = [[], 0];
    // SQLite's lock has no queue, so a waiting hook gets it only in a pause.
    await Bun.sleep(1);
  }
  if (batch.length > 0) indexingTogether(db, () => store(batch));
}
