const NOW = "CAST((julianday('now') - 2440587.5) * 86400000 AS INTEGER)";
/** What arrives from elsewhere brings its own clocks. */
const LOCAL = "NOT EXISTS (SELECT 1 FROM state WHERE key = 'receiving')";
const WAS_SHARED = "EXISTS (SELECT 1 FROM remotes WHERE project_id = old.project_id)";
const CONTENT = `type, role, title, text, facts, concepts, files, time, branch, weight, subject, provenance, author, observer,
  spent_tokens, edited_at, session_id`;

const tick = (clock: string): string => `${clock} = max(${NOW}, ${clock} + 1)`;
const of = (row: string, columns: string): string => `(${columns.replace(/\w+/g, `${row}.$&`)})`;

const FIRST_VERSION = `INSERT INTO versions (gid, content, pin, supersession, project)
  VALUES (old.gid, max(old.time, coalesce(old.edited_at, 0)), old.pinned, coalesce(old.superseded_at, 0), 0)
  ON CONFLICT DO NOTHING`;

const enqueue = (projects: string): string => `INSERT INTO outbox (remote_id, key) SELECT id, new.gid FROM remotes
  WHERE (project_id IS NULL OR project_id IN (${projects})) AND (new.kind != 'passage' OR passages)`;

const track = (clock: string, columns: string, also = ""): string => `
CREATE TRIGGER versions_${clock} AFTER UPDATE OF ${columns} ON memories
WHEN ${of("old", columns)} IS NOT ${of("new", columns)} AND ${LOCAL} BEGIN
  ${FIRST_VERSION};
  UPDATE versions SET ${tick(clock)}${also} WHERE gid = old.gid;
  ${enqueue("old.project_id, new.project_id")};
END;`;

/**
 * What sync needs to know, kept by triggers so that no other code has to.
 * - `versions` has a clock for each part of a memory that changes on its own, and outlives the memory. One that never
 *   changed has no row. `successor` superseded it and has not arrived yet. `shared_from` is a project with a team remote
 *   that it has left. `deleted_from` is where it was deleted. The columns after it are no longer read.
 * - `outbox` has the global ids and tombstones that a remote still lacks.
 * - `folder_files` has the files that hold a block of folder context, and whether `mem` created them.
 *
 * The migration for acts drops `remaking` and the triggers on pins.
 */
export const transfer = `
CREATE TABLE remotes (
  id INTEGER PRIMARY KEY AUTOINCREMENT, url TEXT NOT NULL UNIQUE, project_id INTEGER UNIQUE,
  passages INTEGER NOT NULL DEFAULT 0, progress TEXT NOT NULL DEFAULT '{}'
);
CREATE TABLE outbox (
  id INTEGER PRIMARY KEY AUTOINCREMENT, remote_id INTEGER NOT NULL REFERENCES remotes ON DELETE CASCADE, key TEXT NOT NULL
);
CREATE TABLE versions (
  gid TEXT PRIMARY KEY, content INTEGER NOT NULL, pin INTEGER NOT NULL, supersession INTEGER NOT NULL,
  project INTEGER NOT NULL, successor TEXT, shared_from INTEGER,
  deleted_from INTEGER, deleted_session INTEGER, deleted_summary_time INTEGER, unsourced INTEGER NOT NULL DEFAULT 0
) WITHOUT ROWID;
CREATE INDEX versions_waiting ON versions (successor) WHERE successor IS NOT NULL;
CREATE INDEX versions_summaries ON versions (deleted_session) WHERE deleted_summary_time IS NOT NULL;
CREATE TABLE remaking (
  session_id INTEGER PRIMARY KEY, after_id INTEGER NOT NULL, until INTEGER NOT NULL, summary INTEGER NOT NULL
);
CREATE TABLE folder_files (path TEXT PRIMARY KEY, created INTEGER NOT NULL) WITHOUT ROWID;

CREATE TRIGGER versions_insert AFTER INSERT ON memories WHEN EXISTS (SELECT 1 FROM remotes) AND ${LOCAL} BEGIN
  UPDATE versions SET ${["content", "pin", "supersession"].map(tick)}, successor = NULL WHERE gid = new.gid;
  ${enqueue("new.project_id")};
END;
${track("content", CONTENT)}
${track("pin", "pinned")}
${track("supersession", "superseded_at, superseded_by", ", successor = NULL")}
${track("project", "project_id")}
CREATE TRIGGER versions_unshare AFTER UPDATE OF project_id ON memories
WHEN new.project_id != old.project_id AND old.kind != 'passage' AND ${WAS_SHARED} BEGIN
  ${FIRST_VERSION};
  UPDATE versions SET shared_from = old.project_id WHERE gid = old.gid;
END;
CREATE TRIGGER teammates_pin AFTER UPDATE OF pinned ON memories
WHEN new.pinned AND new.provenance = 'teammate' AND new.edited_at IS NULL AND ${LOCAL} BEGIN
  UPDATE memories SET edited_at = ${NOW} WHERE id = new.id;
END;
CREATE TRIGGER versions_delete BEFORE DELETE ON memories
WHEN EXISTS (SELECT 1 FROM remotes WHERE old.kind != 'passage' OR passages) BEGIN
  ${FIRST_VERSION};
  UPDATE versions SET ${tick("content")}, successor = NULL, shared_from = iif(old.kind != 'passage' AND ${WAS_SHARED}, old.project_id, shared_from),
    deleted_from = old.project_id, deleted_session = old.session_id, deleted_summary_time = iif(old.kind = 'summary', old.time, NULL),
    unsourced = NOT EXISTS (SELECT 1 FROM evidence WHERE memory_id = old.id)
      AND NOT EXISTS (SELECT 1 FROM turns WHERE old.kind = 'summary' AND session_id = old.session_id AND events > 0)
    WHERE gid = old.gid;
  INSERT INTO outbox (remote_id, key) SELECT id, old.gid FROM remotes WHERE old.kind != 'passage'
    AND (project_id = old.project_id OR (project_id IS NULL AND NOT EXISTS (SELECT 1 FROM tombstones WHERE key = old.gid)));
END;
CREATE TRIGGER tombstones_insert AFTER INSERT ON tombstones WHEN ${LOCAL} BEGIN
  INSERT INTO outbox (remote_id, key) SELECT id, new.key FROM remotes WHERE project_id IS NULL;
END;
CREATE TRIGGER tombstones_update AFTER UPDATE ON tombstones WHEN new.time > old.time AND ${LOCAL} BEGIN
  INSERT INTO outbox (remote_id, key) SELECT id, new.key FROM remotes WHERE project_id IS NULL;
END;
`;
