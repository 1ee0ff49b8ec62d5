/** The cells under a heading that names a secret: in CSV, in Markdown, and in the tables that programs print. */
import type { Name } from "./literals.ts";
import { judgeName } from "./names.ts";
import { lineBefore, matchAt, type Span } from "./spans.ts";
import { isCode, isSecret } from "./values.ts";

/** A row of headings: short labels with one kind of separator between them. */
const HEADINGS = /^[ |│]*"?[A-Za-z][\w .-]{0,30}"?(?:(?:[,;\t]|[|│] ?| {2})"?[A-Za-z#][\w .-]{0,40}"?){1,40} ?[|│]?$/;

const isHeadings = (line: string): boolean => !/\d/.test(line) && HEADINGS.test(line);

/** Undefined when the name is not a table's heading, or no cell under it is a secret. */
export function findColumn(text: string, name: Name): Span[] | undefined {
  const before = lineBefore(text, name.start);
  const edges = before.slice(-2) + text.slice(name.end, name.end + 2);
  const separator = ["|", "│", "\t", ",", ";", "  "].find((own) => edges.includes(own));
  const rest = separator && matchAt(/[^\r\n]{0,300}(?=\r?\n)/y, text, name.end)?.[0];
  if (!separator || rest === undefined || !isHeadings(before + name.text + rest)) return undefined;
  const split = (line: string): string[] =>
    separator === "  "
      ? line.trim().split(/ {2,}/)
      : line.split(new RegExp(`[${separator}](?=(?:[^"]*"[^"]*")*[^"]*$)`));
  const headings = split(before + name.text + rest);
  const column = split(`${before}x`).length - 1;
  const spans: Span[] = [];
  const row = /\r?\n([^\r\n]{1,2000})/y;
  for (let found = matchAt(row, text, name.end + rest.length); found; found = row.exec(text)) {
    const line = found[1] as string;
    if (/^[\s|:+─┼├┤=-]+$/.test(line)) continue;
    const cells = split(line);
    const value = (cells[column] ?? "").trim().replace(/^["`](.*)["`]$/, "$1");
    // Another row of headings starts another table, which also keeps the time linear.
    if (cells.length !== headings.length || (isHeadings(line) && judgeName(value))) break;
    const suspicion =
      name.suspicion === "sure" && !(separator === "," && /^[a-z]{6,}$/.test(value)) ? "likely" : name.suspicion;
    const start = found.index + found[0].indexOf(value, cells.slice(0, column).join(separator).length);
    if (isSecret(value, suspicion) && !isCode(value, "")) spans.push([start, start + value.length]);
  }
  return spans.length > 0 ? spans : undefined;
}
