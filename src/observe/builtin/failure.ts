/** Whether a command failed. Its output counts too, since a pipe can hide the exit code and some hosts give none. */
import type { Event } from "../../core/event.ts";
import { clip, oneLine } from "../../core/text.ts";
import { doesWork, readSteps, type Step } from "./steps.ts";

const MAX_ERROR_LINES = 5;
const MAX_LINE_CHARS = 300;
/** A runner's verdict is looked for in this many last lines. */
const TAIL_LINES = 60;

/** An exception, or a compiler's diagnostic with its message. */
const DIAGNOSTIC =
  /^(?:E +|Uncaught |Caused by: )?[\w.]*(?:Error|Exception)(?: \[\w+\])?: \S|^\w+(?:::\w+)+: \S|^[\w.]+(?:Error|Exception) at \w|undefined reference to|^panic: |panicked at|\berror(?: TS\d+|\[\w+\]| [A-Z]+\d+): |\d\)?:? (?:- )?(?:fatal )?error\b:? (?!ld returned)\S|^\d+:\d+ +error /;
const NOT_INSTALLED =
  /command not found|^\S*sh: .*(?:not found|no matches found|[Pp]ermission denied|No such file)|Cannot find (?:module|package)|No module named|Segmentation fault|^E {2,}\S/;
const TOOL_ERROR =
  /^(?:error|fatal|ERROR|FATAL)\b:? (?!(?:Command failed|could not compile|aborting|script "|task failed|failed to push))\S|^(?:\.\/)?[\w./-]+\.\w+:\d+:\d+:? (?!warning|note|info|- warning)\S/;
const ASSERTION =
  /^\S+\.\w+:\d+: \S+ |^E {2,}assert|\b(?:E(?:NOENT|ACCES|ADDRINUSE|CONNREFUSED|PERM|RESOLVE)|assert(?:ion)? failed)\b|^(?:Expected|Received)\b/;
const FAILED_TEST =
  /^(?:--- FAIL: |FAILED |FAIL +\S|\(fail\) |not ok \d|[✗✘✕×✖] \S|● .+ › |Failed [\w.]+ \[|Failed asserting |Failure\/Error: |\S+ > .+ FAILED$)|\*\*\*(?:Failed|Exception)/;
const COMPLAINT =
  /\b(?:cannot|can't|could not|couldn't|unable to|not found|no such|denied|refused|rejected|timed out|invalid|unknown|unexpected|undefined|missing|is not|must be|conflict)\b/i;
const FAILURE_COUNT =
  /(?<![\w.])[1-9]\d* (?:failed|failing|fail|failures?|errors?|issues?:)(?![\w-])|^FAIL\b|^npm (?:ERR!|error)|^error\b|^make.{0,6}: \*\*\*|^Traceback |BUILD FAIL|ELIFECYCLE|^(?:#|ℹ) fail [1-9]|ERROR task failed|^CONFLICT /;
const FAILURE_WORD = /\b(?:error|fail(?:ed|ures?|s)?)\b/i;

/** Signs that say what went wrong, most telling first. */
const SPECIFIC_SIGNS = [DIAGNOSTIC, NOT_INSTALLED, TOOL_ERROR, ASSERTION, FAILED_TEST, COMPLAINT];
const ERROR_SIGNS = [...SPECIFIC_SIGNS, FAILURE_COUNT, FAILURE_WORD];
/** These prove a failure even when the exit code is 0. */
const FAILURE_PROOFS = [DIAGNOSTIC, NOT_INSTALLED, TOOL_ERROR, FAILED_TEST, FAILURE_COUNT];

/** A cheap first test, which rules out most outputs and most lines of the others. */
const MAY_BE_ERROR =
  /err|fail|fatal|exception|panic|not |no |n't|unable|denied|refused|reject|timed|invalid|unknown|expected|received|undefined|missing|must|conflict|fault|issue|:\d|^E {2}|[✗✘✕×✖●]|\*\*\*|Traceback|E(?:NOENT|ACCES|ADDRINUSE|PERM|LIFECYCLE)/im;
const RUNNER_PREFIX = /^\[[\w:@/-]{1,40}\] +|^[\w@/-]+[: ](?:test|build|lint|typecheck): +|^=+ | [=━]{3,}/g;
const HARMLESS =
  /^(?:[✓✔√]|ok\b|PASS\b|--- PASS|=== RUN|\(pass\)|(?:npm )?(?:warn|WARN|Warn)|at |[$>+] |(?:0|[Nn]o) (?:errors?|fail)|[#ℹ] fail 0)| PASSED\b/;

/** The lines of a command's output, trimmed and without colour codes. */
export function splitOutput(output: string): string[] {
  const lines = Bun.stripANSI(output).replaceAll("\r", "\n").split("\n");
  return lines.map((line) => line.trim()).filter(Boolean);
}

/** The line without the name that a task runner puts in front of it, or "" if it cannot be an error. */
function readPossibleError(whole: string): string {
  const start = whole.slice(0, MAX_LINE_CHARS * 2);
  const line = MAY_BE_ERROR.test(start) ? start.replace(RUNNER_PREFIX, "") : "";
  return HARMLESS.test(line) ? "" : line;
}

/** The lines of a command's output that say what went wrong, best first. Empty when none does. */
export function errorLines(output: string): string[] {
  const suspects = splitOutput(output).map(readPossibleError).filter(Boolean);
  const ranked = ERROR_SIGNS.flatMap((sign) => suspects.filter((line) => sign.test(line)));
  return [...new Set(ranked.map((line) => clip(oneLine(line), MAX_LINE_CHARS)))].slice(0, MAX_ERROR_LINES);
}

/** The error lines without those that only say that something failed. */
export function listSpecificErrors(output: string): string[] {
  const isCount = (line: string): boolean => /^\d+ \w+(?:,| in )/.test(line);
  return errorLines(output).filter((line) => !isCount(line) && SPECIFIC_SIGNS.some((sign) => sign.test(line)));
}

/** Whether a line is one that no passing run prints. */
export function provesFailure(whole: string): boolean {
  const line = readPossibleError(whole);
  return line !== "" && FAILURE_PROOFS.some((sign) => sign.test(line));
}

const SOME_FAILED =
  /(?<![\w.])[1-9]\d* (?:tests? |specs? )?(?:failed|failing|fail|failures?|errors?)(?![\w-]| as expected)|\b(?:Failed|Failures|Errors|failures|errors)[:=] *[1-9]|^(?:FAIL(?:ED|URES|URE)?|ERRORS|Failed!)(?!\w)|^\[ERROR\] Failed to execute|^[\w.-]+: FAIL\b|Some tests failed|\bBUILD FAIL|Build FAILED|\*\* \w+ FAILED/;
const TESTS_PASSED =
  /^(?:=+ |Tests?:? +|Test Files +|Summary .*: )?[1-9]\d* (?:tests? )?pass(?:ed|ing)?\b|^0 fail|^(?:#|ℹ) fail 0|^test result: ok\. [1-9]|^OK(?: \(|$)|^PASS$|[1-9]\d* \w+,(?: \d+ assertions,)? (?:with )?0 failures|^BUILD SUCCESS|^Passed! |^Test Run Successful|^Test summary: .*failed: 0|^100% tests passed|\bAll (?:\d+ )?tests passed|^\[ +PASSED +\]|\*\* TEST SUCCEEDED|^ok \| [1-9]|Tests run: [1-9]\d*, Failures: 0/;
const WORK_PASSED =
  /^(?:\[INFO\] )?BUILD SUCCESS|^Build (?:succeeded|complete)|BUILD SUCCEEDED|^Finished .*target|[Cc]ompiled successfully|\bbuilt in \d|^\[100%\] Built|^All checks passed|^Success(?:fully|:)|^(?:Found )?0 (?:errors|issues)|\b[Nn]o (?:issues|errors|problems|offenses)\b|^Checked \d+ files|^(?:added|up to date)\b.* in \d|^Apply complete|^Tasks: +(\d+) successful, \1 total|^Output written on/;
/** Go reports each package, and prints no summary when all pass. */
const PACKAGE_PASSED = /^ok\s+\S+\s+(?:[\d.]+s|\(cached\))/;
/** The command was stopped, is still running, or found nothing to run. */
const NOT_RUN =
  /^\^C|KeyboardInterrupt|\binterrupted by user|^(?:Interrupted|Terminated|Killed|Command (?:aborted|timed out))|aborted by user|running in background|[Nn]o (?:projects|packages?) match|[Nn]o tests? (?:ran|to run|found)|\bSIG(?:INT|TERM|KILL)\b/m;
const ECHOED_EXIT_CODE = /^\W*(?:(?:[\w-]+ )?(?:exit|rc|ret|status|code|result)[\w ]{0,12}?[ =:]+)?(\d{1,3})\W*$/i;

type CallResult = Pick<Event, "call" | "text">;

const exitedWithSuccess = ({ call }: CallResult): boolean => call?.exitCode === 0 || call?.failed === false;
const readShortLines = (text: string): string[] => splitOutput(text).map((line) => line.slice(0, MAX_LINE_CHARS));
const readTail = (text: string): string[] => readShortLines(text.slice(-TAIL_LINES * 100)).slice(-TAIL_LINES);

/** The exit code that an `echo $?` right after the step printed. */
function readEchoedCode({ call, text }: CallResult, step: Step): number | undefined {
  const isEchoed = /^ *[;\n]\s*(?:echo|printf) [^\n;|]*\$\?/.test(call?.input.slice(step.end) ?? "");
  const line = isEchoed ? readTail(text).findLast((each) => ECHOED_EXIT_CODE.test(each)) : undefined;
  return line === undefined ? undefined : Number(ECHOED_EXIT_CODE.exec(line)?.[1]);
}

/**
 * Whether a tool call failed, by the host's report or by what a command printed.
 * Errors that `cat` or `grep` merely show are no failure. Pass `steps` if the command is already parsed.
 */
export function hasFailed(ran: CallResult, steps?: Step[]): boolean {
  const { call, text } = ran;
  if (call?.failed || call?.exitCode) return true;
  const working = call?.action === "run" ? (steps ?? readSteps(call.input)).filter(doesWork) : [];
  const last = working.at(-1);
  if (!last || (exitedWithSuccess(ran) && working.every(({ decides }) => decides))) return false;
  const echoed = readEchoedCode(ran, last);
  if (echoed !== undefined) return echoed > 0;
  if (!MAY_BE_ERROR.test(text)) return false;
  const lines = readShortLines(text);
  if (lines.slice(-TAIL_LINES).some((line) => SOME_FAILED.test(line) && !/^[✓✔√]/.test(line))) return true;
  // Only lines after the last "tests passed" summary count, since passing tests log errors on purpose.
  return lines.slice(lines.findLastIndex((line) => TESTS_PASSED.test(line)) + 1).some(provesFailure);
}

/** For a call that did not fail: whether this step of it is known to have run to its end and succeeded. */
export function hasPassed(ran: CallResult, step: Step): boolean {
  if (step.conditional || NOT_RUN.test(ran.text.slice(-1000))) return false;
  if ((step.decides && exitedWithSuccess(ran)) || readEchoedCode(ran, step) === 0) return true;
  const input = ran.call?.input ?? "";
  // A line that the command itself echoes proves nothing, since it is printed whatever happened.
  const lines = readTail(ran.text).filter((line) => !input.includes(line));
  if (step.kind !== "test" && lines.some((line) => WORK_PASSED.test(line))) return true;
  if (step.kind !== "test" && step.kind !== "check") return false;
  if (lines.some((line) => TESTS_PASSED.test(line.replace(/^\[INFO\] /, "")))) return true;
  const isWholeOutput = exitedWithSuccess(ran) && !/\| *(?:head|grep|rg)\b/.test(input);
  return isWholeOutput && lines.some((line) => PACKAGE_PASSED.test(line));
}
