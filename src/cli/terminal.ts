/** Data goes to stdout; progress, questions and errors go to stderr. */
import { fstatSync } from "node:fs";
import { MemError } from "../core/errors.ts";

const PROGRESS_INTERVAL_MS = 100;
const GAP = "  ";
/** A longer word, such as a path, is broken before it squeezes the other columns. */
const LONG_WORD_COLUMNS = 26;
const MIN_WRAP_COLUMNS = 12;
const NO_BREAK = "\u00a0";

/** Prints prose. On a terminal, long lines are broken between words. */
export function print(text: string): void {
  // Using `process.stdout` would load Node's streams, which would slow down every search by an agent.
  console.log(fstatSync(1).isCharacterDevice() ? wrapText(text) : text);
}

/** Prints code and values, which someone may copy, without breaking their lines. */
export const printExact = (text: string): void => console.log(text);

export const printJson = (value: unknown): void => console.log(JSON.stringify(value, null, 2));

/** Prints a hint, a warning or an error on stderr. */
export function inform(text: string): void {
  process.stderr.write(`${wrapText(text, process.stderr)}\n`);
}

const STYLES = { bold: 1, dim: 2, red: 31, green: 32, yellow: 33, cyan: 36 };

export function paint(style: keyof typeof STYLES, text: string): string {
  const isColourOn = Bun.enableANSIColors && !process.env.NO_COLOR && process.stdout.isTTY;
  return isColourOn ? `\x1b[${STYLES[style]}m${text}\x1b[0m` : text;
}

export const isInteractive = (): boolean => Boolean(process.stdin.isTTY && process.stderr.isTTY);

/** One line typed at the terminal, or `ended` when there is no terminal or the input ends, as with Ctrl-D. */
export async function ask(question: string, ended = "", hidden = false): Promise<string> {
  if (!isInteractive()) return ended;
  const { createInterface } = await import("node:readline");
  const lines = createInterface({ input: process.stdin, output: hidden ? undefined : process.stderr, terminal: true });
  // Otherwise Ctrl-C only closes the reader, and the command goes on.
  lines.on("SIGINT", () => process.exit(130));
  if (hidden) process.stderr.write(`${question} `);
  const answer = await new Promise<string>((resolve) =>
    lines.on("close", () => resolve(ended)).question(`${question} `, resolve),
  );
  lines.close();
  if (hidden) inform("");
  return answer.trim();
}

export async function confirm(question: string): Promise<boolean> {
  return /^y(es)?$/i.test(await ask(`${question} [y/N]`));
}

export const confirmByDefault = async (question: string): Promise<boolean> =>
  /^(y(es)?)?$/i.test(await ask(`${question} [Y/n]`, "n"));

/** Throws `refusal` unless the user says yes. Without a terminal, the message adds "Add --yes to <effect>". */
export async function requireConsent(question: string, refusal: string, effect = "go ahead"): Promise<void> {
  if (!(await confirm(question))) throw new MemError(isInteractive() ? refusal : `${refusal}. Add --yes to ${effect}`);
}

export type Progress = { update(text: string): void; done(): void };

/** A status line that rewrites itself on a terminal. In a pipe or a log it adds a line every few seconds. */
export function progress(): Progress {
  const live = process.stderr.isTTY;
  const interval = live ? PROGRESS_INTERVAL_MS : 30 * PROGRESS_INTERVAL_MS;
  let last = performance.now();
  return {
    update(text) {
      if (performance.now() - last < interval) return;
      last = performance.now();
      process.stderr.write(live ? `\r\x1b[K${Bun.sliceAnsi(text, 0, process.stderr.columns - 1)}` : `${text}\n`);
    },
    done() {
      if (live) process.stderr.write("\r\x1b[K");
    },
  };
}

/** Continuation lines keep the first line's indent, plus two spaces after a list's dash or a memory's id. */
function wrapLine(line: string, width: number): string {
  if (Bun.stringWidth(line) <= width) return line;
  const [, margin = "", marker] = /^( *)(- |#\d)?/.exec(line) ?? [];
  const indent = marker ? `${margin}  ` : margin;
  const joined = line.replace(/`[^`]*`/g, (code) => code.replaceAll(" ", NO_BREAK));
  const lines = Bun.wrapAnsi(joined, Math.max(width - indent.length, MIN_WRAP_COLUMNS));
  return margin + lines.replaceAll("\n", `\n${indent}`).replaceAll(NO_BREAK, " ");
}

/** Wraps prose to fit a terminal. A path, a URL or a `command` stays whole, so that it can be copied. */
export function wrapText(text: string, stream: NodeJS.WriteStream = process.stdout): string {
  return stream.isTTY && stream.columns ? text.replace(/.+/g, (line) => wrapLine(line, stream.columns)) : text;
}

/** Narrows the column that is widest compared with its longest word, so a word is broken only as a last resort. */
function fitColumns(rows: string[][], room: number): number[] {
  const [widths, longestWords]: [number[], number[]] = [[], []];
  for (const [i, cell] of rows.flatMap((row) => [...row.entries()])) {
    widths[i] = Math.max(widths[i] ?? 0, Bun.stringWidth(cell));
    for (const word of cell.split(" ")) longestWords[i] = Math.max(longestWords[i] ?? 1, Bun.stringWidth(word));
  }
  for (let excess = widths.reduce((sum, width) => sum + width + GAP.length, -GAP.length) - room; excess > 0; excess--) {
    const slack = widths.map((width, i) => (width - 1) / Math.min(longestWords[i] ?? 1, LONG_WORD_COLUMNS));
    const loosest = slack.indexOf(Math.max(...slack));
    widths[loosest] = Math.max(1, (widths[loosest] ?? 0) - 1);
  }
  return widths;
}

/** Aligned columns. On a terminal, cells wrap to fit its width, so nothing is cut. */
export function table(rows: string[][]): string {
  const widths = fitColumns(rows, (process.stdout.isTTY && process.stdout.columns) || Infinity);
  const wrapCell = (cell: string, width = 0): string[] =>
    Bun.wrapAnsi(cell, width || 1, { hard: true, trim: Bun.stringWidth(cell) > width }).split("\n");
  const pad = (text = "", width = 0): string => text + " ".repeat(Math.max(0, width - Bun.stringWidth(text)));
  const lines: string[] = [];
  for (const row of rows) {
    const cells = row.map((cell, column) => wrapCell(cell, widths[column]));
    for (let line = 0; cells.some((cell) => line < cell.length); line++)
      lines.push(cells.map((cell, column) => pad(cell[line], widths[column])).join(GAP));
  }
  return lines.map((line) => line.trimEnd()).join("\n");
}
