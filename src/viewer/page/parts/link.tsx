import type { ComponentChildren, VNode } from "preact";
import { go, type Route, toHref } from "../route.ts";

interface Props {
  to: Route;
  class?: string;
  title?: string;
  current?: boolean;
  children: ComponentChildren;
}

/** A real link, which a plain click follows without loading the page again. */
export function Link({ to, current, children, ...rest }: Props): VNode {
  const follow = (event: MouseEvent): void => {
    if (event.metaKey || event.ctrlKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    go(to);
  };
  return (
    <a {...rest} href={toHref(to)} aria-current={current ? "true" : undefined} onClick={follow}>
      {children}
    </a>
  );
}
