import type { VNode } from "preact";
import { useEffect } from "preact/hooks";
import { errorMessage } from "../../../core/errors.ts";
import { cell } from "../cell.ts";
import { capitalise } from "../format.ts";
import { Button } from "./controls.tsx";
import { Icon } from "./icon.tsx";

const SHOWN_MS = 8000;

const toast = cell<{ text: string; failed?: boolean; undoable?: boolean } | null>(null);

/** What takes back each of this tab's changes, oldest first. */
export const undoSteps: (() => Promise<void>)[] = [];

export function say(text: string, undoStep?: () => Promise<void>): void {
  if (undoStep) undoSteps.push(undoStep);
  toast.set({ text: capitalise(text), undoable: Boolean(undoStep) });
}

export const complain = (error: unknown): void => toast.set({ text: capitalise(errorMessage(error)), failed: true });

export const undo = (): unknown => undoSteps.pop()?.().catch(complain) ?? say("Nothing is left to undo");

export function Toast(): VNode {
  const shown = toast.value;
  useEffect(() => {
    const timer = setTimeout(() => toast.set(null), SHOWN_MS);
    return () => clearTimeout(timer);
  }, [shown]);
  return (
    <div role="status">
      {shown && (
        <p class="toast box">
          <Icon name={shown.failed ? "alert" : "check"} />
          {shown.text}
          {shown.undoable && <Button label="Undo" icon="undo" hint="z" look="quiet" onClick={undo} />}
        </p>
      )}
    </div>
  );
}
