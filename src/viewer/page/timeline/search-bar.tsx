import type { VNode } from "preact";
import { cell, useCell } from "../cell.ts";
import { Icon } from "../parts/icon.tsx";
import { go, route, toTimeline } from "../route.ts";

/** The first result gets the focus, as soon as the list answers what was typed. */
export const awaitingResults = cell(false);

function onKeyDown(event: KeyboardEvent): void {
  if (event.isComposing) return;
  if (event.key === "Escape") (event.target as HTMLElement).blur();
  if (event.key !== "ArrowDown" && event.key !== "Enter") return;
  event.preventDefault();
  awaitingResults.set(route.value.view === "timeline");
}

/** It is above every view, so that typing goes on while the first letter opens the timeline. */
export function SearchBar(): VNode {
  const { q = "" } = useCell(route).params;
  return (
    <search class="search-bar">
      <Icon name="search" />
      <input
        type="search"
        aria-label="Search"
        placeholder="Search decisions, fixes, commands…"
        autocomplete="off"
        spellcheck={false}
        value={q}
        // Only the first letter is a step in the history.
        onInput={({ currentTarget }) => go(toTimeline({ q: currentTarget.value }), q !== "")}
        onKeyDown={onKeyDown}
      />
      <kbd>/</kbd>
    </search>
  );
}
