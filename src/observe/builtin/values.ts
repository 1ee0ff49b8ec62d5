/** Values that a command printed and that no file may hold: tags, ids, addresses and ports. */
import { fieldsOf } from "../../core/facts.ts";
import type { Findings, Observation } from "../../core/memory.ts";
import { outputLines } from "./failure.ts";
import { isOutside, type Past, type Run, type Scene } from "./scene.ts";
import { doesWork, type Step, typeFromRoot } from "./steps.ts";
import { makeFact } from "./wording.ts";

/** More values than this in one output are a dump. */
const MAX_VALUES = 6;
const MAX_LINE_CHARS = 170;

const VARIABLE = /(?:^| )([A-Z][A-Z\d_]+)=("[^"]+"|[^\s"'=]*[^\s"',;.=])(?! +(?:-|\.\/|to ))/g;
const LABELLED = /^\W{0,4}([A-Za-z][\w -]{1,30}?)"?(?::| =| is| (?:to|on|at):?) +"?([^\s"]*[^\s",.])[",.]*$/;
const NAMES_A_VALUE =
  /(?:\b|_)(?:id|url|port|version|tag|digest|endpoint|bucket|token|code|deployed|listening|published)$|[a-z](?:Id|Url)$/i;
/** They describe one process or one moment. */
const FLEETING_NAME = /(?:^|[_ ])(?:p?pid|head|exit|rc|status|time|duration|elapsed|date|count|total|exit code)$/i;
const NO_VALUE =
  /[$<{(]|redacted|^[~.]?\/|^(?:true|false|null|none|ok|yes|no|set|unset|pass\w*|fail\w*|success|done|[01])$/i;
/** An address, a version, or a mix of letters and digits. */
const SPECIFIC = /^https?:\/\/\S+$|^v?\d+\.\d+\.\d\S*$|^(?=.*\d)(?=.*[a-z])[\w.:@+-]{5,}$|^\d{4,}$/i;

interface Printed {
  /** Empty for a value that was all of the output. */
  name: string;
  value: string;
  /** `NAME=value` is printed to be used. Other forms may be printed in passing. */
  variable?: boolean;
}

function readValues(output: string): Printed[] {
  const lines = outputLines(output).filter((line) => line.length <= MAX_LINE_CHARS && !/^[$>+#]/.test(line));
  const found = lines.flatMap((line): Printed[] => {
    const variables = [...line.matchAll(VARIABLE)].map(([, name = "", value = ""]) => ({
      name,
      value,
      variable: true,
    }));
    const [, name = "", value = lines.length === 1 ? line : ""] = LABELLED.exec(line) ?? [];
    return variables.length > 0 ? variables : SPECIFIC.test(value) ? [{ name, value }] : [];
  });
  return found.filter(({ name, value }) => !FLEETING_NAME.test(name) && !NO_VALUE.test(value));
}

/** The step that printed the output, unless lines of files or of the environment may be mixed in. */
function findPrinter({ steps }: Run): Step | undefined {
  const printing = steps.filter(
    ({ kind, name, conditional }) => kind !== "change" && !conditional && !/^(?:cd|sleep|)$/.test(name),
  );
  const script = printing.findLast((step) => doesWork(step) && /\.sh$/.test(step.name));
  return script ?? (printing.length === 1 ? printing[0] : undefined);
}

function findInRun(run: Run, { events }: Scene): Observation[] {
  const step = run.failed ? undefined : findPrinter(run);
  if (!step || isOutside(step.folder) || ["test", "lint", "types", "format", "install"].includes(step.kind)) return [];
  if (/^(?:git|gh|grep|rg|sed|ls|find)\b/.test(step.name)) return [];
  const values = readValues(run.text);
  const isOwnScript =
    /^\.\/|\.(?:sh|py|[cm]?[jt]s|rb)$/.test(step.words[0] ?? "") ||
    /\.\w+$/.test(step.name) ||
    ["deploy", "start", "build"].includes(step.kind);
  const isBrief = values.length <= MAX_VALUES;
  return values.flatMap(({ name, value, variable }) => {
    const used = events
      .slice(run.at + 1)
      .some(({ kind, text, call }) =>
        (kind === "reply" ? text : call?.action === "run" ? call.input : "").includes(value),
      );
    const isAnnounced = variable ? step.kind !== "look" : isOwnScript && (!name || NAMES_A_VALUE.test(name));
    const isTaken =
      used && SPECIFIC.test(value) && (variable || NAMES_A_VALUE.test(name) || (!name && run.text.trim() === value));
    if (!isBrief || !(isAnnounced || isTaken) || (!variable && run.call.input.includes(value))) return [];
    // The same script may print another value for another stage, but a version among its arguments names only this run.
    const origin =
      step.kind === "print" ? [] : [step.folder, step.text.replace(/^(?:(?:ba)?sh |\.\/)| v?\d+\.\d\S*/g, "")];
    const isPlain =
      variable && step.options.length === 0 && !/=|stag|prod/.test(step.text) && !step.folder && name.length > 2;
    const subject = `value:${name}${isPlain || origin.length === 0 ? "" : `@${origin.join(" ").trim().slice(0, 200)}`}`;
    return makeFact(
      "value",
      { name, value, command: typeFromRoot(step) },
      { evidence: [run.id], subject, weight: variable ? 0.65 : 0.45 },
    );
  });
}

export function findValues(scene: Scene, past: Past): Findings {
  const isOverwritten = ({ name = "", value = "" }: Partial<Printed>, since = -1): boolean =>
    scene.changes.some(
      ({ at, removed, added }) =>
        at > since &&
        removed.some((line) => line.includes(value) && (SPECIFIC.test(value) || line.includes(name))) &&
        !added.some((line) => line.includes(value)),
    );
  const observations = scene.runs.flatMap((run) =>
    findInRun(run, scene).filter((fact) => !isOverwritten(fieldsOf(fact, "value"), run.at)),
  );
  const stale =
    scene.changes.length > 0
      ? past.facts("value").filter((fact) => fieldsOf(fact, "value").value && isOverwritten(fieldsOf(fact, "value")))
      : [];
  return { observations, ended: stale.map(({ id }) => ({ id, reason: "a later edit changed it" })) };
}
