/** All that the page shows follows from its URL: `/<view>/memory/<id>?<params>`. */
import { FILTERS, type Filter } from "../../recall/search/filter-names.ts";
import { cell } from "./cell.ts";

export const VIEWS = ["timeline", "pinned", "settings", "health"] as const;
const PARAMS = ["project", "q", "order", "days", "group", ...FILTERS] as const;

export type View = (typeof VIEWS)[number];
export type Params = Partial<Record<Filter | (typeof PARAMS)[number], string>>;

export interface Route {
  view: View;
  /** The memory that is open beside the view. */
  memory?: number;
  params: Params;
}

export const SECRET = new URLSearchParams(location.search).get("key") ?? "";

function current(): Route {
  const query = new URLSearchParams(location.search);
  const id = /\/memory\/(\d{1,15})\/?$/.exec(location.pathname)?.[1];
  return {
    view: VIEWS.find((view) => view === location.pathname.split("/")[1]) ?? "timeline",
    memory: id ? Number(id) : undefined,
    params: Object.fromEntries([...query].filter(([name, value]) => value && PARAMS.some((known) => known === name))),
  };
}

export const route = cell(current());

addEventListener("popstate", () => route.set(current()));

export function hrefOf({ view, memory, params }: Route): string {
  const path = `${view === "timeline" ? "" : `/${view}`}${memory ? `/memory/${memory}` : ""}`;
  const given = Object.entries(params).filter(([, value]) => value);
  return `${path || "/"}?${new URLSearchParams([["key", SECRET], ...given])}`;
}

/** `replace` keeps small steps, such as each letter typed, out of the history. */
export function go(next: Route, replace = false): void {
  history[replace ? "replaceState" : "pushState"](null, "", hrefOf(next));
  route.set(current());
}

/** A view of the same project, with only these parameters. */
export const toView = (view: View, params: Params = {}): Route => ({
  view,
  params: { project: route.value.params.project, ...params },
});

/** The same view, with this memory open, or none. */
export const toMemory = (memory?: number): Route => ({ ...route.value, memory });

/** The same view, with some parameters changed. */
export const withParams = (params: Params): Route => ({ ...route.value, params: { ...route.value.params, ...params } });
