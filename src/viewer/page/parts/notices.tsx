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
