/** The prompt, the reply and the outcome of a turn often repeat one of its facts, and are outdated with it. */
import { fold, isStopWord, wordsOf } from "../core/terms.ts";
import type { Db } from "./database.ts";

export const ECHOED_ROLES = "('value', 'rule', 'decision')";
/** A longer text says more than the one fact. */
const ECHO_CHARS = 400;
const RESTATED_SHARE = 0.8;

interface Outdated {
  role: string;
  title: string;
  successor: string;
}

const wordsIn = (text: string): Set<string> =>
  new Set(
    wordsOf(text)
      .map(fold)
      .filter((word) => !isStopWord(word)),
  );

/** A value is known by what its successor lacks, and a rule by its wording. */
function echoes({ role, title, successor }: Outdated, text: string): boolean {
  const [own, said] = [wordsIn(title.replace(/ \(printed by .*/, "")), wordsIn(text)];
  if (role !== "value") return own.intersection(said).size >= RESTATED_SHARE * Math.max(own.size, said.size / 2);
  const old = own.difference(wordsIn(successor));
  return [...old].join("").length >= 3 && old.isSubsetOf(said);
}

/** Gives the standing of a memory that was just superseded to those of its turn that only repeat it. */
export function outdateEchoes(db: Db, id: number): void {
  const outdated = db
    .query<Outdated, [number]>(
      `SELECT m.role, m.title, coalesce(s.title, '') AS successor FROM memories m LEFT JOIN memories s ON s.id = m.superseded_by
       WHERE m.id = ? AND m.superseded_at NOT NULL AND m.role IN ${ECHOED_ROLES} AND m.turn_id IS NOT s.turn_id`,
    )
    .get(id);
  if (!outdated) return;
  const siblings = `SELECT id, iif(kind = 'passage', text, title) AS said FROM memories INDEXED BY memories_by_turn
    WHERE turn_id = (SELECT turn_id FROM memories WHERE id = ?) AND superseded_at IS NULL AND NOT pinned
    AND (kind = 'passage' OR role IN ('outcome', 'finding')) AND length(said) <= ${ECHO_CHARS}`;
  const follow = `UPDATE memories SET (superseded_at, superseded_by) =
    (SELECT superseded_at, superseded_by FROM memories WHERE id = ?) WHERE id = ?`;
  for (const sibling of db.query<{ id: number; said: string }, [number]>(siblings).all(id))
    if (echoes(outdated, sibling.said)) db.query(follow).run(id, sibling.id);
}
