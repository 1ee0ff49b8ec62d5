/** What ranking reads of a memory and of its turn. Whole memories are loaded only for the hits that are shown. */
import type { Memory } from "../../core/memory.ts";
import { type Db, selectColumn, selectRows } from "../../store/database.ts";
import { SPOKEN } from "../../store/migrations/search.ts";

/** A longer memory is ranked by its start. */
const RANKED_CHARS = 4000;
const CONCLUDING_PASSAGES = 3;

const inTurn = (type: string): string => `FROM memories WHERE turn_id = m.turn_id AND ${SPOKEN} AND type = '${type}'`;
const CONCLUDED_AT = `(SELECT max(time) ${inTurn("reply")})`;
const CONCLUSION = `SELECT id ${inTurn("reply")} AND time = ${CONCLUDED_AT} ORDER BY +id`;
const FROM_LISTED_IDS = "FROM json_each(?1) listed CROSS JOIN memories m ON m.id = listed.value";

export interface Text extends Pick<Memory, "id" | "kind" | "type" | "provenance" | "sessionId" | "turnId" | "time"> {
  /** The title, facts and text. */
  content: string;
  superseded: number;
  /** Set only for a passage of its turn's last reply: the ids of the first passage of the prompt and of that reply. */
  prompt: number | null;
  conclusion: number | null;
}

/** In the order of `ids`. */
export function readTexts(db: Db, ids: number[], maxChars: number = RANKED_CHARS): Text[] {
  const concludes = `m.type = 'reply' AND time = ${CONCLUDED_AT}`;
  const sql = `SELECT m.id, kind, m.type, provenance, session_id AS sessionId, turn_id AS turnId, time,
    superseded_at NOT NULL AS superseded, iif(${concludes}, (SELECT min(+id) ${inTurn("prompt")}), NULL) AS prompt,
    iif(${concludes}, (${CONCLUSION}), NULL) AS conclusion,
    substr(iif(title = '', '', title || char(10)) || iif(facts = '[]', '', facts || char(10)) || text, 1, ?2) AS content ${FROM_LISTED_IDS}`;
  return selectRows(db, sql, ids, maxChars);
}

/** The first few passages of the last reply in the turn of each of these memories. */
export function findConclusions(db: Db, ids: number[]): number[] {
  const sql = `SELECT passage.value FROM (SELECT DISTINCT turn_id ${FROM_LISTED_IDS}) m
    CROSS JOIN json_each((SELECT json_group_array(id) FROM (${CONCLUSION} LIMIT ${CONCLUDING_PASSAGES}))) passage`;
  return selectColumn(db, sql, ids);
}
