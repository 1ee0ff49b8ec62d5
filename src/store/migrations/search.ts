/** The keyword index. With `secure-delete`, a deleted memory's words leave the index at once. */
export const search = `
CREATE VIRTUAL TABLE keywords USING fts5 (
  title, text, terms, content = memories, content_rowid = id, tokenize = 'porter unicode61 remove_diacritics 2'
);
INSERT INTO keywords (keywords, rank) VALUES ('secure-delete', 1);
CREATE TRIGGER keywords_insert AFTER INSERT ON memories BEGIN
  INSERT INTO keywords (rowid, title, text, terms) VALUES (new.id, new.title, new.text, new.terms);
END;
CREATE TRIGGER keywords_delete AFTER DELETE ON memories BEGIN
  INSERT INTO keywords (keywords, rowid, title, text, terms) VALUES ('delete', old.id, old.title, old.text, old.terms);
END;
CREATE TRIGGER keywords_update AFTER UPDATE OF title, text, terms ON memories BEGIN
  INSERT INTO keywords (keywords, rowid, title, text, terms) VALUES ('delete', old.id, old.title, old.text, old.terms);
  INSERT INTO keywords (rowid, title, text, terms) VALUES (new.id, new.title, new.text, new.terms);
END;
`;
