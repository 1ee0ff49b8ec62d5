import type { ComponentChildren, VNode } from "preact";
import { go, type Route, toHref } from "../route.ts";
import { Icon, type IconName } from "./icon.tsx";

interface ButtonProps {
  label: string;
  icon?: IconName;
  /** `icon` shows no label, except to a screen reader and as a tooltip. */
  look?: "primary" | "danger" | "quiet" | "icon";
  /** The key that does the same. */
  hint?: string;
  pressed?: boolean;
  disabled?: boolean;
  /** Without it, the button submits its form. */
  onClick?(): void;
}

export function Button({ label, icon, look, hint, pressed, disabled, onClick }: ButtonProps): VNode {
  return (
    <button
      type={onClick ? "button" : "submit"}
      class="button"
      data-look={look}
      title={hint ? `${label} (${hint.toUpperCase()})` : look === "icon" ? label : undefined}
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

interface LinkProps {
  to: Route;
  class?: string;
  title?: string;
  current?: boolean;
  children: ComponentChildren;
}

/** A real link, which a plain click follows without loading the page again. */
export function Link({ to, current, children, ...rest }: LinkProps): VNode {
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
