/** How dates and memories are worded. The time zone is that of `mem` itself, which also reads the date filters. */
import type { Memory } from "../../core/memory.ts";
import { oneLine } from "../../core/text.ts";
import { DAY_MS } from "../../core/time.ts";

const makeFormat = (options: Intl.DateTimeFormatOptions): ((time: number) => string) =>
  new Intl.DateTimeFormat(undefined, { ...options, timeZone: document.documentElement.dataset.zone }).format;

export const clock = makeFormat({ timeStyle: "short" });
export const date = makeFormat({ dateStyle: "medium" });
export const dateTime = makeFormat({ dateStyle: "medium", timeStyle: "short" });
const weekday = makeFormat({ weekday: "long" });

export function dayHeading(time: number): string {
  if (date(time) === date(Date.now())) return "Today";
  return date(time) === date(Date.now() - DAY_MS) ? "Yesterday" : weekday(time);
}

export const capitalise = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

/** The parts that are known, with dots between them. */
export const joinParts = (...parts: unknown[]): string => parts.filter(Boolean).join(" · ");

const TYPE_NAMES = new Map([
  ["bugfix", "Bug fix"],
  ["run", "Command"],
  ["summary", "Session summary"],
  ["delegate", "Subagent"],
  ["compact", "Compaction"],
  ["ask", "Question"],
  ["other", "Tool call"],
]);

export const formatType = (type: string): string => TYPE_NAMES.get(type) ?? capitalise(type);

const ROLE_NAMES: Record<string, string> = { fix: "Verified", gotcha: "Trap", "dead-end": "Dead end", todo: "To-do" };

export const formatRole = (role: string): string => ROLE_NAMES[role] ?? capitalise(role);

/** Whether the title is only the text again, or its start, as in a note. The text is then shown in its place. */
export function titleRepeatsText({ kind, role, title, text }: Memory): boolean {
  if (kind !== "observation") return false;
  const mayBeCut = role === "note" || title.endsWith("…");
  return mayBeCut ? oneLine(text).startsWith(title.replace(/…$/, "")) : oneLine(text) === title;
}
