/** Importing claude-mem's rows as memories. Each has a global id of its own, so a second run adds only what is new. */

import { stripFrames } from "../../core/frame.ts";
import { type Role, TITLE_CHARS } from "../../core/memory.ts";
import { summaryContent } from "../../core/summary.ts";
import { clip, hashParts, oneLine } from "../../core/text.ts";
import { BODY_CHARS, sanitise, sanitiseList } from "../../export/fields.ts";
import { readPrompt } from "../../hosts/prompts.ts";
import { openSqlite } from "../../hosts/transcripts/files.ts";
import { scrub } from "../../privacy/scrub/scrub.ts";
import { tuneForBulk } from "../../store/bulk.ts";
import { type Db, insertRow, selectValue } from "../../store/database.ts";
import { insertMemory, type NewMemory } from "../../store/save.ts";
import { ensureSession, findSession } from "../../store/sessions.ts";
import { findTombstoneTime, isForgottenWithSession } from "../../store/tombstones.ts";
import { addToTally, type Destination, storeInBatches, type Tally } from "../destination.ts";
import { createFiler, type FiledSession } from "./sessions.ts";
import { type Row, readDatabase, readExport, readList, readString, readTime } from "./source.ts";

const OBSERVER = "claude-mem";
const SUMMARY_PART_CHARS = 15_000;

/** A memory's content. Its `files` are as claude-mem has them: neither relative nor scrubbed. */
type Wording = Omit<NewMemory, "gid" | "projectId" | "time" | "observer">;

const ROLE_AND_WEIGHT = new Map<string, [Role, number]>([
  ["decision", ["decision", 0.75]],
  ["bugfix", ["finding", 0.65]],
  ["security_alert", ["finding", 0.7]],
  ["feature", ["outcome", 0.55]],
  ["refactor", ["outcome", 0.45]],
  ["change", ["outcome", 0.45]],
]);

/** Scrubbed, since claude-mem stores secrets. */
const readProse = (value: unknown, maxChars: number = BODY_CHARS): string =>
  sanitise(stripFrames(readString(value)), maxChars).trim();

function readObservation(row: Row, manual: boolean): Wording {
  const type = oneLine(readProse(row.type, 60)).toLowerCase() || "discovery";
  const [title, subtitle, text] = [
    readProse(row.title),
    readProse(row.subtitle),
    readProse(row.narrative) || readProse(row.text),
  ];
  const facts = sanitiseList(readList(row.facts).map(stripFrames)).filter(Boolean);
  const [role, weight] = manual ? (["note", 0.8] as const) : (ROLE_AND_WEIGHT.get(type) ?? (["finding", 0.5] as const));
  // The briefing shows a title alone, and claude-mem's titles often leave the fact itself to the subtitle.
  const heading = oneLine([title, !manual && subtitle].filter(Boolean).join(" — "));
  return {
    kind: "observation",
    type,
    role,
    weight,
    title: clip(heading || oneLine(text || (facts[0] ?? "")), TITLE_CHARS),
    text: heading.length > TITLE_CHARS ? clip(`${heading}\n${text}`, BODY_CHARS) : text,
    facts,
    concepts: sanitiseList(readList(row.concepts)),
    files: [...readList(row.files_modified), ...readList(row.files_read)],
    // An agent can save a manual note too, so no observation counts as the user's own words.
    provenance: "agent",
  };
}

function readSummary(row: Row): Wording {
  const part = (column: string): string => readProse(row[column], SUMMARY_PART_CHARS);
  const content = summaryContent({
    request: part("request"),
    investigated: part("investigated"),
    learned: part("learned"),
    completed: part("completed"),
    nextSteps: part("next_steps"),
  });
  const notes = oneLine(part("notes"));
  return {
    ...content,
    kind: "summary",
    text: [content.text, notes && `Notes: ${notes}`].filter(Boolean).join("\n"),
    files: [...readList(row.files_edited), ...readList(row.files_read)],
    provenance: "agent",
  };
}

/** claude-mem also stores the host's own notices as prompts, so `readPrompt` tells them apart. */
function readPromptRow(row: Row): Wording {
  const { kind, text } = readPrompt(readString(row.prompt_text));
  return { kind: "passage", type: kind, text: readProse(text), provenance: kind === "prompt" ? "user" : "agent" };
}

const READERS = { observation: readObservation, summary: readSummary, prompt: readPromptRow };

type Kind = keyof typeof READERS;
export type TallyByKind = Record<string, Tally>;

function makeRelative(file: string, roots: string[]): string {
  const path = file.replaceAll("\\", "/").replace(/^\.\//, "");
  const root = roots.find((folder) => path.startsWith(`${folder}/`));
  return root ? path.slice(root.length + 1) : path;
}

/** Avoids raw text, whose hash would let a short secret in it be guessed. A row with no id uses its scrubbed title. */
function makeGid(kind: Kind, row: Row, { ref, host }: FiledSession, time: number): string {
  if (kind === "prompt") return hashParts(OBSERVER, kind, host, ref, readString(row.prompt_number) || String(time));
  return hashParts(OBSERVER, kind, String(time), readString(row.id) || scrub(readString(row.title ?? row.request)));
}

/** Stores one row as a memory, and returns what became of it. */
function importMemory({ db, storedIn }: Destination, kind: Kind, row: Row, session: FiledSession): string {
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

function importSession(db: Db, { host, ref, projectId, startedAt, endedAt }: FiledSession): string {
  if (findSession(db, host, ref)) return "already stored";
  if (!startedAt) return "no date";
  insertRow(db, "sessions", { host, ref, projectId, startedAt, endedAt });
  return "imported";
}

/**
 * Reads a database, which is never written to and may be in use, or a JSON export. Returns what became of the rows of
 * each table, and adds the projects that they were filed under to `filedIn`.
 */
export async function importClaudeMem(into: Destination, path: string, filedIn: Set<number>): Promise<TallyByKind> {
  using sqlite = openSqlite(path);
  using _tuned = tuneForBulk(into.db);
  const readTable = sqlite ? readDatabase(sqlite.db) : readExport(path);
  const findFiled = createFiler(into, readTable);
  function takeRow(kind: Kind | "session", row: Row): string {
    const session = findFiled(row);
    if (!session) return "excluded";
    filedIn.add(session.projectId);
    return kind === "session" ? importSession(into.db, session) : importMemory(into, kind, row, session);
  }
  let done = 0;
  async function takeAll(kind: Kind | "session", rows: Iterable<Row>): Promise<Tally> {
    const tally: Tally = new Map();
    await storeInBatches(into.db, rows, (batch) => {
      for (const row of batch) addToTally(tally, takeRow(kind, row));
      done += batch.length;
      into.progress?.(done);
    });
    return tally;
  }
  const listSessions = (): IteratorObject<Row> =>
    Iterator.from(readTable("sdk_sessions")).map((row) => ({ ...row, session_db_id: row.id }));
  const account: TallyByKind = {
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
