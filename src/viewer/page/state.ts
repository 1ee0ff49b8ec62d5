/** What the whole page shares: values that outlive a redraw, and the store's projects. */
import { useState } from "preact/hooks";
import type { Output } from "./api.ts";

let redraw: ((fresh: object) => void) | undefined;

/** A value that belongs to the whole page, which is drawn again when it changes. */
export function pageState<Value>(initial: Value): { value: Value; set(value: Value): void } {
  return {
    value: initial,
    set(value) {
      if (value === this.value) return;
      this.value = value;
      redraw?.({});
    },
  };
}

/** Makes the calling component, the page's root, the one that is drawn again. */
export function usePageState(): void {
  redraw = useState({})[1];
}

type Projects = Output<"projects">;

const NO_PROJECTS: Projects = { list: [], start: "all", unrecorded: null, faults: 0 };

/** `shown` is the address of the project that the page shows, or `all`. */
export const projects: Projects & { shown: string } = { ...NO_PROJECTS, shown: "all" };

/** A URL may name a project as `--project` does. A name that several share is left for the server to judge. */
export function showProject(known: Projects = NO_PROJECTS, given: string = known.start): void {
  const [named, other] = known.list.filter(({ name }) => given !== "all" && name.toLowerCase() === given.toLowerCase());
  Object.assign(projects, known, { shown: named && !other ? named.address : given });
}

/** The project that is shown, or the likeliest one while all are. Undefined means the working folder's. */
export const pickOneProject = (): string | undefined =>
  [projects.shown, projects.start, projects.list[0]?.address].find((address) => address !== "all");

/** Each project's label by its address. Those that share a name also say where they are. */
export function labelProjects(): [address: string, label: string][] {
  const isShared = (name: string): boolean => projects.list.filter((other) => other.name === name).length > 1;
  return projects.list.map(({ address, name, location }) => [
    address,
    isShared(name) ? `${name} (${location ?? address})` : name,
  ]);
}
