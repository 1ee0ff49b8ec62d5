/** A list of any length, of which the page holds a few screens. Scrolling moves that window along it. */
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Cursor } from "../../card.ts";
import { type Answer, type Input, useAnswer } from "../api.ts";
import { cardElement, firstCardInView } from "./stepping.ts";

const STEP_CARDS = 30;
const MOST_CARDS = 3 * STEP_CARDS;
/** How near an end of the window the reader may come before it moves. */
const MARGIN_PX = 600;

export type ListName = "feed" | "pinned";
export type ListQuery = Omit<Input<"feed">, "from" | "limit">;

interface Window {
  /** The list that it is a window on. */
  list: string;
  /** Where it started after each move, so that it can move back. */
  starts: Cursor[];
  limit: number;
}

/** Keeps the card that is being read where it is while others come and go above it, except at the very top of the list. */
function useSteadyScroll({ data, input }: Answer<ListName>, list: string): void {
  const atStart = useRef(true);
  const card = scrollY > 0 || !atStart.current ? firstCardInView() : undefined;
  const [id, top] = [card?.dataset.card, card?.getBoundingClientRect().top ?? 0];
  useLayoutEffect(() => {
    const moved = cardElement(id);
    if (moved) scrollBy(0, moved.getBoundingClientRect().top - top);
    atStart.current = !input?.from;
  }, [data]);
  useLayoutEffect(() => {
    atStart.current = true;
    scrollTo(0, 0);
  }, [list]);
}

export function useWindow(name: ListName, query: ListQuery): Answer<ListName> & { rewind?(): void } {
  const [rewinds, setRewinds] = useState(0);
  const list = JSON.stringify([query, rewinds]);
  const first: Window = { list, starts: [], limit: STEP_CARDS };
  const [moved, move] = useState(first);
  const { starts, limit } = moved.list === list ? moved : first;
  const answer = useAnswer(name, { ...query, from: starts.at(-1), limit });
  const { data, stale } = answer;
  useSteadyScroll(answer, list);
  useEffect(() => {
    if (moved.list !== list) move(first);
    if (!data || stale) return;
    const follow = (): void => {
      const next = data.cards[STEP_CARDS]?.cursor;
      const nearEnd = data.more && document.body.scrollHeight - scrollY - innerHeight < MARGIN_PX;
      if (nearEnd && limit < MOST_CARDS) move({ list, starts, limit: limit + STEP_CARDS });
      else if (scrollY < MARGIN_PX && starts.length > 0) move({ list, starts: starts.slice(0, -1), limit });
      else if (nearEnd && next && scrollY >= MARGIN_PX) move({ list, starts: [...starts, next], limit });
    };
    follow();
    addEventListener("scroll", follow, { passive: true });
    return () => removeEventListener("scroll", follow);
  }, [data, stale]);
  return { ...answer, rewind: starts.length > 0 ? () => setRewinds(rewinds + 1) : undefined };
}
