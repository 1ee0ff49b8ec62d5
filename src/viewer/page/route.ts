/** All that the page shows follows from its URL: `/<view>/memory/<id>?<params>`. */
import { FILTERS } from "../../recall/search/filter-names.ts";
import { cell } from "./cell.ts";
import { holdScroll, saveScroll } from "./scroll.ts";
import { hasTyping, mayDiscard } from "./unsaved.ts";

export const VIEWS = ["home", "timeline", "sessions", "health", "settings"] as const;
const SEARCH_PARAMS = ["q", "order", ...FILTERS] as const;
const PARAMS = ["project", "days", "group", "offset", ...SEARCH_PARAMS] as const;

export type View = (typeof VIEWS)[number];
export type Params = Partial<Record<(typeof PARAMS)[number], string>>;

export interface Route {
  view: View;
  /** The memory that is open beside the view. */
  memory?: number;
  params: Params;
  /** How far scrolling has lengthened the view's list. It is kept in the history, not in the URL. */
  limit?: number;
}

export const SECRET = new URLSearchParams(location.search).get("key") ?? "";

function readRoute(): Route {
  const query = new URLSearchParams(location.search);
  const id = /\/memory\/(\d{1,15})\/?$/.exec(location.pathname)?.[1];
  const named = VIEWS.find((view) => view === location.pathname.split("/")[1]);
  return {
    view: named ?? (SEARCH_PARAMS.some((name) => query.get(name)) ? "timeline" : "home"),
    memory: id ? Number(id) : undefined,
    params: Object.fromEntries([...query].filter(([name, value]) => value && PARAMS.some((known) => known === name))),
    limit: history.state?.limit,
  };
}

export const route = cell(readRoute());

const isSameList = (next: Route): boolean => toHref({ ...next, memory: route.value.memory }) === toHref(route.value);

addEventListener("beforeunload", (event) => hasTyping(document) && event.preventDefault());
addEventListener("popstate", () => {
  if (isSameList(readRoute()) || mayDiscard()) route.set(readRoute());
  else go(route.value);
});

export function toHref({ view, memory, params }: Route): string {
  const path = `${view === "home" ? "" : `/${view}`}${memory ? `/memory/${memory}` : ""}`;
  const given = Object.entries(params).filter(([, value]) => value);
  return `${path || "/"}?${new URLSearchParams([["key", SECRET], ...given])}`;
}

/** `replace` keeps small steps, such as each letter typed, out of the history. */
export function go(wanted: Route, replace = false): void {
  // Staying draws the page again, which puts back a control that was changed in order to leave.
  const next = isSameList(wanted) || mayDiscard() ? wanted : route.value;
  const stays = isSameList(next);
  const isStep = !replace && next === wanted;
  if (isStep) saveScroll();
  history[isStep ? "pushState" : "replaceState"]({ limit: next.limit, y: stays ? scrollY : 0 }, "", toHref(next));
  route.set(readRoute());
  if (!stays) holdScroll(0);
}

/** A view of the same project, with only these parameters. */
export const toView = (view: View, params: Params = {}): Route => ({
  view,
  params: { project: route.value.params.project, ...params },
});

/** The same view, with this memory open, or none. */
export const toMemory = (memory?: number): Route => ({ ...route.value, memory });

/** The same view from its start, with some parameters changed. */
export function withParams(params: Params): Route {
  const { view, memory, params: before } = route.value;
  return { view, memory, params: { ...before, offset: "", ...params } };
}

/** The timeline, with these filters added to those that it already has. */
export const toTimeline = (params: Params): Route =>
  route.value.view === "timeline" ? { ...withParams(params), memory: undefined } : toView("timeline", params);
