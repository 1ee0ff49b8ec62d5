import type { ComponentChildren, VNode } from "preact";
import { capitalised } from "../format.ts";
import { Icon, type IconName } from "./icon.tsx";
import { Prose } from "./text.tsx";

/** An error's message, or nothing. */
export function Problem({ text }: { text?: string }): VNode | null {
  if (!text) return null;
  return (
    <p class="problem" role="alert">
      <Icon name="alert" />
      <span>
        <Prose text={/^[a-z]+ /.test(text) && !text.includes(" must be ") ? capitalised(text) : text} />
      </span>
    </p>
  );
}

export function Empty({
  icon,
  title,
  children,
}: {
  icon: IconName;
  title: string;
  children: ComponentChildren;
}): VNode {
  return (
    <div class="empty">
      <span class="empty-icon">
        <Icon name={icon} />
      </span>
      <h2>{title}</h2>
      {children}
    </div>
  );
}
