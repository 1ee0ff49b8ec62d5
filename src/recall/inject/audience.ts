import type { Place } from "../../core/place.ts";
import type { Project } from "../../projects/projects.ts";
import type { Settings } from "../../settings/all.ts";
import type { Db } from "../../store/database.ts";
import type { Session } from "../../store/sessions.ts";

/** Who is about to be told something, and where they stand. */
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
  /** What is left of the hook's ceiling. */
  roomBytes: number;
}

/** Framed text for the model, and the memories in it. */
export interface Injection {
  text: string;
  ids: number[];
}

/**
 * Why a briefing is given. `new` and `clear` are a fresh context window. `compact` restores the session's own work.
 * `news` is what other sessions added since this one was briefed. `rules` is pins and rules alone, for a subagent.
 */
export type Purpose = "new" | "clear" | "compact" | "news" | "rules";
