/** Headings, folds and notices, from which the views are built. */
import type { ComponentChildren, VNode } from "preact";
import { useState } from "preact/hooks";
import { capitalise } from "../format.ts";
import { Icon, type IconName } from "./icon.tsx";
import { Prose } from "./text.tsx";

interface Titled {
  title: string;
  about?: ComponentChildren;
  children?: ComponentChildren;
}

export function PageHeading({ title, about }: Titled): VNode {
  return (
    <header class="page-heading">
      <h1>{title}</h1>
      <p>{about}</p>
    </header>
  );
}

export function Section({ title, about, children }: Titled): VNode {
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

interface FoldProps {
  summary: ComponentChildren;
  open?: boolean;
  children: ComponentChildren;
}

/** Its content is drawn, and so fetched, only while it is open. A session has thousands of these. */
export function Fold({ summary, open = false, children }: FoldProps): VNode {
  const [isOpen, setOpen] = useState(open);
  return (
    <details class="fold" open={isOpen} onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary class="line">{summary}</summary>
      {isOpen && children}
    </details>
  );
}

/** An error's message, or nothing. */
export function Problem({ text }: { text?: string }): VNode | null {
  if (!text) return null;
  return (
    <p class="problem" role="alert">
      <Icon name="alert" />
      <span>
        <Prose text={/^[a-z]+ /.test(text) && !text.includes(" must be ") ? capitalise(text) : text} />
      </span>
    </p>
  );
}

export function Empty({ icon, title, children }: Titled & { icon: IconName }): VNode {
  return (
    <div class="empty">
      <Icon name={icon} />
      <h2>{title}</h2>
      {children}
    </div>
  );
}

export function FirstSteps(): VNode {
  return (
    <Empty icon="timeline" title="Nothing remembered yet">
      <p>
        <Prose text="Run `mem install` to connect your agents, and each session appears here as it happens. `mem import claude-code` brings in earlier ones, and `mem demo` plays a short example." />
      </p>
    </Empty>
  );
}
