/** Projects, sessions, turns and events: what happened. `docs/architecture.md` describes the columns. */
export const journal = `
CREATE TABLE state (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
INSERT INTO state VALUES ('device', json_quote(lower(hex(randomblob(8)))));

CREATE TABLE projects (
  id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL, kind TEXT NOT NULL, remote TEXT, root TEXT, merged_as TEXT
);
CREATE TABLE project_keys (
  key TEXT PRIMARY KEY, project_id INTEGER NOT NULL REFERENCES projects ON DELETE CASCADE, origin TEXT
) WITHOUT ROWID;

CREATE TABLE sessions (
  id INTEGER PRIMARY KEY AUTOINCREMENT, host TEXT NOT NULL, ref TEXT NOT NULL,
  project_id INTEGER REFERENCES projects ON DELETE SET NULL, root TEXT,
  started_at INTEGER NOT NULL, ended_at INTEGER, hooked_at INTEGER, briefed_at INTEGER,
  transcript TEXT, transcript_offset INTEGER NOT NULL DEFAULT 0,
  UNIQUE (ref, host)
);

CREATE TABLE turns (
  id INTEGER PRIMARY KEY AUTOINCREMENT, gid TEXT NOT NULL,
  session_id INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE, ref TEXT NOT NULL,
  project_id INTEGER NOT NULL REFERENCES projects, anchored INTEGER NOT NULL, origin TEXT, root TEXT, branch TEXT,
  opening TEXT, lineage TEXT, imported INTEGER NOT NULL,
  started_at INTEGER NOT NULL, last_at INTEGER NOT NULL, closed INTEGER NOT NULL DEFAULT 0,
  events INTEGER NOT NULL DEFAULT 0, pending INTEGER NOT NULL DEFAULT 0, distilled_to INTEGER NOT NULL DEFAULT 0,
  pruned INTEGER NOT NULL DEFAULT 0, error TEXT, summary TEXT
);
CREATE INDEX turns_by_ref ON turns (session_id, ref);
CREATE INDEX turns_by_arrival ON turns (session_id, imported, id DESC);
CREATE INDEX turns_by_time ON turns (session_id, started_at);
CREATE INDEX turns_by_opening ON turns (opening, session_id) WHERE opening IS NOT NULL;
CREATE INDEX turns_pending ON turns (started_at) WHERE pending > 0;

CREATE TABLE events (
  id INTEGER PRIMARY KEY AUTOINCREMENT, key TEXT NOT NULL UNIQUE,
  turn_id INTEGER NOT NULL REFERENCES turns ON DELETE CASCADE,
  kind TEXT NOT NULL, time INTEGER NOT NULL, agent TEXT, call TEXT, text TEXT NOT NULL
);
CREATE INDEX events_by_turn ON events (turn_id, time);

CREATE TABLE tombstones (key TEXT PRIMARY KEY, time INTEGER NOT NULL) WITHOUT ROWID;
CREATE TABLE imported_files (path TEXT PRIMARY KEY, stamp TEXT NOT NULL) WITHOUT ROWID;
`;
