import type { ComponentChildren, VNode } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { messageOf } from "../../../core/errors.ts";
import { cell } from "../cell.ts";
import { Button } from "./button.tsx";
import { Problem } from "./notices.tsx";

/** The dialog that is open. */
export const dialog = cell<VNode | null>(null);

interface Props {
  title: string;
  /** What the form does. When that fails, the dialog stays open with what was typed and says why. */
  action?: { label: string; danger?: boolean; disabled?: boolean; run(field: (name: string) => string): Promise<void> };
  children: ComponentChildren;
}

export function Dialog({ title, action, children }: Props): VNode {
  const element = useRef<HTMLDialogElement>(null);
  const [state, setState] = useState<{ busy?: boolean; error?: string }>({});
  // The browser's own `close` event comes a frame later, and a key pressed meanwhile would be lost.
  function close(): void {
    if (!element.current) return;
    element.current.close();
    dialog.set(null);
  }
  useLayoutEffect(() => element.current?.showModal(), []);

  async function submit(form: HTMLFormElement): Promise<void> {
    if (!action || action.disabled || state.busy) return;
    const fields = new FormData(form);
    setState({ busy: true });
    await action
      .run((name) => String(fields.get(name) ?? ""))
      .then(close, (error) => setState({ error: messageOf(error) }));
  }

  return (
    <dialog ref={element} aria-label={title} onCancel={close} onClose={close}>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          submit(event.currentTarget);
        }}
        onKeyDown={(event) => {
          if (event.key === "Enter" && (event.metaKey || event.ctrlKey)) event.currentTarget.requestSubmit();
        }}
      >
        <h2>{title}</h2>
        {children}
        <Problem text={state.error} />
        <footer>
          <Button label={action ? "Cancel" : "Close"} onClick={close} />
          {action && (
            <Button
              label={action.label}
              look={action.danger ? "danger" : "primary"}
              disabled={action.disabled || state.busy}
            />
          )}
        </footer>
      </form>
    </dialog>
  );
}
