/** `mem export` and `mem backup`. An export is streamed from one snapshot of the store. */
import { existsSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { MemError } from "../core/errors.ts";
import { PRIVATE_FILE } from "../core/files.ts";
import { defuse, quote } from "../core/frame.ts";
import { dayOf, minuteOf } from "../core/time.ts";
import {
  allTombstones,
  copyStore,
  gidsMatching,
  sessionsMatching,
  snapshot,
  sourcesOf,
  turnsMatching,
} from "../store/archive.ts";
import type { Db } from "../store/database.ts";
import { isNarrow, type MemoryFilter } from "../store/filter.ts";
import { listProjects } from "../store/projects.ts";
import { type Replica, replicaOf } from "../store/replica.ts";
import { memoryRecord, projectRecord } from "./describe.ts";
import { type AnyRecord, headerRecord } from "./records.ts";

export interface Selection {
  filter: MemoryFilter;
  /** Projects to leave out. */
  withheld: number[];
  wanted?(memory: Replica): boolean;
}

export function* selectedMemories(
  db: Db,
  { filter, withheld, wanted }: Selection,
  order: "id" | "time",
): Generator<Replica> {
  for (const gid of gidsMatching(db, filter, order)) {
    const memory = replicaOf(db, gid);
    if (memory && !withheld.includes(memory.projectId) && (wanted?.(memory) ?? true)) yield memory;
  }
}

function* records(db: Db, selection: Selection): Generator<AnyRecord> {
  const { filter, withheld } = selection;
  const projects = listProjects(db).filter(({ id }) => !withheld.includes(id) && id === (filter.projectId ?? id));
  const ids = new Set(projects.map(({ id }) => id));
  yield headerRecord();
  for (const project of projects.sort((a, b) => a.id - b.id)) yield projectRecord(db, project);
  if (!isNarrow(filter)) for (const tombstone of allTombstones(db)) yield { record: "tombstone", ...tombstone };
  for (const session of sessionsMatching(db, filter))
    if (session.project === null || ids.has(session.project)) yield { record: "session", ...session };
  for (const turn of turnsMatching(db, filter)) if (ids.has(turn.project)) yield { record: "turn", ...turn };
  for (const memory of selectedMemories(db, selection, "id"))
    yield { ...memoryRecord(memory), id: memory.id, ...sourcesOf(db, memory) };
  yield { record: "end" };
}

export function* jsonLines(db: Db, selection: Selection): Generator<string> {
  using _moment = snapshot(db);
  for (const record of records(db, selection)) yield JSON.stringify(record);
}

/** Stored text as Markdown that reads as it was written: it opens no tag, link, image, heading or fence. */
function literal(text: string): string {
  return defuse(text)
    .replace(/(`[^`\n]+`)|[<\\`]|\](?=[(:[])/g, (mark, code) =>
      code && !code.includes("<") ? mark : mark.replace(/[<\\`\]]/g, "\\$&"),
    )
    .replace(/^( {0,3})(#|~~~|[-=]+\s*$)/gm, "$1\\$2");
}

function section(memory: Replica): string {
  const about = [
    minuteOf(memory.time),
    memory.type,
    memory.host,
    memory.branch && `branch ${memory.branch}`,
    memory.author && `from ${memory.author}`,
    memory.pinned && "pinned",
    memory.supersededAt !== null &&
      (memory.supersededBy ? `superseded by #${memory.supersededBy}` : "no longer current"),
  ];
  const bullets = [
    ...(memory.kind === "summary" ? memory.text.split("\n") : memory.facts),
    memory.files.length > 0 && `Files: ${memory.files.join(", ")}`,
    memory.concepts.length > 0 && `Concepts: ${memory.concepts.join(", ")}`,
  ];
  const prose = memory.kind === "summary" || memory.text === memory.title ? "" : memory.text;
  return [
    `### #${memory.id} ${literal(quote(memory.title || memory.type))}`,
    literal(quote(about.filter(Boolean).join(" · "))),
    memory.kind === "passage" ? defuse(prose).replace(/^/gm, "    ") : literal(prose),
    bullets.flatMap((bullet) => (bullet ? `- ${literal(quote(bullet))}` : [])).join("\n"),
  ]
    .filter(Boolean)
    .join("\n\n");
}

/** By project and day, oldest first. Passages come only when the filter asks for their kind or type. */
export function* markdown(db: Db, selection: Selection): Generator<string> {
  const { filter } = selection;
  using _moment = snapshot(db);
  const asked = filter.kinds?.length || filter.types?.length;
  const readable: MemoryFilter = asked ? filter : { ...filter, kinds: ["observation", "summary"] };
  let last: Replica | undefined;
  for (const memory of selectedMemories(db, { ...selection, filter: readable }, "time")) {
    const sameProject = memory.projectId === last?.projectId;
    if (!sameProject) yield `# ${literal(quote(memory.project))}\n`;
    if (!sameProject || dayOf(memory.time) !== dayOf(last?.time ?? 0)) yield `## ${dayOf(memory.time)}\n`;
    yield `${section(memory)}\n`;
    last = memory;
  }
}

/** Writes a copy of the store to a new file, or into a folder under today's date. Returns its path. */
export function backup(db: Db, target: string): string {
  const dated = `mem-backup-${new Date().toISOString().slice(0, 19).replaceAll(":", "")}.db`;
  const path = statSync(target, { throwIfNoEntry: false })?.isDirectory() ? join(target, dated) : target;
  if (existsSync(path)) throw new MemError(`${path} exists. Name a new file, or a folder`);
  if (!existsSync(dirname(path))) throw new MemError(`there is no folder ${dirname(path)}`);
  const temporary = `${path}.${process.pid}.tmp`;
  try {
    writeFileSync(temporary, "", { mode: PRIVATE_FILE });
    copyStore(db, temporary);
    renameSync(temporary, path);
  } finally {
    rmSync(temporary, { force: true });
  }
  return path;
}
