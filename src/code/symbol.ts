const CONTAINERS = ["class", "struct", "enum", "interface", "module", "object", "suite", "section"] as const;
type LeafKind = "function" | "method" | "property" | "variable" | "type" | "macro" | "test";
export type SymbolKind = LeafKind | (typeof CONTAINERS)[number];

/** A named part of a file. Lists of them are in source order, each parent before its children. */
export interface CodeSymbol {
  kind: SymbolKind;
  name: string;
  /** Its parents' names and its own: `Cart.add`. Overloads share one. */
  path: string;
  /** The declaration without its body, on one line. */
  signature: string;
  depth: number;
  /** Lines count from 1, and include decorators and attributes. */
  line: number;
  endLine: number;
  /** Offsets into the text. */
  start: number;
  end: number;
  /** A hash of its syntax tree, when that was asked for and it parsed without an error. */
  shape?: string;
}

export interface Structure {
  symbols: CodeSymbol[];
  imports: string[];
  /** The grammar did not understand all of the file, so symbols may be missing. */
  damaged: boolean;
  hasPrivateText?: boolean;
}

/** Whether a symbol's children are its members, rather than parts of its body. */
export function isContainer(kind: SymbolKind): boolean {
  return CONTAINERS.some((container) => container === kind);
}

export function formatLineRange({ line, endLine }: Pick<CodeSymbol, "line" | "endLine">): string {
  return line === endLine ? `${line}` : `${line}-${endLine}`;
}

export const COMMENT_LINE = /^\s*(\/\/|\/\*|\*|--|#(?!\s*(include|define|if|else|endif|pragma))|@(doc|spec|impl)\b)/;

/** The first line of the comment above a symbol, or the symbol's own. */
export function findCommentStart(lines: string[], { line, kind }: CodeSymbol): number {
  let first = line;
  while (kind !== "section" && COMMENT_LINE.test(lines[first - 2] ?? "")) first--;
  return first;
}
