/** OpenCode's database, in the tables of version 1 or 2, and the JSON that `opencode export` prints. */
import type { Database } from "bun:sqlite";
import { asFields, asObjects, asText, type Fields, joinLines, parseIfJson } from "../loose.ts";
import { NO_RESULT, Parser } from "./parser.ts";

/** Yields each session in the shape of an export. One that is in both versions' tables is read from version 2's. */
export function* readOpencodeSessions(db: Database, tables: string[]): Generator<object> {
  const all = (sql: string, ...values: string[]): Fields[] => db.query<Fields, string[]>(sql).all(...values);
  const decode = ({ data, ...columns }: Fields): object => ({ ...columns, ...asFields(parseIfJson(data)) });
  const readVersion1 = (id: string): object[] =>
    all("SELECT id, data FROM message WHERE session_id = ? ORDER BY time_created, id", id).map((row) => ({
      info: decode(row),
      parts: all("SELECT data FROM part WHERE message_id = ? ORDER BY id", asText(row.id)).map(decode),
    }));
  const readVersion2 = (id: string): object[] =>
    all("SELECT id, type, data FROM session_message WHERE session_id = ? ORDER BY seq", id).map(decode);
  const sessions = ["session", "session_v2"]
    .filter((table) => tables.includes(table))
    .flatMap((table) => all(`SELECT *, '${table}' AS source FROM ${table} ORDER BY time_created`));
  const byId = new Map(sessions.map((session) => [session.id, session]));
  for (const { id, source, parent_id: parentID, directory, revert } of byId.values()) {
    const messages = (source === "session" ? readVersion1 : readVersion2)(asText(id));
    yield { info: { id, parentID, directory, revert: parseIfJson(revert) }, messages };
  }
}

/** Removes the quotes that `opencode run` puts around an argument with spaces, as hooks/bridges/opencode.js does. */
function unquote(text: string): string {
  return /^"[^"\\]*(?:\\.[^"\\]*)*"$/s.test(text) ? text.slice(1, -1).replaceAll('\\"', '"') : text;
}

export class OpencodeParser extends Parser {
  /** For each session, the one at the top of its chain of parents. */
  private readonly roots = new Map<unknown, unknown>();
  private readonly callIds = new Set<string>();

  protected readRow({ info, messages }: Fields): void {
    const { id, parentID, directory, location, revert } = asFields(info);
    const session = parentID ? (this.roots.get(parentID) ?? parentID) : id;
    this.roots.set(id, session);
    this.callIds.clear();
    this.setOrigin({ session, cwd: directory ?? location?.directory, agent: parentID ? id : "" });
    for (const message of asObjects(messages)) this.readMessage(message);
    this.rewindTo(revert?.messageID);
  }

  private readMessage(message: Fields): void {
    const { id, time, summary, text, ...info } = asFields(message.info ?? message);
    const role = asText(info.role ?? info.type);
    const parts = asObjects(message.parts ?? message.content ?? [{ type: "text", text }]);
    const texts = parts.filter((part) => part.type === "text" && !part.synthetic).map((part) => asText(part.text));
    this.setOrigin({ time: time?.created });
    if (role === "user" && this.addPrompt(joinLines(texts.map(unquote)))) this.turnIds.push(id);
    if (role === "compaction" || (role === "assistant" && summary === true))
      this.addText("compact", asText(summary) || joinLines(texts));
    else if (role === "assistant") for (const part of parts) this.readPart(part);
  }

  private readPart(part: Fields): void {
    const { status, input, output, content, error, metadata, time } = asFields(part.state);
    const ended = status === "completed" || status === "error";
    if (part.type === "text") this.addText("reply", part.text);
    if (part.type === "tool" && !ended) this.skipped.push(NO_RESULT);
    if (part.type !== "tool" || !ended) return;
    const text = error?.message ?? error ?? output ?? content ?? "";
    const result = { output: text, exitCode: metadata?.exit, answers: metadata?.answers };
    // Some providers number their calls anew in each message.
    const given = asText(part.callID ?? part.id);
    const id = this.callIds.has(given) ? `${given}/${this.callIds.size}` : given;
    this.callIds.add(id);
    this.setOrigin({ time: time?.end });
    this.endCall(this.startCall(id, part.tool ?? part.name, input), result, status === "error");
  }
}
