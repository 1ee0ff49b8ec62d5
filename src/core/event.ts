/** What happened in a session, in a form that is the same for every host. */

export const EVENT_KINDS = [
  /** The user's own words. Opens a turn. */
  "prompt",
  /** A message that the user did not type: the host's, another agent's, or what was pasted beside a prompt. */
  "notice",
  /** What the agent said to the user, mid-turn or at its end. */
  "reply",
  /** A subagent's final message. */
  "report",
  "tool",
  /** The conversation was compacted; the text is the host's summary, if it gives one. */
  "compact",
  /** A turn ended. The text is empty, or names the error that ended it. */
  "stop",
  "start",
  "end",
] as const;
export type EventKind = (typeof EVENT_KINDS)[number];

/**
 * What a tool call does, whatever the host calls it, and the form that its `input` takes:
 * - `run`: the shell command;
 * - `edit`: a diff, where `*** <path>` starts each file and the lines after it start with `-`, `+` or a space;
 * - `read`: nothing, and the file's content is not kept either;
 * - `search`: the pattern, query or URL;
 * - `plan`: the to-do list, one `[ ] item`, `[~] item` (in progress) or `[x] item` per line; or a plan in prose;
 * - `ask`: the questions, one per line, with the user's answers as the event's text. Read both with `readAnswers`;
 * - `delegate`: the task given to a subagent, with its report as the event's text;
 * - `other`: the arguments as JSON.
 */
export const ACTIONS = ["run", "edit", "read", "search", "plan", "ask", "delegate", "other"] as const;
export type Action = (typeof ACTIONS)[number];

export interface Call {
  /** The host's own name for the tool. */
  tool: string;
  action: Action;
  input: string;
  /** Files read or edited. Once admitted, those inside the project are relative to its root. */
  files: string[];
  /** Null when the host does not say. */
  failed: boolean | null;
  exitCode?: number;
  /** The agent's own description of the call. */
  purpose?: string;
  /** For a `run`: its working folder, relative to the project's root if within it. Left out at the root. */
  folder?: string;
  /** For a `run`: the agent asked to run it outside the host's sandbox. */
  escalated?: true;
  /** For an `ask`: the indexes of the questions that the user answered by picking an option instead of typing. */
  picked?: number[];
  /** For the gate alone, and never stored: what a read showed, and the folder that a search looked in. */
  unkept?: { content?: string; folder?: string };
}

export interface Content {
  kind: EventKind;
  /** Milliseconds since 1970. */
  time: number;
  /** The prompt, the reply or the tool's output. */
  text: string;
  /** Present exactly when `kind` is `tool`. */
  call?: Call;
  /** The subagent it happened in. */
  agent?: string;
}

/** An event as a hook or transcript reports it: neither scrubbed nor bounded. */
export interface Draft extends Content {
  host: string;
  /** The host's id for the session. */
  session: string;
  cwd: string;
  /** The host's id for the turn. Give it only when the host's hooks and its transcript both carry it. */
  turn?: string;
  /** For a tool, the host's call id. For a prompt, an id that stays the same when a fork copies the turn. */
  ref?: string;
  /** A hash of the text before the session's marks redacted it, so that its key stays the same as the marks grow. */
  digest?: string;
  /** The branch and remote at the time, when a transcript records them. */
  branch?: string;
  remote?: string;
  /** The path of the session's transcript. */
  transcript?: string;
  /** Whether a person, and not a script, is driving the session. Undefined when the host does not say. */
  attended?: boolean;
  /** A `prompt` that the host marks as not typed by the user. It keeps a prompt's key, and is stored as a notice. */
  relayed?: boolean;
  /** A message that joins the current turn and opens none. */
  joinsTurn?: boolean;
  /** The id of the Codex script that made this call. Hooks report such a call under an id that no transcript has. */
  script?: string;
  /** On a `stop` with no text: how many of the latest turns the user rolled back. */
  undoneTurns?: number;
}

/** An event in the journal. */
export interface Event extends Content {
  id: number;
}

/** The call with each file's path changed, in its list of files and in its diff's headers. */
export function withPaths(call: Call, change: (path: string) => string): Call {
  if (call.files.length === 0) return call;
  const header = (line: string, path: string): string => (call.files.includes(path) ? `*** ${change(path)}` : line);
  const input = call.action === "edit" ? call.input.replace(/^\*\*\* (.+)/gm, header) : call.input;
  return { ...call, input, files: call.files.map(change) };
}

interface Answered {
  question: string;
  answer: string;
  /** True when the user wrote the answer, and false when they chose the agent's wording or it is not known. */
  typed: boolean;
}

/**
 * The answered questions of an `ask` call; none for any other event. Each line of the text is a question of the call's
 * input, ` => ` and the answer. The input says where the question ends, so either side may hold arrows of its own.
 */
export function readAnswers({ call, text }: Pick<Content, "call" | "text">): Answered[] {
  if (call?.action !== "ask" || call.failed) return [];
  const questions = call.input.split("\n");
  const longestFirst = questions.toSorted((a, b) => b.length - a.length);
  return text.split("\n").flatMap((line) => {
    const question = longestFirst.find((asked) => line.startsWith(`${asked} => `));
    if (!question) return [];
    const typed = call.picked?.includes(questions.indexOf(question)) === false;
    return { question, answer: line.slice(`${question} => `.length), typed };
  });
}

const OCCASIONS: Record<string, string> = {
  start: "told at session start",
  subagent: "told to a subagent",
  failure: "told after an error",
  read: "told on reading a file",
  open: "opened by an agent",
};

/** When an agent was given memories, in the words of `mem log` and the viewer. */
export const describeOccasion = (occasion: string): string => OCCASIONS[occasion] ?? `told at a ${occasion}`;
