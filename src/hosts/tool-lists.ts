/** Readers of the tools for to-do lists and questions, which are stored one item to a line. */

import { oneLine } from "../core/text.ts";
import { asFields, asId, asList, asText, firstText, joinLines, optional, parseIfJson } from "./loose.ts";
import { outputText } from "./tool-output.ts";
import type { ParsedCall, Reading } from "./tools.ts";

const TITLE_KEYS = ["content", "step", "description", "title"];

function checkbox(status: unknown): string {
  if (/^(?:completed?|done|deleted)$/i.test(asText(status))) return "[x]";
  return /^in[-_ ]?progress$/i.test(asText(status)) ? "[~]" : "[ ]";
}

/** A whole list, or a plan in prose. Cancelled items are neither done nor left to do. */
export function plan({ args, result }: ParsedCall): Reading | undefined {
  const given = parseIfJson(args.todos ?? args.todoList ?? result.plan ?? args.plan ?? args.content);
  if (!Array.isArray(given) && !asText(given)) return undefined;
  const lines = asList(given)
    .map(asFields)
    .filter((item) => !/^cancell?ed$/i.test(asText(item.status)))
    .map((item) => `${checkbox(item.status)} ${oneLine(firstText(item, TITLE_KEYS) ?? "")}`);
  return { action: "plan", input: asText(given) || lines.join("\n"), purpose: optional(args.explanation) };
}

/** `[ ] subject (#id)` for a new task and `[x] #id` for a change of status, so that the two can be paired. */
export function task({ args, output, result }: ParsedCall): Reading | undefined {
  const [taskId, subject] = [asId(args.taskId), asText(args.subject)];
  if (taskId) return args.status ? { action: "plan", input: `${checkbox(args.status)} #${taskId}` } : undefined;
  const id = asId(result.task?.id) || /^Task #(\S+)/.exec(outputText(output))?.[1];
  return subject ? { action: "plan", input: `[ ] ${oneLine(subject)}${id ? ` (#${id})` : ""}` } : undefined;
}

/** The questions, and a `question => answer` line for each that was answered. */
export function ask({ args, output, failed }: ParsedCall): Reading | undefined {
  const questions = (Array.isArray(args.questions) ? args.questions : [args]).map(asFields);
  const input = joinLines(questions.map(({ question }) => oneLine(asText(question))));
  // An error is not the user's answer.
  if (failed || !input) return undefined;
  const result = asFields(parseIfJson(output));
  const answers = result.answers ?? result.metadata?.answers ?? args.answers;
  const prose = answers === undefined ? (firstText(result, ["user_response", "answer"]) ?? outputText(output)) : "";
  const byKey = asFields(answers);
  const picked: number[] = [];
  const lines = questions.map(({ question, id, options, choices }, index) => {
    const given = asList(answers)[index] ?? byKey[asText(question)] ?? byKey[asId(id)] ?? byKey[index];
    const chosen = [given?.answers ?? given].flat().map(asText).join(", ");
    const answer = chosen || findAnswerInProse(prose, asText(question), questions.length === 1);
    // An answer may be several offered options, joined by commas.
    const offered = new Set(asList(options ?? choices).flatMap((one) => asText(one?.label ?? one).split(", ")));
    if (answer.split(", ").every((part) => offered.has(part))) picked.push(index);
    return answer && `${oneLine(asText(question))} => ${oneLine(answer)}`;
  });
  return { action: "ask", input, text: joinLines(lines), picked };
}

/** Claude Code and OpenCode tell the model `"question"="answer", …`. Other hosts give the one answer alone. */
function findAnswerInProse(prose: string, question: string, isOnlyQuestion: boolean): string {
  const label = `"${question}"="`;
  const at = prose.indexOf(label);
  if (at < 0) return isOnlyQuestion ? prose.replace(/^User (?:selected|responded): /, "") : "";
  return prose.slice(at + label.length).split(/", "[^"]*"="|"\. You can now continue/, 1)[0] ?? "";
}
