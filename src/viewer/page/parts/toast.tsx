import type { VNode } from "preact";
import { useEffect } from "preact/hooks";
import { messageOf } from "../../../core/errors.ts";
import { cell, useCell } from "../cell.ts";
import { capitalised } from "../format.ts";
import { Icon } from "./icon.tsx";

const SHOWN_MS = 2500;
const FAILURE_SHOWN_MS = 8000;

const toast = cell<{ text: string; failed?: boolean } | null>(null);

export const say = (text: string): void => toast.set({ text });
export const complain = (error: unknown): void => toast.set({ text: capitalised(messageOf(error)), failed: true });

export function Toast(): VNode {
  const shown = useCell(toast);
  useEffect(() => {
    const timer = setTimeout(() => toast.set(null), shown?.failed ? FAILURE_SHOWN_MS : SHOWN_MS);
    return () => clearTimeout(timer);
  }, [shown]);
  return (
    <div role="status">
      {shown && (
        <p class="toast">
          <Icon name={shown.failed ? "alert" : "check"} />
          {shown.text}
        </p>
      )}
    </div>
  );
}
