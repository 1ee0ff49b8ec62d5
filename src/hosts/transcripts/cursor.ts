/** Cursor's chats. The editor's database has each call's result; `agent-transcripts/`, which its CLI writes too, has none. */
import type { Database } from "bun:sqlite";
import { readdirSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { listDir, readText } from "../../core/files.ts";
import { parseObject } from "../../core/lines.ts";
import { asBlocks, asFields, asList, asText, type Fields, messageText, unpacked } from "../loose.ts";
import { inside } from "../markup.ts";
import { openSqlite } from "./files.ts";
import { NO_RESULT, Parser, unknownFolder } from "./parser.ts";

function uriPath(uri: unknown): string {
  const text = asText(uri).replace(/^[\w+-]+:\/\/[^/]*/, "");
  return text.replace(/(?:%[\da-f]{2})+/gi, (code) => Buffer.from(code.replaceAll("%", ""), "hex").toString());
}

/** Older chats do not name their folder. Each workspace lists its chats in a database of its own. */
function findChatFolders(storage: string): Map<unknown, string> {
  const folders = new Map<unknown, string>();
  for (const id of listDir(storage)) {
    const folder = uriPath(parseObject(readText(join(storage, id, "workspace.json")) ?? "")?.folder);
    folders.set(id, folder);
    using workspace = folder ? openSqlite(join(storage, id, "state.vscdb")) : undefined;
    if (!workspace?.tables.includes("ItemTable")) continue;
    const sql = "SELECT CAST(value AS TEXT) FROM ItemTable WHERE key = 'composer.composerData'";
    const chats = parseObject(asText(workspace.db.query(sql).values()[0]?.[0]))?.allComposers;
    for (const chat of asList(chats)) folders.set(asFields(chat).composerId, folder);
  }
  return folders;
}

export function* readCursorChats(db: Database, _tables: string[], path: string): Generator<Fields> {
  const folders = findChatFolders(join(path, "../../workspaceStorage"));
  const one = db.query<{ value: string }, [string]>(
    "SELECT CAST(value AS TEXT) AS value FROM cursorDiskKV WHERE key = ?",
  );
  const get = (key: string): Fields => parseObject(one.get(key)?.value ?? "") ?? {};
  for (const [key] of db.query("SELECT key FROM cursorDiskKV WHERE key GLOB 'composerData:*'").values()) {
    const [chat, id] = [get(asText(key)), asText(key).slice("composerData:".length)];
    const headers = asBlocks(chat.fullConversationHeadersOnly);
    const bubbles = headers.map(({ bubbleId }): Fields => ({ bubbleId, ...get(`bubbleId:${id}:${asText(bubbleId)}`) }));
    const workspace = asFields(chat.workspaceIdentifier);
    const known = asText(asFields(workspace.uri).fsPath) || folders.get(workspace.id) || folders.get(id);
    const cwd = known || uriPath(asList(bubbles[0]?.workspaceUris)[0]) || unknownFolder("cursor");
    const parent = asText(asFields(chat.subagentInfo).parentComposerId);
    const at = { session: parent || id, agent: parent && id, cwd, time: chat.createdAt };
    yield { at, bubbles: headers.length > 0 ? bubbles : chat.conversation };
  }
}

/** The folder whose path is spelled by `slug`, in which every run of other characters than letters and digits is a dash. */
function findFolder(slug: string, parent: string): string | undefined {
  let names: string[] = [];
  try {
    names = readdirSync(parent);
  } catch {
    // A file, or a folder that is not ours to list.
  }
  for (const name of names) {
    const own = name.replace(/[^a-z\d]+/gi, "-").replace(/^-|-$/g, "");
    if (own === slug) return join(parent, name);
    const found = own && slug.startsWith(`${own}-`) && findFolder(slug.slice(own.length + 1), join(parent, name));
    if (found) return found;
  }
  return undefined;
}

export class CursorParser extends Parser {
  /** Whether this file marks what the user typed, so that a message without the mark is not theirs. */
  private tagged = false;

  constructor(host: string, path: string) {
    super(host, path);
    const slug = /([^\\/]+)[\\/]agent-transcripts[\\/]/.exec(path)?.[1] ?? "";
    const [rest, root] = process.platform === "win32" ? [slug.slice(2), `${slug[0]}:\\`] : [slug, "/"];
    const { session } = this.place;
    this.at({ cwd: (slug && findFolder(rest, root)) || unknownFolder(slug || `cursor-${session}`) });
    if (basename(dirname(path)) === "subagents") this.at({ agent: session, session: basename(join(path, "../..")) });
  }

  /** A chat from the database has `at` and `bubbles`, and a row of a transcript the rest. */
  protected readRow({ at, bubbles, role, message }: Fields): void {
    this.at(asFields(at));
    for (const bubble of asBlocks(bubbles)) this.readBubble(bubble);
    const { content } = asFields(message);
    const text = messageText(content);
    if (role === "user") {
      const typed = inside(text, "user_query");
      this.tagged ||= typed !== undefined;
      this.at({ time: inside(text, "timestamp")?.replace(/\((UTC.*)\)/, "$1") });
      this.prompt(typed ?? text, { relayed: this.tagged && typed === undefined });
      return;
    }
    // The mark stands where Cursor took out the model's thinking.
    this.say("reply", text.replaceAll("[REDACTED]", ""));
    for (const { name, input } of asBlocks(content, "tool_use"))
      this.endCall(this.startCall("", name, input), "", null);
  }

  private readBubble({ bubbleId, type, text, createdAt, toolFormerData, isSimulatedMsg }: Fields): void {
    this.at({ time: createdAt });
    if (type === 1) this.prompt(asText(text), { relayed: isSimulatedMsg === true });
    else this.say("reply", asText(text));
    const { name, status, params, rawArgs, result, error } = asFields(toolFormerData);
    if (!name) return;
    const outcome = asFields(unpacked(result));
    const input = { ...asFields(unpacked(params)), ...asFields(unpacked(rawArgs)) };
    const output = asFields(unpacked(error)).clientVisibleErrorMessage ?? outcome.contents ?? unpacked(result);
    // A command's exit code is often missing, also when it failed.
    const failed = status === "error" || (input.command && outcome.exitCode === undefined ? null : false);
    if (outcome.rejected || (status !== "completed" && status !== "error")) this.skipped.push(NO_RESULT);
    else this.endCall(this.startCall(bubbleId, name, input), output, failed);
  }
}
