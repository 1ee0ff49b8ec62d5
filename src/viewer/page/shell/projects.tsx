/** The store's projects, and the one that the page shows. */

import type { VNode } from "preact";
import type { Output } from "../api.ts";

type Projects = Output<"projects">;

const NO_PROJECTS: Projects = { list: [], start: "all", unrecorded: null, faults: 0 };

/** `project` is the one that is shown: `all`, or `@id`. */
export const projects: Projects & { project: string } = { ...NO_PROJECTS, project: "all" };

/** A URL may name a project as `--project` does. A name that several share is left for the server to judge. */
export function showProject(known: Projects = NO_PROJECTS, given: string = known.start): void {
  const [named, other] = known.list.filter(({ name }) => given !== "all" && name.toLowerCase() === given.toLowerCase());
  Object.assign(projects, known, { project: named && !other ? `@${named.id}` : given });
}

/** The project that is shown, or the likeliest one while all are. Undefined is the working folder's. */
export function oneProject(): string | undefined {
  const { project, start, list } = projects;
  return [project, start, list[0] && `@${list[0].id}`].find((address) => address && address !== "all");
}

/** Names do not identify projects, so those that share one also say where they are. */
export function ProjectOptions(): VNode {
  const { list } = projects;
  return (
    <>
      {list.map(({ id, name, where }) => (
        <option key={id} value={`@${id}`}>
          {list.some((other) => other.name === name && other.id !== id) ? `${name} (${where ?? `@${id}`})` : name}
        </option>
      ))}
    </>
  );
}
