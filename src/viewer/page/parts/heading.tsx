import type { ComponentChildren, VNode } from "preact";

interface Props {
  title: string;
  about?: ComponentChildren;
  children?: ComponentChildren;
}

export function PageHeading({ title, about }: Props): VNode {
  return (
    <header class="page-heading">
      <h1>{title}</h1>
      <p>{about}</p>
    </header>
  );
}

export function Section({ title, about, children }: Props): VNode {
  return (
    <section class="section" aria-label={title}>
      <header>
        <h2>{title}</h2>
        {about}
      </header>
      {children}
    </section>
  );
}
