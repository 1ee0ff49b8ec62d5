/** What an observation is about, as data. Wording is made from these fields and is never parsed back. */

/** Each role's fields. A memory that was stored without them, or whose text the user rewrote, has none. */
export interface Fields {
  /** How the user wants agents to work from now on. The title is the rule as a sentence that stands alone. */
  rule: {
    /** The user's own words, as the journal confirms them. */
    quote?: string;
    /** The hosts' ids of the sessions in which the user said it. */
    saidIn?: string[];
    /** The user's later words, which seem to take the rule back. They stand beside it until settled. Empty when only an agent claims so. */
    liftedBy?: { quote: string; time: number };
  };
  /** `question` is what the user was answering. `added` is as in an outcome. */
  decision: { choice: string; reason?: string; question?: string; added?: string[] };
  /** An error and the remedy after which the command passed. `how` is set when only the way of running it changed. */
  fix: { command: string; error: string; ran?: string[]; edits?: string[]; how?: "retyped" | "unsandboxed" };
  /** A trap that is not visible in the code, or the `cause` of a bug. */
  gotcha: { command?: string; error?: string; cause?: string; added?: string[] };
  /** Something that was tried and given up. */
  "dead-end": { tried: string; reason?: string; added?: string[] };
  todo: {
    task: string;
    /** The agent's task list, an agreed plan, a label in a reply or a prompt, or a check that failed when last run. */
    source?: "list" | "plan" | "reply" | "user" | "failure";
    /** The host's number for it in the session's list. */
    number?: string;
  } & Partial<Record<"command" | "error" | "purpose", string>>;
  /** A command that works here. `folder` is relative to the project's root. */
  command: { command: string; purpose: string; folder?: string; output?: string };
  /** A value that a command printed. A pull request has its title as `label`. */
  value: { name: string; value: string; command?: string; label?: string };
  /** What was asked and how it ended. `added` and `removed` are digests of some of the lines that it changed. */
  outcome: { request: string; result: string; added?: string[]; removed?: string[] };
  commit: { hash: string; message: string };
  /** Saved on purpose, with no other role. */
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
  /** Other words by which the fact may be sought. */
  searchWords?: string[];
  /** On all that the built-in observer makes. It is missing from the guesses that release 0.1.0 stored. */
  proved?: boolean;
  /** A summary or an outcome that keeps words which the user has forgotten. */
  quotesForgotten?: boolean;
};

/** `proposed` waits for the user to accept it. `done` is a finished to-do, and `retired` anything else that no longer holds. */
export type Status = "current" | "proposed" | "retired" | "done";

/** The `reason` of a to-do that was finished. */
export const DONE = "done";

/** The `name` of a value that is an open pull request's address. */
export const PULL_REQUEST = "pull request";

/** The name of the observer that needs no model. */
export const BUILTIN = "builtin";

/** `user` holds in all of the user's projects. */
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
