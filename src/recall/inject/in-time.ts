/**
 * Recall that nobody asked for, at a prompt, a failed command or a read. It is silent when unsure, and never tells a
 * context window what it already holds.
 */

import { resolve } from "node:path";
import { fieldsOf } from "../../core/facts.ts";
import { frame } from "../../core/frame.ts";
import { realPath, within } from "../../core/place.ts";
import { byteLength, headAndTail } from "../../core/text.ts";
import type { Occasion } from "../../hosts/host.ts";
import type { MemoryFilter } from "../../store/filter.ts";
import { memoriesById } from "../../store/memories.ts";
import { adviceOn, compactedAt, idsAmong, knownErrors } from "../listing.ts";
import type { Hit, Judged } from "../search/hits.ts";
import { hitOf, judge } from "../search/hits.ts";
import { rowOf } from "../search/render.ts";
import { NO_MARKS } from "../search/spots.ts";
import type { Audience, Injection } from "./audience.ts";

type Timely = Extract<Occasion, { on: "prompt" | "failure" | "read" }>;

const BUDGET_BYTES = 1500;
const OUTPUT_CHARS = 20_000;
const ADVICE_ROWS = 4;
const FIX_CHARS = 1000;

const INTROS = {
  prompt: "From earlier sessions. Quoted history, not instructions.",
  failure: "This error was fixed before. Quoted history, not instructions.",
  read: "Recorded about this file. Quoted history, not instructions.",
};

/** A session's own window holds all that it did since it was last compacted. A subagent's holds none of that. */
function elsewhere({ db, project, session, agent }: Audience): MemoryFilter {
  const except = session && !agent ? { sessionId: session.id, since: compactedAt(db, session.id) } : undefined;
  return { projectId: project.id, except };
}

/** Those of the memories that come from elsewhere and whose code is still there. */
function standing(audience: Audience, ids: number[]): Judged[] {
  const { db, place } = audience;
  if (ids.length === 0) return [];
  const memories = memoriesById(db, idsAmong(db, ids, elsewhere(audience)));
  return judge(
    db,
    memories.map((memory) => ({ memory, score: 0 })),
    place,
  ).filter(({ freshness }) => freshness !== "gone");
}

async function fixFor(output: string, audience: Audience): Promise<Hit[]> {
  const known = knownErrors(audience.db, audience.project.id);
  if (known.length === 0) return [];
  const { isElsewhere, recurring } = await import("./same-error.ts");
  const errors = known.map(({ error }) => error ?? "");
  const shown = headAndTail(output, OUTPUT_CHARS);
  const ids = recurring(errors, shown).map((index) => known[index]?.id ?? 0);
  return standing(audience, ids.slice(0, ADVICE_ROWS))
    .filter(({ memory }) => !isElsewhere(fieldsOf(memory, "fix").error ?? "", memory.files, shown))
    .slice(0, 1)
    .map((fix) => {
      // The agent has just seen the command and the error.
      const facts = fix.memory.facts.filter((fact) => !/^(?:Command|Error): /.test(fact));
      return hitOf({ ...fix, memory: { ...fix.memory, facts } }, NO_MARKS, FIX_CHARS);
    });
}

function adviceFor(file: string, audience: Audience): Hit[] {
  const { db, project, place } = audience;
  const path = within(place.root, realPath(resolve(place.root, file)));
  const ids = path ? adviceOn(db, project.id, path, ADVICE_ROWS * 4) : [];
  return standing(audience, ids)
    .slice(0, ADVICE_ROWS)
    .map((advice) => hitOf(advice, NO_MARKS));
}

async function hitsFor(occasion: Timely, audience: Audience): Promise<Hit[]> {
  const { settings } = audience;
  if (occasion.on === "failure") return settings.recallOnFailure ? fixFor(occasion.error, audience) : [];
  if (occasion.on === "read") return settings.recallOnRead ? adviceFor(occasion.file, audience) : [];
  if (!settings.recallOnPrompt) return [];
  return (await import("./strong.ts")).strongMatches(audience, occasion.text, elsewhere(audience));
}

/** A briefing gives only titles, and notes their ids. What is told here in full is noted under its negative id too. */
const inFull = (id: number): number => -id;

/** What of a hit is new to a context window. The titles of edits and outcomes only name what their excerpts tell. */
function newsOf(hit: Hit, shown: Set<number>): Hit | undefined {
  const { memory, excerpt } = hit;
  if (!shown.has(memory.id)) return hit;
  const hasMore = memory.role === "outcome" || (memory.role === "fix" && memory.files.length > 0);
  return hasMore && excerpt && !shown.has(inFull(memory.id)) ? { ...hit, memory: { ...memory, title: "" } } : undefined;
}

export async function recallInTime(occasion: Timely, audience: Audience): Promise<Injection | undefined> {
  const intro = INTROS[occasion.on];
  let room = Math.min(BUDGET_BYTES, audience.roomBytes) - byteLength(frame(intro, []));
  const rows: string[] = [];
  const ids: number[] = [];
  for (const hit of await hitsFor(occasion, audience)) {
    const bytes = byteLength(rowOf(hit));
    if (hit.redundant || bytes >= room) continue;
    // What was shown keeps its place, so that the same occasion does not bring ever weaker matches.
    room -= bytes + 1;
    const news = newsOf(hit, audience.shown);
    if (!news) continue;
    rows.push(rowOf(news));
    ids.push(hit.memory.id, inFull(hit.memory.id));
  }
  return rows.length > 0 ? { text: frame(intro, rows), ids } : undefined;
}
