/** Cursor's chats. The editor's database has each call's result; `agent-transcripts/`, which its CLI writes too, has none. */
import type { Database } from "bun:sqlite";
import { readdirSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { listDir, readText } from "../../core/files.ts";
import { parseObject } from "../../core/lines.ts";
import type { TranscriptFormat, TranscriptParser } from "../host.ts";
import { asBlocks, asFields, asList, asText, type Fields, messageText, unpacked } from "../loose.ts";
import { inside } from "../markup.ts";
import { cursorHome, editorsHome } from "../places.ts";
import { openSqlite } from "./files.ts";
import { firstPlace, NO_RESULT, unknownFolder } from "./reading.ts";
import { type Step, stepParser } from "./steps.ts";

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

function* readChats(db: Database, _tables: string[], path: string): Generator<Fields> {
  const folders = findChatFolders(join(path, "../../workspaceStorage"));
  const one = db.query<{ value: string }, [string]>(
    "SELECT CAST(value AS TEXT) AS value FROM cursorDiskKV WHERE key = ?",
  );
  const get = (key: string): Fields => parseObject(one.get(key)?.value ?? "") ?? {};
  for (const [key] of db.query("SELECT key FROM cursorDiskKV WHERE key GLOB 'composerData:*'").values()) {
    const [chat, id] = [get(asText(key)), asText(key).slice("composerData:".length)];
    const headers = asBlocks(chat.fullConversationHeadersOnly);
    const bubbles: Fields[] = headers.map(({ bubbleId }) => ({
      bubbleId,
      ...get(`bubbleId:${id}:${asText(bubbleId)}`),
    }));
    const workspace = asFields(chat.workspaceIdentifier);
    const known = asText(asFields(workspace.uri).fsPath) || folders.get(workspace.id) || folders.get(id);
    const cwd = known || uriPath(asList(bubbles[0]?.workspaceUris)[0]) || unknownFolder("cursor");
    const parent = asText(asFields(chat.subagentInfo).parentComposerId);
    const at = { session: parent || id, agent: parent && id, cwd, time: chat.createdAt };
    yield { at, bubbles: headers.length > 0 ? bubbles : chat.conversation };
  }
}

function readBubble({ bubbleId, type, text, createdAt, toolFormerData, isSimulatedMsg }: Fields): Step[] {
  const said = type === 1 ? { prompt: asText(text), relayed: isSimulatedMsg === true } : { reply: asText(text) };
  const steps: Step[] = [{ at: { time: createdAt } }, said];
  const { name, status, params, rawArgs, result, error } = asFields(toolFormerData);
  if (!name) return steps;
  const outcome = asFields(unpacked(result));
  if (outcome.rejected || (status !== "completed" && status !== "error")) return [...steps, { skip: NO_RESULT }];
  const input = { ...asFields(unpacked(params)), ...asFields(unpacked(rawArgs)) };
  const output = asFields(unpacked(error)).clientVisibleErrorMessage ?? outcome.contents ?? unpacked(result);
  // A command's exit code is often missing, also when it failed.
  const failed = status === "error" || (input.command && outcome.exitCode === undefined ? null : false);
  return [...steps, { id: bubbleId, tool: name, input, result: { output, failed } }];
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

function parser(path: string): TranscriptParser {
  const slug = /([^\\/]+)[\\/]agent-transcripts[\\/]/.exec(path)?.[1] ?? "";
  const [rest, root] = process.platform === "win32" ? [slug.slice(2), `${slug[0]}:\\`] : [slug, "/"];
  const first = firstPlace("cursor", path);
  first.cwd = (slug && findFolder(rest, root)) || unknownFolder(slug || `cursor-${first.session}`);
  if (basename(dirname(path)) === "subagents")
    Object.assign(first, { agent: first.session, session: basename(join(path, "../..")) });
  let tagged = false;
  return stepParser(first, true, ({ at, bubbles, role, message }) => {
    if (at) return [{ at: asFields(at) }, ...asBlocks(bubbles).flatMap(readBubble)];
    const { content } = asFields(message);
    const text = messageText(content);
    if (role === "user") {
      const typed = inside(text, "user_query");
      tagged ||= typed !== undefined;
      const time = inside(text, "timestamp")?.replace(/\((UTC.*)\)/, "$1");
      return [{ at: { time } }, { prompt: typed ?? text, relayed: tagged && typed === undefined }];
    }
    const uses = asBlocks(content, "tool_use");
    const calls = uses.map(({ name, input }) => ({ tool: name, input, result: { output: "", failed: null } }));
    // The mark stands where Cursor took out the model's thinking.
    return [{ reply: text.replaceAll("[REDACTED]", "") }, ...calls];
  });
}

export const CURSOR: TranscriptFormat = {
  host: "cursor",
  recognises: ({ type, role, message }) =>
    !type && typeof role === "string" && Array.isArray(asFields(message).content),
  parser,
  folders: () => [editorsHome("Cursor", "User", "globalStorage"), cursorHome("projects")],
  patterns: ["state.vscdb", "*/agent-transcripts/**/*.jsonl"],
  database: { tables: ["cursorDiskKV"], read: readChats },
  lacksIds: true,
};
