/** Importing claude-mem's rows. Each has a global id of its own, so a second run adds only what is new. */
import { hashParts } from "../../core/text.ts";
import { safeList } from "../../export/fields.ts";
import { tuneForBulk } from "../../store/bulk.ts";
import type { Db } from "../../store/database.ts";
import { hasMemory, memoryByGid } from "../../store/memories.ts";
import { insertMemory } from "../../store/save.ts";
import { ensureSession, findSession } from "../../store/sessions.ts";
import { findTombstoneTime, isForgottenWithSession } from "../../store/tombstones.ts";
import { storeInBatches } from "../batches.ts";
import { restoreSession } from "../journal.ts";
import { count, type Tally } from "../tally.ts";
import type { ForeignTables, Row } from "./database.ts";
import { readObservation, readPromptRow, readSummary } from "./rows.ts";
import {
  createProjectChooser,
  type Filing,
  type FilingOptions,
  type ForeignSession,
  readSessions,
} from "./sessions.ts";
import { readString, readTime } from "./source.ts";

const OBSERVER = "claude-mem";
const READERS = { observation: readObservation, summary: readSummary };

type Kind = keyof typeof READERS | "prompt";

interface ImportOptions extends FilingOptions {
  progress(rows: number): void;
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

function relativeTo(roots: string[], file: string): string {
  const path = file.replaceAll("\\", "/").replace(/^\.\//, "");
  const root = roots.find((folder) => path.startsWith(`${folder}/`));
  return root ? path.slice(root.length + 1) : path;
}

/** Not from the text, whose digest would let a short secret in it be guessed. */
function makeGid(kind: Kind, row: Row, { ref, host }: ForeignSession, time: number): string {
  if (kind === "prompt") return hashParts(OBSERVER, kind, host, ref, readString(row.prompt_number) || String(time));
  return hashParts(OBSERVER, kind, String(time), readString(row.id) || readString(row.title ?? row.request));
}

/** Stores one row as a memory, and returns what became of it. */
function takeMemory(
  run: ImportOptions & Account,
  kind: Kind,
  row: Row,
  session: ForeignSession,
  filing: Filing,
): string {
  const { db, project, readPrompt, elsewhere } = run;
  const time = readTime(row, "created_at") ?? session.startedAt;
  if (!time) return "no date";
  const gid = makeGid(kind, row, session, time);
  if (hasMemory(db, gid)) {
    const there = project && memoryByGid(db, gid)?.projectId;
    if (there && there !== project.id) elsewhere.add(there);
    return "already stored";
  }
  if (findTombstoneTime(db, gid) !== undefined || isForgottenWithSession(db, session.host, session.ref, time))
    return "forgotten";
  if (kind === "prompt" && filing.journaled) return "already stored";
  const said = kind === "prompt" ? readPromptRow(readPrompt(readString(row.prompt_text))) : READERS[kind](row, session);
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
}

function takeSession(db: Db, { host, ref, startedAt, endedAt }: ForeignSession, { project }: Filing): string {
  if (findSession(db, host, ref)) return "already stored";
  if (!startedAt) return "no date";
  restoreSession(db, { host, ref, project: project.id, startedAt, endedAt });
  return "imported";
}

export async function importClaudeMem(options: ImportOptions, source: ForeignTables): Promise<Account> {
  const { db, progress } = options;
  using _tuned = tuneForBulk(db);
  const run: ImportOptions & Account = { ...options, tables: new Map(), projects: new Set(), elsewhere: new Set() };
  const known = readSessions(source);
  const chooseProject = createProjectChooser(options, known);
  let done = 0;
  async function takeAll(kind: Kind | "session", rows: Iterable<Row>): Promise<Tally> {
    const tally: Tally = new Map();
    await storeInBatches(db, rows, (batch) => {
      for (const row of batch) {
        const session = known.find(row);
        const filing = chooseProject(session);
        if (filing) run.projects.add(filing.project.id);
        if (!filing) count(tally, "excluded");
        else
          count(
            tally,
            kind === "session" ? takeSession(db, session, filing) : takeMemory(run, kind, row, session, filing),
          );
      }
      done += batch.length;
      progress(done);
    });
    return tally;
  }
  const sessions = (): IteratorObject<Row> =>
    Iterator.from(source.rows("sdk_sessions")).map((row) => ({ ...row, session_db_id: row.id }));
  const { tables } = run;
  tables.set("sessions", await takeAll("session", sessions()));
  tables.set("observations", await takeAll("observation", source.rows("observations")));
  tables.set("summaries", await takeAll("summary", source.rows("session_summaries")));
  tables.set("prompts", await takeAll("prompt", source.rows("user_prompts")));
  // A session keeps its first prompt too, which is the only copy in an export that matched no prompts.
  const openings = sessions().map((row) => ({ ...row, prompt_text: row.user_prompt, prompt_number: 1 }));
  const extra = (await takeAll("prompt", openings)).get("imported");
  if (extra) tables.set("first prompts of sessions", new Map([["imported", extra]]));
  const calls = Iterator.from(source.rows("tool_uses", [])).reduce((total) => total + 1, 0);
  if (calls > 0) tables.set("raw tool calls", new Map([["read only to find each session's folder", calls]]));
  return run;
}
