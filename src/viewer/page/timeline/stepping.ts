import { go, route, toMemory } from "../route.ts";

/** Below the search bar and the day's heading, which stay at the top of the window. */
const COVERED_PX = 130;

export const cardElements = (): HTMLElement[] => [...document.querySelectorAll<HTMLElement>("[data-card]")];

export const cardElement = (id: string | number | undefined): HTMLElement | undefined =>
  cardElements().find((card) => card.dataset.card === String(id));

export const firstCardInView = (): HTMLElement | undefined =>
  cardElements().find((card) => card.getBoundingClientRect().bottom > COVERED_PX);

export function focusCard(card: HTMLElement | undefined): void {
  card?.querySelector<HTMLElement>(".card-link")?.focus({ preventScroll: true });
  card?.scrollIntoView({ block: "nearest" });
}

/** Moves the focus to the next or the previous card. An open record follows it. */
export function stepThroughCards(step: 1 | -1): void {
  const cards = cardElements();
  const from = document.activeElement?.closest<HTMLElement>("[data-card]") ?? cardElement(route.value.memory);
  const card = from ? cards[cards.indexOf(from) + step] : firstCardInView();
  focusCard(card);
  if (card && route.value.memory) go(toMemory(Number(card.dataset.card)), true);
}
