/**
 * A memory's rowid in the keyword index is its project, its id and its source. So a project is one range of rowids, and
 * ranking can tell conversation from tool output without reading a memory.
 */
export const PROJECT_SHIFT = 36;
export const SOURCES = ["conversation", "secondHand", "output", "edit", "fact"] as const;

/** The rowid and the texts of a row's index entry. */
function indexEntry(row: string): string {
  const source = `CASE WHEN ${row}.kind != 'passage' THEN 4 WHEN ${row}.type IN ('plan', 'delegate', 'compact') THEN 1
    WHEN ${row}.type IN ('run', 'search', 'other') THEN 2 WHEN ${row}.type = 'edit' THEN 3 ELSE 0 END`;
  return `(${row}.project_id << ${PROJECT_SHIFT}) + ${row}.id * ${SOURCES.length} + ${source}, ${row}.title, ${row}.text, ${row}.terms`;
}

const indexed = (row: string): string => `NOT EXISTS (SELECT 1 FROM keywords_held WHERE ${row}.id > after)`;
export const INDEX_ENTRIES =
  "INSERT INTO keywords (rowid, title, text, terms) SELECT key, title, text, terms FROM keyword_entries";
const ADD = `${INDEX_ENTRIES} WHERE id = new.id;
  INSERT INTO keyword_counts VALUES (new.project_id, 1) ON CONFLICT DO UPDATE SET memories = memories + 1;`;
const REMOVE = `INSERT INTO keywords (keywords, rowid, title, text, terms) VALUES ('delete', ${indexEntry("old")});
  UPDATE keyword_counts SET memories = memories - 1 WHERE project_id = old.project_id;`;

const PIECE = "iif(p.type = 'integer', (SELECT text FROM memories WHERE id = p.atom), p.atom)";
export const JOINED = `(SELECT coalesce(group_concat(${PIECE}, ''), '') FROM json_each(pieces) p)`;
const RESTORE = `UPDATE events SET (text, call, pieces) = (SELECT text, call, NULL FROM whole_events WHERE id = events.id)
  WHERE id IN (SELECT event_id FROM evidence WHERE memory_id = old.id) AND pieces NOT NULL;`;

/**
 * A distilled event keeps no copy of what its passages hold. `pieces` spells its call's input, a line break and its text, as a
 * JSON list of passage ids and the strings between them; the first `input_chars` characters are the input. Read such
 * events from `whole_events`. Before a passage changes or is deleted, its events get their own copy back.
 *
 * The keyword index is made again without the positions of words, which were three fifths of it. Marks now count as
 * letters, so that each word of a query is one token. The drain adds other spellings to the memories up to `respell`.
 * A vector keeps only the sign of each number, which ranks as well as a byte did.
 */
export const passages = `
ALTER TABLE events ADD COLUMN pieces TEXT;
ALTER TABLE events ADD COLUMN input_chars INTEGER;
CREATE VIEW whole_events AS SELECT id, key, turn_id, kind, time, agent,
  iif(pieces NOT NULL, json_set(call, '$.input', substr(${JOINED}, 1, input_chars)), call) AS call,
  iif(pieces IS NULL, text, substr(${JOINED}, coalesce(input_chars + 2, 1))) AS text
  FROM events;
CREATE TRIGGER passages_delete BEFORE DELETE ON memories WHEN old.kind = 'passage' BEGIN ${RESTORE} END;
CREATE TRIGGER passages_update BEFORE UPDATE OF text ON memories WHEN old.kind = 'passage' BEGIN ${RESTORE} END;

DROP TABLE keywords;
DROP VIEW keyword_entries;
DROP TRIGGER keywords_insert;
DROP TRIGGER keywords_delete;
DROP TRIGGER keywords_update;
CREATE VIEW keyword_entries (id, key, title, text, terms) AS SELECT id, ${indexEntry("m")} FROM memories m;
CREATE VIRTUAL TABLE keywords USING fts5 (
  title, text, terms, content = keyword_entries, content_rowid = key, detail = none, columnsize = 0,
  tokenize = "porter unicode61 remove_diacritics 2 categories 'L* N* Co Mn Mc' separators '\ufe0f'"
);
INSERT INTO keywords (keywords) VALUES ('rebuild');
INSERT INTO keywords (keywords, rank) VALUES ('secure-delete', 1);
CREATE TRIGGER keywords_insert AFTER INSERT ON memories WHEN ${indexed("new")} BEGIN ${ADD} END;
CREATE TRIGGER keywords_delete AFTER DELETE ON memories WHEN ${indexed("old")} BEGIN ${REMOVE} END;
CREATE TRIGGER keywords_update AFTER UPDATE OF project_id, kind, type, title, text, terms ON memories
  WHEN ${indexed("old")} BEGIN ${REMOVE} ${ADD} END;
INSERT INTO state SELECT 'respell', id FROM memories ORDER BY id DESC LIMIT 1;

DROP INDEX vectors_outdated;
DROP TRIGGER vectors_update;
UPDATE vectors SET memory_id = memory_id, vector = NULL;
ALTER TABLE vectors DROP COLUMN vector;
CREATE INDEX vectors_outdated ON vectors (memory_id) WHERE signs IS NULL;
CREATE TRIGGER vectors_update AFTER UPDATE OF title, facts, text ON memories BEGIN
  UPDATE vectors SET signs = NULL WHERE memory_id = old.id;
END;
`;
