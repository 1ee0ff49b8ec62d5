/** claude-mem's sessions, and the project that each belongs to here. It files them under a name, which two repositories may share. */

import { existsSync } from "node:fs";
import { basename } from "node:path";
import { locate, type Place } from "../../core/place.ts";
import { safe } from "../../export/fields.ts";
import { whyExcluded } from "../../privacy/exclusion.ts";
import { findJournaledProject } from "../../projects/keys.ts";
import { ensureNameOnly, ensureProject, findProject, listProjects, type Project } from "../../projects/projects.ts";
import type { Settings } from "../../settings/all.ts";
import type { Db } from "../../store/database.ts";
import { isPresent } from "../attach.ts";
import type { ForeignTables, Row } from "./database.ts";
import { readList, readString, readTime } from "./source.ts";

const KEYS = ["memory_session_id", "sdk_session_id", "content_session_id", "claude_session_id", "session_db_id"];
/** The columns that show where a session worked. */
const PATHS = { tool_uses: ["cwd"], observations: ["files_modified", "files_read"] };

export interface ForeignSession {
  host: string;
  ref: string;
  /** A folder's name, or `parent/worktree`. */
  project: string;
  startedAt?: number;
  endedAt?: number;
  /** The folder of that name which its paths or its working folder show. */
  folder?: string;
  /** It holds notes that were saved by hand. */
  manual: boolean;
}

interface ForeignSessions {
  /** The session of any row. One that is missing, as it can be from an export, is made up from the row. */
  find(row: Row): ForeignSession;
  /** The folders that sessions of a project's name worked in. */
  listFolders(project: string): string[];
}

/** The host's id for a row's session, and the observer's. Databases from before version 8.3 have other names for them. */
const hostRef = (row: Row): string => readString(row.content_session_id ?? row.claude_session_id);
const observerRef = (row: Row): string => readString(row.memory_session_id ?? row.sdk_session_id);

/** macOS and Windows give one folder several spellings. */
const plain = (name: string): string => name.normalize().toLowerCase();

/** The part of an absolute path that ends with the project's folder. */
function folderIn(path: string, project: string): string | undefined {
  const parts = path.replaceAll("\\", "/").split("/");
  const name = plain(project.split("/").at(-1) ?? "");
  // The first, since a repository often has a package of its own name; but not a user who is called the same.
  const at = parts.findIndex((part, i) => plain(part) === name && !/^(home|Users)$/.test(parts[i - 1] ?? ""));
  return at > 0 && /^([a-z]:)?$/i.test(parts[0] ?? "") ? parts.slice(0, at + 1).join("/") : undefined;
}

function readSession(row: Row): ForeignSession {
  const typed = readString(row.platform_source).toLowerCase();
  const platform = typed.replace(/[^\w-]/g, "-").slice(0, 50) || "claude";
  return {
    host: platform === "claude" ? "claude-code" : platform,
    ref: (hostRef(row) || observerRef(row) || "claude-mem").slice(0, 200),
    project: readString(row.project) || "unknown",
    startedAt: readTime(row, "started_at") ?? readTime(row, "created_at"),
    endedAt: readTime(row, "completed_at"),
    manual: observerRef(row).startsWith("manual-"),
  };
}

function listKeys(row: Row, id: unknown = row.session_db_id): string[] {
  const keys = { observer: observerRef(row), id: readString(id), host: hostRef(row) };
  return Object.entries(keys).flatMap(([kind, key]) => (key ? `${kind} ${key}` : []));
}

export function readSessions(tables: ForeignTables): ForeignSessions {
  const byKey = new Map<string, ForeignSession>();
  const add = (found: ForeignSession, keys: string[]): ForeignSession => {
    for (const key of keys) byKey.set(key, found);
    return found;
  };
  for (const row of tables.rows("sdk_sessions")) add(readSession(row), listKeys(row, row.id));
  const find = (row: Row): ForeignSession => {
    const keys = listKeys(row);
    const session = keys.map((key) => byKey.get(key)).find(Boolean);
    const project = readString(row.project) || session?.project;
    if (session && session.project === project) return session;
    // A session can move to another project, and its rows then say so.
    const key = `part ${keys[0]} ${project}`;
    return (
      byKey.get(key) ?? add(session && project ? { ...session, project, folder: undefined } : readSession(row), [key])
    );
  };
  for (const [table, columns] of Object.entries(PATHS)) {
    for (const row of tables.rows(table, [...KEYS, "project", "platform_source", ...columns])) {
      const session = find(row);
      if (session.folder) continue;
      const paths = columns.flatMap((column) => readList(row[column]));
      session.folder = paths.map((path) => folderIn(path, session.project)).find(Boolean);
    }
  }
  const folders = new Map<string, Set<string>>();
  for (const { project, folder } of byKey.values()) if (folder) folders.getOrInsert(project, new Set()).add(folder);
  return { find, listFolders: (project) => [...(folders.get(project) ?? [])] };
}

export interface FilingOptions {
  db: Db;
  settings: Settings;
  /** From `--project`. */
  project?: Project;
  /** Whether `mem` was switched off in a session that claude-mem recorded all the same. */
  isOff(host: string, session: string): boolean;
}

export interface Filing {
  project: Project;
  /** The name to split it off by, when the project is not just this history. */
  origin: string | null;
  /** The folders that its paths are made relative to. */
  roots: string[];
  /** Hooks or a transcript have recorded the session itself, prompts included. */
  journaled: boolean;
}

/** A session that shows no folder is taken to be in the one folder that the others of its name show. */
function findPlace(session: ForeignSession, sessions: ForeignSessions): Place | undefined {
  const only = (name: string): string | undefined =>
    sessions.listFolders(name).length === 1 ? sessions.listFolders(name)[0] : undefined;
  const own = session.folder ?? only(session.project);
  const parent = session.project.includes("/") ? session.project.split("/")[0] : undefined;
  // A worktree that has been removed leaves its history to its parent.
  const folder = parent && !(own && existsSync(own)) ? only(parent) : own;
  return folder ? locate(folder) : undefined;
}

/** The names of folders that are excluded by their path or an off switch. History with no folder here may be theirs. */
function excludedNames(db: Db, settings: Settings): Set<string> {
  const projects = listProjects(db).filter((project) => whyExcluded(project, settings, { ignoreOptIn: true }));
  const paths = settings.excludedProjects.map((pattern) => basename(pattern.replace(/[\\/]\*\*$/, "")));
  return new Set([...projects.map(({ name }) => name), ...paths].map((name) => name.toLowerCase()));
}

/** Undefined for what is excluded. Call what it returns inside a write transaction. */
export function createProjectChooser(
  { db, settings, isOff, project: chosen }: FilingOptions,
  sessions: ForeignSessions,
): (session: ForeignSession) => Filing | undefined {
  const excluded = excludedNames(db, settings);
  const file = (session: ForeignSession, journaled?: Project): Filing | undefined => {
    const name = safe(session.project.split("/")[0] || session.project, 200);
    const place = findPlace(session, sessions);
    const known = chosen ?? journaled ?? (place && findProject(db, place));
    // Opting in names projects as they are on this machine.
    if (whyExcluded({ ...place, name, cwd: session.folder }, settings, { ignoreOptIn: Boolean(known) }))
      return undefined;
    if (!journaled && (place?.kind ?? "gone") === "gone" && excluded.has(name.toLowerCase())) return undefined;
    if (known && whyExcluded(known, settings)) return undefined;
    const project = chosen ?? journaled ?? (place ? ensureProject(db, place) : ensureNameOnly(db, name, "loose"));
    const folders = [
      place?.kind === "repository" && place.root,
      session.folder,
      ...sessions.listFolders(session.project),
    ];
    const roots = folders.flatMap((folder) => folder || []);
    return { project, origin: chosen || isPresent(project) ? name : null, roots, journaled: journaled !== undefined };
  };
  const byFolder = new Map<string, Filing | undefined>();
  const bySession = new Map<ForeignSession, Filing | undefined>();
  const fileOnce = (session: ForeignSession): Filing | undefined => {
    if (isOff(session.host, session.ref)) return undefined;
    const journaled = findJournaledProject(db, session.host, session.ref);
    const key = `${journaled?.id} ${session.project}\0${session.folder}`;
    return byFolder.getOrInsertComputed(key, () => file(session, journaled));
  };
  return (session) => bySession.getOrInsertComputed(session, fileOnce);
}
