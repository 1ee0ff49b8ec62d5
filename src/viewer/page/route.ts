/** Reads and changes the page's URL, `/<view>/memory/<id>?<params>`, which determines all that the page shows. */
import { FILTERS } from "../../recall/search/filter-names.ts";
import { pageState } from "./state.ts";

export const VIEWS = ["home", "timeline", "sessions", "health", "settings"] as const;
const SEARCH_PARAMS = ["q", "order", ...FILTERS] as const;
const PARAMS = ["project", "days", "group", "offset", ...SEARCH_PARAMS] as const;
/** A list grows as it is scrolled, up to `most` rows. The rest is on further pages, which bounds the page's size. */
export const ROWS = { first: 30, most: 500 };

export type View = (typeof VIEWS)[number];
export type Params = Partial<Record<(typeof PARAMS)[number], string>>;
/** `memory` is open beside the view. `limit` is how far scrolling has lengthened its list, and is not in the URL. */
export type Route = { view: View; memory?: number; params: Params; limit?: number };

export const SECRET = new URLSearchParams(location.search).get("key") ?? "";

function readRoute(): Route {
  const query = new URLSearchParams(location.search);
  const named = VIEWS.find((view) => view === location.pathname.split("/")[1]);
  return {
    view: named ?? (SEARCH_PARAMS.some((name) => query.get(name)) ? "timeline" : "home"),
    memory: Number(/\/memory\/(\d{1,15})\/?$/.exec(location.pathname)?.[1]) || undefined,
    params: Object.fromEntries([...query].filter(([name, value]) => value && PARAMS.some((known) => known === name))),
    limit: history.state?.limit,
  };
}

export const route = pageState(readRoute());

export function toHref({ view, memory, params }: Route): string {
  const path = `${view === "home" ? "" : `/${view}`}${memory ? `/memory/${memory}` : ""}`;
  const given = Object.entries(params).filter(([, value]) => value);
  return `${path || "/"}?${new URLSearchParams([["key", SECRET], ...given])}`;
}

/** A view of the same project, with only these parameters. */
export function toView(view: View, params: Params = {}): Route {
  return { view, params: { project: route.value.params.project, ...params } };
}

/** The same view, with this memory open, or none. */
export const toMemory = (memory?: number): Route => ({ ...route.value, memory });

/** The same view from its start, with some parameters changed. */
export function withParams(params: Params): Route {
  return { ...route.value, limit: undefined, params: { ...route.value.params, offset: "", ...params } };
}

/** The timeline, with these filters added to those that it already has. */
export const toTimeline = (params: Params): Route =>
  route.value.view === "timeline" ? { ...withParams(params), memory: undefined } : toView("timeline", params);

const hasUnsavedText = (within: ParentNode | null): boolean =>
  [...(within?.querySelectorAll<HTMLTextAreaElement>("form textarea") ?? [])].some((f) => f.value !== f.defaultValue);

/** Asks before typed text is discarded. By default it checks the inline editor, which closes when the list changes. */
export const mayDiscard = (within: ParentNode | null = document.querySelector("main")): boolean =>
  !hasUnsavedText(within) || confirm("Discard what you typed?");

const isSameList = (next: Route): boolean => toHref({ ...next, memory: route.value.memory }) === toHref(route.value);

/** The scroll position that `holdScroll` keeps, or 0 once the user scrolls, clicks or types. */
let heldScrollY = 0;

/** Scrolls to `y`, and again whenever the page's height changes, until the user does something. */
export function holdScroll(y: number = history.state?.y ?? 0): void {
  heldScrollY = y;
  scrollTo(0, y);
}

const saveScroll = (): void => history.replaceState({ ...history.state, y: heldScrollY || scrollY }, "");

/** `replace` keeps small steps, such as each letter typed, out of the history. */
export function go(wanted: Route, replace = false): void {
  // If the user declines to discard, the page is still redrawn, which resets the control that started the move.
  const next = isSameList(wanted) || mayDiscard() ? wanted : route.value;
  const stays = isSameList(next);
  const isStep = !replace && next === wanted;
  if (isStep) saveScroll();
  history[isStep ? "pushState" : "replaceState"]({ limit: next.limit, y: stays ? scrollY : 0 }, "", toHref(next));
  route.set(readRoute());
  if (!stays) holdScroll(0);
}

export function readPage(): { offset: number; limit: number } {
  return { offset: Number(route.value.params.offset) || 0, limit: route.value.limit ?? ROWS.first };
}

export const lengthenList = (limit: number): void => go({ ...route.value, limit: Math.min(limit, ROWS.most) }, true);

/** Makes Back and reload return to the same place. The browser would scroll too early, before the view has its data. */
export function watchHistory(): void {
  history.scrollRestoration = "manual";
  holdScroll();
  addEventListener("popstate", () => {
    if (isSameList(readRoute()) || mayDiscard()) route.set(readRoute());
    else go(route.value);
    holdScroll();
  });
  addEventListener("beforeunload", (event) => hasUnsavedText(document) && event.preventDefault());
  for (const event of ["scrollend", "beforeunload"]) addEventListener(event, saveScroll);
  for (const event of ["wheel", "keydown", "pointerdown"]) addEventListener(event, () => (heldScrollY = 0), true);
  new ResizeObserver(() => heldScrollY && scrollTo(0, heldScrollY)).observe(document.body);
}
