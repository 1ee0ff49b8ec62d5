import type { Memory, Summary } from "../core/memory.ts";
import { summaryContent } from "../core/summary.ts";
import type { Project } from "../projects/projects.ts";
import type { Db } from "../store/database.ts";
import { memoryByGid } from "../store/memories.ts";
import type { NewMemory } from "../store/save.ts";
import { sessionById } from "../store/sessions.ts";
import { buriedAt } from "../store/tombstones.ts";
import { loadTurn, type TurnRow, turnSummaries } from "../store/turns.ts";
import { observe } from "./builtin/observe.ts";
import { summarise } from "./builtin/summary.ts";
import { BUILTIN, observationMemories, ofTurn } from "./memories.ts";

const BLANK = {
  role: null,
  title: "",
  text: "",
  facts: [],
  concepts: [],
  files: [],
  author: null,
  device: "",
  spentTokens: 0,
};
const CURRENT = {
  fields: {},
  status: "current" as const,
  reason: null,
  scope: "project" as const,
  weight: 0,
  subject: null,
  pinned: false,
  supersededAt: null,
  supersededBy: null,
};

/** The observations and summaries that distilling these turns will add, with ids that fall from -1. Nothing is written. */
export function previewTurns(db: Db, project: Project, turns: TurnRow[]): Memory[] {
  const memories: Memory[] = [];
  for (const [sessionId, own] of Map.groupBy(turns, (turn) => turn.sessionId)) {
    const session = sessionById(db, sessionId);
    const add = (turn: TurnRow, memory: NewMemory): void => {
      const where = { project: project.name, sessionId, session: session?.ref ?? null, host: session?.host ?? null };
      memories.push({
        ...BLANK,
        ...CURRENT,
        ...memory,
        ...where,
        turnId: turn.id,
        branch: turn.branch,
        id: -memories.length - 1,
      });
    };
    const summaries = new Map<number, Summary>(
      turnSummaries(db, sessionId, project.id).map(({ id, summary }) => [id, summary]),
    );
    for (const turn of own) {
      const loaded = loadTurn(db, turn);
      const { observations, summary } = observe(loaded);
      summaries.set(turn.id, summary);
      for (const memory of observationMemories(turn, [...loaded.previous, ...loaded.events], observations, BUILTIN)) {
        if (!memoryByGid(db, memory.gid) && buriedAt(db, memory.gid) === undefined) add(turn, memory);
      }
    }
    const last = own.at(-1);
    const content = summaryContent(summarise([...summaries.values()]));
    if (last && content.text) {
      add(last, {
        ...ofTurn(last),
        ...content,
        gid: "",
        kind: "summary",
        time: last.lastAt,
        provenance: "agent",
        observer: BUILTIN,
      });
    }
  }
  return memories;
}
