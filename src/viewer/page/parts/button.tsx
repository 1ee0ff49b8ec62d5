import type { VNode } from "preact";
import { Icon, type IconName } from "./icon.tsx";

interface Props {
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

export function Button({ label, icon, look, hint, pressed, disabled, onClick }: Props): VNode {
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
