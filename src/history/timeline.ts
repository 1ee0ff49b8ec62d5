/** What came before and after a memory. */
import { quoteStart } from "../core/frame.ts";
import type { Memory } from "../core/memory.ts";
import type { Place } from "../core/place.ts";
import { formatMinute } from "../core/time.ts";
import { type Judgement, judgeMemories } from "../freshness/freshness.ts";
import { listCaveats, readTokens } from "../recall/label.ts";
import { type Db, selectColumn } from "../store/database.ts";
import { memoriesById } from "../store/memories.ts";

export const DEFAULT_DEPTH = 3;
export const MAX_DEPTH = 100;
const FACT_CHARS = 320;

type Depth = { before?: number; after?: number };

export interface Timeline {
  anchorId: number;
  /** Oldest first, the anchor among them. */
  entries: Judgement[];
  /** Whether there is more beyond each end. */
  earlier: boolean;
  later: boolean;
}

/** Observations, summaries, and the first passage of each prompt. */
const MILESTONES = `m.project_id = ?1 AND (m.kind != 'passage' OR m.type = 'prompt' AND NOT EXISTS (
  SELECT 1 FROM memories o WHERE o.session_id = m.session_id AND o.time = m.time AND o.type = 'prompt' AND o.id < m.id))`;
const CONVERSATION = "m.session_id = ?2 AND +m.project_id = ?1 AND m.kind = 'passage'";

/**
 * Around a passage, the passages of its conversation. Around anything else, the project's prompts, observations and
 * summaries. `readTimeline(db, requireMemory(db, 12), { before: 5 }, place)`
 */
export function readTimeline(db: Db, anchor: Memory, depth: Depth, here?: Place): Timeline {
  const { kind, projectId, sessionId, time, id } = anchor;
  const among = kind === "passage" && sessionId !== null ? CONVERSATION : MILESTONES;
  function readSide(compare: "<" | ">", order: string, wanted = DEFAULT_DEPTH): { memories: Memory[]; more: boolean } {
    const count = Math.min(wanted, MAX_DEPTH);
    const sql = `SELECT id FROM memories m WHERE ${among} AND time ${compare}= ?3 AND (time, id) ${compare} (?3, ?4)
      ORDER BY time ${order}, id ${order} LIMIT ?5`;
    const ids = selectColumn(db, sql, projectId, sessionId, time, id, count + 1);
    return { memories: memoriesById(db, ids.slice(0, count)), more: ids.length > count };
  }
  const [before, after] = [readSide("<", "DESC", depth.before), readSide(">", "ASC", depth.after)];
  const entries = judgeMemories(db, [...before.memories.reverse(), anchor, ...after.memories], here);
  return { anchorId: id, entries, earlier: before.more, later: after.more };
}

/** `tokens` adds what reading each record would cost. `around` gives the command for another memory's timeline. */
type Layout = { budgetBytes: number; tokens?: boolean; around(id: number): string };

function renderRow({ memory, freshness, unmerged }: Judgement, tokens?: boolean): string {
  const notes = [...listCaveats(memory, freshness, unmerged), ...(tokens ? [`~${readTokens(memory)} tokens`] : [])];
  const fact = memory.kind === "observation" && memory.role !== "note" ? memory.title : memory.text || memory.title;
  const label = `#${memory.id} ${formatMinute(memory.time)} ${memory.type}${notes.length > 0 ? ` (${notes.join("; ")})` : ""}`;
  return `${quoteStart(label, FACT_CHARS / 2)}: ${quoteStart(fact, FACT_CHARS)}`;
}

/** One line per entry, with an arrow at the anchor. Lines that do not fit are dropped from the longer side. */
export function renderTimeline({ anchorId, entries, earlier, later }: Timeline, layout: Layout): string {
  const ids = entries.map(({ memory }) => memory.id);
  const rows = entries.map((entry, i) => `${ids[i] === anchorId ? "→" : " "} ${renderRow(entry, layout.tokens)}`);
  const anchor = ids.indexOf(anchorId);
  let [first, last] = [0, rows.length - 1];
  while (true) {
    const lines = rows.slice(first, last + 1);
    if (earlier || first > 0) lines.unshift(`Earlier: ${layout.around(ids[first] ?? anchorId)}`);
    if (later || last < rows.length - 1) lines.push(`Later: ${layout.around(ids[last] ?? anchorId)}`);
    if (first === last || Buffer.byteLength(lines.join("\n")) <= layout.budgetBytes) return lines.join("\n");
    if (anchor - first > last - anchor) first++;
    else last--;
  }
}
