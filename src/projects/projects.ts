/** A project is found by its keys: its remote, else its repository, else its folder. Its name is only a label. */
import { basename, dirname } from "node:path";
import { MemError } from "../core/errors.ts";
import { isCopy, type Place } from "../core/place.ts";
import type { Db } from "../store/database.ts";

export interface Project {
  id: number;
  name: string;
  /**
   * `named` waits for the first repository of its name, as `--project NAME` promises.
   * `loose` has only a name, and joins a repository on evidence or when the user says so.
   * `apart` was split off by the user, and joins nothing by itself.
   */
  kind: Place["kind"] | "named" | "loose" | "apart";
  remote: string | null;
  /** Where its main checkout was last seen. */
  root: string | null;
}

function byKey(db: Db, key: string): Project | undefined {
  const sql = "SELECT p.* FROM project_keys k JOIN projects p ON p.id = k.project_id WHERE k.key = ?";
  return db.query<Project, [string]>(sql).get(key) ?? undefined;
}

function keysOf(place: Place): string[] {
  const keys = [place.remote && `remote:${place.remote}`, place.inode && `inode:${place.inode}`, `path:${place.main}`];
  return keys.filter((key): key is string => Boolean(key));
}

/** Whether this is a new repository in the folder where the project's own used to be. */
function isSuccessor(db: Db, project: Project, place: Place): boolean {
  const sql = "SELECT 1 FROM project_keys WHERE project_id = ? AND key LIKE 'inode:%'";
  return Boolean(place.inode && db.query(sql).get(project.id) && !isCopy(place));
}

/** A project that this place is, though not yet under its best key: it has gained a remote, or was awaited by name. */
function adoptable(db: Db, place: Place): Project | undefined {
  for (const key of keysOf(place).slice(1)) {
    const project = byKey(db, key);
    if (project && !project.remote && (key.startsWith("inode:") || !isSuccessor(db, project, place))) return project;
  }
  if (place.kind === "gone") {
    // A transcript that records a branch was in a repository, whose top may be a folder that another one named.
    for (let dir = dirname(place.root); place.branch && !place.remote && dir !== dirname(dir); dir = dirname(dir)) {
      const project = byKey(db, `path:${dir}`);
      if (project?.kind === "gone") return project;
    }
    return undefined;
  }
  const names = [place.name, basename(place.remote ?? place.name)];
  return names.map((name) => byKey(db, `named:${name.toLowerCase()}`)).find((project) => project?.kind === "named");
}

/** The project of a place, without writing. */
export function findProject(db: Db, place: Place): Project | undefined {
  return byKey(db, keysOf(place)[0] ?? "") ?? adoptable(db, place);
}

function createProject(db: Db, name: string, kind: Project["kind"]): Project {
  return db.query("INSERT INTO projects (name, kind) VALUES (?, ?) RETURNING *").get(name, kind) as Project;
}

function addKey(db: Db, key: string, project: Project): void {
  db.query("INSERT OR REPLACE INTO project_keys (key, project_id) VALUES (?, ?)").run(key, project.id);
}

/** Call it inside a write transaction. */
export function ensureProject(db: Db, place: Place): Project {
  const keys = keysOf(place);
  const known = byKey(db, keys[0] ?? "");
  if (known && (place.kind === "gone" || (known.root === place.main && known.kind === place.kind))) return known;
  const project = known ?? adoptable(db, place) ?? createProject(db, place.name, place.kind);
  for (const key of keys) addKey(db, key, project);
  const root = place.kind === "gone" ? (project.root ?? place.main) : place.main;
  const kind = place.kind === "gone" ? project.kind : place.kind;
  const sql = "UPDATE projects SET kind = ?, root = ?, remote = coalesce(remote, ?) WHERE id = ? RETURNING *";
  return db.query(sql).get(kind, root, place.remote ?? null, project.id) as Project;
}

/** A project that has only a name, the same one each time. Call it inside a write transaction. */
export function ensureNameOnly(db: Db, name: string, kind: "named" | "loose"): Project {
  const key = `${kind}:${name.toLowerCase()}`;
  const project = byKey(db, key) ?? createProject(db, name, kind);
  addKey(db, key, project);
  return project;
}

/** The project that this checkout was before its remote changed, while that holds memories and this one is apart from it. */
export function formerProject(db: Db, project: Project): Project | undefined {
  const sql = `SELECT * FROM projects p WHERE root = ? AND id < ? AND remote IS NOT NULL AND merged_as IS NULL
    AND EXISTS (SELECT 1 FROM memories WHERE project_id = p.id) ORDER BY id DESC`;
  return db.query<Project, [string | null, number]>(sql).get(project.root, project.id) ?? undefined;
}

export function listProjects(db: Db): Project[] {
  return db.query<Project, []>("SELECT * FROM projects WHERE merged_as IS NULL ORDER BY name COLLATE NOCASE, id").all();
}

export function projectById(db: Db, id: number): Project | undefined {
  return db.query<Project, [number]>("SELECT * FROM projects WHERE id = ?").get(id) ?? undefined;
}

/** What a user may type for exactly this project. */
export function addressOf(project: Project): string {
  return project.remote ?? project.root ?? `@${project.id}`;
}

/**
 * The project that a user means by a name, remote, folder or `@id`. Among several of one name it is the project of
 * `here`; otherwise that is an error, since names do not identify projects.
 */
export function projectNamed(db: Db, typed: string, here?: Place): Project | undefined {
  const projects = listProjects(db);
  const called = (labels: (project: Project) => (string | null)[]): Project[] =>
    projects.filter((project) => labels(project).some((label) => label?.toLowerCase() === typed.toLowerCase()));
  const exact = called((project) => [project.name, project.remote, project.root, `@${project.id}`]);
  const matches = exact.length > 0 ? exact : called((p) => [p.remote, p.root].map((path) => path && basename(path)));
  const own = here && findProject(db, here);
  const present = matches.filter((project) => project.kind === "repository");
  const chosen = matches.find((project) => project.id === own?.id) ?? (present.length === 1 ? present[0] : undefined);
  if (chosen || matches.length < 2) return chosen ?? matches[0];
  throw new MemError(`several projects are called "${typed}". Use one of: ${matches.map(addressOf).join(", ")}`);
}

/** Where `--project NAME` files history: the repository of that name, known now or first seen later. */
export function projectForImport(db: Db, name: string, here: Place): Project {
  if (here.kind === "repository" && here.name.toLowerCase() === name.toLowerCase()) return ensureProject(db, here);
  return projectNamed(db, name, here) ?? ensureNameOnly(db, name, "named");
}
