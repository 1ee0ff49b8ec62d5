/** A list grows as its end comes into view. Past `MOST_ROWS` it goes on in another page, so the page's size is bounded. */
import type { VNode } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { go, holdScroll, route, withParams } from "../route.ts";
import { Link } from "./controls.tsx";

const FIRST_ROWS = 30;
const MOST_ROWS = 500;

export function readPage(): { offset: number; limit: number } {
  const { params, limit = FIRST_ROWS } = route.value;
  return { offset: Number(params.offset) || 0, limit };
}

const lengthen = (limit: number): void => go({ ...route.value, limit: Math.min(limit, MOST_ROWS) }, true);

export function scrollToEnd(): void {
  lengthen(MOST_ROWS);
  holdScroll(1e7);
}

export function More(): VNode {
  const { offset, limit } = readPage();
  const end = useRef<HTMLParagraphElement>(null);
  useEffect(() => {
    const grow = (entries: IntersectionObserverEntry[]): unknown =>
      limit < MOST_ROWS && entries.at(-1)?.isIntersecting && lengthen(2 * limit);
    const observer = new IntersectionObserver(grow, { rootMargin: "600px" });
    if (end.current) observer.observe(end.current);
    return () => observer.disconnect();
  }, [limit]);
  return (
    <p ref={end} class="more">
      {limit === MOST_ROWS && <Link look="button" label="Next page" to={withParams({ offset: `${offset + limit}` })} />}
    </p>
  );
}
