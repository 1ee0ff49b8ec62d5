/**
 * The tasks of Cline and of its fork Roo Code: `api_conversation_history.json`, the list of messages that the model saw.
 * A call is a `tool_use` block or XML in the reply, and the next message holds its result and whatever the user typed.
 */
import { basename, dirname } from "node:path";
import type { TranscriptFormat } from "../host.ts";
import { asBlocks, asFields, asList, asText, type Fields, joinLines, messageText } from "../loose.ts";
import { inside, tagPattern, withoutBlocks } from "../markup.ts";
import { editorsHome, home } from "../places.ts";
import { firstPlace, NO_RESULT, unknownFolder } from "./reading.ts";
import { type Step, stepParser } from "./steps.ts";

const EDITORS = ["Code", "Code - Insiders", "VSCodium", "Cursor", "Windsurf"];
/** Tools through which the agent speaks to the user, who may answer in their result. */
const SPEAKING = /^(?:attempt_completion|plan_mode_respon(?:d|se)|act_mode_respond)$/;
const RESULT_HEADER = /^\[(\w+)\b.{0,20000}?\] Result:\s*/s;
const COMMAND_HEADER = /^Command (?:executed|failed)\b.*\n?(?:Exit code: .*\n?)?(?:Output:\n?)?/;

interface Use {
  name: string;
  input: Fields;
}

/** The elements that start a line, as name and content. */
function readElements(xml: string): [string, string, number][] {
  const found: [string, string, number][] = [];
  let from = 0;
  for (const { 0: tag, 1: name = "", index } of xml.matchAll(/(?<=^|>)[ \t]*<([a-z_]+)>/gm).take(1000)) {
    const end = index < from ? -1 : xml.indexOf(`</${name}>`, index);
    if (end >= 0) found.push([name, xml.slice(index + tag.length, end).trim(), index]);
    from = Math.max(from, end);
  }
  return found;
}

function readAssistant(blocks: Fields[]): { reply: string; uses: Use[] } {
  const text = withoutBlocks(messageText(blocks), tagPattern("thinking|task_progress"));
  const written = readElements(text).filter(([name]) => name.includes("_"));
  const uses = [
    ...written.map(([name, body]) => ({ name, input: Object.fromEntries(readElements(body)) })),
    ...blocks.flatMap(({ type, name, input }) =>
      type === "tool_use" ? { name: asText(name), input: asFields(input) } : [],
    ),
  ];
  return { reply: text.slice(0, written[0]?.[2]), uses };
}

function readCall({ name, input }: Use, result: string | undefined): Step {
  if (result === undefined || result.startsWith("The user denied")) return { skip: NO_RESULT };
  const header = COMMAND_HEADER.exec(result)?.[0] ?? "";
  const code = /exit code:? (-?\d+)/i.exec(header)?.[1];
  const answer =
    name === "ask_followup_question" ? (inside(result, "answer") ?? inside(result, "user_message")) : undefined;
  const output = { output: result.slice(header.length), exitCode: code && Number(code), answer };
  const failed = /^The tool execution failed|^\{"status":"error"/.test(result) || (input.command ? null : false);
  const blocks = asText(input.diff).matchAll(
    /^[-<]{3,} SEARCH>?\n(?::start_line.*\n-+\n)?(.*?)^={3,}\n(.*?)^[+>]{3,} REPLACE/gms,
  );
  const edits = [...blocks].map(([, before, after]) => ({ before, after }));
  const path = input.path ?? inside(asText(input.args), "path") ?? asFields(asList(input.files)[0]).path;
  return { tool: name, input: input.diff || path ? { ...input, path, edits } : input, result: { output, failed } };
}

/** A tag counts as the user's only where the client puts it. The same tag in a file or in output is not theirs. */
function readTyped(text: string, use: Use | undefined): Step[] {
  if (use && !SPEAKING.test(use.name) && !/^(?:The user denied|\[TASK RESUMPTION)/.test(text)) return [];
  const ends = /<(task|feedback|user_message)>/.exec(text);
  const end = ends ? text.indexOf(`</${ends[1]}>`, ends.index) : -1;
  return ends && end >= 0 ? [{ prompt: text.slice(ends.index + ends[0].length, end) }] : [];
}

function readUser(blocks: Fields[], uses: Use[]): Step[] {
  const parts = blocks.map((block) => ({
    opens: block.type === "tool_result",
    text: messageText(block.content ?? [block]),
  }));
  // The text before the first result, and then each result with the blocks that continue it.
  const results = [""];
  let cwd: string | undefined;
  for (const { opens, text } of parts) {
    cwd ??= /^# Current Work\w+ Directory \((.+)\) Files/m.exec(inside(text, "environment_details") ?? "")?.[1];
    if (text.trimStart().startsWith("<environment_details>")) continue;
    if (opens || RESULT_HEADER.test(text)) results.push("");
    results.push(joinLines([results.pop() ?? "", text.replace(RESULT_HEADER, "")]));
  }
  const [lead = "", ...outputs] = results;
  const calls = uses.flatMap((use, at) => (SPEAKING.test(use.name) ? [] : readCall(use, outputs[at])));
  return [
    { at: { cwd } },
    ...calls,
    ...readTyped(lead, undefined),
    ...outputs.flatMap((text, at) => readTyped(text, uses[at])),
  ];
}

function readTask(messages: unknown[]): Step[] {
  let uses: Use[] = [];
  return [...messages, { role: "user" }].map(asFields).flatMap(({ role, content, ts }) => {
    const blocks = typeof content === "string" ? [{ text: content }] : asBlocks(content);
    if (role === "user") return [{ at: { time: ts } }, ...readUser(blocks, uses.splice(0))];
    const message = readAssistant(blocks);
    ({ uses } = message);
    const spoken = uses
      .filter(({ name }) => SPEAKING.test(name))
      .map(({ input }) => asText(input.result ?? input.response));
    return [{ at: { time: ts } }, { reply: joinLines([message.reply.trim(), ...spoken]) }];
  });
}

/** Their files are the same, so a task is Roo Code's when it lies in Roo Code's folder. */
export function clineFormat(host: "cline" | "roo-code", extension: string): TranscriptFormat {
  return {
    host,
    recognises: ({ list }) => /<(?:task|user_message)>/.test(messageText(asFields(asList(list)[0]).content)),
    parser(path) {
      const session = basename(dirname(path));
      const first = firstPlace(/roo-cline/i.test(path) ? "roo-code" : host, path, {
        session,
        cwd: unknownFolder(`${host}-${session}`),
      });
      // Cline names a task for the time at which it began.
      return stepParser(first, true, ({ list }) => [{ at: { time: session } }, ...readTask(asList(list))]);
    },
    folders: () => [
      ...EDITORS.map((editor) => editorsHome(editor, "User", "globalStorage", extension)),
      home(".vscode-server", "data", "User", "globalStorage", extension),
      ...(host === "cline" ? [home(".cline", "data")] : []),
    ],
    patterns: ["tasks/*/api_conversation_history.json"],
  };
}
