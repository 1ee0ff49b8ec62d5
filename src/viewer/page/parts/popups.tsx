/** Forms and their fields, the dialog that holds one, and the toast that reports a change and offers to undo it. */
import type { ComponentChildren, VNode } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { errorMessage } from "../../../core/errors.ts";
import { capitalise } from "../format.ts";
import { mayDiscard } from "../route.ts";
import { pageState } from "../state.ts";
import { Button, Problem } from "./elements.tsx";
import { Icon, type IconName } from "./icon.tsx";

const TOAST_MS = 8000;

export const dialog = pageState<VNode | null>(null);
export const toast = pageState<VNode | null>(null);

/** What a form holds, by the names of its fields. */
export type Fields = Record<string, string>;

interface Props {
  /** The form's action. If it fails, the form stays open with what was typed, and shows the error. */
  submit?(fields: Fields): Promise<void>;
  /** Overrides for the submit button, which is a plain "Save" by default. */
  button?: { label: string; look: "danger"; disabled: boolean };
  children: ComponentChildren;
}

/** Ctrl-Enter submits the form. Esc closes it, and asks first when something was typed. */
export function Form({ submit, button, close, children }: Props & { close(): void }): VNode {
  const form = useRef<HTMLFormElement>(null);
  const [state, setState] = useState<{ busy?: boolean; error?: string }>({});
  useLayoutEffect(() => {
    // A field cannot take the focus until the dialog around it is open.
    form.current?.closest("dialog")?.showModal();
    form.current?.querySelector("textarea")?.focus();
  }, []);

  function onSubmit(event: Event): void {
    event.preventDefault();
    if (!submit || button?.disabled || state.busy) return;
    setState({ busy: true });
    const fields = Object.fromEntries(new FormData(form.current ?? undefined)) as Fields;
    submit(fields).then(close, (error) => setState({ error: errorMessage(error) }));
  }

  function onKeyDown(event: KeyboardEvent): void {
    event.stopPropagation();
    if (event.key === "Enter" && (event.metaKey || event.ctrlKey)) form.current?.requestSubmit();
    if (event.key !== "Escape" || event.isComposing) return;
    event.preventDefault();
    if (mayDiscard(form.current)) close();
  }

  return (
    // `tabIndex` keeps the focus in the form after a click on its text, so that Esc still reaches it.
    <form ref={form} tabIndex={-1} onSubmit={onSubmit} onKeyDown={onKeyDown}>
      {children}
      <Problem text={state.error} />
      <footer>
        <Button label={submit ? "Cancel" : "Close"} onClick={close} />
        {submit && <Button label="Save" look="primary" {...button} />}
      </footer>
    </form>
  );
}

export const labelField = (label: string, ...control: VNode[]): VNode => (
  // biome-ignore lint/a11y/noLabelWithoutControl: the control is passed in.
  <label key={label} class="field">
    {label}
    {control}
  </label>
);

export function Switch({ name, label }: { name: string; label: string }): VNode {
  return (
    <label class="option">
      <input type="checkbox" name={name} class="switch" /> {label}
    </label>
  );
}

export function Dialog({ title, children, ...form }: Props & { title: string }): VNode {
  const element = useRef<HTMLDialogElement>(null);
  // The browser's `close` event comes a frame later, and a key pressed meanwhile would be lost, so this does not wait.
  function close(): void {
    if (!element.current) return;
    element.current.close();
    dialog.set(null);
  }
  // A click on the backdrop takes the focus out of the form. Esc then brings it back, and drops no typed text.
  function refocus(event: Event): void {
    event.preventDefault();
    element.current?.querySelector("form")?.focus();
  }
  return (
    <dialog ref={element} aria-label={title} onCancel={refocus} onClose={close}>
      <Form {...form} close={close}>
        <h2>{title}</h2>
        {children}
      </Form>
    </dialog>
  );
}

/** The functions that undo this tab's changes, oldest first. */
export const undoSteps: (() => Promise<void>)[] = [];

export function showToast(text: string, undoStep?: () => Promise<void>, icon: IconName = "check"): void {
  if (undoStep) undoSteps.push(undoStep);
  const shown = (
    <p class="toast box">
      <Icon name={icon} />
      {capitalise(text)}
      {undoStep && <Button label="Undo" icon="undo" title="Undo (Z)" look="quiet" onClick={undo} />}
    </p>
  );
  toast.set(shown);
  setTimeout(() => toast.value === shown && toast.set(null), TOAST_MS);
}

export const showError = (error: unknown): void => showToast(errorMessage(error), undefined, "alert");

export const undo = (): unknown => undoSteps.pop()?.().catch(showError) ?? showToast("Nothing is left to undo");
