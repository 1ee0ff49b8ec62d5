/** The few columns of a memory that ranking reads. Whole memories are loaded only for the hits that are shown. */
import type { Memory } from "../../core/memory.ts";
import type { Db } from "../../store/database.ts";

/** A longer memory is ranked by its start. */
const RANKED_CHARS = 4000;

export interface Text extends Pick<Memory, "id" | "kind" | "type" | "provenance" | "sessionId" | "turnId" | "time"> {
  /** The title, facts and text. */
  content: string;
  superseded: number;
}

/** In the order of `ids`. */
export function readTexts(db: Db, ids: number[], maxChars: number = RANKED_CHARS): Text[] {
  const sql = `SELECT m.id, kind, m.type, provenance, session_id AS sessionId, turn_id AS turnId, time,
    superseded_at NOT NULL AS superseded,
    substr(iif(title = '', '', title || char(10)) || iif(facts = '[]', '', facts || char(10)) || text, 1, ?) AS content
    FROM json_each(?) listed CROSS JOIN memories m ON m.id = listed.value`;
  return db.query<Text, [number, string]>(sql).all(maxChars, JSON.stringify(ids));
}
