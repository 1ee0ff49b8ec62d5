/** Which memories the keys and buttons act on: the selected ones, else the open one, else the one with the focus. */
import type { VNode } from "preact";
import type { Memory } from "../../../core/memory.ts";
import { cell } from "../cell.ts";
import { go, route, toMemory } from "../route.ts";

export const selection = cell<Memory[]>([]);
/** The memory that the panel shows. */
export const panelShows: { memory?: Memory } = {};

const memories = new WeakMap<Element, Memory>();
/** The item that was last opened or stepped to, since a view may show one memory twice. */
let lastItem: Element | null | undefined;
let lastPicked: Element | null;

/** An item is a card or a line that shows a memory. */
export const listItems = (): Element[] =>
  [...document.querySelectorAll("main [data-memory]")].filter((item) => item.checkVisibility());

export const findItem = (id?: number): Element | undefined =>
  [lastItem, ...listItems()].find((item): item is Element =>
    Boolean(item?.isConnected && memories.get(item)?.id === id),
  );

export const focusedItem = (): Element | undefined => document.activeElement?.closest("[data-memory]") ?? undefined;

const readMemories = (items: (Element | undefined)[]): Memory[] =>
  items.flatMap((item) => (item && memories.get(item)) ?? []);

export const currentMemory = (): Memory | undefined => readMemories([focusedItem()])[0] ?? panelShows.memory;

export const listTargets = (): Memory[] =>
  selection.value.length > 0 ? selection.value : [currentMemory() ?? []].flat();

export function focusItem(item?: Element): void {
  item?.querySelector<HTMLElement>("a.id")?.focus({ preventScroll: true });
  item?.scrollIntoView({ block: "nearest" });
}

/** Moves to the next or the previous item. An open panel follows, and keeps the focus. */
export function stepThroughItems(step: 1 | -1): void {
  const items = listItems();
  const from = route.value.memory ? findItem(route.value.memory) : focusedItem();
  const isInView = (item: Element): boolean => item.getBoundingClientRect().top > 60;
  lastItem = (from ? items[items.indexOf(from) + step] : items.find(isInView)) ?? from;
  if (lastItem !== from && route.value.memory) go(toMemory(readMemories([lastItem])[0]?.id), true);
  if (route.value.memory) lastItem?.scrollIntoView({ block: "nearest" });
  else focusItem(lastItem);
}

export function select(items: (Element | undefined)[], selected: boolean): void {
  const named = new Map(readMemories(items).map((memory) => [memory.id, memory]));
  selection.set([...selection.value.filter(({ id }) => !named.has(id)), ...(selected ? named.values() : [])]);
}

/** Makes an element an item. A click opens the memory, unless it was on a control or selected some text. */
export const itemProps = (memory: Memory): object => ({
  "data-memory": memory.id,
  "data-open": route.value.memory === memory.id,
  "data-retired": memory.supersededAt !== null,
  ref: (item: Element | null) => void (item && memories.set(item, memory)),
  onClick({ target, currentTarget }: MouseEvent): void {
    const item = currentTarget as Element;
    if (item.closest("main")) lastItem = item;
    if (!(target as Element).closest("a, button, input, form") && getSelection()?.isCollapsed) go(toMemory(memory.id));
  },
});

/** With Shift, it also takes the items since the last one that was picked. */
export function Pick({ id }: { id: number }): VNode {
  const checked = selection.value.some((memory) => memory.id === id);
  function pick({ currentTarget, shiftKey }: MouseEvent): void {
    const [items, own] = [listItems(), (currentTarget as Element).closest("[data-memory]")];
    const ends = [own, shiftKey ? lastPicked : own].map((end) => items.indexOf(end as Element)).filter((at) => at >= 0);
    select(items.slice(Math.min(...ends), Math.max(...ends) + 1), !checked);
    lastPicked = own;
  }
  return <input type="checkbox" class="pick" aria-label={`Select #${id}`} checked={checked} onClick={pick} />;
}
