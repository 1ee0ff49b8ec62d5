/** Importing claude-mem's rows. Each has a global id of its own, so a second run adds only what is new. */

import { digestOf } from "../../core/text.ts";
import { restoreSession } from "../../export/archive.ts";
import { safeList } from "../../export/fields.ts";
import { hasMemory } from "../../export/replica.ts";
import type { Project } from "../../projects/projects.ts";
import type { Settings } from "../../settings/all.ts";
import { inBulk } from "../../store/bulk.ts";
import type { Db } from "../../store/database.ts";
import { indexingTogether } from "../../store/indexing.ts";
import { memoryByGid } from "../../store/memories.ts";
import { insertMemory } from "../../store/save.ts";
import { ensureSession, findSession } from "../../store/sessions.ts";
import { buriedAt, isBuriedInSession } from "../../store/tombstones.ts";
import { count, type Tally } from "../tally.ts";
import type { ForeignTables, Row } from "./database.ts";
import { createProjectChooser, type Filing } from "./filing.ts";
import { observation, prompt, summary } from "./rows.ts";
import { type ForeignSession, readSessions } from "./sessions.ts";
import { readString, readTime } from "./source.ts";

const OBSERVER = "claude-mem";
const ROWS_PER_TRANSACTION = 300;
const READERS = { observation, summary };

type Kind = keyof typeof READERS | "prompt";

export interface ImportOptions {
  db: Db;
  settings: Settings;
  /** From `--project`. */
  project?: Project;
  progress(rows: number): void;
  /** Whether `mem` was switched off in a session that claude-mem recorded all the same. */
  isOff(host: string, session: string): boolean;
  /** claude-mem keeps what a host sends in the user's name as a prompt too. */
  readPrompt(text: string): { kind: "prompt" | "notice"; text: string };
}

export interface Account {
  /** For each of claude-mem's tables, what became of every row. `imported` is one of the outcomes. */
  tables: Map<string, Tally>;
  /** The projects that it was filed under. */
  projects: Set<number>;
  /** With `--project`, the other projects under which some of it was stored before. */
  elsewhere: Set<number>;
}

/** Stores one row, and returns what became of it. */
type Take = (row: Row, session: ForeignSession, filing: Filing) => string;

function relativeTo(roots: string[], file: string): string {
  const path = file.replaceAll("\\", "/").replace(/^\.\//, "");
  const root = roots.find((folder) => path.startsWith(`${folder}/`));
  return root ? path.slice(root.length + 1) : path;
}

/** Not from the text, whose digest would let a short secret in it be guessed. */
function makeGid(kind: Kind, row: Row, { ref, host }: ForeignSession, time: number): string {
  if (kind === "prompt") return digestOf(OBSERVER, kind, host, ref, readString(row.prompt_number) || String(time));
  return digestOf(OBSERVER, kind, String(time), readString(row.id) || readString(row.title ?? row.request));
}

const asMemory =
  ({ db, project, readPrompt }: ImportOptions, kind: Kind, elsewhere: Set<number>): Take =>
  (row, session, filing) => {
    const time = readTime(row, "created_at") ?? session.startedAt;
    if (!time) return "no date";
    const gid = makeGid(kind, row, session, time);
    if (hasMemory(db, gid)) {
      const there = project && memoryByGid(db, gid)?.projectId;
      if (there && there !== project.id) elsewhere.add(there);
      return "already stored";
    }
    if (buriedAt(db, gid) !== undefined || isBuriedInSession(db, session.host, session.ref, time)) return "forgotten";
    if (kind === "prompt" && filing.journaled) return "already stored";
    const said = kind === "prompt" ? prompt(readPrompt(readString(row.prompt_text))) : READERS[kind](row, session);
    if (!said.title && !said.text) return "empty or private";
    insertMemory(db, {
      ...said,
      files: safeList([...new Set(said.files?.map((file) => relativeTo(filing.roots, file)))]),
      gid,
      time,
      projectId: filing.project.id,
      origin: filing.origin,
      sessionId: ensureSession(db, session.host, session.ref, time).id,
      observer: OBSERVER,
      spentTokens: Math.min(Math.max(0, Math.round(Number(row.discovery_tokens)) || 0), 2 ** 31),
    });
    return "imported";
  };

const asSession =
  (db: Db): Take =>
  (_row, { host, ref, startedAt, endedAt }, { project }) => {
    if (findSession(db, host, ref)) return "already stored";
    if (!startedAt) return "no date";
    restoreSession(db, { host, ref, project: project.id, root: null, startedAt, endedAt: endedAt ?? null });
    return "imported";
  };

export async function importClaudeMem(run: ImportOptions, source: ForeignTables): Promise<Account> {
  const { db, settings, project, progress, isOff } = run;
  using _tuned = inBulk(db);
  const elsewhere = new Set<number>();
  const as = (kind: Kind): Take => asMemory(run, kind, elsewhere);
  const known = readSessions(source);
  const fileUnder = createProjectChooser(db, settings, known, isOff, project);
  const projects = new Set<number>();
  let done = 0;
  async function each(rows: Iterable<Row>, take: Take): Promise<Tally> {
    const tally: Tally = new Map();
    const batch: Row[] = [];
    const flush = async (): Promise<void> => {
      indexingTogether(db, () => {
        for (const row of batch) {
          const session = known.find(row);
          const filing = fileUnder(session);
          if (filing) projects.add(filing.project.id);
          count(tally, filing ? take(row, session, filing) : "excluded");
        }
      });
      done += batch.splice(0).length;
      progress(done);
      // SQLite's lock has no queue, so a waiting hook gets it only in a pause.
      await Bun.sleep(1);
    };
    for (const row of rows) if (batch.push(row) >= ROWS_PER_TRANSACTION) await flush();
    await flush();
    return tally;
  }
  const sessions = (): IteratorObject<Row> =>
    Iterator.from(source.rows("sdk_sessions")).map((row) => ({ ...row, session_db_id: row.id }));

  const tables = new Map([
    ["sessions", await each(sessions(), asSession(db))],
    ["observations", await each(source.rows("observations"), as("observation"))],
    ["summaries", await each(source.rows("session_summaries"), as("summary"))],
    ["prompts", await each(source.rows("user_prompts"), as("prompt"))],
  ]);
  // A session keeps its first prompt too, which is the only copy in an export that matched no prompts.
  const openings = sessions().map((row) => ({ ...row, prompt_text: row.user_prompt, prompt_number: 1 }));
  const extra = (await each(openings, as("prompt"))).get("imported");
  if (extra) tables.set("first prompts of sessions", new Map([["imported", extra]]));
  const calls = Iterator.from(source.rows("tool_uses", [])).reduce((total) => total + 1, 0);
  if (calls > 0) tables.set("raw tool calls", new Map([["read only to find each session's folder", calls]]));
  return { tables, projects, elsewhere };
}
