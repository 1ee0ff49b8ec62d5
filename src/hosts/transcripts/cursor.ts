/** Cursor's chats. Only the editor's database has tool results, not `agent-transcripts/`, which the CLI writes too. */
import type { Database } from "bun:sqlite";
import { basename, dirname, join } from "node:path";
import { attempt } from "../../core/errors.ts";
import { listDir, readText } from "../../core/files.ts";
import { asFields, asList, asObjects, asText, type Fields, messageText, parseIfJson } from "../loose.ts";
import { textInTag } from "../markup.ts";
import { openSqlite } from "./files.ts";
import { NO_RESULT, Parser, unknownFolder } from "./parser.ts";

function uriToPath(uri: unknown): string {
  const path = asText(uri).replace(/^[\w+-]+:\/\/[^/]*/, "");
  return attempt(() => decodeURIComponent(path)) ?? path;
}

/** Cursor's tables hold JSON objects by key. */
function readValue(db: Database, table: string, key: string): Fields {
  const [row] = db.query(`SELECT CAST(value AS TEXT) FROM ${table} WHERE key = ?`).values(key);
  return asFields(parseIfJson(row?.[0]));
}

/** Older chats do not name their folder. Each workspace lists its chats in a database of its own. */
function findChatFolders(storage: string): Map<unknown, string> {
  const folders = new Map<unknown, string>();
  for (const id of listDir(storage)) {
    const folder = uriToPath(parseIfJson(readText(join(storage, id, "workspace.json")))?.folder);
    folders.set(id, folder);
    using workspace = folder ? openSqlite(join(storage, id, "state.vscdb")) : undefined;
    if (!workspace?.tables.includes("ItemTable")) continue;
    const chats = readValue(workspace.db, "ItemTable", "composer.composerData").allComposers;
    for (const chat of asObjects(chats)) folders.set(chat.composerId, folder);
  }
  return folders;
}

export function* readCursorChats(db: Database, _tables: string[], path: string): Generator<object> {
  const folders = findChatFolders(join(path, "../../workspaceStorage"));
  const get = (key: string): Fields => readValue(db, "cursorDiskKV", key);
  for (const [key] of db.query("SELECT key FROM cursorDiskKV WHERE key GLOB 'composerData:*'").values()) {
    const [chat, id] = [get(asText(key)), asText(key).slice("composerData:".length)];
    const headers = asObjects(chat.fullConversationHeadersOnly);
    const bubbles = headers.map(({ bubbleId }): Fields => ({ bubbleId, ...get(`bubbleId:${id}:${asText(bubbleId)}`) }));
    const workspace = chat.workspaceIdentifier;
    const known = asText(workspace?.uri?.fsPath) || folders.get(workspace?.id) || folders.get(id);
    const cwd = known || uriToPath(asList(bubbles[0]?.workspaceUris)[0]) || unknownFolder("cursor");
    const parent = asText(chat.subagentInfo?.parentComposerId);
    const origin = { session: parent || id, agent: parent && id, cwd, time: chat.createdAt };
    yield { origin, bubbles: headers.length > 0 ? bubbles : chat.conversation };
  }
}

/** Finds the folder on disk that `slug` names. A slug is a path with dashes for all but its letters and digits. */
function findFolder(slug: string, parent: string): string | undefined {
  // Listing throws if `parent` is a file, or a folder that we may not read.
  for (const name of attempt(() => listDir(parent)) ?? []) {
    const own = name.replace(/[^a-z\d]+/gi, "-").replace(/^-|-$/g, "");
    if (own === slug) return join(parent, name);
    const found = own && slug.startsWith(`${own}-`) && findFolder(slug.slice(own.length + 1), join(parent, name));
    if (found) return found;
  }
  return undefined;
}

export class CursorParser extends Parser {
  /** Whether this file puts what the user typed in `<user_query>`. A message without that tag is then not theirs. */
  private tagsPrompts = false;

  constructor(host: string, path: string) {
    super(host, path);
    const slug = /([^\\/]+)[\\/]agent-transcripts[\\/]/.exec(path)?.[1] ?? "";
    const [rest, root] = process.platform === "win32" ? [slug.slice(2), `${slug[0]}:\\`] : [slug, "/"];
    const { session } = this.origin;
    this.setOrigin({ cwd: (slug && findFolder(rest, root)) || unknownFolder(slug || `cursor-${session}`) });
    if (basename(dirname(path)) === "subagents")
      this.setOrigin({ agent: session, session: basename(join(path, "../..")) });
  }

  /** A chat from the database has `origin` and `bubbles` (messages). A transcript's row has `role` and `message`. */
  protected readRow({ origin, bubbles, role, message }: Fields): void {
    this.setOrigin(asFields(origin));
    for (const bubble of asObjects(bubbles)) this.readBubble(bubble);
    const text = messageText(message?.content);
    if (role === "user") {
      const typed = textInTag(text, "user_query");
      this.tagsPrompts ||= typed !== undefined;
      this.setOrigin({ time: textInTag(text, "timestamp")?.replace(/\((UTC.*)\)/, "$1") });
      this.addPrompt(typed ?? text, { relayed: this.tagsPrompts && typed === undefined });
      return;
    }
    // Cursor writes this in place of the model's thinking.
    this.addText("reply", text.replaceAll("[REDACTED]", ""));
    for (const { name, input } of asObjects(message?.content, "tool_use"))
      this.endCall(this.startCall("", name, input), "", null);
  }

  private readBubble({ bubbleId, type, text, createdAt, toolFormerData, isSimulatedMsg }: Fields): void {
    this.setOrigin({ time: createdAt });
    if (type === 1) this.addPrompt(text, { relayed: isSimulatedMsg === true });
    else this.addText("reply", text);
    const { name, status, params, rawArgs, result, error } = asFields(toolFormerData);
    if (!name) return;
    const outcome = asFields(parseIfJson(result));
    const input = { ...asFields(parseIfJson(params)), ...asFields(parseIfJson(rawArgs)) };
    const output = parseIfJson(error)?.clientVisibleErrorMessage ?? outcome.contents ?? parseIfJson(result);
    // A command's exit code is often missing, also when it failed.
    const failed = status === "error" || (input.command && outcome.exitCode === undefined ? null : false);
    if (outcome.rejected || (status !== "completed" && status !== "error")) this.skipped.push(NO_RESULT);
    else this.endCall(this.startCall(bubbleId, name, input), output, failed);
  }
}
