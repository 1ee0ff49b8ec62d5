/** What a memory is. A fact is data: its wording is made from its fields, and is never parsed back. */

/** Each role's fields. A memory that was stored without them, or whose text the user rewrote, has none. */
export interface Fields {
  /** How the user wants agents to work from now on. The title is the rule as a sentence that stands alone. */
  rule: {
    /** The user's own words, checked against the journal. */
    quote?: string;
    /** The hosts' ids of the sessions in which the user said it. */
    saidIn?: string[];
    /** Later words that seem to revoke it, kept until the user decides. `quote` is empty if only an agent says so. */
    liftedBy?: { quote: string; time: number };
  };
  /** `question` is what the user was answering. For `added`, see `outcome`. */
  decision: { choice: string; reason?: string; question?: string; added?: string[] };
  /** An error and the remedy that made the command pass. `how` is set if the remedy was only to run it differently. */
  fix: { command: string; error: string; ran?: string[]; edits?: string[]; how?: "retyped" | "unsandboxed" };
  /** A trap that is not visible in the code, or the `cause` of a bug. */
  gotcha: { command?: string; error?: string; cause?: string; added?: string[] };
  /** Something that was tried and given up. */
  "dead-end": { tried: string; reason?: string; added?: string[] };
  todo: {
    task: string;
    /** The agent's task list, an agreed plan, a label in a reply or a prompt, or a check that failed when last run. */
    source?: "list" | "plan" | "reply" | "user" | "failure";
    /** The task's number in the host's task list for the session. */
    number?: string;
  } & Partial<Record<"command" | "error" | "purpose", string>>;
  /** A command that works here. `folder` is relative to the project's root. */
  command: { command: string; purpose: string; folder?: string; output?: string };
  /** A value that a command printed. A pull request has its title as `label`. */
  value: { name: string; value: string; command?: string; label?: string };
  /** What was asked and how it ended. `added` and `removed` hash some changed lines, to detect a later revert. */
  outcome: { request: string; result: string; added?: string[]; removed?: string[] };
  commit: { hash: string; message: string };
  /** Something that the user or an agent saved explicitly, and that has no other role. */
  note: { description?: string };
  /** Anything else that an observer or another tool reports. */
  finding: Record<string, never>;
}

export type Role = keyof Fields;

export const ROLES = [
  "rule",
  "decision",
  "fix",
  "gotcha",
  "dead-end",
  "todo",
  "command",
  "value",
  "outcome",
  "commit",
  "note",
  "finding",
] as const satisfies Role[];

export type AnyFields = Partial<Fields[Role]> & {
  /** Extra keywords that search should find the fact by. */
  searchWords?: string[];
  /** True on every fact that the built-in observer makes. The guesses that release 0.1.0 stored lack it. */
  proved?: boolean;
  /** Set on a summary or an outcome that still quotes text which the user removed with `mem forget`. */
  quotesForgotten?: boolean;
};

/** `proposed` waits for the user to accept it. `done` is a finished to-do, and `retired` any other ended memory. */
type Status = "current" | "proposed" | "retired" | "done";

/** The `reason` of a to-do that was finished. */
export const DONE = "done";

/** The `name` of a value that is an open pull request's address. */
export const PULL_REQUEST = "pull request";

/** The name of the observer that needs no model. */
export const BUILTIN = "builtin";

/** A memory with the scope `user` applies in all of the user's projects. */
export type Scope = "project" | "user";

/**
 * A memory's fields, if it has this role.
 * @example readFields(memory, "fix").error
 */
export function readFields<Name extends Role>(
  memory: { role: Role | null; fields?: AnyFields },
  role: Name,
): Partial<Fields[Name]> {
  return (memory.role === role ? (memory.fields ?? {}) : {}) as Partial<Fields[Name]>;
}

export const MEMORY_KINDS = ["passage", "observation", "summary"] as const;
export type MemoryKind = (typeof MEMORY_KINDS)[number];

export const PROVENANCES = ["user", "agent", "tool", "teammate"] as const;
/** Whose words a memory rests on. Only `user` can become a rule. */
export type Provenance = (typeof PROVENANCES)[number];

/** The types and the tags ("concepts") that observations have in `code`, the default mode. */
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

/** The longest title that is made from a note's text. */
export const TITLE_CHARS = 220;
/** A fact that weighs less than this is left out of the briefing. */
export const BRIEFED_WEIGHT = 0.3;
/** At this weight or more, a model ranked the fact or someone saved it. The built-in observer's weights are lower. */
export const RANKED_WEIGHT = 0.7;

export type Freshness = "current" | "changed" | "gone";

export interface Memory {
  /** A short id, valid only in this database. */
  id: number;
  /** The global id, which is the same on every device. */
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
  /** For an observation, one line that states the fact itself. It is all that the briefing shows by default. */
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
  /** From 0 to 1: how useful it is to a later session that has not searched for it. */
  weight: number;
  /** What it is about, such as `value:PORT`. A newer observation on the same subject supersedes it. */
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
  /** True when the user must accept it before it takes effect. */
  proposed?: boolean;
  scope?: Scope;
  narrative: string;
  /** Ids of the events that support it. It takes its time from the first. */
  evidence: number[];
  subject?: string;
}

/** The types of passage that hold what a tool was given and printed. The others hold prose. */
export const OUTPUT_TYPES = ["run", "edit", "search", "other"];
