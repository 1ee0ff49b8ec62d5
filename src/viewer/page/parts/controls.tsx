import type { ComponentChildren, ComponentProps, VNode } from "preact";
import { useCallback } from "preact/hooks";
import { go, type Route, toHref } from "../route.ts";
import { Icon, type IconName } from "./icon.tsx";

interface ButtonProps {
  label: string;
  icon?: IconName;
  /** `icon` shows no label, except to a screen reader and as a tooltip. */
  look?: "primary" | "danger" | "quiet" | "icon";
  shortcut?: string;
  pressed?: boolean;
  disabled?: boolean;
  /** Without it, the button submits its form. */
  onClick?(): void;
}

export function Button({ label, icon, look, shortcut, pressed, disabled, onClick }: ButtonProps): VNode {
  const tooltip = look === "icon" ? label : undefined;
  return (
    <button
      type={onClick ? "button" : "submit"}
      class="button"
      data-look={look}
      title={shortcut ? `${label} (${shortcut.toUpperCase()})` : tooltip}
      aria-label={label}
      aria-pressed={pressed}
      disabled={disabled}
      onClick={onClick}
    >
      {icon && <Icon name={icon} />}
      {look !== "icon" && <span>{label}</span>}
    </button>
  );
}

interface LinkProps extends Partial<Pick<ButtonProps, "label" | "icon">> {
  to: Route;
  /** Its CSS class. */
  look?: string;
  title?: string;
  current?: boolean;
  children?: ComponentChildren;
}

/** A real link, which a plain click follows without loading the page again. */
export function Link({ to, label, icon, look = "link", title, current, children = label }: LinkProps): VNode {
  function follow(event: MouseEvent): void {
    if (event.metaKey || event.ctrlKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    go(to);
  }
  return (
    <a class={look} href={toHref(to)} title={title} aria-current={current || undefined} onClick={follow}>
      {icon && <Icon name={icon} />}
      {children}
    </a>
  );
}

type Options = (readonly [value: string, label: string])[];
type SelectProps = ComponentProps<"select"> & { options: Options; choose?(value: string): void };

export function Select({ options, choose, ...attributes }: SelectProps): VNode {
  return (
    <select onChange={({ currentTarget }) => choose?.(currentTarget.value)} {...attributes}>
      {options.map(([value, text]) => (
        <option key={value} value={value}>
          {text}
        </option>
      ))}
    </select>
  );
}

/** A ref that fills a field, and again only when `value` or `resets` changes, so that a redraw drops no typed text. */
export function useFill(value: string, resets = 0): (field: (HTMLElement & { value: string }) | null) => void {
  return useCallback(
    (field) => {
      if (field instanceof HTMLInputElement && field.type === "checkbox") field.checked = value === "true";
      else if (field) field.value = value;
    },
    [value, resets],
  );
}
