/** Which citations a memory rests on. */
import { matchesProbe, stripLayout } from "../code/probe.ts";
import type { Memory } from "../core/memory.ts";
import type { Db } from "../store/database.ts";
import { type Citation, citedEvidence, lastCitedTurns, readTurnCitations } from "./citations.ts";

const SUMMARY_TURNS = 3;

/** Of several turns that edited a file, as for a memory that was repeated, only the latest speaks for it. */
function latest(citations: Citation[]): Citation[] {
  const turns = new Map<string, number>();
  for (const { path, turnId } of citations) turns.set(path, Math.max(turnId, turns.get(path) ?? 0));
  return citations.filter(({ path, turnId }) => turns.get(path) === turnId);
}

function select(memory: Memory, ofTurns: Citation[], events: number[]): Citation[] {
  if (memory.kind === "summary") return ofTurns;
  if (memory.files.length > 0) {
    const isOwn = ({ eventId }: Citation): boolean => memory.kind !== "passage" || events.includes(eventId);
    return ofTurns.filter((citation) => memory.files.includes(citation.path) && isOwn(citation));
  }
  if (memory.type === "run") return [];
  const said = stripLayout([memory.title, ...memory.facts, memory.text].join("\n"));
  return ofTurns.filter(({ name }) => name && matchesProbe(said, name));
}

/**
 * An observation cites what its turn edited in its files, a passage what its own edit touched, a summary its
 * session's last edits, and any other memory the edited symbols that it names. Instructions do not age with the code.
 */
export function findCitations(db: Db, root: string, all: Memory[]): Map<number, Citation[]> {
  const memories = all.filter(({ role }) => role !== "rule");
  const ids = memories.map(({ id }) => id);
  const evidence = Map.groupBy(citedEvidence(db, ids), ({ memoryId }) => memoryId);
  const sources = memories.map((memory) => {
    const { id, kind, sessionId, projectId, turnId } = memory;
    const own = evidence.get(id) ?? [];
    const turns =
      kind === "summary" && sessionId ? lastCitedTurns(db, sessionId, projectId, SUMMARY_TURNS) : [turnId ?? 0];
    return { memory, turns: [...new Set([...turns, ...own.map((e) => e.turnId)])], events: own.map((e) => e.eventId) };
  });
  const turnIds = [...new Set(sources.flatMap(({ turns }) => turns))];
  const byTurn = Map.groupBy(readTurnCitations(db, root, turnIds), ({ turnId }) => turnId);
  const cited = new Map<number, Citation[]>();
  for (const { memory, turns, events } of sources) {
    const ofTurns = turns.flatMap((id) => byTurn.get(id) ?? []);
    const citations = ofTurns.length > 0 ? latest(select(memory, ofTurns, events)) : [];
    // A lock file or a manifest that was touched along the way changes for many reasons.
    const symbols = citations.filter(({ symbol }) => symbol);
    if (citations.length > 0) cited.set(memory.id, symbols.length > 0 ? symbols : citations);
  }
  return cited;
}
