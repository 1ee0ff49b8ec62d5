/** Where text may be cut, best first. */
const BREAKS = ["\n\n", "\n", ". ", "? ", "! ", "。", "; ", ", ", "，", " "];

/** How much of `window` to keep, so that it ends as well as it can without losing most of it. */
function lengthToBreak(window: string): number {
  for (const mark of BREAKS) {
    const at = window.lastIndexOf(mark);
    if (at >= window.length / 3) return at + mark.length;
  }
  return window.length - (/[\ud800-\udbff]$/.test(window) ? 1 : 0);
}

/** The text in trimmed pieces of at most `maxChars`, cut between paragraphs, else lines, sentences or words. */
export function slices(text: string, maxChars: number): string[] {
  const pieces: string[] = [];
  for (let from = 0; from < text.length; ) {
    const window = text.slice(from, from + maxChars);
    const length = from + maxChars >= text.length ? window.length : lengthToBreak(window);
    const piece = window.slice(0, length).trim();
    if (piece) pieces.push(piece);
    from += length;
  }
  return pieces;
}
