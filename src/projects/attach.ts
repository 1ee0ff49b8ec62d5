/** Finds the local project for imported or synced history. That takes a remote, a folder or files, not just a name. */
import { basename } from "node:path";
import { locate, type Place } from "../core/place.ts";
import { normaliseRemote } from "../core/remote.ts";
import { type KnownProject, whyExcluded } from "../privacy/exclusion.ts";
import type { Settings } from "../settings/all.ts";
import { type Db, hasRow, run, selectRow, write } from "../store/database.ts";
import { readState } from "../store/state.ts";
import { findDuplicates, hasItsFiles } from "./duplicates.ts";
import { createProject, ensureProject, findByKey, findProject, listProjects, type Project } from "./projects.ts";
import { joinProject } from "./regroup.ts";

const HOME_FOLDER = /^(\/home|\/Users|[a-z]:[\\/]Users)[\\/][^\\/]+/i;
/** A project that an earlier import made from a record without keys, by its name and folder. */
const KEYLESS_PROJECT = `SELECT * FROM projects WHERE name = ? AND root IS ? AND remote IS NULL AND merged_as IS NULL
  AND id NOT IN (SELECT project_id FROM project_keys WHERE key NOT LIKE 'inode:%')`;

/** Whether the project has been seen on this machine's disk. */
export const isPresent = ({ kind }: Pick<Project, "kind">): boolean => kind === "repository" || kind === "folder";
export const lacksFolder = ({ kind, remote }: Project): boolean => ["gone", "loose", "named"].includes(kind) && !remote;

/** If the history has a local project (`known`), `includedProjects` is checked against that one alone. */
export function isExcludedOnArrival(history: KnownProject, known: Project | undefined, settings: Settings): boolean {
  const excluded = whyExcluded(history, settings, { ignoreOptIn: known !== undefined });
  return Boolean(excluded ?? (known && whyExcluded(known, settings)));
}

/** A project is joined only once, so that a split lasts. Joining must not lift its exclusion, or show it to a team. */
function mayJoin(db: Db, settings: Settings, from: Project, intoId?: number): boolean {
  if (whyExcluded(from, settings, { ignoreOptIn: true }) || readState(db, `joined:${from.id}`)) return false;
  return !hasRow(db, "SELECT 1 FROM remotes WHERE project_id IN (?, ?)", from.id, intoId);
}

/** Gives the project those of the keys that no other project has. */
function addFreeKeys(db: Db, projectId: number, keys: string[]): void {
  run(db, "INSERT OR IGNORE INTO project_keys (key, project_id) SELECT value, ? FROM json_each(?)", projectId, keys);
}

/** Finds or makes the local project for another store's. Undefined if it is excluded. Needs a write transaction. */
export function ensureLocal(db: Db, settings: Settings, record: Project & { keys: string[] }): Project | undefined {
  const findAll = (keys: string[]): Project[] => keys.flatMap((key) => findByKey(db, key) ?? []);
  const spellings = record.remote ? [record.remote, normaliseRemote(record.remote)] : [];
  const [remotes, formerRemotes] = [spellings.map((url) => `remote:${url}`), spellings.map((url) => `former:${url}`)];
  const keys = [...record.keys, ...remotes];
  // After a remote has changed, either device may still have the old one.
  const outdated = keys.filter((key) => key.startsWith("former:")).map((key) => key.replace("former", "remote"));
  const [sameRemote] = findAll([...remotes, ...formerRemotes, ...outdated]);
  // One path on two machines may hold different repositories.
  const others = findAll(keys).filter(({ remote }) => !remote || !record.remote || keys.includes(`remote:${remote}`));
  const keyless = keys.length === 0 ? selectRow<Project>(db, KEYLESS_PROJECT, record.name, record.root) : undefined;
  const known = sameRemote ?? others.find(isPresent) ?? others[0] ?? keyless;
  if (isExcludedOnArrival(record, known, settings)) return undefined;
  const place = known || !record.root ? undefined : locate(record.root);
  const isHere = place?.kind !== "gone" && place?.main === record.root && (place.remote ?? null) === record.remote;
  const kind = isPresent(record) ? "gone" : record.kind;
  const project = known ?? (isHere ? ensureProject(db, place) : createProject(db, { ...record, kind }));
  for (const other of others)
    if (other.id !== project.id && lacksFolder(other) && mayJoin(db, settings, other, project.id))
      joinProject(db, other, project);
  addFreeKeys(db, project.id, keys);
  return project;
}

/** The one root that has the project's path under another home folder, or else has its files. */
function findLikelyCheckout(db: Db, project: Project, roots: string[]): Place | undefined {
  const fromHome = (path: string): string => path.replace(HOME_FOLDER, "~").replaceAll("\\", "/");
  const byFolder = roots.filter((root) => project.root && fromHome(root) === fromHome(project.root));
  const matches =
    byFolder.length > 0 ? byFolder : roots.filter((root) => project.kind === "named" || hasItsFiles(db, project, root));
  return matches.length === 1 && matches[0] ? locate(matches[0]) : undefined;
}

/** `here` is where the user ran the command. A project in `byName` may join it on a matching name alone. */
type ImportContext = { here: Place; byName?: Set<number> };

/** Joins history that has no folder here to the one project of its name that the evidence points to. */
function attachByName(db: Db, settings: Settings, context?: ImportContext): string[] {
  const projects = listProjects(db);
  const here = context?.here.kind === "repository" ? context.here : undefined;
  const known = [...projects.filter(isPresent), ...(here ? [{ ...here, root: here.main }] : [])];
  return projects.filter(lacksFolder).flatMap((project) => {
    const namesakes = known.filter(({ name, remote }) =>
      [name, basename(remote ?? name)].some((label) => label.toLowerCase() === project.name.toLowerCase()),
    );
    const roots = [...new Set(namesakes.flatMap(({ root }) => root ?? []))];
    if (roots.length === 0 || !mayJoin(db, settings, project)) return [];
    const rivals = projects.filter((other) => lacksFolder(other) && other.name === project.name);
    const chosen = rivals.length === 1 && context?.byName?.has(project.id) && here && roots.includes(here.main);
    const place = findLikelyCheckout(db, project, roots) ?? (chosen ? here : undefined);
    if (!place || place.kind === "gone" || !mayJoin(db, settings, project, findProject(db, place)?.id)) return [];
    if (whyExcluded(place, settings)) return [];
    return write(db, () => {
      const into = ensureProject(db, place);
      return into.id === project.id ? [] : joinProject(db, project, into);
    });
  });
}

/** Joins the projects that are evidently one. Returns what it did, as sentences. */
export function attachProjects(db: Db, settings: Settings, context?: ImportContext): string[] {
  const joined = attachByName(db, settings, context);
  for (const { id, remote } of listProjects(db)) {
    // Release 0.1.0 stored some remotes under another spelling.
    if (remote && normaliseRemote(remote) !== remote) addFreeKeys(db, id, [`remote:${normaliseRemote(remote)}`]);
  }
  const merged = new Set<number>();
  for (const { from, into, certain } of findDuplicates(db, context !== undefined)) {
    if (!certain || merged.has(into.id) || whyExcluded(into, settings) || !mayJoin(db, settings, from, into.id))
      continue;
    joined.push(write(db, () => joinProject(db, from, into)));
    merged.add(from.id);
  }
  return joined;
}
