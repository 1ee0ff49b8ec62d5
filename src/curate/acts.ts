/**
 * The user's acts: retire, restore, accept, pin, and change of scope. No observer, import or sync undoes one.
 * Call them inside `changeEach`, or another write transaction.
 */
import { wakeDrain } from "../capture/wake.ts";
import { MemError } from "../core/errors.ts";
import { DONE, type Memory, type Scope } from "../core/memory.ts";
import { readActs, recordAct } from "../store/acts.ts";
import { fingerprint } from "../store/content.ts";
import { type Db, write } from "../store/database.ts";
import { matchOwnWords } from "../store/erase.ts";
import { memoryById, requireMemory, selectMemories } from "../store/memories.ts";
import { findKeyWords, supersede, supersedeIfOutdated, supersedeRestatements } from "../store/supersede.ts";

const CORRECTED = "corrected";

/** Changes every memory named, or none if one of them is refused. Returns them as they are afterwards. */
export function changeEach(db: Db, ids: (string | number)[], change: (memory: Memory) => void): Memory[] {
  write(db, () => ids.map((id) => requireMemory(db, id)).forEach(change));
  // The drain carries the change to folder context files and sync remotes.
  wakeDrain();
  return ids.map((id) => requireMemory(db, id));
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
  recordAct(db, requireMemory(db, id).gid, "status", { reason, by: null });
}

export function finish(db: Db, id: number): void {
  retire(db, id, DONE);
}

/** Makes a retired, finished or superseded memory current again. A retired proposal becomes a proposal again. */
export function restore(db: Db, id: number): void {
  recordAct(db, requireMemory(db, id).gid, "status", { reason: null, by: null });
}

/** Puts a rule in force as the user's own, in `scope` if one is given. A teammate can no longer reword it. */
export function accept(db: Db, id: number, scope?: Scope): void {
  const memory = requireMemory(db, id);
  if (memory.provenance === "teammate") recordEdit(db, memory);
  recordAct(db, memory.gid, "accept", {});
  restore(db, id);
  if (scope) setScope(db, id, scope);
}

export function setScope(db: Db, id: number, scope: Scope): void {
  recordAct(db, requireMemory(db, id).gid, "scope", { scope });
}

/** Pinning makes a memory current. Unpinning restores its earlier status, or lets a newer value supersede it. */
export function setPinned(db: Db, id: number, pinned: boolean): void {
  const memory = requireMemory(db, id);
  const { gid, status, subject, reason, supersededBy } = memory;
  if (pinned && memory.provenance === "teammate") recordEdit(db, memory);
  // If an observer had retired the memory, save that as an act, so that unpinning retires it again.
  if (pinned && memory.supersededAt !== null && !(subject && supersededBy) && !readActs(db, gid).status?.reason)
    recordAct(db, gid, "status", { reason: reason ?? status, by: memoryById(db, supersededBy)?.gid ?? null });
  recordAct(db, gid, "pin", { pinned });
  if (!pinned) supersedeIfOutdated(db, id);
}

/** The current observations that a passage states. Of several, those that share the most words with the correction. */
function findStatedIn(db: Db, passage: Memory, correction: Memory): Memory[] {
  const where = `+m.kind = 'observation' AND m.superseded_at IS NULL
    AND m.id IN (SELECT other.memory_id FROM evidence own JOIN evidence other USING (event_id) WHERE own.memory_id = ?)`;
  const stated = selectMemories(db, where, passage.id).filter((memory) => matchOwnWords(memory)?.test(passage.text));
  const corrected = findKeyWords(correction.text || correction.title);
  const shared = ({ title }: Memory): number => findKeyWords(title).intersection(corrected).size;
  const most = Math.max(stated.length > 1 ? 1 : 0, ...stated.map(shared));
  return stated.filter((memory) => shared(memory) === most && memory.id !== correction.id);
}

/**
 * Replaces a memory with a saved correction, which takes over its pin. Replacing a passage also replaces the
 * observation that was made from its text. An agent cannot replace what the user has acted on.
 */
export function correct(db: Db, named: Memory, correction: Memory, by: "user" | "agent"): void {
  // Another device's clock may have dated the old memory later, so that it superseded its own correction.
  if (by === "user" && correction.supersededBy === named.id) restore(db, correction.id);
  for (const memory of [named, ...(named.kind === "passage" ? findStatedIn(db, named, correction) : [])]) {
    if (by === "user") {
      recordAct(db, memory.gid, "status", { reason: CORRECTED, by: correction.gid });
      supersedeRestatements(db, memory, correction);
      if (memory.pinned) for (const each of [memory, correction]) setPinned(db, each.id, each === correction);
    } else if (!supersede(db, memory.id, correction.id, correction.time, CORRECTED) && memory === named)
      throw new MemError(`the user has pinned or changed #${named.id}, so only they can replace it`);
  }
}
