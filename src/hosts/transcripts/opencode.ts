/** OpenCode's database, in the tables of version 1 or 2, and the JSON that `opencode export` prints. */
import type { Database } from "bun:sqlite";
import { parseObject } from "../../core/lines.ts";
import type { TranscriptFormat, TranscriptParser } from "../host.ts";
import { asBlocks, asFields, asList, asText, type Fields, joinLines, unpacked } from "../loose.ts";
import { folder } from "../places.ts";
import { firstPlace, NO_RESULT } from "./reading.ts";
import { type Step, stepParser } from "./steps.ts";

/** Each session in the shape of an export. A session that version 2 has migrated is read from there. */
function* readSessions(db: Database, tables: string[]): Generator<Fields> {
  const all = (sql: string, ...values: string[]): Fields[] => db.query<Fields, string[]>(sql).all(...values);
  const decode = ({ data, ...columns }: Fields): Fields => ({ ...columns, ...parseObject(asText(data)) });
  const readOld = (id: string): Fields[] =>
    all("SELECT id, data FROM message WHERE session_id = ? ORDER BY time_created, id", id).map((row) => ({
      info: decode(row),
      parts: all("SELECT data FROM part WHERE message_id = ? ORDER BY id", asText(row.id)).map(decode),
    }));
  const readNew = (id: string): Fields[] =>
    all("SELECT id, type, data FROM session_message WHERE session_id = ? ORDER BY seq", id).map(decode);
  const sessions = ["session", "session_v2"]
    .filter((table) => tables.includes(table))
    .flatMap((table) => all(`SELECT *, '${table}' AS source FROM ${table} ORDER BY time_created`));
  const byId = new Map(sessions.map((session) => [session.id, session]));
  for (const { id, source, parent_id: parentID, directory, revert } of byId.values()) {
    const messages = (source === "session" ? readOld : readNew)(asText(id));
    yield { info: { id, parentID, directory, revert: unpacked(revert) }, messages };
  }
}

/** `opencode run` puts quotes around an argument that has spaces. The bridge takes them off in the same way. */
function unquote(text: string): string {
  return /^"[^"\\]*(?:\\.[^"\\]*)*"$/s.test(text) ? text.slice(1, -1).replaceAll('\\"', '"') : text;
}

function readPart(part: Fields, ids: Set<unknown>): Step[] {
  if (part.type !== "tool") return part.type === "text" ? [{ reply: asText(part.text) }] : [];
  const { status, input, output, content, error, metadata, time } = asFields(part.state);
  if (status !== "completed" && status !== "error") return [{ skip: NO_RESULT }];
  const { exit: exitCode, answers } = asFields(metadata);
  const text = asFields(error).message ?? error ?? output ?? content ?? "";
  const result = { output: { output: text, exitCode, answers }, failed: status === "error" };
  // Some providers number their calls anew in each message.
  const given = asText(part.callID ?? part.id);
  const id = ids.has(given) ? `${given}/${ids.size}` : given;
  ids.add(id);
  return [{ at: { time: asFields(time).end } }, { id, tool: part.tool ?? part.name, input, result }];
}

function readMessage(message: Fields, ids: Set<unknown>): Step[] {
  const { id, type, role = type, time, summary, text } = asFields(message.info ?? message);
  const parts = asBlocks(message.parts ?? message.content ?? [{ type: "text", text }]);
  const texts = parts.filter((part) => part.type === "text" && !part.synthetic).map((part) => asText(part.text));
  const at = { at: { time: asFields(time).created } };
  if (role === "user") return [at, { prompt: joinLines(texts.map(unquote)), id }];
  if (summary === true || role === "compaction") return [at, { compact: asText(summary) || joinLines(texts) }];
  return role === "assistant" ? [at, ...parts.flatMap((part) => readPart(part, ids))] : [];
}

function parser(path: string): TranscriptParser {
  const roots = new Map<unknown, unknown>();
  return stepParser(firstPlace("opencode", path), true, ({ info, messages }) => {
    const { id, parentID, directory, location, revert } = asFields(info);
    const session = parentID ? (roots.get(parentID) ?? parentID) : id;
    roots.set(id, session);
    const ids = new Set();
    return [
      { at: { session, cwd: directory ?? asFields(location).directory, agent: parentID ? asText(id) : "" } },
      ...asList(messages).flatMap((message) => readMessage(asFields(message), ids)),
      { rewindTo: asFields(revert).messageID ?? null },
    ];
  });
}

export const OPENCODE: TranscriptFormat = {
  host: "opencode",
  recognises: (row) => asText(asFields(row.info).id).startsWith("ses") && Array.isArray(row.messages),
  parser,
  folders: () => [folder("~/.local/share", "XDG_DATA_HOME")("opencode")],
  patterns: ["opencode*.db"],
  database: { tables: ["session_v2", "part"], read: readSessions },
};
