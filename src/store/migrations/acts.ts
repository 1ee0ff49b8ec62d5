const LOCAL = "NOT EXISTS (SELECT 1 FROM state WHERE key = 'receiving')";

/**
 * - `acts` has the user's latest act of each kind on a memory, by global id. Those of release 0.1.0 are read off its rows.
 * - `future_times` has the times that arrived from a device whose clock is ahead, and when each arrived.
 * - `history` is what a memory said before an observer revised it.
 * - `turns.erased` marks a turn that had forgotten text taken out of it.
 */
export const acts = `
CREATE TABLE acts (
  gid TEXT NOT NULL, kind TEXT NOT NULL, clock INTEGER NOT NULL, value TEXT NOT NULL, PRIMARY KEY (gid, kind)
) WITHOUT ROWID;
CREATE TABLE future_times (seen_at INTEGER NOT NULL, time INTEGER NOT NULL);
ALTER TABLE memories ADD COLUMN history TEXT NOT NULL DEFAULT '[]';
ALTER TABLE turns ADD COLUMN erased INTEGER NOT NULL DEFAULT 0;
CREATE INDEX memories_edited ON memories (project_id, subject) WHERE edited_at IS NOT NULL;

INSERT INTO acts SELECT gid, 'edit', edited_at, json_object('type', type, 'title', title, 'text', text,
    'facts', json(facts), 'subject', subject, 'provenance', provenance, 'fingerprint', fingerprint)
  FROM memories WHERE edited_at IS NOT NULL;
INSERT INTO acts SELECT gid, 'pin', coalesce(pin, 1), json_object('pinned', json(iif(pinned, 'true', 'false')))
  FROM memories LEFT JOIN versions USING (gid) WHERE gid IN (
    SELECT gid FROM versions WHERE pin UNION SELECT gid FROM memories WHERE pinned);
INSERT INTO acts SELECT m.gid, 'status', m.superseded_at, json_object('reason', 'corrected', 'by', s.gid)
  FROM memories m CROSS JOIN memories s ON s.id = m.superseded_by
  WHERE m.superseded_by IS NOT NULL AND s.observer = 'manual' AND s.provenance = 'user' AND s.subject IS NULL;
UPDATE memories SET reason = 'corrected' WHERE gid IN (SELECT gid FROM acts WHERE kind = 'status');

DROP TABLE remaking;
DROP INDEX versions_summaries;
DROP TRIGGER versions_pin;
DROP TRIGGER teammates_pin;
CREATE TRIGGER versions_fields AFTER UPDATE OF fields, proposed, scope, history ON memories
WHEN (old.fields, old.proposed, old.scope, old.history) != (new.fields, new.proposed, new.scope, new.history) AND ${LOCAL} BEGIN
  INSERT INTO versions (gid, content, pin, supersession, project)
    VALUES (old.gid, max(old.time, coalesce(old.edited_at, 0)), 0, coalesce(old.superseded_at, 0), 0) ON CONFLICT DO NOTHING;
  UPDATE versions SET content = max(CAST((julianday('now') - 2440587.5) * 86400000 AS INTEGER), content + 1) WHERE gid = old.gid;
  INSERT INTO outbox (remote_id, key) SELECT id, new.gid FROM remotes WHERE coalesce(project_id = new.project_id, 1);
END;
CREATE TRIGGER acts_insert AFTER INSERT ON acts WHEN ${LOCAL} BEGIN
  INSERT INTO outbox (remote_id, key) SELECT id, new.gid FROM remotes WHERE project_id IS NULL;
END;
`;
