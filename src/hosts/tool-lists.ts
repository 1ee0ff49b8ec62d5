/** To-do lists and questions, one item to a line. */

import { oneLine } from "../core/text.ts";
import { asFields, asId, asList, asText, type Fields, joinLines, pick, unpacked } from "./loose.ts";
import { outputText } from "./tool-output.ts";

function checkbox(status: unknown): string {
  if (/^(?:completed?|done|deleted)$/i.test(asText(status))) return "[x]";
  return /^in[-_ ]?progress$/i.test(asText(status)) ? "[~]" : "[ ]";
}

/** A whole list, or a plan in prose. Cancelled items are neither done nor left to do. */
export function planText(args: Fields, result: Fields): string | undefined {
  const plan = unpacked(args.todos ?? args.todoList ?? result.plan ?? args.plan ?? args.content);
  if (!Array.isArray(plan)) return asText(plan) || undefined;
  return plan
    .map(asFields)
    .filter((item) => !/^cancell?ed$/i.test(asText(item.status)))
    .map((item) => `${checkbox(item.status)} ${oneLine(pick(item, ["content", "step", "description", "title"]) ?? "")}`)
    .join("\n");
}

/** `[ ] subject (#id)` for a new task and `[x] #id` for a change of status, so that the two can be paired. */
export function taskText(args: Fields, output: unknown): string | undefined {
  if (asId(args.taskId)) return args.status ? `${checkbox(args.status)} #${asId(args.taskId)}` : undefined;
  const id = asId(asFields(asFields(output).task).id) || /^Task #(\S+)/.exec(outputText(output))?.[1];
  return asText(args.subject) ? `[ ] ${oneLine(asText(args.subject))}${id ? ` (#${id})` : ""}` : undefined;
}

/** The questions, and a `question => answer` line for each that was answered. */
export function questionsAndAnswers(args: Fields, output: unknown): { input: string; text: string; picked: number[] } {
  const questions = (Array.isArray(args.questions) ? args.questions : [args]).map(asFields);
  const result = asFields(unpacked(output));
  const answers = result.answers ?? asFields(result.metadata).answers ?? args.answers;
  const prose = answers === undefined ? (pick(result, ["user_response", "answer"]) ?? outputText(output)) : "";
  const picked: number[] = [];
  const lines = questions.map(({ question, id, options, choices }, index) => {
    const byKey = asFields(answers);
    const given = asList(answers)[index] ?? byKey[asText(question)] ?? byKey[asId(id)] ?? byKey[index];
    const chosen = [asFields(given).answers ?? given].flat().map(asText).join(", ");
    const answer = chosen || answerInProse(prose, asText(question), questions.length === 1);
    if (isOffered(answer, asList(options ?? choices))) picked.push(index);
    return answer && `${oneLine(asText(question))} => ${oneLine(answer)}`;
  });
  return {
    input: joinLines(questions.map(({ question }) => oneLine(asText(question)))),
    text: joinLines(lines),
    picked,
  };
}

/** Whether an answer is one offered option, or several joined by commas. */
function isOffered(answer: string, options: unknown[]): boolean {
  const labels = new Set(options.flatMap((option) => asText(asFields(option).label ?? option).split(", ")));
  return answer.split(", ").every((part) => labels.has(part));
}

/** Claude Code and OpenCode tell the model `"question"="answer", …`. Other hosts give the one answer alone. */
function answerInProse(prose: string, question: string, alone: boolean): string {
  const label = `"${question}"="`;
  const at = prose.indexOf(label);
  if (at < 0) return alone ? prose.replace(/^User (?:selected|responded): /, "") : "";
  const rest = prose.slice(at + label.length);
  const end = rest.search(/", "[^"]*"="|"\. You can now continue/);
  return end < 0 ? rest : rest.slice(0, end);
}
