/** Values that a command printed and that no file may hold: tags, ids, addresses and ports. */

import type { Event } from "../../core/event.ts";
import { type Fields, readFields } from "../../core/facts.ts";
import type { Observation } from "../../core/memory.ts";
import { outputLines } from "./failure.ts";
import { type Change, type Finding, isOutside, type Past, type Run, type Scene } from "./scene.ts";
import { doesWork, type Step, typeFromRoot } from "./steps.ts";
import { makeFact } from "./wording.ts";

/** More values than this in one output are a dump. */
const MAX_VALUES = 6;
const MAX_LINE_CHARS = 170;
/** A value that was printed to be used outlasts one that was printed in passing. */
const WEIGHTS = { announced: 0.65, passing: 0.4 };

const VARIABLE = /(?:^| )([A-Z][A-Z\d_]+)=("[^"]+"|[^\s"'=]*[^\s"',;.=])(?!\S* +(?:-|\.\/|to ))/g;
const LABELLED = /^\W{0,4}([A-Za-z][\w -]{1,30}?)"?(?::| =| is| (?:to|on|at):?) +"?([^\s"]*[^\s",.])[",.]*$/;
const NAMES_A_VALUE = /(?:\b|_)(?:id|url|port|version|tag|digest|endpoint|bucket|code|deployed|listening)$|[a-z]Id$/i;
/** They describe one process or one moment. */
const FLEETING_NAME = /(?:^|[_ ])(?:p?pid|head|exit|exit code|rc|status|time|duration|elapsed|date|count|total)$/i;
const NO_VALUE = /[$<{(]|redacted|^[~.]?\/|^(?:true|false|null|none|ok|yes|no|(?:un)?set|pass\w*|fail\w*|done|[01])$/i;
/** An address, a version, a long number, or a mix of letters and digits. */
const SPECIFIC = /^https?:\/\/\S+$|^v?\d+\.\d+\.\d\S*$|^\d{4,}$|^(?=.*\d)(?=.*[a-z])[\w.:@+-]{5,}$/i;
/** What these print is the content of files, or is of no use later. */
const NO_SOURCE = /^(?:git|gh|grep|rg|sed|head|tail|ls|find|env|date|docker)\b| --version$/;

/** `name` is empty for a value that was all of the output. */
function readValues(output: string): { name: string; value: string; variable: boolean }[] {
  const lines = outputLines(output).filter((line) => line.length <= MAX_LINE_CHARS && !/^[$>+#]/.test(line));
  const found = lines.flatMap((line) => {
    const variables = [...line.matchAll(VARIABLE)].map(([, name = "", value = ""]) => ({ name, value }));
    if (variables.length > 0) return variables.map((each) => ({ ...each, variable: true }));
    const [, name = "", value = output.trim() === line ? line : ""] = LABELLED.exec(line) ?? [];
    return SPECIFIC.test(value) && (!name || NAMES_A_VALUE.test(name)) ? [{ name, value, variable: false }] : [];
  });
  return found.length > MAX_VALUES ? [] : found.filter((v) => !FLEETING_NAME.test(v.name) && !NO_VALUE.test(v.value));
}

const isScript = ({ name, text }: Step): boolean =>
  /\.\w+$/.test(name) || /(?:^| )\.\//.test(text.split(" -")[0] ?? "");

/** The step that printed the output, unless lines of files or of the environment may be mixed in. */
function findPrinter({ steps }: Run): Step | undefined {
  const printing = steps.filter(({ kind, name }) => kind !== "change" && !["cd", "sleep", ""].includes(name));
  const [step] = printing.length === 1 ? printing : printing.filter(({ name }) => name.endsWith(".sh")).slice(-1);
  const isSource = step && !/test|lint|types|format|install/.test(step.kind) && !NO_SOURCE.test(step.text);
  return isSource && !isOutside(step.folder) ? step : undefined;
}

function findInRun(run: Run, later: Event[]): Observation[] {
  const step = run.failed ? undefined : findPrinter(run);
  if (!step) return [];
  const isOwn = doesWork(step) && (isScript(step) || /deploy|start|build/.test(step.kind));
  // The same script may print another value for another stage, but a version among its arguments names only this run.
  const origin = typeFromRoot(step).replace(/(?:^| )(?:(?:ba)?sh |\.\/)| v?\d+\.\d\S*/g, "");
  const isPlain = step.kind === "print" || (step.options.length === 0 && !/=|stag|prod|^cd /.test(origin));
  return readValues(run.text).flatMap(({ name, value, variable }) => {
    const isUsed = later.some(({ kind, text, call }) => (kind === "reply" ? text : call?.input)?.includes(value));
    // Build tools print their settings and their makers' addresses on every run.
    const isSetting = step.kind === "build" && !isScript(step) && !(SPECIFIC.test(value) && /\d/.test(value));
    const isAnnounced = !isSetting && (variable ? step.kind !== "look" : isOwn && !run.call.input.includes(value));
    if (!isAnnounced && !(isUsed && SPECIFIC.test(value) && (variable || !run.call.input.includes(value)))) return [];
    const subject = `value:${name}${variable && isPlain && name.length > 2 ? "" : `@${origin.slice(0, 200)}`}`;
    const weight = isAnnounced && !/^[\d.]{1,3}$|^\d+\.\d+$/.test(value) ? WEIGHTS.announced : WEIGHTS.passing;
    return makeFact("value", { name, value, command: typeFromRoot(step) }, [run], { subject, weight });
  });
}

type Replacement = Pick<Change, "at" | "removed" | "added">;

function isOverwritten({ name = "", value }: Partial<Fields["value"]>, changes: Replacement[]): boolean {
  const holds = (line: string): boolean =>
    value !== undefined && line.includes(value) && (SPECIFIC.test(value) || line.includes(name));
  return changes.some(({ removed, added }) => removed.some(holds) && !added.some(holds));
}

/** What `sed -i s/old/new/` replaced, or a command tore down. */
function readReplacements({ at, steps, failed }: Run): Replacement[] {
  return steps.flatMap(({ kind, text }) => {
    if (!failed && kind !== "look" && /\b(?:teardown|destroy|delete|rmi?)\b/.test(text))
      return { at, removed: [text], added: [] };
    const [, , was, now = ""] = (kind === "change" && !failed && /\bs([/|#])(.+?)\1(.*?)\1/.exec(text)) || [];
    return was ? { at, removed: [was], added: [now] } : [];
  });
}

export function findValues({ runs, events, changes: edits }: Scene, past: Past): Finding[] {
  const changes = [...edits, ...runs.flatMap(readReplacements)];
  const values = runs.flatMap((run) => {
    const later = changes.filter(({ at }) => at > run.at);
    return findInRun(run, events.slice(run.at + 1)).filter((fact) => !isOverwritten(readFields(fact, "value"), later));
  });
  const known = changes.length > 0 ? past.facts("value") : [];
  const ended = known.filter((fact) => isOverwritten(readFields(fact, "value"), changes));
  return [...values, { ended, reason: "a later edit changed it" }];
}
