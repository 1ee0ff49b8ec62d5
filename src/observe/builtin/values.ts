/** Values that a command printed and that no file may hold: tags, ids, URLs, ports and versions. */

import type { Observation } from "../../core/memory.ts";
import { outputLines } from "./failure.ts";
import { code, observation } from "./observation.ts";
import type { Run, Scene } from "./scene.ts";
import { baseName, essence, type Step } from "./shell.ts";

/** More values than this in one output are a dump, of which only those that someone speaks of are kept. */
const MAX_VALUES = 8;
const MAX_LINE_CHARS = 170;

interface Value {
  name: string;
  value: string;
  /** How it reads in a title. */
  text: string;
  /** `NAME=value` is printed to be used; other forms may be printed in passing. */
  assigned: boolean;
}

const ASSIGNMENT = /(?:^| )([A-Z][A-Z0-9_]+|^[a-z][a-z\d_.-]+(?==[^\s"]+$))=("[^"]+"|'[^']+'|[^\s"']*[^\s"',;.])/g;
/** "Run with DEBUG=1 to see more" reports nothing. */
const ADVICE = /\b(?:set|setting|use|try|pass|run with|rerun with)\b[^=]{0,30}=/i;
const LABELLED = /^[^\w"]{0,4}"?([A-Za-z][\w -]{1,38}?)"?(?::| =) +"?([^\s"]+)"?,?(?: [[(].{0,30})?$/;
const ADDRESS =
  /\b(listening|running|serving|started|available|deployed|published|live)\b[^:]{0,30}? (?:on|at|to):? (https?:\/\/\S+|port \d+|[\w.]*:\d{2,5})/i;
const IDENTIFIER = /^https?:\/\/|^v?\d+\.\d+\.\d|^(?=.*\d)(?=.*[a-z])[\w.:/@+-]{6,}$/i;
const NAMES_A_VALUE =
  /(?:\b|_)(?:id|url|port|version|tag|sha|hash|digest|region|host|endpoint|bucket|code|number|name)$/i;
const NOISE_NAME =
  /^(?:exit\w*|rc|ret|status|result|pass|fail|skip|exit code|time|duration|elapsed|took|date|start at|real|user|sys|pid|seed|error|warn\w*|note|hint|info|debug|see|docs?|help|usage|file|rootdir|cachedir|configfile|plugins|remote|expected|received|.*\b(?:more|visit|see|learn|changelog)\b.*)$/i;
const NOISE_VALUE =
  /[$<{]|redacted|^(?:true|false|null|none)$|^[\d.]+(?:m?s|[kmg]i?b)$|^\d{4}-\d\d-\d\dT|\.\w{1,4}:\d+(?::\d+)?$(?<!\.(?:com|net|org|io|dev|\d+):\d+)/i;
const GENERIC_NAME = /^(?:id|url|name|version|tag|value|key|count|total|host|path|hash|sha|size|type)$/i;

function valuesIn(line: string): Value[] {
  if (line.length > MAX_LINE_CHARS || /^[$>+#]|^\[[^\]]*\] \$ /.test(line)) return [];
  const assignments = line.includes("=") && !ADVICE.test(line) ? [...line.matchAll(ASSIGNMENT)] : [];
  if (assignments.length > 0)
    return assignments.map(([, name = "", value = ""]) => ({ name, value, text: `${name}=${value}`, assigned: true }));
  const [, name, value] = LABELLED.exec(line) ?? [];
  if (name && value && (IDENTIFIER.test(value) || NAMES_A_VALUE.test(name)))
    return [{ name, value, text: `${name}: ${value}`, assigned: false }];
  const [, verb, address] = ADDRESS.exec(line) ?? [];
  return verb && address ? [{ name: "address", value: address, text: line.replace(/^\W+/, ""), assigned: false }] : [];
}

/** The step that printed the output, unless files or the environment were shown, whose lines are no news. */
function printer({ steps }: Run): Step | undefined {
  const working = steps.findLast(({ kind }) => kind !== "look" && kind !== "print" && kind !== "change");
  return (
    working ?? (steps.some(({ kind }) => kind === "look") ? undefined : steps.find(({ kind }) => kind === "print"))
  );
}

function value(run: Run, title: string, subject: string, weight: number): Observation {
  return observation({
    role: "value",
    type: "discovery",
    title,
    facts: [`Command: ${code(run.call.input, 300).slice(1, -1)}`],
    evidence: [run.id],
    provenance: "tool",
    weight,
    subject: `value:${subject}`,
  });
}

/** Output that is one bare value: a new pull request's URL, a tool's version, an id that the agent went on to quote. */
function bareValue(run: Run, step: Step, lines: string[], spoken: string): Observation[] {
  const last = lines.at(-1) ?? "";
  const command = essence(step).join(" ");
  const [, thing] = /^(?:gh|glab) (pr|mr|issue|release) create/.exec(command) ?? [];
  const url = thing && lines.findLast((line) => /^https:\/\/\S+$/.test(line));
  if (url) {
    const [, , name] = /(?:--title|-t)[ =](["'])(.{1,150}?)\1/.exec(step.text) ?? [];
    return [
      value(
        run,
        `Opened ${thing.length === 2 ? thing.toUpperCase() : thing} ${url}${name ? `: ${name}` : ""}`,
        url,
        0.58,
      ),
    ];
  }
  if (lines.length !== 1 || last.length > 100 || step.kind === "print" || step.kind === "inline") return [];
  const isVersion = /^\S+ (?:--version|-[vV]|version)$/.test(step.words.join(" ")) && /\d\.\d/.test(last);
  if (!isVersion && (last.includes(" ") || !IDENTIFIER.test(last) || NOISE_VALUE.test(last))) return [];
  return [
    value(
      run,
      `${code(step.text, 100)} printed ${last}`,
      command,
      isVersion ? 0.28 : spoken.includes(last) ? 0.75 : 0.5,
    ),
  ];
}

/** Whether lines of files or of the environment may be mixed into the output. */
function showsFiles({ steps }: Run): boolean {
  return steps.some(({ words }) =>
    /^(?:cat|sed|grep|rg|head|tail|env|printenv|curl|git (?:diff|show|log))\b/.test(words.join(" ")),
  );
}

/** 0 for what is not worth keeping. `quoted` is whether the user or the agent spoke of it. */
function weigh(
  { name, value, assigned }: Value,
  { kind }: Step,
  source: { dump: boolean; failed: boolean },
  quoted: boolean,
): number {
  if (source.dump && !quoted) return 0;
  if (assigned && name === name.toUpperCase()) return kind === "print" && !quoted ? 0.6 : 0.88;
  if (source.failed || kind === "test" || kind === "lint" || /^[.~]?\//.test(value)) return 0;
  if (kind === "inline" || kind === "print" || source.dump) return quoted ? 0.35 : 0;
  const telling = NAMES_A_VALUE.test(name) || name === "address" || value.startsWith("http");
  return (kind === "other" || kind === "setup" ? 0.2 : 0.42) + (telling ? 0.2 : 0) + (quoted ? 0.2 : 0);
}

function printed(run: Run, spoken: string): Observation[] {
  const step = printer(run);
  if (!step) return [];
  const lines = outputLines(run.text);
  const all = lines.flatMap(valuesIn).filter(({ name, value }) => !NOISE_NAME.test(name) && !NOISE_VALUE.test(value));
  if (all.length === 0) return run.failed ? [] : bareValue(run, step, lines, spoken);
  const dump = all.length > MAX_VALUES || (showsFiles(run) && !/\.sh\b|\.\//.test(step.text)) || lines.includes("{");
  const program = essence(step)
    .slice(0, 3)
    .filter((word) => !/^[-"']/.test(word))
    .map(baseName)
    .join(" ");
  const kept = [...Map.groupBy(all, ({ name }) => name).values()].flatMap((same) => {
    const last = same.at(-1) as Value;
    const { name, text } = last;
    const variable = last.assigned && name === name.toUpperCase();
    const quoted = (variable && spoken.includes(name)) || (last.value.length > 3 && spoken.includes(last.value));
    const echoed = !variable && run.call.input.includes(last.value);
    const listing = new Set(same.map((each) => each.value)).size > 2;
    const weight = echoed || listing ? 0 : weigh(last, step, { dump, failed: run.failed }, quoted);
    if (weight < 0.3) return [];
    const generic = GENERIC_NAME.test(name) || (!variable && !/[ _]/.test(name));
    const subject = `${name.toUpperCase().replaceAll(" ", "_")}${generic ? `@${program}` : ""}`;
    const source =
      step.kind === "print" || step.kind === "inline"
        ? "a shell command"
        : code(step.text.length > 60 ? program : step.text, 60);
    return value(run, `${text} (printed by ${source})`, subject, weight);
  });
  return kept.slice(0, MAX_VALUES);
}

export function values({ runs, events }: Scene): Observation[] {
  const spoken = events.flatMap(({ kind, text }) => (kind === "prompt" || kind === "reply" ? text : [])).join("\n");
  return runs.flatMap((run) => printed(run, spoken));
}
