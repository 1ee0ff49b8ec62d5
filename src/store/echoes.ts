/** The prompt, the reply and the outcome of a turn often repeat one of its facts, and are outdated with it. */
import { fieldsOf } from "../core/facts.ts";
import type { Memory } from "../core/memory.ts";
import { fold, isStopWord, wordsOf } from "../core/terms.ts";
import type { Db } from "./database.ts";

export const ECHOED_ROLES = ["value", "rule", "decision"];
/** A longer text says more than the one fact. */
const ECHO_CHARS = 400;
const RESTATED_SHARE = 0.8;
const VALUE_CHARS = 3;

export function tellingWords(text: string): Set<string> {
  const words = wordsOf(text).map(fold);
  return new Set(words.filter((word) => !isStopWord(word)));
}

function repeats(text: string, memory: Memory): boolean {
  const { value = "" } = fieldsOf(memory, "value");
  const [own, said] = [tellingWords(value || memory.title), tellingWords(text)];
  if (memory.role === "value") return value.length >= VALUE_CHARS && own.size > 0 && own.isSubsetOf(said);
  return own.intersection(said).size >= RESTATED_SHARE * Math.max(own.size, said.size / 2);
}

/** After a memory was superseded: so are those of its turn that only repeat it. */
export function outdateEchoes(db: Db, memory: Memory, successor: Memory | undefined): void {
  if (!ECHOED_ROLES.includes(memory.role ?? "") || memory.turnId === (successor?.turnId ?? null)) return;
  const siblings = `SELECT id, iif(kind = 'passage', text, title) AS said FROM memories INDEXED BY memories_by_turn
    WHERE turn_id = ? AND superseded_at IS NULL AND gid NOT IN (SELECT gid FROM acts)
    AND (kind = 'passage' OR role IN ('outcome', 'finding')) AND length(said) <= ${ECHO_CHARS}`;
  const follow = `UPDATE memories SET (superseded_at, superseded_by) =
    (SELECT superseded_at, superseded_by FROM memories WHERE id = ?) WHERE id = ?`;
  for (const { id, said } of db.query<{ id: number; said: string }, [number | null]>(siblings).all(memory.turnId))
    if (id !== successor?.id && repeats(said, memory)) db.query(follow).run(memory.id, id);
}
