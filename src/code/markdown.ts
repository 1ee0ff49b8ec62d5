import type { CodeSymbol, Structure } from "./symbol.ts";

const FRONT_MATTER = /^---\n[\s\S]*?\n---(?=\n|$)/;
const FENCE = /^\s*(`{3,}(?!.*`)|~{3,})/;
const HASHES = /^ {0,3}(#{1,6})[ \t]+(\S.*)/;
const UNDERLINE = /^ {0,3}(=+|-+)\s*$/;
const PARAGRAPH = /^ {0,3}(?![-*+>|<#]|\d+[.)] )\S/;

/** Each heading is a section, up to the next one of its level or above. Bun's Markdown parser gives no positions. */
export function findSections(text: string): Structure {
  const symbols: CodeSymbol[] = [];
  const open: { level: number; symbol: CodeSymbol }[] = [];
  const lines = text.split("\n");
  const bodyStart = FRONT_MATTER.exec(text)?.[0].length ?? 0;
  let fence = "";
  let next = 0;
  for (const [i, line] of lines.entries()) {
    const start = next;
    next += line.length + 1;
    if (start < bodyStart || !line.trim()) continue;
    const marker = FENCE.exec(line)?.[1];
    const [, hashes, title] = HASHES.exec(line) ?? [];
    const underline = PARAGRAPH.test(line) ? UNDERLINE.exec(lines[i + 1] ?? "")?.[1] : undefined;
    if (fence) fence = marker?.startsWith(fence) && line.trim() === marker ? "" : fence;
    else if (marker) fence = marker;
    else if (hashes || underline) {
      const level = hashes?.length ?? (underline?.startsWith("=") ? 1 : 2);
      while ((open.at(-1)?.level ?? 0) >= level) open.pop();
      const name = (title ?? line).trim().replace(/ #+$/, "").trim();
      const parent = open.at(-1)?.symbol;
      const place = { depth: open.length, line: i + 1, endLine: i + 1, start, end: start };
      const path = parent ? `${parent.path}.${name}` : name;
      const symbol: CodeSymbol = { kind: "section", name, path, signature: `${"#".repeat(level)} ${name}`, ...place };
      symbols.push(symbol);
      open.push({ level, symbol });
    }
    for (const { symbol } of open) Object.assign(symbol, { endLine: i + 1, end: next - 1 });
  }
  return { symbols, imports: [], damaged: false };
}
