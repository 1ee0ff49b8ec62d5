/** Finds the project of each claude-mem session. claude-mem has only a name, which two repositories may share. */
import { existsSync } from "node:fs";
import { basename } from "node:path";
import { locate, type Place } from "../../core/place.ts";
import { sanitise } from "../../export/fields.ts";
import { whyExcluded } from "../../privacy/exclusion.ts";
import { loadRefusals } from "../../privacy/marks.ts";
import { isExcludedOnArrival, isPresent } from "../../projects/attach.ts";
import { ensureNameOnly, ensureProject, findProject, listProjects, type Project } from "../../projects/projects.ts";
import { selectRow } from "../../store/database.ts";
import type { Destination } from "../destination.ts";
import { type ReadTable, type Row, readList, readString, readTime } from "./source.ts";

const KEYS = ["memory_session_id", "sdk_session_id", "content_session_id", "claude_session_id", "session_db_id"];
/** The columns that show where a session worked, by table. */
const PATHS = { tool_uses: ["cwd"], observations: ["files_modified", "files_read"] };
/** The first project in which hooks or a transcript have recorded a session. */
const JOURNALED_PROJECT = `SELECT p.* FROM sessions s JOIN turns t ON t.session_id = s.id
  JOIN projects p ON p.id = t.project_id WHERE s.host = ? AND s.ref = ? ORDER BY t.started_at LIMIT 1`;

interface ForeignSession {
  host: string;
  ref: string;
  /** claude-mem's name for the project: a folder's name, or `parent/worktree`. */
  name: string;
  startedAt?: number;
  endedAt?: number;
  /** The project's folder, as inferred from the paths in the session's rows. */
  folder?: string;
  /** Whether the session holds manually saved notes. */
  manual: boolean;
}

type Folders = Map<string, Set<string>>;

export type FiledSession = ForeignSession & Filing;

/** Where the rows of a session go. */
interface Filing {
  projectId: number;
  /** The name by which `mem projects split` can take the rows out again, if the project holds other history too. */
  origin: string | null;
  /** The folders that the rows' paths are made relative to. */
  roots: string[];
  /** Hooks or a transcript have recorded the session itself, prompts included. */
  journaled: boolean;
}

/** The host's id for a row's session, and the observer's. Before version 8.3 the columns had other names. */
const hostRef = (row: Row): string => readString(row.content_session_id ?? row.claude_session_id);
const observerRef = (row: Row): string => readString(row.memory_session_id ?? row.sdk_session_id);

/** On macOS and Windows, one folder's name may vary in letter case and Unicode form. */
const foldName = (name: string): string => name.normalize().toLowerCase();

/** The part of an absolute path that ends with the project's folder. */
function findFolder(path: string, project: string): string | undefined {
  const parts = path.replaceAll("\\", "/").split("/");
  const name = foldName(project.split("/").at(-1) ?? "");
  // The first match, since a repository often holds a package of the same name. A user's home folder is skipped.
  const at = parts.findIndex((part, i) => foldName(part) === name && !/^(home|Users)$/.test(parts[i - 1] ?? ""));
  return at > 0 && /^([a-z]:)?$/i.test(parts[0] ?? "") ? parts.slice(0, at + 1).join("/") : undefined;
}

function readSession(row: Row): ForeignSession {
  const typed = readString(row.platform_source).toLowerCase();
  const platform = typed.replace(/[^\w-]/g, "-").slice(0, 50) || "claude";
  return {
    host: platform === "claude" ? "claude-code" : platform,
    ref: (hostRef(row) || observerRef(row) || "claude-mem").slice(0, 200),
    name: readString(row.project) || "unknown",
    startedAt: readTime(row, "started_at") ?? readTime(row, "created_at"),
    endedAt: readTime(row, "completed_at"),
    manual: observerRef(row).startsWith("manual-"),
  };
}

/** A row may name its session by any of three ids. */
function listKeys(row: Row, id: unknown = row.session_db_id): string[] {
  const keys = { observer: observerRef(row), id: readString(id), host: hostRef(row) };
  return Object.entries(keys).flatMap(([kind, key]) => (key ? `${kind} ${key}` : []));
}

/** `findSession` gives the session of any row. `folders` has the folders that the sessions of each name worked in. */
function readSessions(readTable: ReadTable): { findSession(row: Row): ForeignSession; folders: Folders } {
  const byKey = new Map<string, ForeignSession>();
  for (const row of readTable("sdk_sessions")) {
    const session = readSession(row);
    for (const key of listKeys(row, row.id)) byKey.set(key, session);
  }
  function findSession(row: Row): ForeignSession {
    const keys = listKeys(row);
    // An export may lack the session, which is then made up from the row.
    const listed = keys.map((key) => byKey.get(key)).find(Boolean);
    const name = readString(row.project) || listed?.name || "unknown";
    if (listed?.name === name) return listed;
    // A session can move to another project. Its rows then name that one, and are treated as a separate session.
    const makePart = (): ForeignSession => ({ ...(listed ?? readSession(row)), name, folder: undefined });
    return byKey.getOrInsertComputed(`part ${keys[0]} ${name}`, makePart);
  }
  const folders: Folders = new Map();
  for (const [table, columns] of Object.entries(PATHS)) {
    for (const row of readTable(table, [...KEYS, "project", "platform_source", ...columns])) {
      const session = findSession(row);
      if (session.folder) continue;
      const paths = columns.flatMap((column) => readList(row[column]));
      session.folder = paths.map((path) => findFolder(path, session.name)).find(Boolean);
      if (session.folder) folders.getOrInsert(session.name, new Set()).add(session.folder);
    }
  }
  return { findSession, folders };
}

/** A session with no known folder gets that of the other sessions of its project name, if they have just one. */
function findPlace({ name, folder }: ForeignSession, folders: Folders): Place | undefined {
  const findOnly = (known = new Set<string>()): string | undefined => (known.size === 1 ? [...known][0] : undefined);
  const own = folder ?? findOnly(folders.get(name));
  const parent = /^([^/]+)\//.exec(name)?.[1];
  // The history of a removed worktree goes to its parent repository.
  const path = parent && !(own && existsSync(own)) ? findOnly(folders.get(parent)) : own;
  return path ? locate(path) : undefined;
}

/** Returns a lookup of a row's session and project (undefined if excluded). The lookup needs a write transaction. */
export function createFiler(into: Destination, readTable: ReadTable): (row: Row) => FiledSession | undefined {
  const { db, settings, project: chosen } = into;
  const { findSession, folders } = readSessions(readTable);
  // History with no folder here may belong to a project of its name that is excluded by its path or an off switch.
  const excluded = listProjects(db).filter((project) => whyExcluded(project, settings, { ignoreOptIn: true }));
  const listed = settings.excludedProjects.map((pattern) => basename(pattern.replace(/[\\/]\*\*$/, "")));
  const excludedNames = new Set([...excluded.map(({ name }) => name), ...listed].map((name) => name.toLowerCase()));

  function chooseFiling(session: ForeignSession, journaled?: Project): Filing | undefined {
    const name = sanitise(session.name.split("/")[0] || session.name, 200);
    const place = findPlace(session, folders);
    const known = chosen ?? journaled ?? (place && findProject(db, place));
    if (isExcludedOnArrival({ ...place, name, cwd: session.folder }, known, settings)) return undefined;
    if (!journaled && (place?.kind ?? "gone") === "gone" && excludedNames.has(name.toLowerCase())) return undefined;
    const project = chosen ?? journaled ?? (place ? ensureProject(db, place) : ensureNameOnly(db, name, "loose"));
    const tops = [place?.kind === "repository" && place.root, session.folder, ...(folders.get(session.name) ?? [])];
    const roots = tops.flatMap((top) => top || []);
    const origin = chosen || isPresent(project) ? name : null;
    return { projectId: project.id, origin, roots, journaled: Boolean(journaled) };
  }

  /** Cached by project name and folder, since choosing a project reads the disk. */
  const filings = new Map<string, Filing | undefined>();
  function file(session: ForeignSession): FiledSession | undefined {
    // claude-mem also recorded the sessions in which `mem` was switched off.
    if (loadRefusals(db, session.host, session.ref).off) return undefined;
    const journaled = selectRow<Project>(db, JOURNALED_PROJECT, session.host, session.ref);
    const key = `${journaled?.id} ${session.name}\0${session.folder}`;
    const filing = filings.getOrInsertComputed(key, () => chooseFiling(session, journaled));
    return filing && { ...session, ...filing };
  }

  const filed = new Map<ForeignSession, FiledSession | undefined>();
  return (row) => filed.getOrInsertComputed(findSession(row), file);
}
