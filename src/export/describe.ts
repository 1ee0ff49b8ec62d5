import { whyExcluded } from "../privacy/exclusion.ts";
import { portableKeys } from "../projects/homes.ts";
import { listProjects, type Project } from "../projects/projects.ts";
import type { Settings } from "../settings/all.ts";
import type { Db } from "../store/database.ts";
import type { RecordOf } from "./records.ts";

/** The ids of the projects that must not leave the store. */
export function withheldProjects(db: Db, settings: Settings): number[] {
  return listProjects(db).flatMap((project) => (whyExcluded(project, settings) ? project.id : []));
}

export function projectRecord(db: Db, { id, name, kind, remote, root }: Project): RecordOf<"project"> {
  return { record: "project", id, name, kind, remote, root, keys: portableKeys(db, id) };
}
