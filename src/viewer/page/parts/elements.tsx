/** The general building blocks of the views, which know nothing of memories: controls, headings, folds and notices. */
import { type ComponentChildren, type ComponentProps, h, type VNode } from "preact";
import { useCallback, useEffect, useRef, useState } from "preact/hooks";
import { capitalise } from "../format.ts";
import { go, lengthenList, ROWS, type Route, readPage, toHref, withParams } from "../route.ts";
import { Icon, type IconName } from "./icon.tsx";
import { Prose } from "./text.tsx";

interface ButtonProps extends ComponentProps<"button"> {
  label: string;
  icon?: IconName;
  /** `icon` shows no label, except to a screen reader and as a tooltip. */
  look?: "primary" | "danger" | "quiet" | "icon";
}

/** Without `onClick`, the button submits its form. */
export function Button({ label, icon, look, ...attributes }: ButtonProps): VNode {
  const type = attributes.onClick ? "button" : "submit";
  const tooltip = look === "icon" ? label : undefined;
  return (
    <button type={type} class="button" data-look={look} title={tooltip} aria-label={label} {...attributes}>
      {icon && <Icon name={icon} />}
      {look !== "icon" && <span>{label}</span>}
    </button>
  );
}

type LinkProps = Omit<ComponentProps<"a">, "role"> & { to: Route; label?: string; icon?: IconName; current?: boolean };

/** A real link, which a plain click follows without loading the page again. */
export function Link({ to, label, icon, current, children = label, ...attributes }: LinkProps): VNode {
  function follow(event: MouseEvent): void {
    if (event.metaKey || event.ctrlKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    go(to);
  }
  return (
    <a class="link" href={toHref(to)} aria-current={current || undefined} onClick={follow} {...attributes}>
      {icon && <Icon name={icon} />}
      {children}
    </a>
  );
}

type SelectProps = ComponentProps<"select"> & {
  options: [value: string, label: string][];
  choose?(value: string): void;
};

export function Select({ options, choose, ...attributes }: SelectProps): VNode {
  return (
    <select onChange={({ currentTarget }) => choose?.(currentTarget.value)} {...attributes}>
      {options.map(([value, label]) => h("option", { key: value, value }, label))}
    </select>
  );
}

/** A ref that puts `value` in a field. It does so again only when `value` or `resets` changes, so typed text stays. */
export function useFill(value: string, resets = 0): (field: (HTMLElement & { value: string }) | null) => void {
  function fill(field: (HTMLElement & { value: string }) | null): void {
    if (field instanceof HTMLInputElement && field.type === "checkbox") field.checked = value === "true";
    else if (field) field.value = value;
  }
  return useCallback(fill, [value, resets]);
}

type Titled = { title: string; about?: ComponentChildren; children?: ComponentChildren };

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

/** A collapsible, left out when empty. Its content is drawn and fetched only while open: a session has thousands. */
export function Fold({ summary, open = false, children }: FoldProps): VNode | null {
  const [isOpen, setOpen] = useState(open);
  if (!children) return null;
  return (
    <details class="fold" open={isOpen} onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary class="line">{summary}</summary>
      {isOpen && children}
    </details>
  );
}

export type Row = { start?: VNode; text: ComponentChildren; end?: ComponentChildren; tone?: string };

/** A read-only list. `look` is its CSS class. */
export function Rows({ of, look }: { of: Row[]; look: "checks" | "errors" | "brief" }): VNode {
  return (
    <ul class={`lines box ${look}`}>
      {of.map(({ start, text, end, tone }, index) => (
        <li key={index} class="memory-line" data-tone={tone}>
          {start}
          <p>{text}</p>
          <small>{end}</small>
        </li>
      ))}
    </ul>
  );
}

/** Ends a list that has more rows. Scrolling near it loads more, and at the row limit it links to the next page. */
export function More(): VNode {
  const { offset, limit } = readPage();
  const end = useRef<HTMLParagraphElement>(null);
  useEffect(() => {
    const grow = (seen: IntersectionObserverEntry[]): unknown => seen.at(-1)?.isIntersecting && lengthenList(2 * limit);
    const observer = new IntersectionObserver(grow, { rootMargin: "600px" });
    if (end.current && limit < ROWS.most) observer.observe(end.current);
    return () => observer.disconnect();
  }, [limit]);
  return (
    <p ref={end} class="more">
      {limit === ROWS.most && (
        <Link class="button" label="Next page" to={withParams({ offset: `${offset + limit}` })} />
      )}
    </p>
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

/** An error's message, or nothing. It is capitalised, unless it starts with a setting's key ("provider must be …"). */
export function Problem({ text }: { text?: string | false }): VNode | null {
  if (!text) return null;
  return (
    <p class="problem" role="alert">
      <Icon name="alert" />
      <Prose text={/^[a-z]+ /.test(text) && !text.includes(" must be ") ? capitalise(text) : text} />
    </p>
  );
}

export function Empty({ icon, title, about, children }: Titled & { icon: IconName; about: string }): VNode {
  return (
    <div class="empty">
      <Icon name={icon} />
      <h2>{title}</h2>
      <Prose as="p" text={about} />
      {children}
    </div>
  );
}

export function FirstSteps(): VNode {
  const steps =
    "Run `mem install` to connect your agents, and each session appears here as it happens. `mem import claude-code` brings in earlier ones, and `mem demo` plays a short example.";
  return <Empty icon="timeline" title="Nothing remembered yet" about={steps} />;
}
