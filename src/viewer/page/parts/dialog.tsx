import type { ComponentChildren, VNode } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { errorMessage } from "../../../core/errors.ts";
import { cell } from "../cell.ts";
import { mayDiscard } from "../unsaved.ts";
import { Button } from "./controls.tsx";
import { Problem } from "./layout.tsx";

/** The dialog that is open. */
export const dialog = cell<VNode | null>(null);

export type ReadField = (name: string) => string;

interface Props {
  /** What the form does. When that fails, the form stays open with what was typed and says why. */
  action?: { label: string; danger?: boolean; disabled?: boolean; run(read: ReadField): Promise<void> };
  children: ComponentChildren;
}

/** Ctrl-Enter submits it. Esc closes it, and asks first when something was typed. */
export function Form({ action, close, children }: Props & { close(): void }): VNode {
  const form = useRef<HTMLFormElement>(null);
  const [state, setState] = useState<{ busy?: boolean; error?: string }>({});
  useLayoutEffect(() => form.current?.querySelector("textarea")?.focus(), []);

  function submit(event: Event): void {
    event.preventDefault();
    if (!action || action.disabled || state.busy) return;
    const fields = new FormData(form.current ?? undefined);
    setState({ busy: true });
    action
      .run((name) => String(fields.get(name) ?? ""))
      .then(close, (error) => setState({ error: errorMessage(error) }));
  }

  function onKeyDown(event: KeyboardEvent): void {
    event.stopPropagation();
    if (event.key === "Enter" && (event.metaKey || event.ctrlKey)) form.current?.requestSubmit();
    if (event.key !== "Escape" || event.isComposing) return;
    event.preventDefault();
    if (mayDiscard(form.current)) close();
  }

  return (
    // With an index, a click on the form's own text keeps the focus, and so Esc, inside it.
    <form ref={form} tabIndex={-1} onSubmit={submit} onKeyDown={onKeyDown}>
      {children}
      <Problem text={state.error} />
      <footer>
        <Button label={action ? "Cancel" : "Close"} onClick={close} />
        {action && <Button {...action} look={action.danger ? "danger" : "primary"} />}
      </footer>
    </form>
  );
}

export function Dialog({ title, action, children }: Props & { title: string }): VNode {
  const element = useRef<HTMLDialogElement>(null);
  // The browser's own `close` event comes a frame later, and a key pressed meanwhile would be lost.
  function close(): void {
    if (!element.current) return;
    element.current.close();
    dialog.set(null);
  }
  useLayoutEffect(() => {
    element.current?.showModal();
    element.current?.querySelector("textarea")?.focus();
  }, []);
  // A click on the backdrop takes the focus out of the form. Esc then brings it back.
  function refocus(event: Event): void {
    event.preventDefault();
    element.current?.querySelector("form")?.focus();
  }
  return (
    <dialog ref={element} aria-label={title} onCancel={refocus} onClose={close}>
      <Form action={action} close={close}>
        <h2>{title}</h2>
        {children}
      </Form>
    </dialog>
  );
}
