import { createContext } from "preact";
import type { Output } from "../api.ts";

export interface Projects extends Output<"projects"> {
  /** The one that is shown: `all`, or `@id`. */
  project: string;
}

export const NO_PROJECTS: Projects = { list: [], start: "all", project: "all", unrecorded: null, faults: 0 };

export const ProjectsContext = createContext(NO_PROJECTS);

/** A URL may name a project as `--project` does. A name that several share is left for the server to judge. */
export function toAddress(given: string, list: Projects["list"]): string {
  const [named, other] = list.filter(({ name }) => given !== "all" && name.toLowerCase() === given.toLowerCase());
  return named && !other ? `@${named.id}` : given;
}

/** The project that is shown, or the likeliest one while all are. Undefined is the working folder's. */
export function oneProject({ project, start, list }: Projects): string | undefined {
  return [project, start, list[0] && `@${list[0].id}`].find((address) => address && address !== "all");
}
