/**
 * Vectors are in an ordinary table, which triggers keep true, so no write or delete needs sqlite-vec. A row with no
 * vector waits to be embedded again. The index holds all that a scan of one project reads.
 */
export const vectors = `
CREATE TABLE vectors (memory_id INTEGER PRIMARY KEY, project_id INTEGER NOT NULL, signs BLOB, vector BLOB);
CREATE INDEX vectors_by_project ON vectors (project_id, memory_id, signs);
CREATE INDEX vectors_outdated ON vectors (memory_id) WHERE vector IS NULL;
CREATE TRIGGER vectors_delete AFTER DELETE ON memories BEGIN
  DELETE FROM vectors WHERE memory_id = old.id;
END;
CREATE TRIGGER vectors_update AFTER UPDATE OF title, facts, text ON memories BEGIN
  UPDATE vectors SET signs = NULL, vector = NULL WHERE memory_id = old.id;
END;
CREATE TRIGGER vectors_move AFTER UPDATE OF project_id ON memories BEGIN
  UPDATE vectors SET project_id = new.project_id WHERE memory_id = old.id;
END;
`;
