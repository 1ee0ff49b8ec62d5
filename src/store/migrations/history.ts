/**
 * - `renames`: where a file, or one symbol of it (by its hash), went. A chain of renames has a row for each pair.
 * - `injections`: what each hook told a model, and what agents opened by id. Its first rows are the old daily totals.
 * - `uses`: the told memories that a later call `used`, or whose error `recurred`.
 * - `failures`: failed commands, by a hash of their error.
 * - `topics`: saved search options.
 */
export const history = `
CREATE TABLE renames (
  project_id INTEGER NOT NULL REFERENCES projects ON DELETE CASCADE, old TEXT NOT NULL, symbol TEXT NOT NULL,
  new TEXT NOT NULL, time INTEGER NOT NULL,
  PRIMARY KEY (project_id, old, symbol, new)
) WITHOUT ROWID;
CREATE INDEX renames_by_new ON renames (project_id, new);
CREATE INDEX sessions_by_start ON sessions (started_at);
CREATE INDEX memories_edits ON memories (project_id, files) WHERE type = 'edit' AND kind = 'passage';

CREATE TABLE injections (
  id INTEGER PRIMARY KEY, time INTEGER NOT NULL, project_id INTEGER NOT NULL REFERENCES projects ON DELETE CASCADE,
  session_id INTEGER REFERENCES sessions ON DELETE SET NULL, occasion TEXT NOT NULL, ids TEXT NOT NULL,
  tokens INTEGER NOT NULL
);
CREATE INDEX injections_by_session ON injections (session_id);
CREATE INDEX injections_opened ON injections (time) WHERE occasion = 'open';
INSERT INTO injections SELECT NULL, unixepoch(day || ' 12:00', 'utc') * 1000, project_id, NULL, 'total', '[]', tokens
  FROM injected ORDER BY day;
DROP TABLE injected;
CREATE TABLE uses (
  injection_id INTEGER NOT NULL REFERENCES injections ON DELETE CASCADE, memory_id INTEGER NOT NULL, what TEXT NOT NULL,
  PRIMARY KEY (injection_id, memory_id, what)
) WITHOUT ROWID;
CREATE TABLE failures (event_id INTEGER PRIMARY KEY REFERENCES events ON DELETE CASCADE, error TEXT NOT NULL);

CREATE TABLE topics (
  project_id INTEGER NOT NULL REFERENCES projects ON DELETE CASCADE, name TEXT NOT NULL COLLATE NOCASE, options TEXT NOT NULL,
  PRIMARY KEY (project_id, name)
) WITHOUT ROWID;
`;
