/** Gemini CLI's chats: a header row, then a row for each change to a message. Older versions wrote one document. */
import { basename, dirname, join } from "node:path";
import { readText } from "../../core/files.ts";
import { asFields, asObjects, asText, type Fields, messageText } from "../loose.ts";
import { NO_RESULT, Parser, unknownFolder } from "./parser.ts";

const MAX_NAMED_PATHS = 200;

/** A chat holds only its folder's hash. Newer versions save the path in a file; otherwise likely paths are hashed. */
function findFolder(path: string, header: Fields): string {
  const saved = readText(join(path.replace(/[\\/]chats[\\/].*$/, ""), ".project_root"))?.trim();
  if (saved) return saved;
  const named = JSON.stringify(header)
    .matchAll(/"((?:\/|[A-Za-z]:\\\\)[^"]{1,1000})"/g)
    .take(MAX_NAMED_PATHS);
  for (let folder of [process.cwd(), ...named.map(([, text = ""]) => text.replaceAll("\\\\", "\\"))])
    for (; folder !== dirname(folder); folder = dirname(folder))
      if (Bun.CryptoHasher.hash("sha256", folder, "hex") === header.projectHash) return folder;
  return unknownFolder(`gemini-${asText(header.projectHash).slice(0, 8)}`);
}

export class GeminiParser extends Parser {
  /** A message is written again, whole, each time that one of its calls changes. */
  private readonly seen = new Set<string>();

  protected readRow(row: Fields, path: string): void {
    this.rewindTo(row.$rewindTo);
    if (row.projectHash) {
      // A subagent's chat lies in a folder that is named for its parent.
      const agent = row.kind === "subagent" ? asText(row.sessionId) : "";
      const session = agent && basename(dirname(path)) !== "chats" ? basename(dirname(path)) : row.sessionId;
      this.setOrigin({ session, agent, cwd: findFolder(path, row), time: row.startTime });
    }
    const messages = row.messages ?? row.$set?.messages ?? (row.type && [row]);
    for (const message of asObjects(messages)) this.readMessage(message);
  }

  private readMessage({ id, type, timestamp, content, displayContent, toolCalls }: Fields): void {
    const isNew = (part: string | number): boolean => this.seen.size < this.seen.add(`${asText(id)} ${part}`).size;
    // `content`, which the model was given, also holds mentioned files and expanded commands.
    const text = messageText(displayContent ?? content, "");
    this.setOrigin({ time: timestamp });
    if (text && type === "user" && isNew("text") && this.addPrompt(text)) this.turnIds.push(id);
    if (text && type === "gemini" && isNew("text")) this.addText("reply", text);
    for (const [at, call] of asObjects(toolCalls).entries()) {
      if (call.status === "cancelled" && isNew(at)) this.skipped.push(NO_RESULT);
      if ((call.status !== "success" && call.status !== "error") || !isNew(at)) continue;
      const { output, error } = asFields(call.result?.[0]?.functionResponse?.response);
      const result = { llmContent: error ?? output ?? "" };
      this.setOrigin({ time: call.timestamp });
      this.endCall(this.startCall(call.id, call.name, call.args), result, call.status === "error");
    }
  }
}
