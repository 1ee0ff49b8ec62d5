const PIECE = "iif(p.type = 'integer', (SELECT text FROM memories WHERE id = p.atom), p.atom)";
const JOINED = `(SELECT group_concat(${PIECE}, '') FROM json_each(pieces) p)`;
const RESTORE = `UPDATE events SET (text, call, pieces) = (SELECT text, call, NULL FROM whole_events WHERE id = events.id)
  WHERE id IN (SELECT event_id FROM evidence WHERE memory_id = old.id) AND pieces NOT NULL;`;

/**
 * A distilled event keeps no copy of what its passages hold. `pieces` spells its call's input, a line break and its text, as a
 * JSON list of passage ids and the strings between them; the first `input_chars` characters are the input. Read such
 * events from `whole_events`. Before a passage changes or is deleted, its events get their own copy back.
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
`;
