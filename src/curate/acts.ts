/** The user's acts on whether, and where, a memory is told. No observer, import or sync undoes one. */

import { MemError } from "../core/errors.ts";
import { DONE, type Scope } from "../core/facts.ts";
import type { Memory } from "../core/memory.ts";
import { readActs, recordAct } from "../store/acts.ts";
import { fingerprint } from "../store/content.ts";
import { type Db, write } from "../store/database.ts";
import { ownWords } from "../store/erase.ts";
import { memoriesById, requireMemory } from "../store/memories.ts";
import { selectColumn } from "../store/sql.ts";
import { findKeyWords, outdateEchoes, supersede, yieldToNewer } from "../store/supersede.ts";

const CORRECTED = "corrected";

function act(db: Db, id: number, work: (memory: Memory) => void): void {
  write(db, () => work(requireMemory(db, id)));
}

/** Records a wording as the user's own. The memory's fields stay, since they say what it is about. */
export function recordEdit(db: Db, before: Memory, after: Memory = before): void {
  const { type, title, text, facts, subject, provenance } = after;
  const wording = { type, title, text, facts, subject, provenance };
  const first = readActs(db, before.gid).edit?.fingerprint ?? fingerprint(before);
  recordAct(db, before.gid, "edit", { ...wording, fingerprint: first, current: before.supersededAt === null });
}

/** Stops telling a memory. Nothing is deleted. */
export function retire(db: Db, id: number, reason: string = "retired by the user"): void {
  act(db, id, ({ gid }) => recordAct(db, gid, "status", { reason, by: null }));
}

/** Closes a to-do. */
export function finish(db: Db, id: number): void {
  retire(db, id, DONE);
}

/** Makes a retired, finished or superseded memory current again. A dropped proposal is a proposal again. */
export function restore(db: Db, id: number): void {
  act(db, id, ({ gid }) => recordAct(db, gid, "status", { reason: null, by: null }));
}

/** Makes a rule the user's own, and says that it holds. A teammate can no longer reword it. */
export function accept(db: Db, id: number): void {
  act(db, id, (memory) => {
    if (memory.provenance === "teammate") recordEdit(db, memory);
    recordAct(db, memory.gid, "accept", {});
    restore(db, id);
  });
}

export function setScope(db: Db, id: number, scope: Scope): void {
  act(db, id, ({ gid }) => recordAct(db, gid, "scope", { scope }));
}

/** A pinned memory is current. Once unpinned it is what it was before, or gives way to a newer value. */
export function setPinned(db: Db, id: number, pinned: boolean): void {
  act(db, id, (memory) => {
    const { gid, status, subject, reason, supersededBy } = memory;
    if (pinned && memory.provenance === "teammate") recordEdit(db, memory);
    if (pinned && memory.supersededAt !== null && !(subject && supersededBy) && !readActs(db, gid).status?.reason) {
      const by = memoriesById(db, [supersededBy ?? 0])[0]?.gid ?? null;
      recordAct(db, gid, "status", { reason: reason ?? status, by });
    }
    recordAct(db, gid, "pin", { pinned });
    if (!pinned) yieldToNewer(db, id);
  });
}

/** The current observations that a passage states. Of several, those that share the most words with the correction. */
function findStatedIn(db: Db, passage: Memory, correction: Memory): Memory[] {
  const sql =
    "SELECT DISTINCT memory_id FROM evidence WHERE event_id IN (SELECT event_id FROM evidence WHERE memory_id = ?)";
  const stated = memoriesById(db, selectColumn(db, sql, passage.id)).filter(
    (memory) => memory.kind === "observation" && memory.supersededAt === null && ownWords(memory)?.test(passage.text),
  );
  const shared = ({ title }: Memory): number =>
    findKeyWords(title).intersection(findKeyWords(correction.text || correction.title)).size;
  const most = Math.max(stated.length > 1 ? 1 : 0, ...stated.map(shared));
  return stated.filter((memory) => shared(memory) === most && memory.id !== correction.id);
}

/**
 * Replaces a memory with a correction that has been saved, which takes over its pin. A passage takes with it the
 * observation that was made of its sentence. An agent cannot replace what the user has acted on.
 */
export function correct(db: Db, id: number, correctionId: number, by: "user" | "agent" = "user"): void {
  act(db, id, (named) => {
    const correction = requireMemory(db, correctionId);
    if (id === correctionId) return;
    // The memory may be dated after its correction, by another device's clock.
    if (by === "user" && correction.supersededBy === id) restore(db, correctionId);
    for (const memory of [named, ...(named.kind === "passage" ? findStatedIn(db, named, correction) : [])]) {
      if (by === "user") {
        recordAct(db, memory.gid, "status", { reason: CORRECTED, by: correction.gid });
        outdateEchoes(db, memory, correction);
        if (memory.pinned) for (const each of [memory, correction]) setPinned(db, each.id, each === correction);
      } else if (!supersede(db, memory.id, correctionId, correction.time, CORRECTED) && memory === named)
        throw new MemError(`the user has pinned or changed #${id}, so only they can replace it`);
    }
  });
}
