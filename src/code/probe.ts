/**
 * Recognises a piece of code without parsing it and without keeping its text. Stored citations depend on these
 * functions, so a change to what they return would make every citation look stale.
 */

export function hashText(text: string): string {
  return Bun.hash.xxHash3(text).toString(36);
}

/** Code without what formatters change: layout, quote style, parentheses, commas, semicolons and a union's bars. */
export function stripLayout(text: string): string {
  return text
    .replace(/(?:[\s(),;]|\\\n|(?<!\|)\|(?![|=]))+/g, " ")
    .replace(/ (?!\w)|(?<!\w) /g, "")
    .replace(/\\?'|\\"/g, '"');
}

const EDGE_CHARS = 2;

/** The length, hash and outermost characters of a text that `stripLayout` made. */
export function makeProbe(text: string): string {
  return `${text.length} ${hashText(text)} ${text.slice(0, EDGE_CHARS)}${text.slice(-EDGE_CHARS)}`.toWellFormed();
}

/** Whether a text from `stripLayout` contains what the probe was made from, and not just inside a longer word. */
export function matchesProbe(text: string, probe: string): boolean {
  const [digits = "", hash = ""] = probe.split(" ", 2);
  const edges = probe.slice(digits.length + hash.length + 2);
  // Half of a surrogate pair does not survive storage, so such an edge matches anywhere.
  const [head = "", tail = ""] = [edges.slice(0, edges.length / 2), edges.slice(edges.length / 2)].map((edge) =>
    edge.includes("\ufffd") ? "" : edge,
  );
  const length = Number(digits);
  const splitsWord = (at: number): boolean => at > 0 && /^\w\w$/.test(text.slice(at - 1, at + 1));
  for (let at = text.indexOf(head); at >= 0 && at + length <= text.length; at = text.indexOf(head, at + 1)) {
    const end = at + length;
    if (text.endsWith(tail, end) && !splitsWord(at) && !splitsWord(end) && hashText(text.slice(at, end)) === hash)
      return true;
  }
  return false;
}

/** What is kept of a cited symbol, or of a cited file. It holds no names and no code. */
export interface Fingerprint {
  /** The hash of the symbol's path. Null for a file. */
  symbol: string | null;
  /** The hash of its text without layout. For a class or a section, that leaves out its members. */
  digest: string;
  /** The hash of its syntax and strings, which tells apart what `stripLayout` does not. Null when it did not parse. */
  shape: string | null;
  /** Probes for its name and its text. Null where the file does not contain that verbatim. */
  name: string | null;
  body: string | null;
}

/** Judges from a changed file's `stripLayout` text alone. It never returns `current`, which needs a parser. */
export function judgeByText({ name, body }: Fingerprint, text: string): "changed" | "gone" | undefined {
  if (body && matchesProbe(text, body)) return undefined;
  if (name && !matchesProbe(text, name)) return "gone";
  return body ? "changed" : undefined;
}
