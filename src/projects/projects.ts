/** A project is found by its keys: its remote, else its repository, else its folder. Its name is only a label. */
import { basename, dirname } from "node:path";
import { isCopiedRepo, locate, type Place } from "../core/place.ts";
import { type Db, hasRow, run, selectRow, selectRows } from "../store/database.ts";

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

export function findByKey(db: Db, key: string): Project | undefined {
  return selectRow(db, "SELECT p.* FROM project_keys k JOIN projects p ON p.id = k.project_id WHERE k.key = ?", key);
}

function listKeys(place: Place): string[] {
  const keys = [place.remote && `remote:${place.remote}`, place.inode && `inode:${place.inode}`, `path:${place.main}`];
  return keys.filter((key): key is string => Boolean(key));
}

/** Whether a repository on this disk has been seen to belong to the project. */
export function hasCheckout(db: Db, { id }: Project): boolean {
  return hasRow(db, "SELECT 1 FROM project_keys WHERE project_id = ? AND key LIKE 'inode:%'", id);
}

/** Finds a place's project when its first key is unknown, as when its remote is new or `--project` named it first. */
function findByOtherKeys(db: Db, place: Place): Project | undefined {
  for (const key of listKeys(place).slice(1)) {
    const project = findByKey(db, key);
    if (project && key.startsWith("inode:")) return project;
    // A new repository in the folder of the project's old checkout is a different project, unless it is a copy.
    if (project && !project.remote && !(place.inode && hasCheckout(db, project) && !isCopiedRepo(place)))
      return project;
  }
  if (place.kind === "gone") {
    // A recorded branch means a repository, whose root may be a parent folder that another transcript named.
    for (let dir = dirname(place.root); place.branch && !place.remote && dir !== dirname(dir); dir = dirname(dir)) {
      const project = findByKey(db, `path:${dir}`);
      if (project?.kind === "gone") return project;
    }
    return place.remote ? findByKey(db, `former:${place.remote}`) : undefined;
  }
  const names = [place.name, basename(place.remote ?? place.name)];
  return names.map((name) => findByKey(db, `named:${name.toLowerCase()}`)).find((project) => project?.kind === "named");
}

/** The project of a place, without writing. */
export function findProject(db: Db, place: Place): Project | undefined {
  return findByKey(db, listKeys(place)[0] ?? "") ?? findByOtherKeys(db, place);
}

export function createProject(db: Db, fields: Pick<Project, "name" | "kind"> & Partial<Project>): Project {
  const sql = "INSERT INTO projects (name, kind, remote, root) VALUES (?, ?, ?, ?) RETURNING *";
  return db.query(sql).get(fields.name, fields.kind, fields.remote ?? null, fields.root ?? null) as Project;
}

export function addKey(db: Db, key: string, project: Project): void {
  run(db, "INSERT OR REPLACE INTO project_keys (key, project_id) VALUES (?, ?)", key, project.id);
}

/**
 * Gives the project its checkout's new remote. The old one becomes a `former:` key, which history from elsewhere still
 * matches and a new clone does not, since two apps that were cloned from one template are different projects.
 */
function changeRemote(db: Db, project: Project, remote: string): void {
  run(db, "DELETE FROM project_keys WHERE key = ? AND project_id = ?", `remote:${project.remote}`, project.id);
  addKey(db, `former:${project.remote}`, project);
  run(db, "UPDATE projects SET remote = ? WHERE id = ?", remote, project.id);
}

/** Call it inside a write transaction. */
export function ensureProject(db: Db, place: Place): Project {
  const keys = listKeys(place);
  const known = findByKey(db, keys[0] ?? "");
  if (known && (place.kind === "gone" || (known.root === place.main && known.kind === place.kind))) return known;
  const project = known ?? findByOtherKeys(db, place) ?? createProject(db, { name: place.name, kind: place.kind });
  if (!known && project.remote && place.remote) {
    // Another clone, or an old transcript, may still have the remote from before.
    if (findByKey(db, `former:${place.remote}`)?.id === project.id) return project;
    changeRemote(db, project, place.remote);
  }
  for (const key of keys) addKey(db, key, project);
  const root = place.kind === "gone" ? (project.root ?? place.main) : place.main;
  const kind = place.kind === "gone" ? project.kind : place.kind;
  const sql = "UPDATE projects SET kind = ?, root = ?, remote = coalesce(remote, ?) WHERE id = ? RETURNING *";
  return db.query(sql).get(kind, root, place.remote ?? null, project.id) as Project;
}

/** A project that has only a name, the same one each time. Call it inside a write transaction. */
export function ensureNameOnly(db: Db, name: string, kind: "named" | "loose"): Project {
  const key = `${kind}:${name.toLowerCase()}`;
  const project = findByKey(db, key) ?? createProject(db, { name, kind });
  addKey(db, key, project);
  return project;
}

export function listProjects(db: Db): Project[] {
  return selectRows(db, "SELECT * FROM projects WHERE merged_as IS NULL ORDER BY name COLLATE NOCASE, id");
}

export function projectById(db: Db, id: number): Project | undefined {
  return selectRow(db, "SELECT * FROM projects WHERE id = ?", id);
}

/** What a user may type for exactly this project. */
export function formatAddress(project: Pick<Project, "id" | "remote" | "root">): string {
  return project.remote ?? project.root ?? `@${project.id}`;
}

/** `here` when that is a checkout of the project, else where the project was last seen. */
export function findCheckout(db: Db, project: Project, here?: Place): Place {
  if (here && findProject(db, here)?.id === project.id) return here;
  const last = project.root ? locate(project.root) : undefined;
  if (last && last.kind !== "gone" && findProject(db, last)?.id === project.id) return last;
  const root = project.root ?? "";
  return { kind: "gone", root, main: root, name: project.name, remote: project.remote ?? undefined };
}
