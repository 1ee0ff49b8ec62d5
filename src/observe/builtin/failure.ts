import type { Event } from "../../core/event.ts";

/** The lines of a command's output that say what went wrong, best first. */
export function errorLines(output: string): string[] {
  return output
    .split("\n")
    .filter((line) => /error|fail/i.test(line))
    .slice(0, 5);
}

/** Whether a tool call failed. */
export function hasFailed(event: Pick<Event, "call" | "text">): boolean {
  return event.call?.failed === true || (event.call?.exitCode ?? 0) !== 0;
}
