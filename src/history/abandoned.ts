import { DAY_MS } from "../core/time.ts";

/**
 * An SQL condition on a to-do `m`: the agent listed it for itself, and two more sessions on its branch or two weeks of
 * other work have passed since. Nobody ticks those off, so they would stay open for ever.
 */
export const IS_ABANDONED = `(m.observer = 'builtin' AND (m.fields ->> 'source' IN ('list', 'plan', 'reply')) IS TRUE
  AND NOT m.pinned AND m.edited_at IS NULL
  AND (m.time < (SELECT max(time) FROM memories WHERE project_id = m.project_id) - ${14 * DAY_MS}
    OR EXISTS (SELECT 1 FROM sessions s WHERE s.started_at > m.time AND +s.project_id = m.project_id AND s.attended
      AND EXISTS (SELECT 1 FROM turns WHERE session_id = s.id AND events > 1 AND coalesce(branch = m.branch, 1)) LIMIT 1 OFFSET 1)))`;
