/** Reads a shell command line far enough to say what it does. Nothing is expanded or run. */

/** The kinds of command that a later session may want to run again. */
export type Job = "test" | "lint" | "build" | "run" | "deploy" | "setup";

/** `look` only reads, `print` echoes, `change` alters files or processes, `inline` is a throwaway script. */
export type StepKind = Job | "look" | "print" | "change" | "inline" | "other";

/** One command of a command line. Of a pipeline, only the first. */
export interface Step {
  /** As typed, without redirections. */
  text: string;
  /** The program's name and its arguments, without variables and launchers such as `npx` in front. */
  words: string[];
  /** Where an earlier `cd` to a relative path left it. */
  folder: string;
  kind: StepKind;
  /** Whether its failure would be the call's, or be printed by `echo $?`, or be lost to a pipe or a later command. */
  exit: "reported" | "echoed" | "hidden";
}

const MAX_STEPS = 40;
const TOKEN =
  /(?<=^|\s)#.*|\d?[<>]{1,3}&?[ ]?[^\s;|&()]*|&>>? ?\S+|&&|\|\||[;|&\n]|(?:"(?:[^"\\]|\\[\s\S])*"?|'[^']*'?|\$\([^()]{0,300}\)|\\[\s\S]|[^\s;|&<>"'])+/g;
const LAUNCHER =
  /^(?:(?:\w+=(?:"[^"]*"|'[^']*'|\S*)|env|sudo|time|nohup|rtk(?: test| lint| proxy)?|exec|do|then|else|if|!|g?timeout \d+\w?|(?:npx|bunx|uvx)(?: -y| --yes)?|(?:uv|poetry|pipenv|pdm|hatch) run|(?:bundle|pnpm|npm|mise|yarn) (?:exec|dlx)(?: --)?|\S*python[\d.]* -m) )+/;

/** The first row that matches the program and its arguments gives the kind. */
const KINDS: [StepKind, RegExp][] = [
  [
    "change",
    /^(?:sed|perl) (?:\S+ )?-\w?i|^git (?:-C \S+ )?(?:add|commit|push|pull|checkout|switch|merge|rebase|reset|restore|stash|mv|rm|cherry-pick|revert|clean|submodule|apply|tag \S)(?![\w-])/,
  ],
  [
    "change",
    /^(?:mv|cp|rm|rmdir|mkdir|touch|chmod|chown|ln|kill|pkill|killall|export|unset|source|patch|tar|unzip|\.)(?: |$)/,
  ],
  ["print", /^(?:echo|printf|printenv \w+)(?: |$)/],
  [
    "look",
    /^(?:ls|cat|bat|head|tail|less|sed|awk|nl|grep|egrep|rg|ag|find|fd|tree|wc|pwd|which|type|command|whoami|stat|file|diff|cmp|du|df|ps|pgrep|lsof|env|printenv|set|date|sleep|wait|sort|cut|tr|jq|yq|xxd|od|strings|man|git|open|code|test|true|false|exit|for|while|until|case|do|then|else|done|fi|read|trap|mem|tee|pushd|popd|\[+|[{}])(?: |$)|^gh (?!\w+ (?:create|merge))|^\w+=| (?:--help|-h|--list|--collect-only|--markers)(?: |$)|^\S+ -[ln]$|^(?:ba|z)?sh -n |^\S+ (?:help|doc|env|list|ls|show|view|info|logs|ps|inspect|why|status|history)(?: |$)/,
  ],
  [
    "inline",
    /^(?:python[\d.]*|node|bun|deno|ruby|perl|php|tsx|bash|sh|zsh)(?: --?[\w=-]+)* (?:-[cepr]|-|eval)(?: |$)|^(?:python[\d.]*|node|bash|sh)$/,
  ],
  [
    "other",
    /^(?:curl|wget|gh) | --dry-run\b|^(?:terraform|tofu|pulumi|helm|kubectl) (?!(?:.* )?(?:apply|up|upgrade|install|test|validate|lint|fmt)\b)|^\S+ (?:--version|-[vV]$|version\b|cache |config )/,
  ],
  ["setup", /^\S+ (?:\S+ )?(?:install|ci|add|sync|tidy|get|update|upgrade|download|restore|rebuild)(?: |$)/],
];

/** What a program, subcommand, task or script does, by its name. */
const JOBS: [Job, RegExp][] = [
  [
    "test",
    /\b(?:tests?|pytest|unittest|jest|vitest|mocha|rspec|phpunit|ctest|nextest|tox|nox|e2e|spec|cypress|bats|coverage)\b/,
  ],
  [
    "lint",
    /lint\b|\b(?:check|typecheck|vet|clippy|ruff|mypy|pyright|tsc|tsgo|biome|prettier|black|flake8|rubocop|shellcheck|staticcheck|format|pre-commit|verify|validate)\b|fmt\b/,
  ],
  ["deploy", /\b(?:deploy|release|publish|goreleaser|ansible-playbook)\b|^(?:terraform|tofu|pulumi|helm|kubectl)$/],
  ["setup", /\b(?:migrate|migrations?|seed|setup|bootstrap|generate|codegen)\b/],
  ["build", /\b(?:build|compile|package|assemble|cmake|ninja|webpack|xcodebuild|gcc|clang|javac|rustc)\b/],
  ["run", /^(?:make|just|task|rake|act)\b|\b(?:run|start|serve|server|dev|up|runserver|uvicorn|sh|py|[cm]?[jt]s|rb)\b/],
];
const PACKAGE_MANAGER =
  /^(?:p?npm|yarn|bun|pip3?|uv|poetry|go|cargo|bundle|gem|composer|brew|apt(?:-get)?|dotnet|mix|conda|playwright|pod|mise|rustup)$/;
const TASK_RUNNER =
  /^(?:p?npm|yarn|bun|deno|make|just|task|mise|rake|gradlew?|mvnw?|turbo|nx|docker|composer|php|xcodebuild|(?:ba|z)?sh|node|tsx|python[\d.]*)$/;

function kindOf(words: string[]): StepKind {
  const [program = "", ...rest] = words;
  const line = words.join(" ").slice(0, 300);
  const known = KINDS.find(
    ([kind, pattern]) => pattern.test(line) && (kind !== "setup" || PACKAGE_MANAGER.test(program)),
  );
  if (known) return known[0];
  const operands = TASK_RUNNER.test(program)
    ? rest.filter((word) => /^[^-"']|^--test$/.test(word)).slice(0, 3)
    : rest.slice(0, 1).filter((word) => /^[\w:]+$/.test(word));
  // The first name that tells decides: `./deploy.sh test` deploys, and `npm run build` builds.
  const names = /^(?:terraform|tofu|helm|xcodebuild)$/.test(program) ? [...operands, program] : [program, ...operands];
  const jobs = names.map((name) => jobOf(baseName(name).replaceAll("_", " ")));
  if (program === "make" && operands.length === 0) return "build";
  return jobs.find((job) => job && job !== "run") ?? jobs.find(Boolean) ?? "other";
}

function jobOf(name: string): Job | undefined {
  return JOBS.find(([, pattern]) => pattern.test(name))?.[0];
}

export function baseName(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}

export function isJob(kind: StepKind): kind is Job {
  return JOBS.some(([job]) => job === kind);
}

function withoutHeredocs(command: string): string {
  if (!command.includes("<<")) return command;
  let end: string | undefined;
  const lines = command.split("\n").filter((line) => {
    if (end === undefined) {
      end = /(?<!<)<<-? ?['"]?(\w+)/.exec(line)?.[1];
      return true;
    }
    if (line.trim() === end) end = undefined;
    return false;
  });
  return lines.join("\n");
}

export function stepsOf(command: string): Step[] {
  const steps: Step[] = [];
  let tokens: string[] = [];
  let folder = "";
  let piped = false;
  let writes = false;
  /** The steps whose failure the command line has not yet gone past, and those that it just has. */
  let [live, ended]: [Step[], Step[]] = [[], []];
  const [pipefail, errexit] = [/\bpipefail\b/.test(command), /^set -\w*e/m.test(command)];
  for (const token of [...(withoutHeredocs(command).replaceAll("\\\n", " ").match(TOKEN) ?? []), ";"]) {
    if (/^(?:#|\d?[<>]|&>)/.test(token)) writes ||= /^>>? ?(?!\/dev\/|\/tmp\/)[\w./]/.test(token);
    else if (!/^[;|&\n]/.test(token)) tokens.push(token);
    else {
      const whole = tokens.join(" ").replace(/^\(/, "");
      const text = whole.includes("(") ? whole : whole.replace(/\)$/, "");
      const [path = "", ...rest] = text.replace(LAUNCHER, "").split(" ");
      const words = [baseName(path), ...rest];
      const count = steps.length;
      if (path === "cd") folder = /^[\w.]/.test(rest[0] ?? "") ? (rest[0] ?? "") : "";
      else if (path === "xargs" && rest.includes("sed"))
        steps.push({ text, words: rest.slice(rest.indexOf("sed")), folder, kind: "change", exit: "hidden" });
      else if (path && !piped) {
        const kind = kindOf(words);
        steps.push({
          text,
          words,
          folder,
          kind: writes && (kind === "look" || kind === "print") ? "change" : kind,
          exit: "reported",
        });
      }
      if (path) {
        for (const step of ended) step.exit = text.includes("$?") ? "echoed" : "hidden";
        [live, ended] = [[...live, ...steps.slice(count)], []];
        if (token === "||" || token === "&" || (token === "|" && !pipefail && !piped)) {
          for (const step of live.splice(token === "|" ? -1 : 0)) step.exit = "hidden";
        } else if (/^[;\n]/.test(token) && !errexit) [live, ended] = [[], live];
      }
      if (steps.length >= MAX_STEPS) break;
      piped = token === "|" || (piped && !path);
      tokens = [];
      writes = false;
    }
  }
  return steps;
}

/** A step as one would type it from the project's root. */
export function typed(step: Step): string {
  return step.folder ? `cd ${step.folder} && ${step.text}` : step.text;
}

/** The variables that it is run with, as in `ENV=prod ./deploy`. */
export function variablesOf({ text }: Step): string[] {
  return LAUNCHER.exec(text)?.[0].match(/\w+=\S*/g) ?? [];
}

/** The program and what it is run on, without flags that only change how much it prints. */
export function essence(step: Step): string[] {
  const [program = "", ...rest] = step.words;
  const kept = rest.filter(
    (word) => !/^(?:-[vqsx]+|--(?:verbose|quiet|silent|no-color)?|--?(?:count|tb|reporter|timeout)=.*)$/.test(word),
  );
  const task = /^(?:p?npm|yarn)$/.test(program) && kept[0] === "run" ? kept.slice(1) : kept;
  const words = [
    program.replace(/^(python|pip)[\d.]+$/, "$1"),
    ...task.map((word) => word.replace(/^\.\/(?=\w)|(?<=\w)\/$/g, "")),
  ];
  return /^(?:ba|z)?sh$/.test(program) && /^[^-]/.test(words[1] ?? "")
    ? [baseName(words[1] ?? ""), ...words.slice(2)]
    : words;
}

/** Whether it rewrites or moves source files, as an edit does. */
export function rewrites({ kind, words }: Step): boolean {
  return kind === "change" && /^(?:sed|perl|mv|patch|git (?:mv|apply))\b/.test(words.join(" "));
}
