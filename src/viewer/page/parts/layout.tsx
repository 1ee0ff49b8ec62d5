/** Headings, folds, rows and notices, from which the views are built. */
import type { ComponentChildren, VNode } from "preact";
import { useState } from "preact/hooks";
import { capitalise } from "../format.ts";
import { Icon, type IconName } from "./icon.tsx";
import { Prose } from "./text.tsx";

export type Titled = { title: string; about?: ComponentChildren; children?: ComponentChildren };

export function PageHeading({ title, about }: Titled): VNode {
  return (
    <header class="page-heading">
      <h1>{title}</h1>
      <p>{about}</p>
    </header>
  );
}

/** A section without content is left out. */
export function Section({ title, about, children }: Titled): VNode | null {
  if (!children) return null;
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

type FoldProps = { summary: ComponentChildren; open?: boolean; children: ComponentChildren };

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

export type Row = { start?: VNode; text: ComponentChildren; end?: VNode; tone?: string };

/** A list that can only be read. `look` is its CSS class. */
export function Rows({ of, look }: { of: Row[]; look: "checks" | "errors" | "brief" }): VNode {
  return (
    <ul class={`lines box ${look}`}>
      {of.map(({ start, text, end, tone }, index) => (
        <li key={index} class="memory-line" data-tone={tone}>
          {start}
          <p>{text}</p>
          {end}
        </li>
      ))}
    </ul>
  );
}

export function Badge({ text, tone }: { text: string; tone?: string }): VNode {
  return (
    <span class="badge line" data-tone={tone} title={text}>
      {text}
    </span>
  );
}

export function Branch({ name }: { name: string }): VNode {
  return (
    <span class="branch line">
      <Icon name="branch" /> {name}
    </span>
  );
}

/** An error's message, or nothing. One that starts with a setting's key is not capitalised. */
export function Problem({ text }: { text?: string | false }): VNode | null {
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

export function Empty({ icon, title, about, children }: Titled & { icon: IconName; about: string }): VNode {
  return (
    <div class="empty">
      <Icon name={icon} />
      <h2>{title}</h2>
      <p>
        <Prose text={about} />
      </p>
      {children}
    </div>
  );
}

export function FirstSteps(): VNode {
  const steps =
    "Run `mem install` to connect your agents, and each session appears here as it happens. `mem import claude-code` brings in earlier ones, and `mem demo` plays a short example.";
  return <Empty icon="timeline" title="Nothing remembered yet" about={steps} />;
}
