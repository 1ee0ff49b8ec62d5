import type { Event } from "../core/event.ts";
import type { Db } from "../store/database.ts";
import type { TurnRow } from "../store/turns.ts";
import type { Pass } from "./pass.ts";

/** Called outside any transaction, before the turn is distilled and marked done. It may be called again for the turn. */
export async function citeTurn(_db: Db, _turn: TurnRow, _events: Event[]): Promise<void> {}

/** Called once per drain, after distilling. */
export const recheck: Pass = async () => {};
