/** How stored text is laid out, so that none of it can be mistaken for one of our own headings. */
import { defuse, quote } from "../core/frame.ts";

export const indent = (text: string): string =>
  defuse(text)
    .trim()
    .replace(/^(?=.)/gm, "    ");

/** The parts that are known, quoted on one line. */
export const joinParts = (parts: unknown[], separator = " · "): string => quote(parts.filter(Boolean).join(separator));

/** A heading over its lines, or nothing when there are none. */
export function section(heading: string, lines: (string | false | undefined)[]): string[] {
  const kept = lines.filter(Boolean);
  return kept.length > 0 ? [[`${heading}:`, ...kept].join("\n")] : [];
}
