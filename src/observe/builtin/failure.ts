/** Reads a command's output for failure, since a pipe into `tail` hides the exit code and some hosts give none. */

import type { Event } from "../../core/event.ts";
import { clip, oneLine } from "../../core/text.ts";
import { type Step, stepsOf } from "./shell.ts";

const MAX_ERROR_LINES = 5;
const MAX_LINE_CHARS = 300;

/** Most telling first. A line that `proves` failure does so even when the exit code is 0. */
const SIGNS: { proves: boolean; pattern: RegExp }[] = [
  // An exception or a compiler's diagnostic, with its message.
  {
    proves: true,
    pattern:
      /^(?:E +|Uncaught |Caused by: )?[\w.]*(?:Error|Exception)(?: \[\w+\])?: \S|^panic: |panicked at|\berror(?: TS\d+|\[\w+\]| [A-Z]+\d+): |\d\)?:? (?:- )?(?:fatal )?error\b:? \S|^\d+:\d+ +error /,
  },
  {
    proves: true,
    pattern:
      /command not found|^\S*sh: .*(?:not found|no matches found|[Pp]ermission denied|No such file)|Cannot find (?:module|package)|No module named|Segmentation fault|^E {2,}\S/,
  },
  {
    proves: true,
    pattern:
      /^(?:error|fatal|ERROR|FATAL)\b:? (?!(?:Command failed|could not compile|aborting|script "|task failed|failed to push))\S|^(?:\.\/)?[\w./-]+\.\w+:\d+:\d+:? (?!warning|note|info|- warning)\S/,
  },
  {
    proves: false,
    pattern:
      /^\S+\.\w+:\d+: \S+ |^E {2,}assert|\b(?:E(?:NOENT|ACCES|ADDRINUSE|CONNREFUSED|PERM|RESOLVE)|assert(?:ion)? failed|undefined reference)\b|^(?:Expected|Received)\b/,
  },
  // Which test failed.
  { proves: true, pattern: /^(?:--- FAIL: |FAILED |FAIL +\S|\(fail\) |not ok \d|[✗✘✕×✖] \S|● .+ › )/ },
  {
    proves: false,
    pattern:
      /\b(?:cannot|can't|could not|couldn't|unable to|not found|no such|denied|refused|rejected|timed out|invalid|unknown|unexpected|undefined|missing|is not|must be|conflict)\b/i,
  },
  // That something failed, but not what.
  {
    proves: true,
    pattern:
      /(?<![\w.])[1-9]\d* (?:failed|failing|fail|failures?|errors?|issues?:)(?![\w-])|^FAIL\b|^npm (?:ERR!|error)|^error\b|^make.{0,6}: \*\*\*|^Traceback |BUILD FAIL|ELIFECYCLE|^(?:#|ℹ) fail [1-9]|ERROR task failed|^CONFLICT /,
  },
  { proves: false, pattern: /\b(?:error|fail(?:ed|ure|s)?)\b/i },
];

/** Lets most outputs, and most lines of the rest, be skipped with one test. */
const SUSPECT =
  /err|fail|fatal|exception|panic|not |no |n't|unable|denied|refused|reject|timed|invalid|unknown|expected|received|undefined|missing|must|conflict|fault|issue|:\d|^E {2}|[✗✘✕×✖●]|\*\*\*|Traceback|E(?:NOENT|ACCES|ADDRINUSE|PERM|LIFECYCLE)/im;
const HARMLESS =
  /^(?:[✓✔√]|ok\b|PASS\b|--- PASS|=== RUN|\(pass\)|(?:npm )?(?:warn|WARN|Warn)|at |[$>+] |(?:0|[Nn]o) (?:errors?|fail)|[#ℹ] fail 0)| PASSED\b/;

/** The lines of a command's output, trimmed and without colour codes. */
export function outputLines(output: string): string[] {
  return Bun.stripANSI(output)
    .split(/[\r\n]+/)
    .map((line) => line.trim())
    .filter(Boolean);
}

function signedLines(output: string): { line: string; rank: number }[] {
  return outputLines(output).flatMap((whole) => {
    // Task runners put the task's name in front of each line.
    const line = whole.slice(0, MAX_LINE_CHARS * 2).replace(/^\[[\w:@/-]{1,40}\] +| ━{3,}/g, "");
    if (!SUSPECT.test(line) || HARMLESS.test(line)) return [];
    const rank = SIGNS.findIndex(({ pattern }) => pattern.test(line));
    return rank < 0 ? [] : [{ line, rank }];
  });
}

/** The lines of a command's output that say what went wrong, best first. Empty when none does. */
export function errorLines(output: string): string[] {
  const ranked = signedLines(output).sort((a, b) => a.rank - b.rank);
  return [...new Set(ranked.map(({ line }) => clip(oneLine(line), MAX_LINE_CHARS)))].slice(0, MAX_ERROR_LINES);
}

function provesFailure(line: string): boolean {
  return SIGNS.some(({ proves, pattern }) => proves && pattern.test(line));
}

/** A runner's closing verdict, which outweighs the errors that passing tests log on purpose. */
const ALL_PASSED =
  /^(?:=+ )?\d+ passed(?!.*(?:failed|error))|^Tests:? +\d+ passed|^0 fail|^(?:#|ℹ) fail 0|^test result: ok|^OK\b|^PASS$|, 0 failures|^BUILD SUCCESS/;

/**
 * Whether a tool call failed, by the host's word or by what a command printed.
 * Errors that `cat` or `grep` merely show are no failure. Pass `steps` if the command is already parsed.
 */
export function hasFailed({ call, text }: Pick<Event, "call" | "text">, steps?: Step[]): boolean {
  if (!call) return false;
  if (call.failed || call.exitCode) return true;
  if (call.action !== "run") return false;
  const trusted = (call.exitCode === 0 || call.failed === false) && !/[|;\n]/.test(call.input);
  if (
    trusted ||
    (steps ?? stepsOf(call.input)).every(({ kind }) => kind === "look" || kind === "print" || kind === "change")
  )
    return false;
  if (!SUSPECT.test(text)) return false;
  const verdict = outputLines(text).findLast((whole) => {
    const line = whole.slice(0, MAX_LINE_CHARS);
    return ALL_PASSED.test(line) || signedLines(line).some((signed) => provesFailure(signed.line));
  });
  return verdict !== undefined && !ALL_PASSED.test(verdict.slice(0, MAX_LINE_CHARS));
}
