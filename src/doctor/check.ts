import type { Check } from "../core/check.ts";
import type { Place } from "../core/place.ts";
import type { Config } from "../settings/load.ts";
import type { Db } from "../store/database.ts";

export interface Patient {
  /** Undefined when the database cannot be opened. */
  db?: Db;
  config: Config;
  place: Place;
}

/** What each file in `checks/` exports by default. A lasting fault of the same name as a check is shown in its place. */
export type Examine = (patient: Patient) => Check[] | Promise<Check[]>;
