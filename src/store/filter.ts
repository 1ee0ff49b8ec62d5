/** The filters that search, export and the viewer share, as SQL. */
import { ACTIONS, EVENT_KINDS } from "../core/event.ts";
import type { MemoryKind } from "../core/memory.ts";
import { IN_LIST } from "./database.ts";

/** Every field narrows; an empty list does not. Within a list, any entry may match. */
export interface MemoryFilter {
  /** Undefined for all projects. */
  projectId?: number;
  kinds?: MemoryKind[];
  types?: string[];
  concepts?: string[];
  /** Paths, folders or globs from the project's root. The end of a file's path is enough. */
  files?: string[];
  host?: string;
  branch?: string;
  /** The host's id for a session, or the start of it. */
  session?: string;
  /** Both inclusive, in milliseconds. */
  since?: number;
  until?: number;
  /** Only these memories. Unlike the other lists, an empty one leaves nothing. */
  ids?: number[];
  exceptProjects?: number[];
  /** Leaves out what a session recorded from a time on. */
  except?: { sessionId: number; since: number };
}

type Scalar = string | number;
type Condition = { sql: string; params: Scalar[] };

function condition(sql: string, ...params: (Scalar | Scalar[])[]): Condition {
  return { sql, params: params.map((param) => (Array.isArray(param) ? JSON.stringify(param) : param)) };
}

/** SQLite's GLOB has neither braces nor `**`, and its `*` crosses folders. */
function expandGlob(glob: string): string[] {
  const braces = /^(.*?)\{([^{}]*,[^{}]*)\}(.*)$/.exec(glob);
  if (braces) return (braces[2] ?? "").split(",").flatMap((part) => expandGlob(`${braces[1]}${part}${braces[3]}`));
  return glob.includes("**/") ? [glob, glob.replaceAll("**/", "")] : [glob];
}

/** The GLOB patterns for a typed path, as [include, exclude] pairs. The exclusion rules out deeper folders. */
function listPatterns(typed: string): string[][] {
  const path = typed.replaceAll("\\", "/").replace(/^\.\/|\/$/g, "");
  // Brackets are common in file names, as in `app/[id]/page.tsx`, so the path is also tried as it is.
  const literal = path.replace(/[[*?]/g, "[$&]");
  const exact = [literal, `${literal}/*`, `*/${literal}`].map((glob) => [glob, ""]);
  const globs = expandGlob(path).map((glob) => {
    const anyDepth = !path.includes("/") || glob.includes("**");
    return [glob, anyDepth ? "" : `*${"/*".repeat(glob.split("/").length)}`];
  });
  return [...exact, ...globs];
}

function matchFiles(files: string[]): Condition {
  const patterns = files.flatMap(listPatterns);
  const matches = patterns.map(() => "f.value GLOB ? AND f.value NOT GLOB ?").join(" OR ");
  // A file that was renamed after the memory was made also goes by its new name.
  const names = `SELECT value FROM json_each(m.files) UNION ALL SELECT new FROM json_each(m.files) CROSS JOIN renames r
    WHERE r.project_id = m.project_id AND old = value AND symbol = '' AND r.time >= m.time`;
  return condition(`m.files != '[]' AND EXISTS (SELECT 1 FROM (${names}) f WHERE ${matches})`, ...patterns.flat());
}

const ANY = "IN (SELECT lower(value) FROM json_each(?))";

/** A condition on `memories m`: `selectMemories(db, where.sql, ...where.params)`. */
export function buildWhere(filter: MemoryFilter): Condition {
  const { projectId, kinds, types, concepts, files, host, branch, session, since, until, ids, except } = filter;
  const parts = [
    // The unary plus disables the project's index, or SQLite would read a whole project to find one session.
    projectId !== undefined && condition(`${session ? "+" : ""}m.project_id = ?`, projectId),
    kinds?.length && condition(`m.kind ${ANY}`, kinds),
    // A type or a role. The user's rules have the type `decision`, but are found only as `rule`.
    types?.length && condition(`m.role ${ANY} OR (m.role IS NOT 'rule' AND lower(m.type) ${ANY})`, types, types),
    concepts?.length &&
      condition(`EXISTS (SELECT 1 FROM json_each(m.concepts) c WHERE lower(c.value) ${ANY})`, concepts),
    files?.length && matchFiles(files),
    host && condition("(SELECT host FROM sessions WHERE id = m.session_id) = lower(?)", host),
    branch && condition("m.branch = ?", branch),
    session && condition("m.session_id IN (SELECT id FROM sessions WHERE ref BETWEEN ? AND ?)", session, `${session}~`),
    since !== undefined && condition("m.time >= ?", since),
    until !== undefined && condition("m.time <= ?", until),
    ids && condition(`m.id ${IN_LIST}`, ids),
    filter.exceptProjects?.length && condition(`m.project_id NOT ${IN_LIST}`, filter.exceptProjects),
    except && condition("m.session_id IS NOT ? OR m.time < ?", except.sessionId, except.since),
  ];
  const given = parts.filter((part): part is Condition => Boolean(part));
  const sql = given.map((part) => `(${part.sql})`).join(" AND ");
  return { sql: sql || "TRUE", params: given.flatMap((part) => part.params) };
}

/** False when no passage can pass the filter. */
export function wantsPassages({ kinds = [], types = [] }: MemoryFilter): boolean {
  const ofPassages = [...EVENT_KINDS, ...ACTIONS].some((own) => types.some((type) => type.toLowerCase() === own));
  return (kinds.length === 0 || kinds.includes("passage")) && (types.length === 0 || ofPassages);
}

/** Whether the filter may leave only a small part of a project. */
export function isNarrow(filter: MemoryFilter): boolean {
  return buildWhere({ ...filter, projectId: undefined, except: undefined, exceptProjects: [] }).params.length > 0;
}
