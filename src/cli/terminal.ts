/** Data goes to stdout; progress, questions and errors go to stderr. */
import { fstatSync } from "node:fs";
import { MemError } from "../core/errors.ts";

const PROGRESS_INTERVAL_MS = 100;
const GAP = "  ";
/** A longer word, such as a path, is broken before it squeezes the other columns. */
const LONG_WORD_COLUMNS = 26;
const SQUEEZED_COLUMNS = 12;
const NO_BREAK = "\u00a0";

/** On a terminal it breaks lines between words. */
export function print(text: string): void {
  // Asking `process.stdout` would load Node's streams, which an agent's search has no need to wait for.
  console.log(fstatSync(1).isCharacterDevice() ? wrapped(text) : text);
}

/** For code and values, which someone may copy. */
export function printExact(text: string): void {
  console.log(text);
}

export function printJson(value: unknown): void {
  printExact(JSON.stringify(value, null, 2));
}

export function note(text: string): void {
  process.stderr.write(`${wrapped(text, process.stderr)}\n`);
}

const STYLES = { bold: 1, dim: 2, red: 31, green: 32, yellow: 33, cyan: 36 };

export function paint(style: keyof typeof STYLES, text: string): string {
  return Bun.enableANSIColors && !process.env.NO_COLOR && process.stdout.isTTY
    ? `\x1b[${STYLES[style]}m${text}\x1b[0m`
    : text;
}

export function isInteractive(): boolean {
  return Boolean(process.stdin.isTTY && process.stderr.isTTY);
}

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
  if (hidden) note("");
  return answer.trim();
}

export async function confirm(question: string): Promise<boolean> {
  return /^y(es)?$/i.test(await ask(`${question} [y/N]`));
}

export const confirmByDefault = async (question: string): Promise<boolean> =>
  /^(y(es)?)?$/i.test(await ask(`${question} [Y/n]`, "n"));

/** Throws `refusal` unless the user says yes. Where nobody can be asked, it adds that --yes would `effect`. */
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

/** A pipe has no width. */
const countColumns = ({ isTTY, columns }: NodeJS.WriteStream): number => (isTTY && columns) || Infinity;

/** An indented line, a list's item or a memory's line goes on beneath itself. */
function wrappedLine(line: string, width: number): string {
  if (Bun.stringWidth(line) <= width) return line;
  const [, margin = "", marker] = /^( *)(- |#\d)?/.exec(line) ?? [];
  const indent = marker ? `${margin}  ` : margin;
  const joined = line.replace(/`[^`]*`/g, (code) => code.replaceAll(" ", NO_BREAK));
  const lines = Bun.wrapAnsi(joined, Math.max(width - indent.length, SQUEEZED_COLUMNS));
  return margin + lines.replaceAll("\n", `\n${indent}`).replaceAll(NO_BREAK, " ");
}

/** Prose, broken between words to fit a terminal. A path, a URL or a `command` stays whole, so that it can be copied. */
export function wrapped(text: string, stream: NodeJS.WriteStream = process.stdout): string {
  return stream.isTTY ? text.replace(/.+/g, (line) => wrappedLine(line, countColumns(stream))) : text;
}

/** The column that holds the most words in a line gives way first, so a word is broken only as a last resort. */
function fitColumns(rows: string[][], room: number): number[] {
  const [widths, words]: [number[], number[]] = [[], []];
  for (const [i, cell] of rows.flatMap((row) => [...row.entries()])) {
    widths[i] = Math.max(widths[i] ?? 0, Bun.stringWidth(cell));
    for (const word of cell.split(" ")) words[i] = Math.max(words[i] ?? 1, Bun.stringWidth(word));
  }
  for (let excess = widths.reduce((sum, width) => sum + width + GAP.length, -GAP.length) - room; excess > 0; excess--) {
    const slack = widths.map((width, i) => (width - 1) / Math.min(words[i] ?? 1, LONG_WORD_COLUMNS));
    const loosest = slack.indexOf(Math.max(...slack));
    widths[loosest] = Math.max(1, (widths[loosest] ?? 0) - 1);
  }
  return widths;
}

/** Aligned columns. On a terminal, cells wrap to fit its width, so nothing is cut. */
export function table(rows: string[][]): string {
  const widths = fitColumns(rows, countColumns(process.stdout));
  const padded = (text: string, i: number): string =>
    text + " ".repeat(Math.max(0, (widths[i] ?? 0) - Bun.stringWidth(text)));
  return rows
    .flatMap((row) => {
      const cells = row.map((cell, i) =>
        Bun.wrapAnsi(cell, widths[i] || 1, { hard: true, trim: Bun.stringWidth(cell) > (widths[i] ?? 0) }).split("\n"),
      );
      return Array.from({ length: Math.max(1, ...cells.map((lines) => lines.length)) }, (_, line) =>
        cells.map((lines, i) => padded(lines[line] ?? "", i)),
      );
    })
    .map((cells) => cells.join(GAP).trimEnd())
    .join("\n");
}
