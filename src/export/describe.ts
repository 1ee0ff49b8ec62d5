import { whyExcluded } from "../privacy/exclusion.ts";
import { listPortableKeys } from "../projects/keys.ts";
import { listProjects, type Project } from "../projects/projects.ts";
import type { Settings } from "../settings/all.ts";
import type { Db } from "../store/database.ts";
import type { RecordOf } from "./records.ts";

/** The ids of the projects that must not leave the store. */
export function listWithheldProjects(db: Db, settings: Settings): number[] {
  return listProjects(db).flatMap((project) => (whyExcluded(project, settings) ? project.id : []));
}

export function projectRecord(db: Db, { id, name, kind, remote, root }: Project): RecordOf<"project"> {
  return { record: "project", id, name, kind, remote, root, keys: listPortableKeys(db, id) };
}
