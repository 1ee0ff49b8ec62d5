/** Values that a command printed and that may be written nowhere else: tags, ids, addresses and ports. */
import type { Fields } from "../../core/memory.ts";
import { splitOutput } from "./failure.ts";
import { type Change, isOutside, type Ledger, type Run, type Scene } from "./scene.ts";
import { doesWork, type Step, toCommandAtRoot } from "./steps.ts";

/** An output with more values than this is a dump, and none of them is kept. */
const MAX_VALUES = 6;
const MAX_LINE_CHARS = 170;
/** A value that a script printed for someone to use is briefed for longer than one that merely appeared. */
const WEIGHTS = { announced: 0.65, passing: 0.4 };

const VARIABLE = /(?:^| )([A-Z][A-Z\d_]+)=("[^"]+"|[^\s"'=]*[^\s"',;.=])(?!\S* +(?:-|\.\/|to ))/g;
const LABELLED = /^\W{0,4}([A-Za-z][\w -]{1,30}?)"?(?::| =| is| (?:to|on|at):?) +"?([^\s"]*[^\s",.])[",.]*$/;
const NAMES_A_VALUE = /(?:\b|_)(?:id|url|port|version|tag|digest|endpoint|bucket|code|deployed|listening)$|[a-z]Id$/i;
/** Names of values that describe only one process or one moment. */
const TRANSIENT_NAME = /(?:^|[_ ])(?:p?pid|head|exit|exit code|rc|status|time|duration|elapsed|date|count|total)$/i;
const NO_VALUE = /[$<{(]|redacted|^[~.]?\/|^(?:true|false|null|none|ok|yes|no|(?:un)?set|pass\w*|fail\w*|done|[01])$/i;
/** An address, a version, a long number, or a mix of letters and digits. */
const SPECIFIC = /^https?:\/\/\S+$|^v?\d+\.\d+\.\d\S*$|^\d{4,}$|^(?=.*\d)(?=.*[a-z])[\w.:@+-]{5,}$/i;
/** What these commands print is the content of files, or is of no use later. */
const IGNORED_COMMAND = /^(?:git|gh|grep|rg|sed|head|tail|ls|find|env|date|docker)\b| --version$/;

/** `name` is empty for a value that was all of the output. `isVariable` is for the form `NAME=value`. */
function readValues(output: string): { name: string; value: string; isVariable: boolean }[] {
  const lines = splitOutput(output).filter((line) => line.length <= MAX_LINE_CHARS && !/^[$>+#]/.test(line));
  const found = lines.flatMap((line) => {
    const all = [...line.matchAll(VARIABLE)].map(([, name = "", value = ""]) => ({ name, value, isVariable: true }));
    if (all.length > 0) return all;
    const [, name = "", value = output.trim() === line ? line : ""] = LABELLED.exec(line) ?? [];
    return SPECIFIC.test(value) && (!name || NAMES_A_VALUE.test(name)) ? [{ name, value, isVariable: false }] : [];
  });
  return found.length > MAX_VALUES ? [] : found.filter((v) => !TRANSIENT_NAME.test(v.name) && !NO_VALUE.test(v.value));
}

const isScript = ({ name, text }: Step): boolean =>
  /\.\w+$/.test(name) || /(?:^| )\.\//.test(text.split(" -")[0] ?? "");

/** The step that printed the output, unless lines of files or of the environment may be mixed in. */
function findPrintingStep({ steps }: Run): Step | undefined {
  const printing = steps.filter(({ kind, name }) => kind !== "change" && !["cd", "sleep", ""].includes(name));
  const [step] = printing.length === 1 ? printing : printing.filter(({ name }) => name.endsWith(".sh")).slice(-1);
  const isSource = step && !/test|lint|types|format|install/.test(step.kind) && !IGNORED_COMMAND.test(step.text);
  return isSource && !isOutside(step.folder) ? step : undefined;
}

type Replacement = Pick<Change, "at" | "removed" | "added">;

function isOverwritten({ name = "", value }: Partial<Fields["value"]>, changes: Replacement[]): boolean {
  const hasValue = (line: string): boolean =>
    value !== undefined && line.includes(value) && (SPECIFIC.test(value) || line.includes(name));
  return changes.some(({ removed, added }) => removed.some(hasValue) && !added.some(hasValue));
}

/** The text that `sed -i s/old/new/` replaced, or the line of a command that deleted something, as an edit. */
function readReplacements({ at, steps }: Run): Replacement[] {
  return steps.flatMap(({ kind, text }) => {
    if (kind !== "look" && /\b(?:teardown|destroy|delete|rmi?)\b/.test(text)) return { at, removed: [text], added: [] };
    const [, , was, now = ""] = (kind === "change" && /\bs([/|#])(.+?)\1(.*?)\1/.exec(text)) || [];
    return was ? { at, removed: [was], added: [now] } : [];
  });
}

function recordValuesOfRun(run: Run, { events }: Scene, changes: Replacement[], ledger: Ledger): void {
  const step = findPrintingStep(run);
  if (!step) return;
  const command = toCommandAtRoot(step);
  const [laterEvents, laterChanges] = [events.slice(run.at + 1), changes.filter(({ at }) => at > run.at)];
  const isProjectScript = doesWork(step) && (isScript(step) || /deploy|start|build/.test(step.kind));
  // `deploy.sh staging` and `deploy.sh prod` keep a value each, but `deploy.sh 1.3` replaces that of `deploy.sh 1.2`.
  const origin = command.replace(/(?:^| )(?:(?:ba)?sh |\.\/)| v?\d+\.\d\S*/g, "");
  const hasNoStage = step.kind === "print" || (step.options.length === 0 && !/=|stag|prod|^cd /.test(origin));
  for (const { name, value, isVariable } of readValues(run.text)) {
    if ((!isVariable && run.call.input.includes(value)) || isOverwritten({ name, value }, laterChanges)) continue;
    const isUsed = laterEvents.some(({ kind, text, call }) => (kind === "reply" ? text : call?.input)?.includes(value));
    // Build tools print their settings and their vendors' URLs on every run.
    const isSetting = step.kind === "build" && !isScript(step) && !(SPECIFIC.test(value) && /\d/.test(value));
    const isAnnounced = !isSetting && (isVariable ? step.kind !== "look" : isProjectScript);
    if (!isAnnounced && !(isUsed && SPECIFIC.test(value))) continue;
    const subject = `value:${name}${isVariable && hasNoStage && name.length > 2 ? "" : `@${origin.slice(0, 200)}`}`;
    const weight = isAnnounced && !/^[\d.]{1,3}$|^\d+\.\d+$/.test(value) ? WEIGHTS.announced : WEIGHTS.passing;
    ledger.add("value", { name, value, command }, [run], { subject, weight });
  }
}

export function recordValues(scene: Scene, ledger: Ledger): void {
  const runs = scene.runs.filter(({ failed }) => !failed);
  const changes = [...scene.changes, ...runs.flatMap(readReplacements)];
  for (const run of runs) recordValuesOfRun(run, scene, changes, ledger);
  const ended = changes.length > 0 ? ledger.facts("value").filter(({ fields }) => isOverwritten(fields, changes)) : [];
  ledger.end(ended, "a later edit changed it");
}
