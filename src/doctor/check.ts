import type { Check } from "../core/check.ts";
import type { Place } from "../core/place.ts";
import type { Config } from "../settings/load.ts";
import type { Db } from "../store/database.ts";

/** What is examined. `db` is undefined when the database cannot be opened. */
export type CheckContext = { db?: Db; config: Config; place: Place };

/** A line of `mem doctor`. Without a name it gets that of the function that found it. */
export type Finding = Omit<Check, "name"> & { name?: string };

export const ok = (detail: string): Finding => ({ status: "ok", detail });
export const warn = (detail: string): Finding => ({ status: "warn", detail });
export const fail = (detail: string): Finding => ({ status: "fail", detail });
