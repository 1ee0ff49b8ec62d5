/** Who is being told something, and the record of what each context window was told, so that nothing is told twice. */
import type { Memory } from "../../core/memory.ts";
import type { Place } from "../../core/place.ts";
import { estimateTokens } from "../../core/text.ts";
import type { Occasion } from "../../hosts/host.ts";
import type { Project } from "../../projects/projects.ts";
import type { Settings } from "../../settings/all.ts";
import { type Db, isStoreFailure, run, selectColumn, selectValue, write } from "../../store/database.ts";
import type { Session } from "../../store/sessions.ts";

export interface Audience {
  db: Db;
  settings: Settings;
  place: Place;
  project: Project;
  /** Empty, with no session, for a preview or a hook run by hand. */
  host: string;
  session?: Session;
  /** The subagent, or "" for the session's own context window. */
  agent: string;
  /** Memories that this window already holds. */
  shown: Set<number>;
  /** How much more this hook may inject. */
  roomBytes: number;
}

/** Framed text for the model, and the memories in it. */
export interface Injection {
  text: string;
  ids: number[];
}

export type Injected = Injection & { occasion: string };

const ADD_INJECTION = "INSERT INTO injections VALUES (NULL, ?, ?, ?, ?, ?, ?)";

export function listShown(db: Db, sessionId: number, agent: string): number[] {
  return selectColumn(db, "SELECT memory_id FROM shown WHERE session_id = ? AND agent = ?", sessionId, agent);
}

export function recordShown({ db, session, agent }: Audience, ids: number[]): void {
  if (session) run(db, "INSERT OR IGNORE INTO shown SELECT ?, ?, value FROM json_each(?)", session.id, agent, ids);
}

/** Records what a hook injected: in `shown` for this context window, and in `injections` for `mem log` and stats. */
export function logInjected(audience: Audience, given: Injected[], occasions: Occasion[]): void {
  const { db, project, session, agent } = audience;
  const start = occasions.find((occasion) => occasion.on === "start");
  write(db, () => {
    // After a compaction the window has lost what it was shown.
    if (start?.source === "compact")
      run(db, "DELETE FROM shown WHERE session_id = ? AND agent = ?", session?.id, agent);
    if (start) run(db, "UPDATE sessions SET briefed_at = ? WHERE id = ?", Date.now(), session?.id);
    for (const { occasion, ids, text } of given) {
      recordShown(audience, ids);
      // A negative id only marks that a fix was told in answer to its error. See `mid-session.ts`.
      const memories = ids.filter((id) => id > 0);
      run(db, ADD_INJECTION, Date.now(), project.id, session?.id, occasion, memories, estimateTokens(text));
    }
  });
}

/** Notes that an agent asked for these memories by id. A store that cannot be written does not fail the read. */
export function recordOpened(db: Db, memories: Memory[]): void {
  const waitMs = selectValue(db, "PRAGMA busy_timeout");
  try {
    db.run("PRAGMA busy_timeout = 100");
    for (const [projectId, own] of Map.groupBy(memories, (memory) => memory.projectId))
      run(db, ADD_INJECTION, Date.now(), projectId, null, "open", [...new Set(own.map(({ id }) => id))], 0);
  } catch (error) {
    if (!isStoreFailure(error)) throw error;
  } finally {
    db.run(`PRAGMA busy_timeout = ${waitMs}`);
  }
}

/**
 * Why a briefing is given. `new` and `clear` are a fresh context window. `compact` restores the session's own work.
 * `news` is what other sessions added since this one was briefed. `rules` is pins and rules alone, for a subagent.
 */
export type Purpose = "new" | "clear" | "compact" | "news" | "rules";
