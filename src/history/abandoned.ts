import { DAY_MS } from "../core/time.ts";

/**
 * SQL for a row of `memories` in the project `?1`: a step that an agent listed for itself, and that the project's work has
 * left two weeks behind. Nobody ticks those off, so they would stay open for ever.
 */
export const IS_ABANDONED = `(observer = 'builtin' AND fields ->> 'source' IN ('list', 'plan', 'reply') IS TRUE AND NOT pinned
  AND edited_at IS NULL AND time < (SELECT max(time) FROM memories WHERE project_id = ?1) - ${14 * DAY_MS})`;
