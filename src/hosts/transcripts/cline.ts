/**
 * The tasks of Cline and its fork Roo Code: `api_conversation_history.json`, the messages that the model saw.
 * A call is a `tool_use` block or XML in the reply, and the next message holds its result and whatever the user typed.
 */
import { basename, dirname } from "node:path";
import { asFields, asObjects, asText, type Fields, joinLines, messageText } from "../loose.ts";
import { regexForTags, textInTag, withoutBlocks } from "../markup.ts";
import { NO_RESULT, Parser, unknownFolder } from "./parser.ts";

/** Tools through which the agent speaks to the user, who may answer in their result. */
const SPEAKING_TOOL = /^(?:attempt_completion|plan_mode_respon(?:d|se)|act_mode_respond)$/;
const RESULT_HEADER = /^\[(\w+)\b.{0,20000}?\] Result:\s*/s;
const COMMAND_HEADER = /^Command (?:executed|failed)\b.*\n?(?:Exit code: .*\n?)?(?:Output:\n?)?/;
const REPLACEMENT = /^[-<]{3,} SEARCH>?\n(?::start_line.*\n-+\n)?(.*?)^={3,}\n(.*?)^[+>]{3,} REPLACE/gms;

/** The outermost elements that start a line or follow a tag, as name, content and offset. */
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

/** The user's words. Their tag counts only where the client puts it, since a file or output may hold the same tag. */
function extractUserText(text: string, tool?: string): string {
  if (tool && !SPEAKING_TOOL.test(tool) && !/^(?:The user denied|\[TASK RESUMPTION)/.test(text)) return "";
  const tag = /<(task|feedback|user_message)>/.exec(text);
  const end = tag ? text.indexOf(`</${tag[1]}>`, tag.index) : -1;
  return tag && end >= 0 ? text.slice(tag.index + tag[0].length, end) : "";
}

export class ClineParser extends Parser {
  /** The calls of the latest reply. */
  private calls: { name: string; input: Fields }[] = [];

  protected readRow({ list }: Fields, path: string): void {
    const session = basename(dirname(path));
    // Cline names a task for the time at which it began.
    this.setOrigin({ session, time: session, cwd: unknownFolder(`${this.origin.host}-${session}`) });
    // Cline and Roo Code write the same files, so a task is Roo Code's when it lies in Roo Code's folder.
    if (/roo-cline/i.test(path)) this.origin.host = "roo-code";
    for (const { role, content, ts } of asObjects(list)) {
      const blocks = asObjects(typeof content === "string" ? [{ text: content }] : content);
      this.setOrigin({ time: ts });
      if (role === "user") this.readUser(blocks);
      else this.readAssistant(blocks);
    }
    // The last reply's calls have no results. This counts them as skipped.
    this.readUser([]);
  }

  private readAssistant(blocks: Fields[]): void {
    const text = withoutBlocks(messageText(blocks), regexForTags("thinking|task_progress"));
    const written = readElements(text).filter(([name]) => name.includes("_"));
    this.calls = [
      ...written.map(([name, body]) => ({ name, input: asFields(Object.fromEntries(readElements(body))) })),
      ...asObjects(blocks, "tool_use").map(({ name, input }) => ({ name: asText(name), input: asFields(input) })),
    ];
    const spoken = this.calls.map(({ name, input }) =>
      asText(SPEAKING_TOOL.test(name) && (input.result ?? input.response)),
    );
    this.addText("reply", joinLines([text.slice(0, written[0]?.[2]).trim(), ...spoken]));
  }

  private readUser(blocks: Fields[]): void {
    // The text before the first result, and then each result with the blocks that continue it.
    const results = [""];
    let cwd: string | undefined;
    for (const block of blocks) {
      const text = messageText(block.content ?? [block]);
      cwd ??= /^# Current Work\w+ Directory \((.+)\) Files/m.exec(textInTag(text, "environment_details") ?? "")?.[1];
      if (text.trimStart().startsWith("<environment_details>")) continue;
      if (block.type === "tool_result" || RESULT_HEADER.test(text)) results.push("");
      results.push(joinLines([results.pop() ?? "", text.replace(RESULT_HEADER, "")]));
    }
    this.setOrigin({ cwd });
    const calls = this.calls.splice(0);
    for (const [at, { name, input }] of calls.entries()) {
      if (SPEAKING_TOOL.test(name)) continue;
      const result = results[at + 1];
      if (result === undefined || result.startsWith("The user denied")) this.skipped.push(NO_RESULT);
      else this.readCall(name, input, result);
    }
    for (const [at, text] of results.entries()) this.addPrompt(extractUserText(text, calls[at - 1]?.name));
  }

  private readCall(name: string, input: Fields, result: string): void {
    const header = COMMAND_HEADER.exec(result)?.[0] ?? "";
    const code = /exit code:? (-?\d+)/i.exec(header)?.[1];
    const reply = name === "ask_followup_question" ? result : "";
    const answer = textInTag(reply, "answer") ?? textInTag(reply, "user_message");
    const output = { output: result.slice(header.length), exitCode: code && Number(code), answer };
    const failed = /^The tool execution failed|^\{"status":"error"/.test(result) || (input.command ? null : false);
    const edits = [...asText(input.diff).matchAll(REPLACEMENT)].map(([, before, after]) => ({ before, after }));
    const path = input.path ?? textInTag(asText(input.args), "path") ?? input.files?.[0]?.path;
    this.endCall(this.startCall("", name, input.diff || path ? { ...input, path, edits } : input), output, failed);
  }
}
