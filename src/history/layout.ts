/** How stored text is set out, so that none of it can pass for a heading of ours. */
import { defuse } from "../core/frame.ts";

export const indent = (text: string): string =>
  defuse(text)
    .trim()
    .replace(/^(?=.)/gm, "    ");

/** A heading over its lines, or nothing when there are none. */
export function section(heading: string, lines: (string | false | undefined)[]): string[] {
  const kept = lines.filter(Boolean);
  return kept.length > 0 ? [[`${heading}:`, ...kept].join("\n")] : [];
}
