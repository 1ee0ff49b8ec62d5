import type { AnyFields, Role, Scope, Status } from "./facts.ts";

export const MEMORY_KINDS = ["passage", "observation", "summary"] as const;
export type MemoryKind = (typeof MEMORY_KINDS)[number];

export const PROVENANCES = ["user", "agent", "tool", "teammate"] as const;
/** Whose words a memory rests on. Only `user` can become a rule. */
export type Provenance = (typeof PROVENANCES)[number];

export const CODE_TYPES = ["bugfix", "feature", "refactor", "discovery", "decision", "change"] as const;

export const CODE_CONCEPTS = [
  "how-it-works",
  "why-it-exists",
  "what-changed",
  "problem-solution",
  "gotcha",
  "pattern",
  "trade-off",
] as const;

export const SUMMARY_FIELDS = ["request", "investigated", "learned", "completed", "nextSteps"] as const;

/** The five parts of a turn's or a session's summary. A part with nothing to say is empty. */
export type Summary = Record<(typeof SUMMARY_FIELDS)[number], string>;

/** A fact of less weight is not briefed. */
export const BRIEFED_WEIGHT = 0.3;
/** From this weight, a model has ranked a fact or an agent has saved it. The built-in observer's weights are lower. */
export const RANKED_WEIGHT = 0.7;

export type Freshness = "current" | "changed" | "gone";

/** A stored memory. */
export interface Memory {
  /** Short, and local to this database. */
  id: number;
  /** The same on every device. */
  gid: string;
  kind: MemoryKind;
  /** For a passage, what it is a slice of: an event kind, or a tool's action. */
  type: string;
  role: Role | null;
  /** Read them with `readFields`. */
  fields: AnyFields;
  status: Status;
  /** Why it is no longer current. */
  reason: string | null;
  scope: Scope;
  /** Of an observation, one line that states the fact itself. It is all that the briefing shows by default. */
  title: string;
  /** A passage's slice, an observation's narrative, or a summary's parts as labelled lines. */
  text: string;
  facts: string[];
  concepts: string[];
  files: string[];
  projectId: number;
  project: string;
  sessionId: number | null;
  /** The host's id for the session. */
  session: string | null;
  host: string | null;
  turnId: number | null;
  branch: string | null;
  time: number;
  provenance: Provenance;
  /** A teammate's name. */
  author: string | null;
  device: string;
  /** What made it: `builtin`, `manual`, a model's name, or the tool it was imported from. */
  observer: string;
  /** Tokens that a model spent on making it. */
  spentTokens: number;
  /** From 0 to 1: how much a later session gains from being told unasked. */
  weight: number;
  /** A question with one current answer, such as `value:PORT`. A newer observation on the same subject supersedes it. */
  subject: string | null;
  pinned: boolean;
  /** When the user last reworded it. */
  editedAt?: number | null;
  /** When it stopped being current, and the memory that took its place, if one did. */
  supersededAt: number | null;
  supersededBy: number | null;
}

/** An observation before it is stored. */
export interface Observation
  extends Pick<Memory, "type" | "title" | "facts" | "concepts" | "files" | "provenance" | "weight"> {
  role: Role;
  fields?: AnyFields;
  /** It waits for the user to accept it. */
  proposed?: boolean;
  scope?: Scope;
  narrative: string;
  /** Ids of the events that show it. The first is the one it is dated by. */
  evidence: number[];
  subject?: string;
}

/** The types of passage that hold what a tool was given and printed. The others hold prose. */
export const OUTPUT_TYPES = ["run", "edit", "search", "other"];

export function isOutput(type: string): boolean {
  return OUTPUT_TYPES.includes(type);
}
