/** Data goes to stdout; progress, questions and errors go to stderr. */

const PROGRESS_INTERVAL_MS = 100;

export function print(text: string): void {
  console.log(text);
}

export function printJson(value: unknown): void {
  print(JSON.stringify(value, null, 2));
}

export function note(text: string): void {
  process.stderr.write(`${text}\n`);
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

/** One line typed at the terminal, or "" when there is no terminal or the input ends. */
export async function ask(question: string): Promise<string> {
  if (!isInteractive()) return "";
  const { createInterface } = await import("node:readline");
  const lines = createInterface({ input: process.stdin, output: process.stderr });
  const answer = await new Promise<string>((resolve) =>
    lines.on("close", () => resolve("")).question(`${question} `, resolve),
  );
  lines.close();
  return answer.trim();
}

export async function confirm(question: string): Promise<boolean> {
  return /^y(es)?$/i.test(await ask(`${question} [y/N]`));
}

export interface Progress {
  update(text: string): void;
  done(): void;
}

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

/** Aligned columns. On a terminal, each row is cut to its width. */
export function table(rows: string[][]): string {
  const widths: number[] = [];
  for (const row of rows) {
    for (const [i, cell] of row.entries()) widths[i] = Math.max(widths[i] ?? 0, Bun.stringWidth(cell));
  }
  const columns = process.stdout.isTTY ? process.stdout.columns : 0;
  return rows
    .map((row) => row.map((cell, i) => cell + " ".repeat((widths[i] ?? 0) - Bun.stringWidth(cell))))
    .map((cells) => cells.join("  ").trimEnd())
    .map((line) => (columns && Bun.stringWidth(line) > columns ? `${Bun.sliceAnsi(line, 0, columns - 1)}…` : line))
    .join("\n");
}
