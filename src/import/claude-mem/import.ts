/** Importing claude-mem's rows. Each has a global id of its own, so a second run adds only what is new. */
import { hashParts } from "../../core/text.ts";
import { sanitiseList } from "../../export/fields.ts";
import { openSqlite } from "../../hosts/transcripts/files.ts";
import { tuneForBulk } from "../../store/bulk.ts";
import { type Db, insertRow, selectValue } from "../../store/database.ts";
import { insertMemory } from "../../store/save.ts";
import { ensureSession, findSession } from "../../store/sessions.ts";
import { findTombstoneTime, isForgottenWithSession } from "../../store/tombstones.ts";
import { count, type Destination, storeInBatches, type Tally } from "../destination.ts";
import { READERS } from "./rows.ts";
import { createFiler, type Filing, type ForeignSession, readSessions } from "./sessions.ts";
import { type Row, readDatabase, readExport, readString, readTime } from "./source.ts";

const OBSERVER = "claude-mem";

type Kind = keyof typeof READERS;
export type Account = Record<string, Tally>;

function makeRelative(file: string, roots: string[]): string {
  const path = file.replaceAll("\\", "/").replace(/^\.\//, "");
  const root = roots.find((folder) => path.startsWith(`${folder}/`));
  return root ? path.slice(root.length + 1) : path;
}

/** It is not made from the text, whose hash would let a short secret in it be guessed. */
function makeGid(kind: Kind, row: Row, { ref, host }: ForeignSession, time: number): string {
  if (kind === "prompt") return hashParts(OBSERVER, kind, host, ref, readString(row.prompt_number) || String(time));
  return hashParts(OBSERVER, kind, String(time), readString(row.id) || readString(row.title ?? row.request));
}

/** Stores one row as a memory, and returns what became of it. */
function takeMemory({ db, storedIn }: Destination, kind: Kind, row: Row, session: ForeignSession & Filing): string {
  const { host, ref, projectId, origin } = session;
  const time = readTime(row, "created_at") ?? session.startedAt;
  if (!time) return "no date";
  const gid = makeGid(kind, row, session, time);
  const storedProject = selectValue(db, "SELECT project_id FROM memories WHERE gid = ?", gid);
  if (storedProject) {
    storedIn?.add(storedProject);
    return "already stored";
  }
  if (findTombstoneTime(db, gid) !== undefined || isForgottenWithSession(db, host, ref, time)) return "forgotten";
  if (kind === "prompt" && session.journaled) return "already stored";
  const said = READERS[kind](row, session.manual);
  if (!said.title && !said.text) return "empty or private";
  const files = sanitiseList([...new Set(said.files?.map((file) => makeRelative(file, session.roots)))]);
  const spentTokens = Math.min(Math.max(0, Math.round(Number(row.discovery_tokens)) || 0), 2 ** 31);
  const sessionId = ensureSession(db, host, ref, time).id;
  insertMemory(db, { ...said, files, gid, time, projectId, origin, sessionId, spentTokens, observer: OBSERVER });
  return "imported";
}

function takeSession(db: Db, { host, ref, projectId, startedAt, endedAt }: ForeignSession & Filing): string {
  if (findSession(db, host, ref)) return "already stored";
  if (!startedAt) return "no date";
  insertRow(db, "sessions", { host, ref, projectId, startedAt, endedAt });
  return "imported";
}

/**
 * Reads a database, which is never written to and may be in use, or a JSON export. Returns what became of the rows of
 * each table, and adds the projects that they were filed under to `filedIn`.
 */
export async function importClaudeMem(into: Destination, path: string, filedIn: Set<number>): Promise<Account> {
  using sqlite = openSqlite(path);
  using _tuned = tuneForBulk(into.db);
  const readTable = sqlite ? readDatabase(sqlite.db) : readExport(path);
  const known = readSessions(readTable);
  const file = createFiler(into, known.folders);
  function takeRow(kind: Kind | "session", row: Row): string {
    const found = known.findSession(row);
    const filing = file(found);
    if (!filing) return "excluded";
    filedIn.add(filing.projectId);
    const session = { ...found, ...filing };
    return kind === "session" ? takeSession(into.db, session) : takeMemory(into, kind, row, session);
  }
  let done = 0;
  async function takeAll(kind: Kind | "session", rows: Iterable<Row>): Promise<Tally> {
    const tally: Tally = new Map();
    await storeInBatches(into.db, rows, (batch) => {
      for (const row of batch) count(tally, takeRow(kind, row));
      done += batch.length;
      into.progress?.(done);
    });
    return tally;
  }
  const listSessions = (): IteratorObject<Row> =>
    Iterator.from(readTable("sdk_sessions")).map((row) => ({ ...row, session_db_id: row.id }));
  const account: Account = {
    sessions: await takeAll("session", listSessions()),
    observations: await takeAll("observation", readTable("observations")),
    summaries: await takeAll("summary", readTable("session_summaries")),
    prompts: await takeAll("prompt", readTable("user_prompts")),
  };
  // A session keeps its first prompt too, which is the only copy in an export that matched no prompts.
  const openings = listSessions().map((row) => ({ ...row, prompt_text: row.user_prompt, prompt_number: 1 }));
  const extra = (await takeAll("prompt", openings)).get("imported");
  if (extra) account["first prompts of sessions"] = new Map([["imported", extra]]);
  const calls = Iterator.from(readTable("tool_uses", [])).reduce((total) => total + 1, 0);
  if (calls > 0) account["raw tool calls"] = new Map([["read only to find each session's folder", calls]]);
  return account;
}
