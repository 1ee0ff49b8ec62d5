/** What says what a turn asked and how it ended. */
export const SPOKEN = `(role = 'outcome' OR type IN ('prompt', 'reply'))`;

/** The keyword index of release 0.1.0, which a later migration replaces. */
export const search = `
CREATE VIEW keyword_entries (key, title, text, terms) AS SELECT (m.project_id << 44) + m.id * 4096 + coalesce(1 + m.session_id % 4095, 0), m.title, m.text, m.terms FROM memories m;
CREATE VIRTUAL TABLE keywords USING fts5 (
  title, text, terms, content = keyword_entries, content_rowid = key,
  tokenize = 'porter unicode61 remove_diacritics 2'
);
INSERT INTO keywords (keywords, rank) VALUES ('secure-delete', 1);
CREATE TABLE keyword_counts (project_id INTEGER PRIMARY KEY, memories INTEGER NOT NULL);
CREATE TABLE keywords_held (after INTEGER NOT NULL);
CREATE TRIGGER keywords_insert AFTER INSERT ON memories WHEN NOT EXISTS (SELECT 1 FROM keywords_held WHERE new.id > after) BEGIN INSERT INTO keywords (rowid, title, text, terms) VALUES ((new.project_id << 44) + new.id * 4096 + coalesce(1 + new.session_id % 4095, 0), new.title, new.text, new.terms);
  INSERT INTO keyword_counts VALUES (new.project_id, 1) ON CONFLICT DO UPDATE SET memories = memories + 1; END;
CREATE TRIGGER keywords_delete AFTER DELETE ON memories WHEN NOT EXISTS (SELECT 1 FROM keywords_held WHERE old.id > after) BEGIN INSERT INTO keywords (keywords, rowid, title, text, terms) VALUES ('delete', (old.project_id << 44) + old.id * 4096 + coalesce(1 + old.session_id % 4095, 0), old.title, old.text, old.terms);
  UPDATE keyword_counts SET memories = memories - 1 WHERE project_id = old.project_id; END;
CREATE TRIGGER keywords_update AFTER UPDATE OF project_id, session_id, title, text, terms ON memories
  WHEN NOT EXISTS (SELECT 1 FROM keywords_held WHERE old.id > after) BEGIN INSERT INTO keywords (keywords, rowid, title, text, terms) VALUES ('delete', (old.project_id << 44) + old.id * 4096 + coalesce(1 + old.session_id % 4095, 0), old.title, old.text, old.terms);
  UPDATE keyword_counts SET memories = memories - 1 WHERE project_id = old.project_id; INSERT INTO keywords (rowid, title, text, terms) VALUES ((new.project_id << 44) + new.id * 4096 + coalesce(1 + new.session_id % 4095, 0), new.title, new.text, new.terms);
  INSERT INTO keyword_counts VALUES (new.project_id, 1) ON CONFLICT DO UPDATE SET memories = memories + 1; END;

CREATE INDEX memories_spoken ON memories (turn_id, type, time, role) WHERE ${SPOKEN};
CREATE INDEX memories_advice ON memories (project_id, files) WHERE kind = 'observation' AND superseded_at IS NULL AND files != '[]'
  AND (type = 'decision' OR role IN ('decision', 'instruction', 'note') OR instr(concepts, '"gotcha"'));
CREATE INDEX memories_fixes ON memories (project_id, time, facts ->> 1) WHERE role = 'fix' AND superseded_at IS NULL;
`;
