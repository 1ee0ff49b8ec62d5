/** Back and reload return to the same place. The browser tries too early, before the view has its data. */
let wanted = 0;

/** Scrolls to `y`, and again whenever the page's height changes, until the user does something. */
export function holdScroll(y: number): void {
  wanted = y;
  scrollTo(0, y);
}

export const saveScroll = (): void => history.replaceState({ ...history.state, y: wanted || scrollY }, "");

export function restoreScrolling(): void {
  history.scrollRestoration = "manual";
  holdScroll(history.state?.y ?? 0);
  addEventListener("popstate", () => holdScroll(history.state?.y ?? 0));
  for (const event of ["scrollend", "beforeunload"]) addEventListener(event, saveScroll);
  for (const event of ["wheel", "keydown", "pointerdown"]) addEventListener(event, () => (wanted = 0), true);
  new ResizeObserver(() => wanted && scrollTo(0, wanted)).observe(document.body);
}
