/**
 * The model observer's accounts. `usage` has a row for each answered call: the tokens that the provider reported, and
 * those charged to the daily budget, which are estimated when it reported none. `refinements` has a row for each turn
 * that a model may see: the highest event id that it has seen, how often the rest has failed, and when the user asked
 * for it, if it took asking.
 */
export const refine = `
CREATE TABLE usage (
  id INTEGER PRIMARY KEY, day TEXT NOT NULL, project_id INTEGER REFERENCES projects ON DELETE SET NULL,
  provider TEXT NOT NULL, model TEXT NOT NULL,
  input_tokens INTEGER NOT NULL, output_tokens INTEGER NOT NULL, charged_tokens INTEGER NOT NULL
);
CREATE INDEX usage_by_day ON usage (day);

CREATE TABLE refinements (
  turn_id INTEGER PRIMARY KEY REFERENCES turns ON DELETE CASCADE,
  refined_to INTEGER NOT NULL DEFAULT 0, failures INTEGER NOT NULL DEFAULT 0, error TEXT,
  asked_at INTEGER NOT NULL DEFAULT 0
);
`;
