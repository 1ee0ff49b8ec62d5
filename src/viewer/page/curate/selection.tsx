/**
 * Which memories the keys and buttons act on: the selected ones, else the one with the focus, else the open one.
 * An item is a card or a line that shows a memory.
 */
import type { VNode } from "preact";
import type { Memory } from "../../../core/memory.ts";
import { go, route, toMemory } from "../route.ts";
import { pageState } from "../state.ts";

/** The ids of the selected memories. */
export const selection = pageState<number[]>([]);
/** Each memory as it was last drawn, by its id. */
export const renderedMemories = new Map<number, Memory>();

/** The item that was last opened or stepped to. An id is not enough, since a view may show one memory twice. */
let lastItem: Element | undefined;
let lastSelected: Element | undefined;

const readId = (item?: Element): number => Number(item?.getAttribute("data-memory"));
const enclosingItem = (inner: unknown): Element | undefined =>
  (inner as Element)?.closest("[data-memory]") ?? undefined;
export const focusedItem = (): Element | undefined => enclosingItem(document.activeElement);
const currentId = (): number => readId(focusedItem()) || route.value.memory || 0;

export const listItems = (): Element[] =>
  [...document.querySelectorAll("main [data-memory]")].filter((item) => item.checkVisibility());

export const findItem = (id?: number): Element | undefined =>
  [lastItem, ...listItems()].find((item) => item?.isConnected && readId(item) === id);

export const listTargets = (): Memory[] =>
  (selection.value.length > 0 ? selection.value : [currentId()]).flatMap((id) => renderedMemories.get(id) ?? []);

export function focusItem(item?: Element): void {
  item?.querySelector<HTMLElement>("a.id")?.focus({ preventScroll: true });
  item?.scrollIntoView({ block: "nearest" });
}

/** Moves to the next or the previous item. An open panel follows, and keeps the focus. */
export function stepThroughItems(step: 1 | -1): void {
  const [items, open] = [listItems(), route.value.memory];
  const from = open ? findItem(open) : focusedItem();
  const isInView = (item: Element): boolean => item.getBoundingClientRect().top > 60;
  lastItem = (from ? items[items.indexOf(from) + step] : items.find(isInView)) ?? from;
  if (open && lastItem !== from) go(toMemory(readId(lastItem)), true);
  if (open) lastItem?.scrollIntoView({ block: "nearest" });
  else focusItem(lastItem);
}

export function select(items: Element[], selected: boolean): void {
  const [before, named] = [new Set(selection.value), new Set(items.map(readId))];
  selection.set([...(selected ? before.union(named) : before.difference(named))]);
}

export const toggleSelected = (): void => findItem(currentId())?.querySelector<HTMLElement>(".pick")?.click();

/** Makes an element an item. A click opens the memory, unless it was on a control or selected some text. */
export function itemProps(memory: Memory): object {
  const { id, supersededAt } = memory;
  renderedMemories.set(id, memory);
  function onClick({ target }: MouseEvent): void {
    if ((target as Element).closest("main")) lastItem = enclosingItem(target);
    if (!(target as Element).closest("a, button, input, form") && getSelection()?.isCollapsed) go(toMemory(id));
  }
  return { "data-memory": id, "data-open": route.value.memory === id, "data-retired": supersededAt !== null, onClick };
}

/** With Shift, a click also takes the items since the last one that was clicked. */
export function SelectBox({ id }: { id: number }): VNode {
  const checked = selection.value.includes(id);
  function onClick({ target, shiftKey }: MouseEvent): void {
    const [items, own] = [listItems(), enclosingItem(target)];
    const ends = items.flatMap((item, at) => (item === own || (shiftKey && item === lastSelected) ? at : []));
    select(items.slice(Math.min(...ends), Math.max(...ends) + 1), !checked);
    lastSelected = own;
  }
  return <input type="checkbox" class="pick" aria-label={`Select #${id}`} checked={checked} onClick={onClick} />;
}
