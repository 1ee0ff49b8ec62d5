/** Memories, their evidence, and what each session was shown. Ids are never reused, since agents quote them. */
export const memories = `
CREATE TABLE memories (
  id INTEGER PRIMARY KEY AUTOINCREMENT, gid TEXT NOT NULL UNIQUE,
  kind TEXT NOT NULL, type TEXT NOT NULL, role TEXT,
  project_id INTEGER NOT NULL REFERENCES projects, origin TEXT,
  session_id INTEGER REFERENCES sessions, turn_id INTEGER REFERENCES turns ON DELETE SET NULL,
  time INTEGER NOT NULL, branch TEXT, weight REAL NOT NULL, pinned INTEGER NOT NULL DEFAULT 0,
  superseded_at INTEGER, superseded_by INTEGER REFERENCES memories ON DELETE SET NULL, edited_at INTEGER,
  provenance TEXT NOT NULL, author TEXT, device TEXT NOT NULL, observer TEXT NOT NULL, spent_tokens INTEGER NOT NULL,
  subject TEXT, fingerprint INTEGER NOT NULL,
  concepts TEXT NOT NULL, files TEXT NOT NULL, title TEXT NOT NULL, facts TEXT NOT NULL, text TEXT NOT NULL,
  terms TEXT NOT NULL
);
CREATE INDEX memories_by_time ON memories (project_id, time);
CREATE INDEX memories_by_session ON memories (session_id, time);
CREATE INDEX memories_by_turn ON memories (turn_id);
CREATE INDEX memories_by_fingerprint ON memories (fingerprint);
CREATE INDEX memories_by_subject ON memories (project_id, subject, time) WHERE subject IS NOT NULL;
CREATE INDEX memories_by_successor ON memories (superseded_by) WHERE superseded_by IS NOT NULL;
CREATE INDEX memories_current ON memories (project_id, kind, time, session_id, weight)
  WHERE kind != 'passage' AND superseded_at IS NULL;
CREATE INDEX memories_summaries ON memories (session_id, project_id) WHERE kind = 'summary';
CREATE INDEX memories_standing ON memories (project_id, pinned, time)
  WHERE (pinned OR role IN ('instruction', 'note')) AND superseded_at IS NULL;

CREATE TABLE evidence (
  memory_id INTEGER NOT NULL REFERENCES memories ON DELETE CASCADE,
  event_id INTEGER NOT NULL REFERENCES events ON DELETE CASCADE,
  PRIMARY KEY (memory_id, event_id)
) WITHOUT ROWID;
CREATE INDEX evidence_by_event ON evidence (event_id);

CREATE TABLE shown (
  session_id INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE, agent TEXT NOT NULL, memory_id INTEGER NOT NULL,
  PRIMARY KEY (session_id, agent, memory_id)
) WITHOUT ROWID;
CREATE TABLE injected (
  day TEXT NOT NULL, project_id INTEGER NOT NULL REFERENCES projects ON DELETE CASCADE, tokens INTEGER NOT NULL,
  PRIMARY KEY (day, project_id)
) WITHOUT ROWID;
`;
