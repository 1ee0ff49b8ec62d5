import type { VNode } from "preact";

export function PageHeading({ title, about }: { title: string; about: string }): VNode {
  return (
    <header class="page-heading">
      <h1>{title}</h1>
      <p>{about}</p>
    </header>
  );
}
