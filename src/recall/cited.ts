/** Which citations a memory rests on. */
import { holds, loose } from "../code/probe.ts";
import type { Memory } from "../core/memory.ts";
import { type Citation, citationsOfTurns, citedEvidence } from "../store/citations.ts";
import type { Db } from "../store/database.ts";

/** Of several turns that edited a file, as for a memory that was repeated, only the latest speaks for it. */
function latest(citations: Citation[]): Citation[] {
  const turns = new Map<string, number>();
  for (const { path, turnId } of citations) turns.set(path, Math.max(turnId, turns.get(path) ?? 0));
  return citations.filter(({ path, turnId }) => turns.get(path) === turnId);
}

function select(memory: Memory, ofTurns: Citation[], events: Set<number>): Citation[] {
  if (memory.files.length > 0) {
    const isOwn = ({ eventId }: Citation): boolean => memory.kind !== "passage" || events.has(eventId);
    return ofTurns.filter((citation) => memory.files.includes(citation.path) && isOwn(citation));
  }
  if (ofTurns.length === 0 || memory.type === "run") return [];
  const said = loose([memory.title, ...memory.facts, memory.text].join("\n"));
  return ofTurns.filter(({ name }) => name && holds(said, name));
}

/**
 * An observation cites what its turn edited in its files, a passage what its own edit touched, and a memory with no
 * files the edited symbols that it names. The user's standing instructions do not age with the code.
 */
export function citationsOf(db: Db, root: string, all: Memory[]): Map<number, Citation[]> {
  const memories = all.filter(({ role, kind }) => role !== "instruction" && kind !== "summary");
  const evidence = citedEvidence(
    db,
    memories.map(({ id }) => id),
  );
  const turnIds = [...memories, ...evidence].flatMap(({ turnId }) => turnId ?? []);
  const byTurn = Map.groupBy(citationsOfTurns(db, root, [...new Set(turnIds)]), ({ turnId }) => turnId);
  const byMemory = Map.groupBy(evidence, ({ memoryId }) => memoryId);
  const cited = new Map<number, Citation[]>();
  for (const memory of byTurn.size > 0 ? memories : []) {
    const own = byMemory.get(memory.id) ?? [];
    const turns = new Set([memory.turnId ?? 0, ...own.map(({ turnId }) => turnId)]);
    const ofTurns = [...turns].flatMap((id) => byTurn.get(id) ?? []);
    const citations = latest(select(memory, ofTurns, new Set(own.map(({ eventId }) => eventId))));
    // A lock file or a manifest that was touched along the way changes for many reasons.
    const symbols = citations.filter(({ symbol }) => symbol);
    if (citations.length > 0) cited.set(memory.id, symbols.length > 0 ? symbols : citations);
  }
  return cited;
}
