import type { CAC } from "cac";
import type { Check } from "../../core/check.ts";
import { locate } from "../../core/place.ts";
import { examine } from "../../health/doctor.ts";
import { paint, print, printJson } from "../terminal.ts";

const COLOURS = { ok: "green", warn: "yellow", fail: "red" } as const;

function render(checks: Check[]): string {
  const width = Math.max(...checks.map(({ name }) => name.length));
  const indent = " ".repeat(width + 8);
  const room = process.stdout.isTTY ? Math.max(30, process.stdout.columns - indent.length) : undefined;
  return checks
    .map(({ name, status, detail }) => {
      const text = (room ? Bun.wrapAnsi(detail, room) : detail).replaceAll("\n", `\n${indent}`);
      return `${paint(COLOURS[status], status.padEnd(4))}  ${name.padEnd(width)}  ${text}`;
    })
    .join("\n");
}

export default function register(cli: CAC): void {
  cli
    .command("doctor", "Check that everything works, and say what to do where it does not")
    .option("--json", "Print the checks as JSON")
    .example("  $ mem doctor")
    .action(async (flags: { json?: boolean }) => {
      const report = await examine(locate(process.cwd()));
      if (flags.json) printJson(report);
      else print(render(report.checks));
      if (!report.ok) process.exitCode = 1;
    });
}
