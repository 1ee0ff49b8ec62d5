/** What the model observer spent. */
import { formatDay } from "../../core/time.ts";
import type { Db } from "../../store/database.ts";
import type { Answer, Endpoint } from "./providers/provider.ts";

/** The input and output tokens are as the provider reported them, and the charged ones estimated where it did not. */
export function noteSpend(db: Db, projectId: number, { name, model }: Endpoint, answer: Answer, charged: number): void {
  // The project may have been forgotten during the call, which was paid for all the same.
  const sql = "INSERT INTO usage VALUES (NULL, ?, (SELECT id FROM projects WHERE id = ?), ?, ?, ?, ?, ?)";
  db.query(sql).run(formatDay(Date.now()), projectId, name, model, answer.inputTokens, answer.outputTokens, charged);
}

export function chargedToday(db: Db): number {
  const sql = "SELECT total(charged_tokens) AS tokens FROM usage WHERE day = ?";
  return db.query<{ tokens: number }, [string]>(sql).get(formatDay(Date.now()))?.tokens ?? 0;
}
