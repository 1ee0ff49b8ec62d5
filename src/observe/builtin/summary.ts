import { SUMMARY_FIELDS, type Summary } from "../../core/memory.ts";

/** A session's summary from its turns' summaries, oldest first. */
export function summarise(turns: Summary[]): Summary {
  const parts = SUMMARY_FIELDS.map((field) => [field, turns.findLast((turn) => turn[field])?.[field] ?? ""]);
  return Object.fromEntries(parts) as Summary;
}
