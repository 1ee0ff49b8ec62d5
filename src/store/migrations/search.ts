/**
 * A memory's rowid in the index is its project, its id, and the low bits of its session. So a project is one range of
 * rowids, and ranking can tell which matches share a session without reading a single memory.
 */
export const PROJECT_SHIFT = 44;
export const SESSION_TAGS = 4096;

export function tagOf(sessionId: number | null): number {
  return sessionId === null ? 0 : 1 + (sessionId % (SESSION_TAGS - 1));
}

function keyOf(row: string): string {
  const tag = `coalesce(1 + ${row}.session_id % ${SESSION_TAGS - 1}, 0)`;
  return `(${row}.project_id << ${PROJECT_SHIFT}) + ${row}.id * ${SESSION_TAGS} + ${tag}`;
}

/** The rowid and the texts of a row's index entry. */
export function entryOf(row: string): string {
  return `${keyOf(row)}, ${row}.title, ${row}.text, ${row}.terms`;
}

/** Observations to tell an agent that reads one of their files. */
export const ADVICE = `kind = 'observation' AND superseded_at IS NULL AND files != '[]'
  AND (type = 'decision' OR role IN ('decision', 'instruction', 'note') OR instr(concepts, '"gotcha"'))`;

/** What says what a turn asked and how it ended. */
export const SPOKEN = `(role = 'outcome' OR type IN ('prompt', 'reply'))`;

const indexed = (row: string): string => `NOT EXISTS (SELECT 1 FROM keywords_held WHERE ${row}.id > after)`;
const ADD = `INSERT INTO keywords (rowid, title, text, terms) VALUES (${entryOf("new")});
  INSERT INTO keyword_counts VALUES (new.project_id, 1) ON CONFLICT DO UPDATE SET memories = memories + 1;`;
const REMOVE = `INSERT INTO keywords (keywords, rowid, title, text, terms) VALUES ('delete', ${entryOf("old")});
  UPDATE keyword_counts SET memories = memories - 1 WHERE project_id = old.project_id;`;

/**
 * The keyword index, which triggers keep true. With `secure-delete`, a deleted memory's words leave it at once.
 * `keywords_held` has a row only inside `indexingTogether`.
 */
export const search = `
CREATE VIEW keyword_entries (key, title, text, terms) AS SELECT ${entryOf("m")} FROM memories m;
CREATE VIRTUAL TABLE keywords USING fts5 (
  title, text, terms, content = keyword_entries, content_rowid = key,
  tokenize = 'porter unicode61 remove_diacritics 2'
);
INSERT INTO keywords (keywords, rank) VALUES ('secure-delete', 1);
CREATE TABLE keyword_counts (project_id INTEGER PRIMARY KEY, memories INTEGER NOT NULL);
CREATE TABLE keywords_held (after INTEGER NOT NULL);
CREATE TRIGGER keywords_insert AFTER INSERT ON memories WHEN ${indexed("new")} BEGIN ${ADD} END;
CREATE TRIGGER keywords_delete AFTER DELETE ON memories WHEN ${indexed("old")} BEGIN ${REMOVE} END;
CREATE TRIGGER keywords_update AFTER UPDATE OF project_id, session_id, title, text, terms ON memories
  WHEN ${indexed("old")} BEGIN ${REMOVE} ${ADD} END;

CREATE INDEX memories_spoken ON memories (turn_id, type, time, role) WHERE ${SPOKEN};
CREATE INDEX memories_advice ON memories (project_id, files) WHERE ${ADVICE};
CREATE INDEX memories_fixes ON memories (project_id, time, facts ->> 1) WHERE role = 'fix' AND superseded_at IS NULL;
`;
