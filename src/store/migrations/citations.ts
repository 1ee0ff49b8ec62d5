/** The code that edits touched, how it compares with each checkout, which branches are merged, and gated reads. */
export const citations = `
CREATE TABLE snapshots (
  turn_id INTEGER NOT NULL REFERENCES turns ON DELETE CASCADE, path TEXT NOT NULL,
  event_id INTEGER NOT NULL REFERENCES events ON DELETE CASCADE, file_hash TEXT NOT NULL, text TEXT,
  UNIQUE (turn_id, path)
);

CREATE TABLE citations (
  id INTEGER PRIMARY KEY AUTOINCREMENT, turn_id INTEGER NOT NULL REFERENCES turns ON DELETE CASCADE,
  event_id INTEGER NOT NULL REFERENCES events ON DELETE CASCADE, path TEXT NOT NULL, file_hash TEXT NOT NULL,
  symbol TEXT, digest TEXT NOT NULL, shape TEXT, name TEXT, body TEXT
);
CREATE INDEX citations_by_turn ON citations (turn_id);
CREATE INDEX citations_by_event ON citations (event_id);

CREATE TABLE verdicts (
  citation_id INTEGER NOT NULL REFERENCES citations ON DELETE CASCADE, root TEXT NOT NULL,
  stamp TEXT NOT NULL, file_hash TEXT NOT NULL, freshness TEXT,
  PRIMARY KEY (citation_id, root)
) WITHOUT ROWID;

CREATE TABLE merges (
  project_id INTEGER NOT NULL REFERENCES projects ON DELETE CASCADE, branch TEXT NOT NULL, target TEXT NOT NULL,
  tip TEXT NOT NULL, head TEXT NOT NULL, merged INTEGER NOT NULL, merged_until INTEGER NOT NULL,
  PRIMARY KEY (project_id, branch, target)
) WITHOUT ROWID;

CREATE TABLE denied_reads (
  session_id INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE, agent TEXT NOT NULL, file TEXT NOT NULL,
  PRIMARY KEY (session_id, agent, file)
) WITHOUT ROWID;
`;
