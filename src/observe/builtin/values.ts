/** Values that a command printed and that no file may hold: tags, ids, URLs, ports and versions. */

import type { Observation } from "../../core/memory.ts";
import { outputLines } from "./failure.ts";
import { code, observation } from "./observation.ts";
import { IDENTIFIER, NAMES_A_VALUE, NOISE_VALUE, type Value, valuesIn } from "./printed.ts";
import type { Run, Scene } from "./scene.ts";
import { baseName, essence, type Step, typed, variablesOf } from "./shell.ts";

/** More values than this in one output are a dump, of which only those that someone speaks of are kept. */
const MAX_VALUES = 8;
const SMALL_LINES = 12;

const GENERIC_NAME = /^(?:id|url|name|version|tag|value|key|count|total|host|path|hash|sha|size|type|result|seed|.)$/i;
const STAGE = /(?<![a-z])(?:prod(?:uction)?|stag(?:e|ing)|preview|qa|uat|canary|sandbox)(?![a-z])/gi;
/** A file that a build or a script leaves its result in. */
const RESULT_FILE =
  /^cat (?!.*(?:requirements|CMakeLists|package|config|settings))(?:\S+\.(?:txt|out|json)|(?:\S*\/)?\.?(?:VERSION|BUILD\w+|[\w-]*(?:version|id|tag)))$/;

/** The step that printed the output, unless source files or the environment were shown, whose lines are no news. */
function printer({ steps }: Run, lines: number): Step | undefined {
  const working = steps.findLast(({ kind }) => kind !== "look" && kind !== "print" && kind !== "change");
  const looks = steps.filter(({ kind }) => kind === "look");
  if (working || looks.length === 0) return working ?? steps.find(({ kind }) => kind === "print");
  return looks.length === 1 && lines <= SMALL_LINES ? looks.find(({ text }) => RESULT_FILE.test(text)) : undefined;
}

/**
 * What tells two runs apart that print the same name: `program` is the script or task, and `variant` its folder,
 * variables, stage and arguments. A version among those names the next run of the same thing.
 */
function originOf(step: Step): { program: string; variant: string[] } {
  const words = step.kind === "print" || step.kind === "inline" ? step.words.slice(0, 1) : essence(step);
  const named = /^(?:p?npm|yarn|bun|deno|make|just|task|rake|node|tsx|python|ruby|php|cat|go|cargo)$/.test(
    words[0] ?? "",
  );
  const length = named ? (words[1] === "run" ? 3 : 2) : 1;
  const program = words.slice(0, length).map(baseName).join(" ");
  const given = words.slice(length).filter((word) => !/^v?\d+\.\d[\w.-]*$/.test(word));
  return {
    program,
    variant: [step.folder, ...variablesOf(step), ...(program.match(STAGE) ?? []), ...given].filter(Boolean),
  };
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
  if (lines.length !== 1 || last.length > 100 || step.kind === "print") return [];
  const isVersion = /^\S+ (?:--version|-[vV]|version)$/.test(step.words.join(" ")) && /\d\.\d/.test(last);
  const quoted = spoken.includes(last) && spoken.split(/[\s`*"]+|[.,](?!\w)/).includes(last);
  const isValue = /^[\w#][\w.:/@+#%-]*$/.test(last) && !NOISE_VALUE.test(last) && !/^[01]$|\.\.$/.test(last);
  // A count or a plain word matters only if it is all that a script says, or someone speaks of it.
  const own = step.kind === "run" || step.kind === "look" || step.text.startsWith("./");
  const matters = step.kind === "inline" ? quoted : quoted || IDENTIFIER.test(last) || (own && /[\d-]/.test(last));
  // A container's id is of no use once it has stopped.
  if (command.startsWith("docker run") && !quoted) return [];
  const isResult = step.kind === "look" && /\d/.test(last) && run.steps.length === 1;
  if (!isVersion && !isResult && !(isValue && matters && run.call.input.split("|").length <= (quoted ? 9 : 1)))
    return [];
  const subject = [step.folder, ...variablesOf(step), command].filter(Boolean).join(" ").slice(0, 200);
  return [value(run, `${code(typed(step), 100)} printed ${last}`, subject, isVersion ? 0.28 : quoted ? 0.75 : 0.5)];
}

/** Whether lines of files or of the environment may be mixed into what `step` printed. */
function showsFiles({ steps }: Run, step: Step): boolean {
  const shows = ({ words }: Step): boolean =>
    /^(?:cat|sed|grep|rg|head|tail|env|printenv|git (?:diff|show|log))\b/.test(words.join(" "));
  return steps.some((each) => each !== step && shows(each)) && !/\.sh\b|\.\//.test(step.text);
}

/** 0 for what is not worth keeping. `quoted` is whether the user or the agent spoke of it. */
function weigh(
  { name, value, variable }: Value,
  step: Step,
  source: { dump: boolean; failed: boolean },
  quoted: boolean,
): number {
  const { kind, text } = step;
  if (source.dump && !quoted) return 0;
  if (variable) return (kind === "print" || kind === "look") && !quoted ? 0.6 : 0.88;
  if (source.failed || kind === "test" || kind === "lint" || /^[.~]?\//.test(value)) return 0;
  if (kind === "inline" || kind === "print" || source.dump) return quoted ? 0.35 : 0;
  const telling = NAMES_A_VALUE.test(name) || name === "address" || value.startsWith("http");
  const own = (kind !== "other" && kind !== "setup") || /^\.\/|^\w+ (?:stack )?output\b/.test(text);
  return (own ? 0.42 : 0.2) + (telling ? 0.2 : 0) + (quoted ? 0.2 : 0);
}

function printed(run: Run, spoken: string): Observation[] {
  const step = printer(run, run.text.split("\n", SMALL_LINES + 1).length);
  if (!step) return [];
  const lines = outputLines(run.text);
  // Of what a test or a check prints, only variables are ever kept.
  const all = valuesIn(
    step.kind === "test" || step.kind === "lint" ? lines.filter((line) => /[A-Z\d]=/.test(line)) : lines,
  );
  if (all.length === 0) return run.failed ? [] : bareValue(run, step, lines, spoken);
  const document = lines.length > SMALL_LINES && (lines.includes("{") || step.words[0] === "curl");
  const dump = all.length > MAX_VALUES || document || showsFiles(run, step);
  const { program, variant } = originOf(step);
  const kept = [...Map.groupBy(all, ({ name }) => name).values()].flatMap((same) => {
    const last = same.at(-1) as Value;
    const { name, text, variable } = last;
    const quoted =
      (variable && name.length > 1 && spoken.includes(name)) || (last.value.length > 3 && spoken.includes(last.value));
    const echoed = !variable && last.value.length > 3 && run.call.input.includes(last.value);
    const listing = new Set(same.map((each) => each.value)).size > 2;
    const weight = echoed || listing ? 0 : weigh(last, step, { dump, failed: run.failed }, quoted);
    if (weight < 0.3) return [];
    const generic = GENERIC_NAME.test(name) || (!variable && !/[ _]/.test(name));
    const origin = [...(generic ? [program] : []), ...variant].join(" ").slice(0, 200);
    const subject = `${name.toUpperCase().replaceAll(" ", "_")}${origin && `@${origin}`}`;
    const source = step.kind === "print" || step.kind === "inline" ? "a shell command" : code(typed(step), 70);
    return value(run, `${text} (printed by ${source})`, subject, weight);
  });
  return kept.slice(0, MAX_VALUES);
}

export function values({ runs, events }: Scene): Observation[] {
  const spoken = events.flatMap(({ kind, text }) => (kind === "prompt" || kind === "reply" ? text : [])).join("\n");
  return runs.flatMap((run) => printed(run, spoken));
}
