/** Questions whose default does something, so that Enter must differ from the end of input. Ctrl-C ends the program. */
import { createInterface } from "node:readline";
import { note } from "../terminal.ts";

/** Undefined when the user gives no line. A `hidden` answer is not shown as it is typed. */
export async function readAnswer(question: string, hidden = false): Promise<string | undefined> {
  const lines = createInterface({ input: process.stdin, output: hidden ? undefined : process.stderr, terminal: true });
  lines.on("SIGINT", () => process.exit(130));
  if (hidden) process.stderr.write(`${question} `);
  const answer = await new Promise<string | undefined>((resolve) =>
    lines.on("close", resolve).question(`${question} `, resolve),
  );
  lines.close();
  if (hidden || answer === undefined) note("");
  return answer?.trim();
}

export async function confirmByDefault(question: string): Promise<boolean> {
  return /^(y(es)?)?$/i.test((await readAnswer(`${question} [Y/n]`)) ?? "n");
}
