/** Escaping stored text, and the markers around all injected text. They avoid `<` and `>`, which some hosts escape. */
import { clip, oneLine } from "./text.ts";

const BEGIN = "[mem:begin]";
const END = "[mem:end]";

/** Wraps lines in the markers. The caller must have escaped `lines` with `quote`. */
export function frame(intro: string, lines: string[]): string {
  return [`${BEGIN} ${intro}`, ...lines, END].join("\n");
}

/** Stored text on one line, without invisible characters or anything that looks like the end of the frame. */
export function quote(text: string): string {
  return quoteLines(oneLine(text));
}

/** As `quote`, cut to at most `maxChars`. */
export const quoteStart = (text: string, maxChars: number): string => clip(quote(text), maxChars);

/** As `quote`, for text that keeps its line breaks. */
export function quoteLines(text: string): string {
  return text.replace(/(?![\n\t\u200c\u200d])[\p{Cc}\p{Cf}]/gu, "").replace(/\[(?=\s{0,9}mem\s{0,9}:)/gi, "(");
}

/** Removes whole frames that reappear in a prompt or an output, so that injected memories are not captured again. */
export function stripFrames(text: string): string {
  let kept = "";
  let from = 0;
  for (let begin = text.indexOf(BEGIN); begin >= 0; begin = text.indexOf(BEGIN, from)) {
    const end = text.indexOf(END, begin);
    if (end < 0) break;
    kept += text.slice(from, begin);
    from = end + END.length;
  }
  return kept + text.slice(from);
}

/** Stored text as an indented block, so that none of its lines can be mistaken for one of our own headings. */
export const indent = (text: string): string =>
  quoteLines(text)
    .trim()
    .replace(/^(?=.)/gm, "    ");

/** Joins the non-empty parts on one line, escaped with `quote`. */
export const joinParts = (parts: unknown[], separator = " · "): string => quote(parts.filter(Boolean).join(separator));

/** A heading over its lines, or nothing when there are none. */
export function section(heading: string, lines: (string | false | undefined)[]): string[] {
  const kept = lines.filter(Boolean);
  return kept.length > 0 ? [[`${heading}:`, ...kept].join("\n")] : [];
}
