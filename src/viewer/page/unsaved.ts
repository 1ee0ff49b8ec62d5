/** Typed text is never dropped without asking. */
export const hasTyping = (within: ParentNode | null): boolean =>
  [...(within?.querySelectorAll<HTMLTextAreaElement>("form textarea") ?? [])].some(
    ({ value, defaultValue }) => value !== defaultValue,
  );

/** By default it asks about the editor of a line, which closes with its list. */
export const mayDiscard = (within: ParentNode | null = document.querySelector("main")): boolean =>
  !hasTyping(within) || confirm("Discard what you typed?");
