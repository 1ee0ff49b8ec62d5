/** claude-mem's sessions, and the folder that each worked in. It files them under a name, which two repositories may share. */
import type { ForeignTables, Row } from "./database.ts";
import { hostRef, listOf, observerRef, textOf, timeOf } from "./source.ts";

const KEYS = ["memory_session_id", "sdk_session_id", "content_session_id", "claude_session_id", "session_db_id"];

export interface Visit {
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

export interface Visits {
  /** The session of any row. One that is missing, as it can be from an export, is made up from the row. */
  of(row: Row): Visit;
  /** The folders that sessions of a project's name worked in. */
  foldersOf(project: string): string[];
}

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

function visitOf(row: Row): Visit {
  const platform =
    textOf(row.platform_source)
      .toLowerCase()
      .replace(/[^\w-]/g, "-")
      .slice(0, 50) || "claude";
  return {
    host: platform === "claude" ? "claude-code" : platform,
    ref: (hostRef(row) || observerRef(row) || "claude-mem").slice(0, 200),
    project: textOf(row.project) || "unknown",
    startedAt: timeOf(row, "started_at") ?? timeOf(row, "created_at"),
    endedAt: timeOf(row, "completed_at"),
    manual: observerRef(row).startsWith("manual-"),
  };
}

function keysOf(row: Row, id: unknown): string[] {
  const keys = { observer: observerRef(row), id: textOf(id), host: hostRef(row) };
  return Object.entries(keys).flatMap(([kind, key]) => (key ? `${kind} ${key}` : []));
}

export function readVisits(tables: ForeignTables): Visits {
  const all: Visit[] = [];
  const byKey = new Map<string, Visit>();
  const add = (visit: Visit, keys: string[]): Visit => {
    all.push(visit);
    for (const key of keys) byKey.set(key, visit);
    return visit;
  };
  for (const row of tables.rows("sdk_sessions")) add(visitOf(row), keysOf(row, row.id));
  const of = (row: Row): Visit => {
    const keys = keysOf(row, row.session_db_id);
    const session = keys.map((key) => byKey.get(key)).find(Boolean);
    const project = textOf(row.project) || session?.project;
    if (session && session.project === project) return session;
    // A session can move to another project, and its rows then say so.
    const key = `part ${keys[0]} ${project}`;
    return byKey.get(key) ?? add(session && project ? { ...session, project, folder: undefined } : visitOf(row), [key]);
  };
  const shared = [...KEYS, "project", "platform_source"];
  for (const row of tables.rows("tool_uses", [...shared, "cwd"])) {
    const visit = of(row);
    visit.folder ??= folderIn(textOf(row.cwd), visit.project);
  }
  for (const row of tables.rows("observations", [...shared, "files_modified", "files_read"])) {
    const visit = of(row);
    visit.folder ??= [...listOf(row.files_modified), ...listOf(row.files_read)]
      .map((path) => folderIn(path, visit.project))
      .find(Boolean);
  }
  const folders = new Map<string, Set<string>>();
  for (const { project, folder } of all)
    if (folder) folders.set(project, (folders.get(project) ?? new Set()).add(folder));
  return { of, foldersOf: (project) => [...(folders.get(project) ?? [])] };
}
