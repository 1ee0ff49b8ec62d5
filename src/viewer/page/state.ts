/** What the whole page shares: values that outlive a redraw, and the store's projects. */
import type { ApiResult } from "./api.ts";

/** The root component sets `redraw`, which renders the whole page again. */
export const root: { redraw?(fresh: object): void } = {};

/** A value that belongs to the whole page, which is drawn again when it changes. */
export function pageState<Value>(initial: Value): { value: Value; set(value: Value): void } {
  return {
    value: initial,
    set(value) {
      if (value === this.value) return;
      this.value = value;
      root.redraw?.({});
    },
  };
}

const NO_PROJECTS: ApiResult<"projects"> = { list: [], start: "all", unrecorded: null, faults: 0 };

/** `shown` is the address of the project that the page shows, or `all`. */
export const projects: ApiResult<"projects"> & { shown: string } = { ...NO_PROJECTS, shown: "all" };

/** Sets `projects`. A URL may name a project as `--project` does. An ambiguous name is passed on to the server. */
export function showProject(known = NO_PROJECTS, given = known.start): void {
  const [named, other] = known.list.filter(({ name }) => given !== "all" && name.toLowerCase() === given.toLowerCase());
  Object.assign(projects, known, { shown: named && !other ? named.address : given });
}

/** The project that is shown, or the likeliest one while all are. Undefined means the working folder's. */
export const pickOneProject = (): string | undefined =>
  [projects.shown, projects.start, projects.list[0]?.address].find((address) => address !== "all");

/** The projects as options. A URL may give one by its folder or its remote, and that must be an option too. */
export function listProjectOptions(): [address: string, label: string][] {
  const labels = new Map(projects.list.map(({ address, label }) => [address, label]));
  if (projects.shown !== "all" && !labels.has(projects.shown)) labels.set(projects.shown, projects.shown);
  return [...labels];
}
