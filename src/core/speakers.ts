/** Which part of a message the user typed, and which part an app, another agent or the clipboard supplied. */

interface SplitMessage {
  typed: string;
  /** Worth searching, but never the user's own words. */
  supplied: string;
}

/** How hosts introduce a whole message that nobody typed: another agent's, a plan to carry out, or a hook's. */
const NOT_TYPED_OPENINGS = [
  /^(?:Another Claude|A peer) session sent a message(?: while you were working)?:\n/,
  /^Activity was observed in the bound conversation/,
  /^\[(?:Cross-session|Subagent hand-back)/,
  /^(?:Implement the following plan|PLEASE IMPLEMENT THIS PLAN):\n/,
  /^(?:.*\n\n)?Implement the plan as specified, it is attached/,
  /^(?:A previous agent produced the plan below|The beginning of the above subagent result)/,
  /^## Code review guidelines:\n/,
  /^(?:\w+ hook (?:feedback|blocking error|additional context)\b|A session-scoped Stop hook\b)/,
];

/** Claude Code appends this to a plan, followed by what the user typed when approving it. */
const PLAN_FEEDBACK = "\nUser feedback on this plan: ";

/** Gemini CLI appends the files that a prompt mentions after this line. */
const MENTIONED_FILES = "\n--- Content from referenced files ---";

/** Blocks with nothing to remember: an app's own instructions, and the content of an attached file. */
const DISCARDED_TAG = /^(?:system[-_](?:instructions?|prompt)|context)$/;

/**
 * A code fence, or the opening tag of a block that a program added. Programs start a line with a tag that has a
 * compound name or names its source, unlike HTML and the `<task>` that people write. A paste can start anywhere.
 */
const BLOCK_START =
  /^ {0,3}```|^ {0,3}<([a-z]+(?:[-_][a-z]+){1,5}|[a-z]+(?= (?:ref|source)="))(?:\s[^<>]{0,1000})?>|<(pasted_content) id="[^"]{0,40}">/gim;

function splitBlocks(message: string): SplitMessage {
  const [typed, supplied]: [string[], string[]] = [[], []];
  let [position, fenced] = [0, false];
  for (const { 0: tag, 1: leading, 2: pasted, index } of message.matchAll(BLOCK_START)) {
    const name = leading ?? pasted;
    if (index < position) continue;
    if (!name) fenced = !fenced;
    if (!name || (fenced && !tag.includes("pasted_content")) || tag.endsWith("/>")) continue;
    const start = index + tag.length;
    // A paste's closing tag repeats its id, so that the pasted text cannot close it.
    const withId = message.indexOf(`</${tag.trim().slice(1)}`, start);
    const end = withId < 0 ? message.indexOf(`</${name}>`, start) : withId;
    // An unclosed tag that ends its line starts a truncated block. With text after it, the tag is only being mentioned.
    if (end < 0 && message[start] !== "\n") continue;
    typed.push(message.slice(position, index));
    if (!DISCARDED_TAG.test(name)) supplied.push(message.slice(start, end < 0 ? undefined : end).trim());
    position = end < 0 ? message.length : message.indexOf(">", end) + 1;
  }
  return { typed: (typed.join("") + message.slice(position)).trim(), supplied: supplied.join("\n\n").trim() };
}

/**
 * Takes a message that has passed the gate, so it is scrubbed and of bounded length.
 * @example splitMessage('Fix this\n<pasted_content id="a1">log</pasted_content>') // typed "Fix this", supplied "log"
 */
export function splitMessage(whole: string): SplitMessage {
  const [message = ""] = whole.split(MENTIONED_FILES, 1);
  if (!NOT_TYPED_OPENINGS.some((opening) => opening.test(message)))
    return message.includes("<") ? splitBlocks(message) : { typed: message, supplied: "" };
  const feedback = message.startsWith("Implement") ? message.lastIndexOf(PLAN_FEEDBACK) : -1;
  if (feedback < 0) return { typed: "", supplied: message };
  return { typed: message.slice(feedback + PLAN_FEEDBACK.length).trim(), supplied: message.slice(0, feedback).trim() };
}
